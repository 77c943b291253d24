"""Finds the runs of words that could be key phrases, and measures each for the model that scores them."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from storage.records.analysis import Mark
from worker.text.context import BACKGROUND, CAPITALISED, DATE, LAST_CONTENT, SENTENCE_START, TITLE
from worker.text.forms import FAMILY, GRAMMAR, MARKS, PART, TERM, TRAITS
from worker.text.languages.language import ADJECTIVE, NAME, NOUN, NUMBER, PARTICIPLE, UNKNOWN, VERB, Language
from worker.text.languages.lists import DATA
from worker.text.languages.russian_morphology import GENITIVE
from worker.text.reading import Reading
from worker.text.tokens import ALL_CAPITALS, Tokens
from worker.text.words import Trait

LONGEST_PHRASE, LONGEST_NAME = 4, 6
SYMBOLS = "-navp"
"""A word in `Language.phrase_pattern`: no part of a phrase, noun, adjective or participle, verb, or person."""
OTHER, NOUN_LIKE, MODIFIER, VERB_LIKE, PERSONAL = range(len(SYMBOLS))
VAGUE, ANIMATE, SPEECH, QUOTED = Trait.VAGUE.value, Trait.ANIMATE.value, Mark.SPEECH.value, Mark.QUOTED.value

FEATURE_COUNT = 31
# Sums over a candidate's occurrences. The features that follow them come from its first one.
COUNT, IN_TITLE, IN_LEAD, LEFT_FREE, RIGHT_FREE, BOTH_FREE, NEAR_CUE, IN_QUOTES, IN_BACKGROUND, OPENS = range(10)
LAST_PLACE, SUMMED = 10, 11


class Candidates(NamedTuple):
    """Parallel arrays with an item for each distinct phrase."""

    keys: NDArray[np.int64]
    spans: NDArray[np.intp]
    """The first and the end token of its first occurrence, in the body if it has one there."""
    features: NDArray[np.float32]


def find_candidates(reading: Reading) -> Candidates:
    language = reading.language
    classes = _classes(reading.rows, reading.name_labels)
    occurrences = _occurrences(
        reading.tokens, reading.rows, classes, reading.name_labels, _patterns(language), language.declines
    )
    measured = _measure(
        reading.tokens, reading.layout, reading.rows, classes, reading.name_labels, occurrences, *_rarity(language.code)
    )
    return Candidates(*measured)


@cache
def _patterns(language: Language) -> NDArray[np.bool_]:
    """Whether each sequence of classes, read as a number, is a phrase."""
    allowed = np.zeros(len(SYMBOLS) ** LONGEST_PHRASE, np.bool_)
    for length in range(1, LONGEST_PHRASE + 1):
        for classes in product(range(1, len(SYMBOLS)), repeat=length):
            if re.fullmatch(language.phrase_pattern, "".join(SYMBOLS[number] for number in classes)):
                allowed[int("".join(map(str, classes)), len(SYMBOLS))] = True
    return allowed


@cache
def _rarity(code: str) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    """Sorted terms, and how rare each is in the news, from 0 to 1. A term that is not listed has 1."""
    path = DATA / code / "rarity.npz"
    if not path.exists():
        return np.zeros(1, np.uint32), np.ones(1, np.float32)
    with np.load(path) as stored:
        return stored["terms"], (stored["rarity"] / 255).astype(np.float32)


@njit(cache=True, nogil=True)
def _classes(rows: NDArray[np.uint32], labels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    classes = np.zeros(len(rows), np.uint8)
    for at in range(len(rows)):
        part = rows[at, PART]
        if 0 < labels[at] <= 2:
            classes[at] = PERSONAL
        elif rows[at, MARKS] & (DATE | NUMBER) or (rows[at, MARKS] & SPEECH and part == VERB):
            continue
        elif part in (NOUN, NAME, UNKNOWN):
            classes[at] = NOUN_LIKE
        elif part in (ADJECTIVE, PARTICIPLE, VERB):
            classes[at] = VERB_LIKE if part == VERB else MODIFIER
    return classes


@njit(cache=True, nogil=True, inline="always")
def _continues_name(labels: NDArray[np.uint8], at: int) -> bool:
    return bool(at < len(labels) and labels[at] > 0 and labels[at] % 2 == 0)


@njit(cache=True, nogil=True)
def _is_grammatical(rows: NDArray[np.uint32], classes: NDArray[np.uint8], first: int, end: int) -> bool:
    """Adjectives agree with their noun, and every noun but the first is in the genitive."""
    agreed = -1
    for at in range(first, end):
        agreed &= np.int64(rows[at, GRAMMAR])
        if not agreed:
            return False
        if classes[at] == NOUN_LIKE:
            agreed = GENITIVE
    return True


@njit(cache=True, nogil=True)
def _occurrences(
    tokens: Tokens,
    rows: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    patterns: NDArray[np.bool_],
    declines: bool,
) -> NDArray[np.intp]:
    """The first and the end token of every whole name, and of every run that fits a pattern and cuts no name."""
    found, count = np.empty((len(rows) * (LONGEST_PHRASE + 1), 2), np.intp), 0
    for first in range(len(rows)):
        if _continues_name(labels, first) or rows[first, PART] > LAST_CONTENT:
            continue
        name_end = first
        if labels[first]:
            name_end += 1
            while _continues_name(labels, name_end):
                name_end += 1
            if name_end - first <= LONGEST_NAME and rows[name_end - 1, PART] <= LAST_CONTENT:
                found[count], count = (first, name_end), count + 1
        pattern = 0
        for last in range(first, min(first + LONGEST_PHRASE, len(rows))):
            if classes[last] == OTHER or (last > first and rows[last, MARKS] & SENTENCE_START):
                break
            pattern = pattern * len(SYMBOLS) + classes[last]
            if last < name_end or not patterns[pattern] or _continues_name(labels, last + 1):
                continue
            is_vague = (rows[first, TRAITS] | rows[last, TRAITS]) & VAGUE
            is_scrap = tokens.ends[last] - tokens.starts[first] < 2
            if not is_vague and not is_scrap and (not declines or _is_grammatical(rows, classes, first, last + 1)):
                found[count], count = (first, last + 1), count + 1
    return found[:count]


@njit(cache=True, nogil=True)
def _numbered(keys: NDArray[np.int64]) -> tuple[NDArray[np.intp], int]:
    """A number for each key, from 0 in order of first appearance, and how many there are."""
    last = (4 << int(np.log2(len(keys) + 1))) - 1
    firsts, numbers, count = np.full(last + 1, -1), np.empty(len(keys), np.intp), 0
    for at, key in enumerate(keys):
        slot = key & last
        while firsts[slot] >= 0 and keys[firsts[slot]] != key:
            slot = (slot + 1) & last
        if firsts[slot] < 0:
            firsts[slot], numbers[at], count = at, count, count + 1
        numbers[at] = numbers[firsts[slot]]
    return numbers, count


@njit(cache=True, nogil=True)
def _word_figures(
    layout: NDArray[np.uint16], rows: NDArray[np.uint32], terms: NDArray[np.uint32], rarity: NDArray[np.float32]
) -> NDArray[np.float64]:
    """For each token: its family's frequency, whether the title has it, its rarity, its sentence, and cues there."""
    families, family_count = _numbered(rows[:, FAMILY].astype(np.int64))
    frequency, titled, cued = np.zeros(family_count), np.zeros(family_count), np.zeros(len(rows) + 1)
    figures, sentence = np.zeros((len(rows), 5)), 0
    for at in range(len(rows)):
        sentence += layout[at] & SENTENCE_START != 0 and not rows[at, MARKS] & TITLE
        figures[at, 3] = sentence
        frequency[families[at]] += 1
        titled[families[at]] = max(titled[families[at]], rows[at, MARKS] & TITLE)
        cued[sentence] = max(cued[sentence], rows[at, MARKS] & SPEECH != 0)
    for at in range(len(rows)):
        if rows[at, PART] <= LAST_CONTENT:
            place = min(np.searchsorted(terms, rows[at, TERM]), len(terms) - 1)
            figures[at, 0], figures[at, 1] = np.log(frequency[families[at]]), titled[families[at]]
            figures[at, 2] = rarity[place] if terms[place] == rows[at, TERM] else 1
        figures[at, 4] = cued[int(figures[at, 3])]
    return figures


