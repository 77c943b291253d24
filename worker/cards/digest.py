"""The words of an event's card that take close reading: summary, quotes, key phrases, names and the cited source."""

from collections.abc import Mapping, Sequence

from storage.records.cards import EventCard, Excerpt
from worker.cards import mentions
from worker.cards.carrying import Words, blend
from worker.cards.members import Member
from worker.cards.origin import cited_source
from worker.cards.passages import Passage, Sentence
from worker.cards.ranking import Centre
from worker.cards.reader import Reader
from worker.cards.summary import summarise
from worker.cards.tolls import Tolls


def write_digest(
    read: Mapping[Member, Passage],
    members: Sequence[Member],
    centre: Centre,
    tolls: Tolls,
    carried: EventCard,
    reader: Reader,
) -> EventCard:
    """A card with these words alone. `carried` has those of the members that have left the window."""
    passages, wording = list(read.values()), reader.wording
    mostly_departed = 2 * sum(member.profile is None for member in members) > len(members)

    def blended(fresh: Sequence[Words], old: Sequence[Words], limit: int) -> tuple[Words, ...]:
        return blend([old, fresh] if mostly_departed else [fresh, old], limit)

    actors, places = mentions.actors_and_places(passages, wording)
    summary = _summary(passages, carried.summary, centre, tolls, reader)
    outlets = {member.source.outlet for member in members}
    return EventCard(
        summary=summary,
        quotes=blended(mentions.quotes(passages, actors, summary, wording), carried.quotes, mentions.MAX_QUOTES),
        key_phrases=blended(mentions.phrases(passages), carried.key_phrases, mentions.MAX_PHRASES),
        actors=blended(actors, carried.actors, mentions.MAX_ACTORS),
        places=blended(places, carried.places, mentions.MAX_PLACES),
        cited_source=cited_source(read, outlets, wording) or carried.cited_source,
    )


def _summary(
    passages: Sequence[Passage], carried: tuple[Excerpt, ...], centre: Centre, tolls: Tolls, reader: Reader
) -> tuple[Excerpt, ...]:
    if not passages:
        return carried
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    for position, kept in enumerate(carried):
        sentences.append(Sentence(kept.text, kept.article_id, position, reader.words(kept.text)))
    return summarise(sentences, centre, tolls, reader.wording)
