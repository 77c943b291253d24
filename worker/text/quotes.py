"""Direct and indirect speech, and who speaks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from worker.text.layout import PARAGRAPH_START, QUOTED
from worker.text.names import Name
from worker.text.reading import Reading
from worker.text.speakers import Speakers
from worker.text.speech_patterns import PATTERNS
from worker.text.speech_symbols import SHORTEST_SPEECH, symbols_of

CUE = re.compile("[vatd]|»,?-V")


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
    symbols = symbols_of(reading)
    found = list(_matches(reading, symbols)) if CUE.search(symbols) else []
    if not found:
        return []
    speakers, quotes = Speakers(reading, names, symbols.replace("d", "v")), []
    for match, offset, direct in sorted(found, key=lambda item: item[1] + item[0].start()):
        parts = [part for part in ("said", "more") if match.groupdict().get(part)]
        speaker = speakers.of_clause(offset + match.start("who"), offset + match.end("who"), offset + match.end())
        for part in parts if direct or speaker else ():
            first, length = offset + match.start(part), len(match[part].rstrip(",.-"))
            if length >= SHORTEST_SPEECH and (direct or not _points_elsewhere(reading, symbols, first)):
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


def _points_elsewhere(reading: Reading, symbols: str, first: int) -> bool:
    return (
        symbols[first] == "r"
        and reading.lemmas(slice(first + 1, first + 2))[0] in reading.language.lists.pointers.split()
    )


def _cuts_quotation(reading: Reading, first: int, end: int) -> bool:
    return any(at < len(reading.layout) and reading.layout.item(at) & QUOTED for at in (first, end))