@njit(cache=True, nogil=True)
def _measure(
    tokens: Tokens,
    layout: NDArray[np.uint16],
    rows: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    occurrences: NDArray[np.intp],
    terms: NDArray[np.uint32],
    rarity: NDArray[np.float32],
) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float32]]:
    words = _word_figures(layout, rows, terms, rarity)
    all_keys = np.zeros(len(occurrences), np.int64)
    for number, (first, end) in enumerate(occurrences):
        # A person is known by the surname, and a place or a body by its family.
        for at in range(end - 1 if classes[first] == PERSONAL else first, end):
            all_keys[number] = all_keys[number] * 0x100000001B3 + rows[at, FAMILY if labels[at] > 2 else TERM]
        all_keys[number] += labels[first] > 2
    numbers, count = _numbered(all_keys)
    keys, spans = np.empty(count, np.int64), np.zeros((count, 2), np.intp)
    features = np.zeros((count, FEATURE_COUNT), np.float32)
    for number, key, (first, end) in zip(numbers, all_keys, occurrences):  # noqa: B905
        sums, marks, (shown, shown_end) = features[number], rows[first, MARKS], spans[number]
        fuller = classes[first] == PERSONAL and shown_end - shown == 1 < end - first
        if not sums[COUNT] or fuller or (rows[shown, MARKS] & TITLE and end - first >= shown_end - shown):
            keys[number], spans[number] = key, (first, end)
        left_free = first == 0 or classes[first - 1] in (OTHER, VERB_LIKE) or marks & SENTENCE_START != 0
        right_free = end == len(rows) or classes[end] != NOUN_LIKE or rows[end, MARKS] & SENTENCE_START != 0
        sums[COUNT] += 1
        sums[IN_TITLE] += marks & TITLE != 0
        sums[IN_LEAD] += words[first, 3] == 1
        sums[LEFT_FREE] += left_free
        sums[RIGHT_FREE] += right_free
        sums[BOTH_FREE] += left_free and right_free
        sums[NEAR_CUE] += words[first, 4]
        sums[IN_QUOTES] += marks & QUOTED != 0
        sums[IN_BACKGROUND] += marks & BACKGROUND != 0
        sums[OPENS] += marks & SENTENCE_START != 0
        sums[LAST_PLACE] = first / len(rows)
    for number, (first, end) in enumerate(spans):
        _finish(features[number], tokens, rows, classes, labels, words, first, end)
    return keys, spans, features


