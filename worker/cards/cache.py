"""A bounded memory of work done on articles."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class ArticleCache(Generic[T]):
    """Values by article id."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[str, T] = OrderedDict()

    def get(self, article_id: str) -> T | None:
        """The value, which now counts as the last used."""
        if (value := self._values.get(article_id)) is not None:
            self._values.move_to_end(article_id)
        return value

    def put(self, article_id: str, value: T) -> T:
        """Keep `value`, and return it."""
        self._values[article_id] = value
        return value

    def shrink(self) -> None:
        """Drop the least recently used, down to its size. Done at each `put`, a larger event would drop all its own."""
        while len(self._values) > self._size:
            self._values.popitem(last=False)

    def forget(self, article_ids: Iterable[str]) -> None:
        """Drop these articles."""
        for article_id in article_ids:
            self._values.pop(article_id, None)
