"""Makes the cards of one stream."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from operator import attrgetter

from msgspec.structs import replace

from storage.records.articles import Document, Stub
from storage.records.cards import EventCard, StoryCard
from storage.records.updates import Event
from worker.cards.cache import ArticleCache
from worker.cards.carrying import NO_CARD, without
from worker.cards.event import EventDraft
from worker.cards.importance import coverage, strongest, voices_of
from worker.cards.members import Member, Profile
from worker.cards.origin import appearance_times
from worker.cards.prose import shorten
from worker.cards.reader import Reader, Texts
from worker.cards.rubrics import load_rubric_model
from worker.cards.sources import Sources
from worker.cards.story import story_card
from worker.cards.wording import wording_of
from worker.settings.cards import CardSettings
from worker.text.analyser import Analyser

__all__ = ["CardMaker", "without"]

CACHED_PROFILES = 20_000
CLOCK_SKEW = 3600
"""How far an honest date may be ahead of the window."""
RUBRIC_VOTERS = 6


class CardMaker:
    """The same input gives the same card: all that it remembers is a bounded cache."""

    def __init__(self, language: str, settings: CardSettings, analyser: Analyser) -> None:
        self._language = language
        self._settings = settings
        self._sources = Sources(settings)
        self._wording = wording_of(language)
        self._reader = Reader(language, analyser, self._wording)
        self._rubrics = load_rubric_model(settings.rubric_model)
        self._profiles: ArticleCache[Profile] = ArticleCache(CACHED_PROFILES)

    def event_card(
        self,
        stubs: Sequence[Stub],
        documents: Mapping[str, Document],
        texts: Texts,
        previous: EventCard | None,
        as_of: float = math.inf,
    ) -> EventCard:
        """The card of the event whose articles are `stubs`, of which those in `documents` are in the window.

        `texts` is called at most once, for a few articles. `as_of` is the window's position: a date past it gives no
        advantage. Of `previous`, only the words of articles that are still members are ever kept.
        """
        if not stubs:
            return NO_CARD
        as_of += CLOCK_SKEW
        members = self._members(stubs, documents if self._settings.enabled else {}, as_of)
        shown = [member for member in members if not member.source.blocked]
        if not shown:
            card = NO_CARD
        elif self._settings.enabled:
            card = self._full_card(shown, texts, previous or NO_CARD, as_of)
        else:
            card = self._bare_card(shown)
        blocked = tuple(member.stub.id for member in members if member.source.blocked)
        times = [stub.published_at for stub in stubs]
        return replace(
            card,
            article_ids=card.article_ids + blocked,
            closeness=card.closeness + (0.0,) * len(blocked),
            originals=card.originals + tuple(range(len(shown), len(members))),
            first_published_at=datetime.fromtimestamp(min(times), UTC),
            last_published_at=datetime.fromtimestamp(max(times), UTC),
        )

    def story_card(self, events: Sequence[Event], previous: StoryCard | None) -> StoryCard:
        """The card of the story whose events are `events`. Hidden ones lend no words."""
        return story_card(events, previous, self._sources, self._settings)

    def forget(self, article_ids: Collection[str]) -> None:
        """Drop what is cached of articles that expired, or were retracted or corrected."""
        self._profiles.forget(article_ids)
        self._reader.forget(article_ids)

    def _members(self, stubs: Sequence[Stub], documents: Mapping[str, Document], as_of: float) -> list[Member]:
        """In order of time."""
        members = []
        for stub, at in zip(stubs, appearance_times(stubs, as_of, self._wording), strict=True):
            document = documents.get(stub.id)
            profile = document and (self._profiles.get(stub.id) or self._profiles.put(stub.id, Profile(document)))
            members.append(Member(stub, self._sources.of(stub.source), at, profile))
        return sorted(members, key=attrgetter("at", "stub.id"))

    def _full_card(self, members: list[Member], texts: Texts, previous: EventCard, as_of: float) -> EventCard:
        card = EventDraft(members, previous, self._reader, self._settings.decay).card(texts, self._rubric_of)
        voices = voices_of(members, as_of)
        covered = coverage(voices, self._sources, self._settings.decay)
        return replace(
            card,
            source_count=covered.source_count,
            independent_source_count=covered.independent_source_count,
            importance=covered.importance,
            heat=covered.heat,
            voices=strongest(voices),
        )

    def _rubric_of(self, members: Sequence[Member]) -> str | None:
        scores = [member.profile.rubric_scores(self._rubrics) for member in members[:RUBRIC_VOTERS] if member.profile]
        return self._rubrics.choose(scores, self._language) if scores else None

    def _bare_card(self, members: list[Member]) -> EventCard:
        titled = next((member for member in members if member.stub.title), members[0])
        return EventCard(
            headline=shorten(titled.stub.title),
            headline_article_id=titled.stub.id,
            source_count=len({member.stub.source or member for member in members}),
            article_ids=tuple(member.stub.id for member in members),
            closeness=(0.0,) * len(members),
            originals=tuple(range(len(members))),
        )
