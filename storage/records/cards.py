"""What a reader sees of an event or story. These fields go downstream under these names."""

from datetime import datetime

from msgspec import Struct

NOT_NEWS = "not_news"
"""The rubric that stays off the front page."""
RUBRICS = ("politics", "society", "incidents", "economy", "sport", "technology", "culture", "other", NOT_NEWS)
"""The shipped rubrics; `technology` includes science. A user's own model may name others."""


class Excerpt(Struct, frozen=True, gc=False):
    """Words taken from one article."""

    text: str
    article_id: str


class Quote(Struct, frozen=True, gc=False):
    """Speech that an article reports."""

    text: str
    article_id: str
    speaker: str | None = None
    direct: bool = True


class RankedArticle(Struct, frozen=True, gc=False):
    """One of the best articles of an event."""

    id: str
    title: str
    url: str
    source: str
    published_at: datetime
    closeness: float = 1.0
    adds_news: bool = False
    reprint_ids: tuple[str, ...] = ()


class TimelineEntry(Struct, frozen=True, gc=False):
    """One event as its story shows it."""

    event_id: str
    headline: str
    first_published_at: datetime
    article_count: int


class Card(Struct, frozen=True, gc=False, kw_only=True):
    """What the cards of events and stories share. Empty once merged or deleted."""

    headline: str = ""
    headline_article_id: str | None = None
    first_published_at: datetime | None = None
    last_published_at: datetime | None = None
    source_count: int = 0
    independent_source_count: int = 0
    first_article_id: str | None = None
    summary: tuple[Excerpt, ...] = ()
    quotes: tuple[Quote, ...] = ()
    key_phrases: tuple[Excerpt, ...] = ()
    actors: tuple[Excerpt, ...] = ()
    places: tuple[Excerpt, ...] = ()
    rubric: str = "other"
    importance: float = 0.0
    """From 0 to 1: the best burst of independent sources."""
    heat: float | None = None
    """The front page's sort key: the logarithm of the decayed weight of sources, as of the start of Unix time."""


class EventCard(Card, frozen=True, gc=False, kw_only=True):
    """The card of an event."""

    article_ids: tuple[str, ...] = ()
    """All its articles, best first."""
    articles: tuple[RankedArticle, ...] = ()
    reprint_count: int = 0


class StoryCard(Card, frozen=True, gc=False, kw_only=True):
    """The card of a story."""

    event_ids: tuple[str, ...] = ()
    """All its events, in order of time."""
    timeline: tuple[TimelineEntry, ...] = ()
    article_count: int = 0
