"""Merges the names, quotes and key phrases of the articles that were read."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from storage.records.analysis import Mark
from storage.records.cards import Actor, Excerpt, Quote
from worker.cards.likeness import alike
from worker.cards.passages import Passage
from worker.cards.wording import Wording
from worker.text.names import Name
from worker.text.phrases import key_phrases

MAX_ACTORS, MAX_PLACES, MAX_QUOTES, MAX_PHRASES = 6, 4, 3, 5
MAX_NAME_LENGTH = 80
QUOTE_LENGTHS = range(25, 450)
TITLE_WEIGHT = 2


def actors_and_places(passages: Sequence[Passage], wording: Wording) -> tuple[list[Actor], list[Excerpt]]:
    """The most mentioned names, each in its fullest usual form. Outlets that pass the news on are no actors."""
    mentions: dict[str, list[tuple[Name, str]]] = defaultdict(list)
    weights: Counter[str] = Counter()
    for passage in passages:
        for name in passage.names:
            mentions[name.key].append((name, passage.article_id))
            weights[name.key] += TITLE_WEIGHT if name.start < passage.reading.body_start else 1
    actors: list[Actor] = []
    places: list[Excerpt] = []
    for key, weight in weights.most_common():
        if weight == 1 and len(passages) > 2:
            break
        name, article_id = _fullest(mentions[key])
        if len(name.text) > MAX_NAME_LENGTH or name.text.casefold() in wording.outlets:
            continue
        if name.kind == Mark.PLACE:
            places.append(Excerpt(name.text, article_id))
        else:
            actors.append(Actor(name.text, article_id, "person" if name.kind == Mark.PERSON else "organisation"))
    return actors[:MAX_ACTORS], places[:MAX_PLACES]


def _fullest(mentions: list[tuple[Name, str]]) -> tuple[Name, str]:
    if len(mentions) == 1:
        return mentions[0]
    uses = Counter(name.text for name, _ in mentions)
    return max(mentions, key=lambda m: (m[0].kind == Mark.PERSON and " " in m[0].text, uses[m[0].text], len(m[0].text)))


def quotes(passages: Sequence[Passage], wording: Wording) -> list[Quote]:
    """Speech with a known speaker first, direct before indirect, and nothing twice."""
    found = [
        Quote(speech.text, passage.article_id, speech.speaker, speech.direct)
        for passage in passages
        for speech in passage.speech
        if speech.start >= passage.reading.body_start and int(len(speech.text) * wording.letter_width) in QUOTE_LENGTHS
    ]
    kept: list[Quote] = []
    for quote in sorted(found, key=lambda quote: (quote.speaker is None, not quote.direct)):
        if len(kept) == MAX_QUOTES:
            break
        if not any(alike(quote.text, other.text) for other in kept):
            kept.append(quote)
    return kept


def phrases(passages: Sequence[Passage]) -> list[Excerpt]:
    """The key phrases of the passages together."""
    found = key_phrases([passage.reading for passage in passages], MAX_PHRASES)
    return [Excerpt(phrase.text, passages[phrase.reading].article_id) for phrase in found]
