"""The words of many articles, end to end, as compiled code reads them."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from storage.records.articles import Document
from worker.similarity.postings import Keys

MAX_WORDS = 400
"""Content words read of an article. What it reports has been said by then."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of article `i` are those from `starts[i]` up to `starts[i + 1]`."""

    families: Keys
    marks: NDArray[np.uint16]
    starts: NDArray[np.int64]
    sources: Keys
    """A hash of each article's source, or 0 if it has none."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Tokens":
        families = [document.analysis.families[: 4 * MAX_WORDS] for document in documents]
        marks = [document.analysis.marks[: 2 * MAX_WORDS] for document in documents]
        return cls(
            np.frombuffer(b"".join(families), "<u4"),
            np.frombuffer(b"".join(marks), "<u2"),
            np.cumsum([0, *map(len, marks)]) // 2,
            np.array([zlib.crc32(document.stub.source.encode()) for document in documents], np.uint32),
        )


def padded(arrays: Iterable[bytes], width: int, dtype: str) -> NDArray[np.unsignedinteger]:
    """A row for each array, cut or filled with zeros to `width` items."""
    size = width * np.dtype(dtype).itemsize
    return np.frombuffer(b"".join(array[:size].ljust(size, b"\0") for array in arrays), dtype).reshape(-1, width)
