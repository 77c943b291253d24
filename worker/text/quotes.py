"""Direct and indirect speech, and who speaks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from msgspec import Struct

from storage.records.analysis import Mark
from worker.text.forms import MARKS, PART, TERM
from worker.text.languages.language import PREPOSITION, VERB, Language
from worker.text.layout import PARAGRAPH_START, QUOTED
from worker.text.names import Name
from worker.text.reading import Reading
from worker.text.speakers import Speakers
from worker.text.speech_patterns import PATTERNS
from worker.text.words import term_of

SPEECH = Mark.SPEECH.value
SIGNS = {",，": ",", ":：": ":", "—–-−―": "-", '«»“”„"「」': '"', ".!?…。！？": "!"}
CUE = re.compile("[vat]|»,?-V")
QUOTED_RUN = re.compile(b"\x01+")
STRAY_MARK = re.compile('",-')
SHORTEST_SPEECH = 4
"""In tokens. Less than that in quotation marks is a name or a figure of speech."""


class Speech(Struct, frozen=True, gc=False):
    """Reported words: `text` is `reading.text[start:end]`, without the attribution or the outer quotation marks."""

    start: int
    end: int
    text: str
    speaker: str | None
    """The dictionary form of a name; None unless the article leaves little doubt."""
    direct: bool


def find_quotes(reading: Reading, names: Sequence[Name]) -> list[Speech]:
    """The speech in the body of an article, in order. `names` come from `find_names`."""
    if reading.language.code not in PATTERNS:
        return []
    symbols = _symbols(reading)
    found = list(_matches(reading, symbols))
    if not found:
        return []
    speakers, quotes = Speakers(reading, names, symbols), []
    for match, offset, direct in sorted(found, key=lambda item: item[1] + item[0].start()):
        parts = [part for part in ("said", "more") if match.groupdict().get(part)]
        speaker = speakers.of_clause(offset + match.start("who"), offset + match.end("who"), offset + match.end())
        for part in parts if direct or speaker else ():
            first, length = offset + match.start(part), len(match[part].rstrip(",.-"))
            if length >= SHORTEST_SPEECH:
                start, end = reading.starts.item(first), reading.ends.item(first + length - 1)
                quotes.append(Speech(start, end, reading.text[start:end], speaker, direct))
    return quotes


def _matches(reading: Reading, symbols: str) -> Iterator[tuple[re.Match[str], int, bool]]:
    """Each match, with the token that its positions count from. A clause attributes one speech only."""
    patterns, bounds = PATTERNS[reading.language.code], reading.sentence_bounds
    paragraphs = [*(reading.layout & PARAGRAPH_START).nonzero()[0].tolist(), len(symbols)]
    for first, end in pairwise(paragraphs):
        paragraph = symbols[first:end]
        if reading.starts.item(first) < reading.body_start or not CUE.search(paragraph):
            continue
        taken: set[int] = set()
        for pattern in patterns if "«" in paragraph or paragraph[0] == "-" else ():
            for match in pattern.shape.finditer(paragraph) if pattern.direct else ():
                span = range(first + match.start(), first + match.end())
                if taken.isdisjoint(span):
                    taken.update(span)
                    yield match, first, True
        for start, stop in pairwise(bounds[bisect_right(bounds, first) - 1 : bisect_right(bounds, end)]):
            sentence = symbols[start:stop]
            if (
                CUE.search(sentence)
                and taken.isdisjoint(range(start, stop))
                and not _cuts_quotation(reading, start, stop)
            ):
                matches = (pattern.shape.fullmatch(sentence) for pattern in patterns if not pattern.direct)
                if indirect := next(filter(None, matches), None):
                    yield indirect, start, False


def _cuts_quotation(reading: Reading, first: int, end: int) -> bool:
    return any(at < len(reading.layout) and reading.layout.item(at) & QUOTED for at in (first, end))


def _symbols(reading: Reading) -> str:
    """A symbol for each token, as `speech_patterns` describes."""
    special = _special_symbols(reading.language).get
    symbols = [
        special(term) or ("v" if marks & SPEECH and part == VERB else "V" if part == VERB else "w")
        if part != PREPOSITION
        else "r"
        for term, marks, part in reading.rows[:, [TERM, MARKS, PART]].tolist()
    ]
    for bound in reading.sentence_bounds[1:]:
        last = bound - 1 - (symbols[bound - 1] == '"')
        if symbols[last] == "!":
            symbols[last] = "."
    if '"' in symbols:
        _show_speech_marks(reading, symbols)
    return "".join(symbols).replace('"', "w").replace("!", "w")


def _show_speech_marks(reading: Reading, symbols: list[str]) -> None:
    """Turn the quotation marks around speech into « and », and leave those around names."""
    plain, quoted = "".join(symbols), (reading.layout & QUOTED != 0).tobytes()
    for run in QUOTED_RUN.finditer(quoted):
        first, end = run.span()
        if end - first - plain.count("-", first, end) >= SHORTEST_SPEECH:
            symbols[first - 1] = "«"
            if plain.startswith('"', end) and not reading.layout[end] & PARAGRAPH_START:
                symbols[end] = "»"
    for stray in STRAY_MARK.finditer(plain):  # the end of a speech of several paragraphs
        if not quoted[stray.start() - 1]:
            symbols[stray.start()] = "»"


@cache
def _special_symbols(language: Language) -> dict[int, str]:
    lists = language.lists
    listed = {lists.citing: "t", lists.according: "a", lists.third_person: "h", lists.complementisers: "c", "как": "k"}
    symbols = {term_of(word): symbol for words, symbol in listed.items() for word in words.split()}
    return symbols | {term_of(sign): symbol for signs, symbol in SIGNS.items() for sign in signs}
