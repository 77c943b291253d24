"""Compares the short texts on cards, for which no analysis is stored."""

import re
from functools import lru_cache

FIRST_HAN = "\u4e00"
STEM = re.compile(r"(?=([\u4e00-\u9fff]{2}))|\b([^\W\u4e00-\u9fff]{4,5}|\d+)")
"""A pair of Han characters, or the start of a word too long to be a stop word."""


def alike(one: str, other: str, share: float = 0.5) -> bool:
    """Whether `share` of the shorter text's words are in the longer."""
    first, second = _stems(one), _stems(other)
    return one == other or len(first & second) >= max(2, share * min(len(first), len(second)))


def overlap(one: str, other: str) -> bool:
    """Whether one name or phrase holds the other: as whole words, where the script has spaces."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    return short in long and (short[:1] >= FIRST_HAN or f" {short} ".replace("-", " ") in f" {long} ".replace("-", " "))


@lru_cache(1500)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map("".join, STEM.findall(text.lower())))
