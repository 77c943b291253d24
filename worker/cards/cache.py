"""A bounded memory of work done on articles."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class ArticleCache(Generic[T]):
    """Values by article id. When it is full, the oldest goes."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[str, T] = OrderedDict()
        self.get = self._values.get

    def put(self, article_id: str, value: T) -> T:
        """Keep `value`, and return it."""
        self._values[article_id] = value
        if len(self._values) > self._size:
            self._values.popitem(last=False)
        return value

    def forget(self, article_ids: Iterable[str]) -> None:
        """Drop these articles."""
        for article_id in article_ids:
            self._values.pop(article_id, None)
