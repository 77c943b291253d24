"""The process that makes a replay's event cards and, between passes, reads the articles that are about to come."""

import sys
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby
from multiprocessing.connection import Connection

import msgspec
from msgspec import Struct

from storage.records.articles import Article, Document
from storage.records.cards import EventCard
from worker.cards.maker import CardMaker, Order
from worker.collector import collect_seldom
from worker.roles.routing import stream_of
from worker.settings.cards import CardSettings
from worker.settings.text import TextSettings
from worker.text.analyser import Analyser
from worker.text.kernels import start_without_blas

ROOM = 8
"""Its caches also hold what was read ahead."""
READ_TOGETHER = 32
MOST_WAITING = 3000
"""A server that falls this far behind in reading ahead skips the oldest articles."""


class Coming(Struct, tag=True):
    """Articles that later passes will bring."""

    articles: Sequence[Article]


class Commission(Struct, tag=True):
    """A call of `CardMaker.event_cards`, after the changes to its documents."""

    language: str
    forgotten: list[str]
    documents: list[Document]
    orders: Sequence[Order]
    as_of: float


class Wanted(Struct, tag=True):
    """Asks for texts, which come back by id."""

    article_ids: Sequence[str]


class Cards(Struct, tag=True):
    """Ends a commission."""

    cards: list[EventCard]


_REQUEST = msgspec.msgpack.Decoder(Coming | Commission)


class CardServer:
    """Serves all streams, as no two share an article."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        settings = CardSettings.model_validate_json(connection.recv_bytes())
        self._analyser = Analyser(TextSettings.model_validate_json(connection.recv_bytes()))
        self._maker = cache(lambda language: CardMaker(language, settings, self._analyser, ROOM))
        self._documents: dict[str, Document] = {}
        self._coming: OrderedDict[str, Article] = OrderedDict()
        self._ahead = self._read_ahead()

    def turn(self) -> None:
        """Read ahead until a request comes, and answer it."""
        while not self._connection.poll() and next(self._ahead):
            pass
        request = _REQUEST.decode(self._connection.recv_bytes())
        if isinstance(request, Commission):
            self._connection.send_bytes(msgspec.msgpack.encode(Cards(self._cards(request))))
        else:
            self._coming.update((article.id, article) for article in request.articles)
            while len(self._coming) > MOST_WAITING:
                self._coming.popitem(last=False)

    def _read_ahead(self) -> Iterator[bool]:
        """Does a short piece of work at each step, and says whether there was any."""
        while True:
            yield bool(self._coming)
            some = [self._coming.popitem(last=False)[1] for _ in range(min(READ_TOGETHER, len(self._coming)))]
            with suppress(Exception):  # ingest refuses an article that cannot be analysed
                for language, articles in groupby(some, lambda article: stream_of(article, self._analyser).language):
                    yield from (True for _ in self._maker(language).read_ahead(list(articles)))

    def _cards(self, work: Commission) -> list[EventCard]:
        maker = self._maker(work.language)
        maker.forget(work.forgotten)
        for id in work.forgotten:
            del self._documents[id]
        for document in work.documents:
            self._documents[document.stub.id] = document
            self._coming.pop(document.stub.id, None)
        return maker.event_cards(work.orders, self._documents, self._texts, work.as_of)

    def _texts(self, article_ids: Sequence[str]) -> dict[str, str]:
        self._connection.send_bytes(msgspec.msgpack.encode(Wanted(article_ids)))
        return msgspec.msgpack.decode(self._connection.recv_bytes(), type=dict[str, str])


if __name__ == "__main__":
    collect_seldom()
    start_without_blas()
    with suppress(EOFError, ConnectionError):
        server = CardServer(Connection(int(sys.argv[1])))
        while True:
            server.turn()
