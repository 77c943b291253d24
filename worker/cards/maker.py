"""Makes the cards of one stream."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from storage.records.articles import Document, Stub
from storage.records.cards import EventCard, RankedArticle, StoryCard, TimelineEntry
from storage.records.updates import Event
from worker.settings.cards import CardSettings

if TYPE_CHECKING:
    from worker.text.analyser import Analyser

Texts = Callable[[Sequence[str]], Mapping[str, str]]


class CardMaker:
    """Makes the cards of one stream."""

    def __init__(self, language: str, settings: CardSettings, analyser: Analyser) -> None:
        self._settings = settings

    def event_card(
        self,
        stubs: Sequence[Stub],
        documents: Mapping[str, Document],
        texts: Texts,
        previous: EventCard | None,
        as_of: float = math.inf,
    ) -> EventCard:
        """The card of the event whose articles are `stubs`."""
        if not stubs:
            return EventCard()
        ordered = sorted(stubs, key=lambda stub: (stub.published_at, stub.id))
        first = ordered[0]
        sources = len({stub.source for stub in stubs})
        return EventCard(
            headline=first.title,
            headline_article_id=first.id,
            first_published_at=datetime.fromtimestamp(first.published_at, UTC),
            last_published_at=datetime.fromtimestamp(ordered[-1].published_at, UTC),
            source_count=sources,
            independent_source_count=sources,
            first_article_id=first.id,
            importance=sources / (sources + 10),
            heat=math.log(sources) + min(as_of, first.published_at) / self._settings.decay,
            article_ids=tuple(stub.id for stub in ordered),
            articles=tuple(
                RankedArticle(
                    stub.id, stub.title, stub.url, stub.source, datetime.fromtimestamp(stub.published_at, UTC)
                )
                for stub in ordered[:10]
            ),
        )

    def story_card(self, events: Sequence[Event], previous: StoryCard | None) -> StoryCard:
        """The card of the story whose events are `events`."""
        if not events:
            return StoryCard()
        ordered = sorted(events, key=lambda event: (event.first_published_at, event.id))
        lead = max(ordered, key=lambda event: event.heat or 0)
        return StoryCard(
            headline=lead.headline,
            headline_article_id=lead.headline_article_id,
            first_published_at=ordered[0].first_published_at,
            last_published_at=max(event.last_published_at for event in events if event.last_published_at),
            source_count=max(event.source_count for event in events),
            importance=lead.importance,
            heat=lead.heat,
            event_ids=tuple(event.id for event in ordered),
            timeline=tuple(
                TimelineEntry(event.id, event.headline, event.first_published_at, len(event.article_ids))
                for event in ordered
                if event.first_published_at and not event.hidden
            ),
            article_count=sum(len(event.article_ids) for event in events),
        )

    def forget(self, article_ids: Collection[str]) -> None:
        """Drop what is cached of articles that expired, or were retracted or corrected."""


def without(card: EventCard, article_ids: Collection[str]) -> EventCard:
    """`card` with no word of these articles."""
    return replace(card, headline="", headline_article_id=None) if card.headline_article_id in article_ids else card
