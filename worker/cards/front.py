"""The front page: which stories may be on it, and in what order."""

from collections.abc import Sequence

from storage.records.cards import NOT_NEWS
from storage.records.updates import FrontEntry, Story
from worker.settings.cards import CardSettings

PINNED_LEAD = 1e11
"""More than the heat of any story, with a decay as short as a second."""


def heat(story: Story, settings: CardSettings) -> float | None:
    """A sort key, highest first, that the passing of time does not change; None keeps a story off the front page."""
    if story.status != "open" or story.hidden or story.heat is None:
        return None
    if story.pinned:
        return story.heat + PINNED_LEAD
    return None if story.rubric == NOT_NEWS else story.heat


def front_entries(hottest: Sequence[Story], settings: CardSettings) -> tuple[FrontEntry, ...]:
    """A page from stories in order of heat."""
    return tuple(FrontEntry(story.id, story.headline, story.rubric) for story in hottest[: settings.front_size])
