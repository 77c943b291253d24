"""The default engine: articles into events."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_matrix, diags

from storage.records.analysis import Mark
from storage.records.articles import Document
from worker.clustering.contracts import Groups
from worker.clustering.linkage import link, members_of
from worker.settings.events import EventSettings
from worker.similarity.neighbours import neighbour_graph

COLUMNS = 1 << 18
KEY_TERMS = 30


class Engine:
    """Weighted lemma vectors, sparse neighbours and average linkage."""

    def __init__(self, language: str, settings: EventSettings) -> None:
        self._events: dict[str, tuple[Document, int]] = {}
        self._made = 0

    def restore(self, events: Iterable[Sequence[Document]], snapshot: bytes | None) -> None:
        for event in events:
            self._keep(event)

    def update(self, arrivals: Sequence[Document], expired: Collection[str], withdrawn: Collection[str]) -> Groups:
        for gone in (*expired, *withdrawn):
            self._events.pop(gone, None)
        if not arrivals:
            return []
        old = list(self._events.values())
        documents = [document for document, _ in old] + list(arrivals)
        vectors = _vectors(documents)
        # Only the events next to an arrival are clustered again.
        close = np.flatnonzero((vectors[: len(old)] @ vectors[len(old) :].T > 0.2).getnnz(axis=1))
        touched = {old[row][1] for row in close}
        rows = [row for row in range(len(documents)) if row >= len(old) or old[row][1] in touched]
        labels = link(len(rows), neighbour_graph(vectors[rows], 100, 0.05), 0.22)
        groups = [[documents[rows[node]] for node in members] for members in members_of(labels)]
        for group in groups:
            self._keep(group)
        return [[document.stub.id for document in group] for group in groups]

    def snapshot(self) -> bytes | None:
        return None

    def _keep(self, event: Sequence[Document]) -> None:
        self._made += 1
        self._events.update({document.stub.id: (document, self._made) for document in event})


def _vectors(documents: Sequence[Document]) -> csr_matrix:
    terms = np.frombuffer(b"".join(document.analysis.terms for document in documents), "<u4") % COLUMNS
    marks = np.frombuffer(b"".join(document.analysis.marks for document in documents), "<u2")
    starts = np.cumsum([0] + [len(document.analysis.terms) // 4 for document in documents])
    vectors = csr_matrix((np.where(marks & Mark.TITLE, 3.0, 1.0), terms, starts), (len(documents), COLUMNS))
    vectors.sum_duplicates()
    frequency = np.bincount(vectors.indices, minlength=COLUMNS)[vectors.indices]
    vectors.data = (1 + np.log(vectors.data)) * np.log((len(documents) + 20) / frequency)
    vectors.data[frequency > 50 + len(documents) / KEY_TERMS] = 0
    vectors.eliminate_zeros()
    return diags(1 / np.sqrt(vectors.power(2).sum(axis=1).A1 + 1e-9)) @ vectors
