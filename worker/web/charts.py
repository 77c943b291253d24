"""The numbers behind the two kinds of chart. Templates draw them as SVG in a box of 100 by 100."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MAX_BARS = 48
MIN_BARS = 12
BAR_SPANS = {
    "10 minutes": 600,
    "30 minutes": 1800,
    "hour": 3600,
    "3 hours": 3 * 3600,
    "6 hours": 6 * 3600,
    "day": 86400,
    "week": 7 * 86400,
    "year": 365 * 86400,
}


@dataclass(frozen=True, slots=True)
class Coverage:
    """Articles over time, in bars of equal span."""

    start: float
    end: float
    span: str
    counts: list[int]


def coverage(times: Sequence[float], articles_each: float = 1) -> Coverage:
    """`times` may be a sample, in which each stands for `articles_each` articles."""
    first, last = min(times), max(times)
    name, span = next(
        (fit for fit in BAR_SPANS.items() if last - first < fit[1] * MAX_BARS), ("century", 36500 * 86400)
    )
    start = math.floor(first / span) * span
    counts = np.bincount([int((time - start) // span) for time in times], minlength=MIN_BARS)
    return Coverage(start, start + span * len(counts), name, [round(count * articles_each) for count in counts])


def line(samples: Sequence[tuple[float, float]], start: float, end: float) -> str:
    """The points of a polyline through (time, value) samples, from zero at the bottom to their peak at the top."""
    peak = max((value for _, value in samples), default=0) or 1
    width = end - start or 1
    return " ".join(f"{100 * (time - start) / width:.1f},{100 - 100 * value / peak:.1f}" for time, value in samples)
