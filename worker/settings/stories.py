"""How events are attached to stories."""

from worker.settings.section import Section


class StorySettings(Section):
    """How events are attached to stories."""
