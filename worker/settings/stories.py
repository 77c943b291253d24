"""How events are attached to stories."""

from pydantic import Field

from worker.settings.section import Section


class StorySettings(Section):
    """How events are attached to stories."""

    max_events: int = Field(500, ge=1)
    """A story of this many events takes no more, and the matter goes on as a new story."""
