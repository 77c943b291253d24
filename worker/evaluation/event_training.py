"""Fits the event model from labelled streams.

Each stream is also seen as other feeds would bring it: as RSS snippets, and sparse and dated by the day only. That
is what lets one model serve them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from storage.records.articles import Document
from worker.clustering.engine import WORTH_KEEPING
from worker.clustering.regrouping import Region, neighbourhoods_of, sure_groups
from worker.evaluation.fitting import fit_network
from worker.evaluation.views import as_snippet, dated_by_day
from worker.similarity.articles import ArticleIndex
from worker.similarity.blocks import slices
from worker.similarity.comparison import compare, matrix_of
from worker.similarity.event_model import EventModel, feature_names
from worker.similarity.graph import Edges, Floats, Indices
from worker.similarity.groups import compare_groups
from worker.similarity.network import Network
from worker.similarity.statistics import WordStatistics

VARIANT_WEIGHT = 0.4
GROUPING_THRESHOLDS = (0.7, 0.5, 0.3)
"""The group model learns from groups that are too small, about right and too large."""
UNLABELLED = -1


@dataclass(frozen=True, slots=True)
class Examples:
    features: Floats
    targets: Floats
    weights: Floats


class Lesson:
    """One view of a labelled stream, indexed as the engine would index it."""

    def __init__(self, documents: Sequence[Document], golds: Sequence[dict[str, str]], weight: float) -> None:
        self._weight = weight
        self._labels = [_numbered(documents, gold) for gold in golds]
        self._slots = np.arange(len(documents), dtype=np.int32)
        index = ArticleIndex(WordStatistics())
        index.add(self._slots, documents)
        self._profiles, self._pairs = index.profiles, index.candidates(self._slots)

    def pair_examples(self) -> Examples:
        same, known = self._agreement(self._slots, self._pairs.left, self._pairs.right)
        pairs, targets = self._pairs.where(known > 0), same[known > 0] / known[known > 0]
        # The many pairs of a large event say less, each, than the only pair of a small one.
        mates = np.bincount(np.append(pairs.left, pairs.right), np.tile(targets, 2), len(self._slots))
        weights = self._weight / np.sqrt(1 + np.minimum(mates[pairs.left], mates[pairs.right]))
        return Examples(self._features(pairs), targets, weights)

    def group_examples(self, pair_model: Network) -> Iterator[Examples]:
        blocks = [self._pairs.where(block) for block in slices(len(self._pairs), 4000)]
        likelihood = np.concatenate([pair_model.probability(self._features(block)) for block in blocks])
        links = Edges(self._pairs.left, self._pairs.right, likelihood).where(likelihood >= WORTH_KEEPING)
        region = Region(self._slots, links, self._slots.astype(np.int64), np.zeros(len(self._slots), np.bool_))
        region = region.within(neighbourhoods_of(region))
        for threshold in GROUPING_THRESHOLDS:
            groups = sure_groups(region, threshold, damping=0)
            bundles, features = compare_groups(self._profiles, self._slots, region.links, groups)
            same, known = self._agreement(groups, bundles.left, bundles.right)
            kept = known > 0
            yield Examples(matrix_of(features)[kept], same[kept] / known[kept], self._weight * known[kept] ** 0.5)

    def _features(self, pairs: Edges) -> Floats:
        return matrix_of(compare(self._profiles, pairs.left, pairs.right, by_kind=True))

    def _agreement(self, groups: Indices, left: Indices, right: Indices) -> tuple[Floats, Floats]:
        """Of the pairs of articles between two groups: how many are one event, and how many are labelled at all."""
        same, known = np.zeros((2, len(left)), np.float32)
        for labels in self._labels:
            labelled = labels != UNLABELLED
            counts = csr_matrix(
                (labelled[labelled].astype(np.float32), (groups[labelled], labels[labelled])), (len(groups),) * 2
            )
            sizes = np.bincount(groups[labelled], minlength=len(groups))
            same += counts[left].multiply(counts[right]).sum(axis=1).A1
            known += sizes[left] * sizes[right]
        return same, known


def lessons_of(documents: Sequence[Document], golds: Sequence[dict[str, str]], weight: float = 1.0) -> list[Lesson]:
    """`golds` give the events of some of the articles. Labels compare only within one gold."""
    documents = sorted(documents, key=lambda document: (document.stub.published_at, document.stub.id))
    labelled = [document for document in documents if any(document.stub.id in gold for gold in golds)]
    return [
        Lesson(documents, golds, weight),
        Lesson([as_snippet(document) for document in documents], golds, weight * VARIANT_WEIGHT),
        Lesson([dated_by_day(document) for document in labelled], golds, weight * VARIANT_WEIGHT),
    ]


def fit_events(lessons: Sequence[Lesson]) -> EventModel:
    pair_names, group_names = feature_names()
    pairs = _fit(pair_names, [lesson.pair_examples() for lesson in lessons], units=32, decay=3e-3)
    examples = [examples for lesson in lessons for examples in lesson.group_examples(pairs)]
    return EventModel(pairs, _fit(group_names, examples, units=16, decay=8e-3))


def _fit(names: tuple[str, ...], examples: Sequence[Examples], units: int, decay: float) -> Network:
    features = np.concatenate([some.features for some in examples])
    targets = np.concatenate([some.targets for some in examples])
    weights = np.concatenate([some.weights for some in examples])
    return fit_network(names, features, targets, weights, units=units, decay=decay)


def _numbered(documents: Sequence[Document], gold: dict[str, str]) -> NDArray[np.int64]:
    numbers: dict[str, int] = {}
    ids = (document.stub.id for document in documents)
    return np.array([numbers.setdefault(gold[id], len(numbers)) if id in gold else UNLABELLED for id in ids], np.int64)
