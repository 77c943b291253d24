"""Key phrases of one article or many, after section 2.2 of Liu et al.

Candidates fit patterns of parts of speech. Each is scored by its frequency, position, cue words and the support of
its words in the rest of the article, and scores add up over articles. The best 15 are cut to 5 by dropping those
that contain, are contained in or mean the same as a better one.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from worker.text.context import LAST_CONTENT
from worker.text.forms import FAMILY, PART, TERM
from worker.text.languages.lists import DATA
from worker.text.names import dictionary_form
from worker.text.phrase_candidates import find_candidates
from worker.text.reading import Reading

SHORTLIST_FACTOR = 3
CANDIDATES_PER_ARTICLE = 60
DEFAULT_MODEL = "en"


class Phrase(Struct, frozen=True, gc=False):
    """A key phrase in its dictionary form."""

    text: str
    score: float
    reading: int
    """The index of a reading that has it."""
    terms: tuple[int, ...]


def key_phrases(
    readings: Sequence[Reading],
    count: int = 5,
    *,
    synonymous: Callable[[str, str], bool] | None = None,
    exclude: Collection[int] = (),
) -> list[Phrase]:
    """The best phrases of these articles, best first.

    `synonymous` compares two phrases, each given as its lemmas with spaces between. A phrase made only of terms in
    `exclude` is passed over.
    """
    phrases: list[Phrase] = []
    taken: list[tuple[set[int], str, str]] = []
    shortlisted = 0
    for score, number, first, end in _ranked(readings):
        if len(phrases) == count or shortlisted == SHORTLIST_FACTOR * count:
            break
        reading = readings[number]
        words = [row for row in reading.rows[first:end].tolist() if row[PART] <= LAST_CONTENT]
        if all(row[TERM] in exclude for row in words):
            continue
        shortlisted += 1
        families = {row[FAMILY] for row in words}
        # Without spaces, words are cut by guesswork, so the characters are compared as well.
        characters = "" if reading.language.separator else reading.written(first, end)
        lemmas = " ".join(reading.lemmas(slice(first, end))) if synonymous else ""
        if not any(
            families <= other_families
            or other_families <= families
            or (characters and (characters in other_characters or other_characters in characters))
            or (synonymous and synonymous(lemmas, other_lemmas))
            for other_families, other_characters, other_lemmas in taken
        ):
            taken.append((families, characters, lemmas))
            terms = tuple(row[TERM] for row in words)
            phrases.append(Phrase(dictionary_form(reading, first, end), score, number, terms))
    return phrases


def _ranked(readings: Sequence[Reading]) -> list[tuple[float, int, int, int]]:
    """Each phrase's score, with the reading and the tokens of its best occurrence. The best come first."""
    totals: dict[int, float] = {}
    best: dict[int, tuple[float, int, int, int]] = {}
    for number, reading in enumerate(readings):
        keys, spans, features = find_candidates(reading)
        scores = _scores(features, reading.language.code)
        order = (-scores).argsort(kind="stable")[:CANDIDATES_PER_ARTICLE]
        for key, score, (first, end) in zip(
            keys[order].tolist(), scores[order].tolist(), spans[order].tolist(), strict=True
        ):
            totals[key] = totals.get(key, 0) + score
            if key not in best or score > best[key][0]:
                best[key] = (score, number, first, end)
    return [(totals[key], *best[key][1:]) for key in sorted(totals, key=totals.__getitem__, reverse=True)]


def _scores(features: NDArray[np.float32], code: str) -> NDArray[np.float32]:
    """The chance that a person would choose each candidate, from a network with one hidden layer."""
    hidden, hidden_bias, output, bias = _model(code)
    scores: NDArray[np.float32] = 1 / (1 + np.exp(-(np.maximum(features @ hidden + hidden_bias, 0) @ output + bias)))
    return scores


@cache
def _model(code: str) -> tuple[NDArray[np.float32], ...]:
    path = DATA / code / "phrases.npz"
    if not path.exists():
        return _model(DEFAULT_MODEL)
    with np.load(path) as stored:
        return tuple(stored[name] for name in ("hidden", "hidden_bias", "output", "bias"))
