"""Puts a file's records in the order in which a live feed would have brought them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from math import inf

import msgspec

from storage.records.articles import Article, Retraction
from worker.roles.revisions import Item

_ARTICLE = msgspec.msgpack.Decoder(Article)

# A record never comes before an earlier line about the same article: their order decides which wins.
_IN_ORDER = """
    CREATE TABLE ordered AS
    SELECT rowid AS line, max(time) OVER (PARTITION BY id ORDER BY rowid) AS time, id, source FROM records
    ORDER BY 2, 3, 1
"""


@dataclass(frozen=True, slots=True)
class OrderedFile:
    """Kept in a temporary database, so a file of any size takes little memory."""

    _database: sqlite3.Connection

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM ordered").fetchone()[0])

    def dates(self) -> Iterator[tuple[float, str]]:
        """Of the articles, with their sources."""
        return self._database.execute("SELECT time, source FROM ordered WHERE source NOT NULL ORDER BY rowid")

    def __iter__(self) -> Iterator[tuple[float, Item]]:
        query = "SELECT o.time, o.id, article FROM ordered o JOIN articles a ON a.rowid = o.line ORDER BY o.rowid"
        for time, id, article in self._database.execute(query):
            yield time, Retraction(id) if article is None else _ARTICLE.decode(article)


@contextmanager
def in_order_of_time(items: Iterable[Item]) -> Iterator[OrderedFile]:
    """A retraction has no date, and takes that of the line before it."""
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE records (time REAL, id TEXT, source TEXT)")
        database.execute("CREATE TABLE articles (article BLOB)")
        time = -inf
        for item in items:
            source = article = None
            if isinstance(item, Article):
                time, source, article = item.published_at, item.source, msgspec.msgpack.encode(item)
            database.execute("INSERT INTO records VALUES (?, ?, ?)", (time, item.id, source))
            database.execute("INSERT INTO articles VALUES (?)", (article,))
        database.execute(_IN_ORDER)
        yield OrderedFile(database)
