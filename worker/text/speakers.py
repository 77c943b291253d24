"""Decides who speaks in an attribution. No speaker is better than a wrong one."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from storage.records.analysis import Mark
from worker.text.forms import GRAMMAR, MARKS, PART, TERM, TRAITS
from worker.text.languages.language import NAME, NOUN, PERSON, PRONOUN, Language
from worker.text.languages.russian_morphology import FEMININE, MASCULINE, NOMINATIVE, PLURAL
from worker.text.layout import QUOTED
from worker.text.name_tagger import GIVEN_NAME
from worker.text.names import Name
from worker.text.reading import Reading
from worker.text.words import Trait, term_of

ANIMATE = Trait.ANIMATE.value
APOSTROPHES = frozenset(map(term_of, "'’的"))
MEMORY_SENTENCES = 8
"""How far back "he" may refer."""
TITLE_TOKENS = 10
"""How far before a name its owner's title may stand."""


class Mention(NamedTuple):
    """A name, placed among the tokens."""

    first: int
    end: int
    name: Name


class Terms(NamedTuple):
    """A language's lists about speakers, hashed."""

    feminine_pronouns: frozenset[int]
    stand_ins: frozenset[int]
    relations: frozenset[int]
    media: frozenset[int]


class Speakers:
    """Follows the speakers of one article. Clauses must be given in order."""

    def __init__(self, reading: Reading, names: Sequence[Name], symbols: str) -> None:
        self._reading, self._symbols = reading, symbols
        self._terms = _terms(reading.language)
        self._declines = reading.language.declines
        firsts = reading.starts.searchsorted([name.start for name in names]).tolist()
        ends = reading.starts.searchsorted([name.end for name in names]).tolist()
        self._firsts, self._mentions = firsts, list(map(Mention, firsts, ends, names))
        self._last_speaker: Name | None = None
        self._last_end = 0

    def of_clause(self, first: int, end: int, speech_end: int) -> str | None:
        """The fullest name that the article gives to the speaker of this attribution."""
        speaker = self._speaker(first, end)
        speaker = None if speaker and self._is_common_word(speaker) else speaker
        self._last_speaker, self._last_end = speaker, speech_end
        if speaker is None or speaker.kind is not Mark.PERSON:
            return speaker.text if speaker else None
        variants = {name.text for _, _, name in self._mentions if name.key == speaker.key}
        full = [text for text in variants if " " in text]
        return full[0] if len(full) == 1 else speaker.text

    def _speaker(self, first: int, end: int) -> Name | None:
        symbols = self._symbols
        cue = max(symbols.rfind(symbol, first, end) for symbol in "va")
        if cue < 0 or symbols[first] in "vV":
            cue = next((at for at in range(first, end) if symbols[at] in "vVt"), end)  # or else a colon
        if symbols[cue] == "t":
            return self._cited(first, cue, end)
        if symbols[cue] == "a":
            return self._source(cue, end)
        # The subject is before the verb if anything there can be one, and otherwise after it.
        nearest = symbols.rfind(",", first, cue) + 1
        opening = nearest if nearest and self._has_subject(nearest, cue) else first
        for start, stop in ((opening, cue), (cue + 1, end)):
            found, speaker = self._subject(start, stop, cue)
            if found:
                return speaker
        return self._organisation(opening, end, cue)

    def _cited(self, first: int, verb: int, end: int) -> Name | None:
        """As in "цитирует Иванова ТАСС". A name in Latin letters there is the outlet's."""
        people = [
            name for _, _, name in self._within(verb, end) if name.kind is Mark.PERSON and not name.text.isascii()
        ]
        if people:
            return people[0] if len(people) == 1 else None
        return self._antecedent(first, None) if "h" in self._symbols[verb:end] else None

    def _has_subject(self, first: int, end: int) -> bool:
        """Whether a noun or a pronoun in the nominative comes before the first preposition."""
        parts, length = self._reading.parts, len(self._symbols[first:end].partition("r")[0])
        return any(
            (parts.item(at) <= NAME or self._symbols[at] == "h") and self._is_nominative(at)
            for at in range(first, first + length)
        )

    def _source(self, cue: int, end: int) -> Name | None:
        """After "according to"."""
        if "h" in (self._symbols[cue - 1], self._symbols[end - 1]):
            return self._antecedent(cue, self._is_feminine(cue - 1 if self._symbols[cue - 1] == "h" else end - 1))
        mentions = self._within(cue, end)
        people = [mention for mention in mentions if mention.name.kind is Mark.PERSON]
        if people:
            return people[-1].name if not self._is_owner(people[-1]) else None
        if (
            len(mentions) == 1
            and self._is_body(mentions[0])
            and mentions[0].first <= cue + (1 if self._declines else 2)
            and mentions[0].end == end
        ):
            return mentions[0].name
        return self._by_title(cue + 1, end, None)

    def _subject(self, first: int, end: int, verb: int) -> tuple[bool, Name | None]:
        """Whether these tokens hold a human subject of the verb, and who that is."""
        rows, symbols = self._reading.rows, self._symbols
        grammar = rows.item(verb, GRAMMAR) if self._declines else 0
        if grammar and not grammar & (MASCULINE | FEMININE):
            return False, None
        feminine = {MASCULINE & NOMINATIVE: False, FEMININE & NOMINATIVE: True}.get(grammar)
        if end == verb > first and symbols[verb - 1] == "w" and rows.item(verb - 1, PART) == PRONOUN and not grammar:
            return True, None  # "a woman who says"
        for at in range(end - 1, first - 1, -1):
            if symbols[at] == "h" and symbols[at - 1] != "r" and self._is_nominative(at):
                return True, self._antecedent(first, self._is_feminine(at))
        people = [mention for mention in self._within(first, end) if self._is_subject(mention, feminine)]
        if people:
            if len({name.key for _, _, name in people}) > 1 and end <= verb:
                return True, people[-1].name if people[-1].end == verb and "V" in symbols[first:end] else None
            return True, people[0].name
        for at in range(first, end):
            is_human = rows.item(at, TRAITS) & ANIMATE or rows.item(at, TERM) in self._terms.stand_ins
            if is_human and rows.item(at, PART) == NOUN and symbols[at - 1] != "r" and self._is_nominative(at):
                return True, self._by_title(at, end, feminine)
        return False, None

    def _organisation(self, first: int, end: int, verb: int) -> Name | None:
        """The body that speaks where no person does: "сообщили в МВД", "Boeing said"."""
        bodies = [mention for mention in self._within(first, end) if self._is_body(mention)]
        if not self._declines:
            before = [m for m in bodies if verb - 1 <= m.end <= verb and self._symbols[m.first - 1] != "r"]
            return before[0].name if before and (before[0].end == verb or self._symbols[verb - 1] == "V") else None
        grammar = self._reading.rows.item(verb, GRAMMAR)
        if grammar & PLURAL:
            if self._has_subject(first, verb):
                return None
            preposition = self._symbols.find("r", first, end)
            bodies = [mention for mention in bodies if 0 <= preposition < mention.first <= preposition + 3]
        else:
            # Only the past tense shows gender, and in the present it is an outlet that "reports".
            acts = grammar.bit_count() == 1 and "r" not in self._symbols[first:verb]
            bodies = [m for m in bodies if self._is_owner(m) or (acts and m.end <= verb and self._is_unchanged(m))]
        return bodies[0].name if len(bodies) == 1 else None

    def _by_title(self, title: int, end: int, feminine: bool | None) -> Name | None:
        """Who "the minister" is."""
        terms = self._reading.terms
        term = terms.item(title)
        if self._declines and not self._reading.rows.item(title, GRAMMAR) & ~PLURAL:
            return None
        if any(name.kind is Mark.PERSON for _, _, name in self._within(title, end)):
            return None
        # The president of one country is not the president of another.
        qualifiers = {name.key for _, _, name in self._within(title, min(end, title + 3))}
        bearers, qualified = {}, set()
        for mention in self._within(0, title):
            first, _, name = mention
            if name.kind is not Mark.PERSON:
                continue
            opening = max(first - TITLE_TOKENS, *(self._symbols.rfind(stop, 0, first) + 1 for stop in ".,vV"))
            if qualifiers <= {other.name.key for other in self._within(opening, first)}:
                qualified.add(name.key)
                may_own = term in self._terms.relations and not self._is_subject(mention, None)
                if term in terms[opening:first].tolist() and not may_own:
                    bearers[name.key] = name
        if len(bearers) == 1:
            return bearers.popitem()[1]
        person = self._antecedent(title, feminine) if term in self._terms.stand_ins else None
        return person if person and person.key in qualified else None

    def _antecedent(self, at: int, feminine: bool | None) -> Name | None:
        """Who "he" is: the one person made a subject since the last speech, or else the last speaker."""
        reading = self._reading
        subjects = [
            mention
            for mention in self._within(self._last_end, at)
            if self._is_subject(mention, feminine) and not reading.layout[mention.first] & QUOTED
        ]
        bounds = reading.sentence_bounds
        since = subjects[-1].first if subjects else self._last_end
        if bisect_right(bounds, at) - bisect_right(bounds, since) > MEMORY_SENTENCES:
            return None
        people = {name.key: name for _, _, name in subjects}
        last = self._last_speaker
        if last and last.kind is Mark.PERSON and (feminine is None or last.feminine in (None, feminine)):
            people[last.key] = last
        return people.popitem()[1] if len(people) == 1 else None

    def _within(self, first: int, end: int) -> list[Mention]:
        return self._mentions[bisect_left(self._firsts, first) : bisect_left(self._firsts, end)]

    def _is_subject(self, mention: Mention, feminine: bool | None) -> bool:
        return (
            mention.name.kind is Mark.PERSON
            and self._symbols[mention.first - 1] != "r"
            and (feminine is None or mention.name.feminine in (None, feminine))
            and self._is_unchanged(mention)
            and not self._is_owner(mention)
        )

    def _is_common_word(self, name: Name) -> bool:
        """A lone word for a trade, which the tagger took for a name by its capital."""
        at = self._reading.starts.searchsorted(name.start)
        row = self._reading.rows[at].tolist()
        is_alone = self._reading.ends[at] == name.end
        return bool(is_alone and row[TRAITS] & (ANIMATE | GIVEN_NAME) == ANIMATE and not row[MARKS] & PERSON)

    def _is_body(self, mention: Mention) -> bool:
        is_medium = "." in mention.name.text or self._reading.terms.item(mention.first) in self._terms.media
        return mention.name.kind is Mark.ORGANISATION and not is_medium

    def _is_unchanged(self, mention: Mention) -> bool:
        return self._reading.text.startswith(mention.name.text.rstrip('»"'), mention.name.start) and (
            len(mention.name.text) >= mention.name.end - mention.name.start
        )

    def _is_owner(self, mention: Mention) -> bool:
        """As in "Smith's lawyer" and "адвокат Порошенко"."""
        terms = self._reading.terms
        if mention.end < len(terms) and terms.item(mention.end) in APOSTROPHES:
            return True
        is_bare = mention.end - mention.first == 1 or mention.name.kind is not Mark.PERSON
        return is_bare and terms.item(mention.first - 1) in self._terms.relations

    def _is_nominative(self, at: int) -> bool:
        return not self._declines or bool(self._reading.rows.item(at, GRAMMAR) & NOMINATIVE)

    def _is_feminine(self, pronoun: int) -> bool:
        return self._reading.terms.item(pronoun) in self._terms.feminine_pronouns


@cache
def _terms(language: Language) -> Terms:
    lists = language.lists
    listed = (lists.third_person.split()[1::2], lists.stand_ins.split(), lists.relations.split(), lists.media.split())
    return Terms(*(frozenset(map(term_of, words)) for words in listed))
