"""Puts the card of one event together."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from operator import attrgetter

from storage.records.cards import EventCard, Excerpt, RankedArticle
from worker.cards import mentions
from worker.cards.carrying import Words, blend
from worker.cards.headline import Title, choose_headline
from worker.cards.importance import coverage, strongest, voices_of
from worker.cards.members import Member
from worker.cards.origin import cited_source, first_article
from worker.cards.passages import Passage, Sentence
from worker.cards.prose import shorten
from worker.cards.ranking import Centre, adding_news, rank
from worker.cards.reader import Reader, Texts
from worker.cards.reprints import link_reprints, make_original
from worker.cards.sources import Sources
from worker.cards.summary import summarise
from worker.cards.tolls import Tolls, latest_tolls, tolls_in
from worker.cards.wording import Wording

LISTED = 10
LISTED_REPRINTS = 20
READ = 5
"""How many of the best articles are read. The latest original is read too, for its figures."""
TITLES = 20
OFF_CENTRE = 0.6
"""An article with less than this share of the best one's closeness lends no words: it may be here by mistake."""


class EventDraft:
    """The members of one event, grouped and ranked, from which its card is written."""

    def __init__(
        self,
        members: list[Member],
        previous: EventCard,
        carried: EventCard,
        reader: Reader,
        wording: Wording,
        decay: float,
    ) -> None:
        """`members` are in order of time. `carried` is the part of `previous` that may be shown again."""
        self._members = members
        self._standing_id = previous.headline_article_id
        self._carried = carried
        self._reader = reader
        self._wording = wording
        self._decay = decay
        self._passages: dict[Member, Passage] = {}
        self._departed = [member for member in members if member.profile is None]
        if self._departed:
            closeness = dict(zip(previous.article_ids, previous.closeness, strict=False))
            for member in self._departed:
                member.closeness = closeness.get(member.stub.id, 0.0)
        if len(members) > 1:
            known = zip(previous.article_ids, previous.originals, strict=False) if self._departed else ()
            link_reprints(members, dict(known))
        self.centre = Centre(members)
        self.centre.measure(members)
        self._ranked = rank(members, decay)

    def card(self, texts: Texts, sources: Sources, rubric: str, as_of: float) -> EventCard:
        """Read the best articles, and write the card."""
        members, carried, wording = self._members, self._carried, self._wording
        read = self._read(texts)
        passages = list(read.values())
        cited = cited_source(read.items(), {member.source.outlet for member in members}, wording)
        cited = cited or carried.cited_source
        first = first_article(members, cited, wording)
        self._put_among_best(first)
        tolls = self._latest_tolls(read)
        headline, headline_id = self._headline(tolls)
        actors, places = mentions.actors_and_places(passages, wording)
        voices = voices_of(members, as_of)
        covered = coverage(voices, sources, self._decay)
        positions = {member: position for position, member in enumerate(self._ranked)}
        return EventCard(
            headline=headline,
            headline_article_id=headline_id,
            summary=self._summary(passages, tolls),
            quotes=self._blend(mentions.quotes(passages, wording), carried.quotes, mentions.MAX_QUOTES),
            key_phrases=self._blend(mentions.phrases(passages), carried.key_phrases, mentions.MAX_PHRASES),
            actors=self._blend(actors, carried.actors, mentions.MAX_ACTORS),
            places=self._blend(places, carried.places, mentions.MAX_PLACES),
            rubric=rubric,
            first_article_id=first.stub.id,
            cited_source=cited,
            source_count=covered.source_count,
            independent_source_count=covered.independent_source_count,
            reprint_count=sum(1 for member in members if member.original),
            importance=covered.importance,
            heat=covered.heat,
            voices=strongest(voices),
            articles=self._listing(first),
            article_ids=tuple([member.stub.id for member in positions]),
            closeness=tuple([member.closeness for member in positions]),
            originals=tuple([positions[member.original or member] for member in positions]),
        )

    def _read(self, texts: Texts) -> dict[Member, Passage]:
        """The passages that lend words, best first. Posts are read as well for the sake of a title."""
        sample = self.centre.sample
        floor = OFF_CENTRE * max((member.closeness for member in sample), default=0)
        # A reprint stands in for an original that has left the window.
        usable = (
            m for m in self._ranked if m.profile and m.closeness >= floor and not (m.original and m.original.profile)
        )
        chosen = list(islice(usable, READ))
        chosen += islice(
            (m for m in reversed(self._members) if m.profile and not m.original and m.closeness >= floor), 1
        )
        standing = [member for member in self._members if not member.stub.title and member.stub.id == self._standing_id]
        posts = [member for member in (*self._ranked[:LISTED], self._members[0], *standing) if not member.stub.title]
        self._passages = self._reader.read(chosen + posts, texts)
        return {member: self._passages[member] for member in chosen if member in self._passages}

    def _put_among_best(self, first: Member) -> None:
        """The first source is never a reprint, and is always listed."""
        if first.original:
            make_original(first, self._members)
            self._ranked = rank(self._members, self._decay)
        if first not in self._ranked[:LISTED]:
            self._ranked.remove(first)
            self._ranked.insert(LISTED - 1, first)

    def _latest_tolls(self, read: dict[Member, Passage]) -> Tolls:
        if len(self._members) == 1:
            return {}
        originals = [member for member in self._members if not member.original]
        reporters = sorted({*originals[-TITLES:], *read}, key=attrgetter("at", "stub.id"))
        return latest_tolls(
            read[member].tolls if member in read else tolls_in(shorten(member.stub.title), self._wording)
            for member in reporters
        )

    def _title(self, member: Member) -> str:
        if member.stub.title:
            return self._reader.title(member)
        if member in self._passages:
            return self._passages[member].first_sentence
        if member.stub.id == self._carried.headline_article_id:
            return self._carried.headline
        return next((article.title for article in self._carried.articles if article.id == member.stub.id), "")

    def _headline(self, tolls: Tolls) -> tuple[str, str | None]:
        standing = [member for member in self._members if member.stub.id == self._standing_id]
        # Reprints are often retitled, so they have a say too, but one title counts once.
        texts: dict[str, Member] = {}
        for member in (*standing, *self._ranked[:TITLES], *self._passages):
            texts.setdefault(self._title(member), member)
        texts.pop("", None)
        if len(texts) < 2:
            return next(((text, member.stub.id) for text, member in texts.items()), ("", None))
        titles = [
            Title(text, member, frozenset((member.profile and member.profile.title) or self._reader.words(text)))
            for text, member in texts.items()
        ]
        best = choose_headline(titles, self._standing_id, tolls, self._wording)
        return best.text, best.member.stub.id

    def _summary(self, passages: Sequence[Passage], tolls: Tolls) -> tuple[Excerpt, ...]:
        if not passages:
            return self._carried.summary
        sentences = [sentence for passage in passages for sentence in passage.sentences]
        sentences += (
            Sentence(kept.text, kept.article_id, position, self._reader.words(kept.text))
            for position, kept in enumerate(self._carried.summary)
        )
        return summarise(sentences, self.centre, tolls, self._wording)

    def _blend(self, fresh: Sequence[Words], carried: Sequence[Words], limit: int) -> tuple[Words, ...]:
        return blend([carried, fresh] if 2 * len(self._departed) > len(self._members) else [fresh, carried], limit)

    def _listing(self, first: Member) -> tuple[RankedArticle, ...]:
        listed = [member for member in self._ranked[:LISTED] if not member.original]
        adding = {first, *adding_news(listed, self.centre)} if len(listed) > 1 else {first}
        added_before = {article.id for article in self._carried.articles if article.adds_news}
        reprints: dict[Member, list[str]] = defaultdict(list)
        for member in self._members:
            if member.original:
                reprints[member.original].append(member.stub.id)
        return tuple(
            RankedArticle(
                id=member.stub.id,
                title=self._title(member),
                url=member.stub.url,
                source=member.stub.source,
                published_at=datetime.fromtimestamp(member.stub.published_at, UTC),
                closeness=member.closeness,
                adds_news=member in adding or member.stub.id in added_before,
                reprint_ids=tuple(reprints[member][:LISTED_REPRINTS]),
            )
            for member in listed
        )