@njit(cache=True, nogil=True)
def _finish(
    features: NDArray[np.float32],
    tokens: Tokens,
    rows: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    labels: NDArray[np.uint8],
    words: NDArray[np.float64],
    first: int,
    end: int,
) -> None:
    count, last, size = features[COUNT], end - 1, end - first
    features[LEFT_FREE:LAST_PLACE] /= count
    features[IN_TITLE], features[IN_LEAD] = min(features[IN_TITLE], 1), min(features[IN_LEAD], 1)
    features[COUNT] = repeats = np.log(np.float64(count))
    frequency, titled, rarity = words[first:end, 0].mean(), words[first:end, 1].mean(), words[first:end, 2].mean()
    is_name = labels[first] > 0 and (size == 1 or _continues_name(labels, last))
    rest = (
        np.log1p(first) / 4,
        np.log(len(rows)) / 4,
        np.log(tokens.ends[last] - tokens.starts[first]) / 2,
        frequency,
        titled,
        rarity,
        words[last, 2],
        rarity * repeats,
        words[first:end, 0].min() - repeats,
    )
    flags = (
        size == 1,
        size == 2,
        is_name and labels[first] == 1,
        is_name and labels[first] == 3,
        is_name and labels[first] == 5,
        classes[first] == MODIFIER,
        classes[first] == VERB_LIKE,
        classes[last] != NOUN_LIKE and classes[last] != PERSONAL,
        rows[first, MARKS] & CAPITALISED != 0,
        tokens.shapes[first] & ALL_CAPITALS != 0,
        rows[first, TRAITS] & ANIMATE != 0,
    )
    for number, figure in enumerate(rest):
        features[SUMMED + number] = figure
    for number, flag in enumerate(flags):
        features[SUMMED + len(rest) + number] = flag
