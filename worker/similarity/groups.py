"""The features of two groups of articles that links join: are they fragments of one event, or two events?"""

from dataclasses import dataclass

import numpy as np

from worker.similarity.comparison import Features, both_sides, compare_means
from worker.similarity.graph import Edges, Floats, Indices
from worker.similarity.postings import Records
from worker.similarity.profiles import pooled

WORTH_COMPARING = 0.1
"""Two groups are compared if their best link is this likely."""
LINKS_AN_ARTICLE = 12
"""About how many links an article can have into another group. Between large groups, most pairs have none."""
LARGE = 50
"""Larger groups than this are rare in labelled data, so the model is not told how much larger they are."""


@dataclass(frozen=True, slots=True)
class Bundles:
    """The links between each two groups, summed up."""

    left: Indices
    right: Indices
    count: Floats
    total: Floats
    best: Floats

    @classmethod
    def of(cls, links: Edges, groups: Indices, floor: float = 0.0) -> "Bundles":
        """`groups` gives each article's group. Bundles whose best link is under `floor` are left out."""
        first, second = groups[links.left], groups[links.right]
        apart = first != second
        pairs = (np.maximum(first, second).astype(np.int64) << 32 | np.minimum(first, second))[apart]
        pairs, bundle, count = np.unique(pairs, return_inverse=True, return_counts=True)
        best = np.zeros(len(pairs), np.float32)
        np.maximum.at(best, bundle, links.similarity[apart])
        total, kept = np.bincount(bundle, links.similarity[apart]), best >= floor
        left, right = (pairs[kept] >> 32).astype(np.int32), pairs[kept].astype(np.int32)
        return cls(left, right, count[kept].astype(np.float32), total[kept].astype(np.float32), best[kept])


def compare_groups(profiles: Records, slots: Indices, links: Edges, groups: Indices) -> tuple[Bundles, Features]:
    """Article `i` has the profile `slots[i]` and is in `groups[i]`. Groups are numbered from 0, with no gaps."""
    bundles, sizes = Bundles.of(links, groups, WORTH_COMPARING), np.bincount(groups)
    left, right = bundles.left, bundles.right

    compared = np.zeros(len(sizes), np.bool_)
    compared[left] = compared[right] = True
    members = np.flatnonzero(compared[groups])
    members = members[np.argsort(groups[members], kind="stable")]
    means = pooled(profiles, slots[members], np.append(0, np.cumsum(sizes[compared])))
    rows = np.cumsum(compared, dtype=np.int32) - np.int32(1)
    features = compare_means(means, rows[left], rows[right])

    possible = np.minimum(sizes[left] * sizes[right], LINKS_AN_ARTICLE * (sizes[left] + sizes[right]))
    features |= {
        "mean link": _log_odds(bundles.total / bundles.count),
        "best link": _log_odds(bundles.best),
        "mean pair": _log_odds(np.minimum(bundles.total / possible, 1)),
        "linked share": np.minimum(bundles.count / possible, 1),
        "same source": _shared_sources(profiles["source"][slots], groups, bundles),
    }
    inner = links.where(groups[links.left] == groups[links.right])
    inner_total, inner_count = (np.bincount(groups[inner.left], each, len(sizes)) for each in (inner.similarity, None))
    for name, value in (
        ("size", np.log(np.minimum(sizes, LARGE))),
        ("cohesion", (inner_total + 0.8) / (inner_count + 1)),
    ):
        features |= both_sides(name, value[left], value[right])
    return bundles, features


def _log_odds(probability: Floats) -> Floats:
    log_odds: Floats = np.log((probability + 0.01) / (1.01 - probability))
    return log_odds


def _shared_sources(sources: Indices, groups: Indices, bundles: Bundles) -> Floats:
    """The sources that wrote for both groups, for each article of the smaller. Few report one event twice."""
    held = np.unique((groups.astype(np.int64) << 32 | sources)[sources != 0])
    starts = np.searchsorted(held >> 32, np.arange(len(groups) + 1))
    counts = np.diff(starts)
    is_fewer = counts[bundles.left] < counts[bundles.right]
    fewer, more = np.where(is_fewer, bundles.left, bundles.right), np.where(is_fewer, bundles.right, bundles.left)
    bundle = np.repeat(np.arange(len(fewer)), counts[fewer])
    own = held[np.arange(len(bundle)) + (starts[fewer + 1] - np.cumsum(counts[fewer]))[bundle]]
    sought = more[bundle].astype(np.int64) << 32 | own & 0xFFFFFFFF
    found = held[np.searchsorted(held, sought) % max(len(held), 1)] == sought
    sizes = np.bincount(groups)
    return np.asarray(np.bincount(bundle, found, len(fewer)) / np.minimum(sizes[fewer], sizes[more]), np.float32)
