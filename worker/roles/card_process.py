"""Makes a replay's event cards on a second core. This is the near end; `card_server` is the process itself."""

import os
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import msgspec

from storage.records.articles import Article, Document
from storage.records.cards import EventCard
from worker.cards.maker import CardMaker, Order
from worker.cards.reader import Texts
from worker.cards.rubrics import load_rubric_model
from worker.errors import UserError
from worker.roles import card_server
from worker.roles.card_server import Cards, Coming, Commission, Wanted
from worker.settings import Settings
from worker.similarity.blocks import THREADS
from worker.text.analyser import Analyser

_ANSWER = msgspec.msgpack.Decoder(Cards | Wanted)


class CardProcess:
    """One thread does all the talking, so that the pass never waits on the pipe and messages keep their order."""

    def __init__(self, connection: Connection, line: ThreadPoolExecutor, settings: Settings, analyser: Analyser):
        self._connection = connection
        self._line = line
        self._settings = settings
        self._analyser = analyser

    def maker(self, language: str, meanwhile: Callable[[], None]) -> CardMaker:
        """`meanwhile` is called whenever a pass is about to wait for cards."""
        return _RemoteMaker(self, language, self._settings, self._analyser, meanwhile)

    def announce(self, articles: Sequence[Article]) -> None:
        """Have these read in spare time. None of them may ever be corrected."""
        self._line.submit(self._connection.send_bytes, msgspec.msgpack.encode(Coming(articles)))

    def commission(self, work: Commission, texts: Texts) -> Future[list[EventCard]]:
        return self._line.submit(self._converse, msgspec.msgpack.encode(work), texts)

    def _converse(self, message: bytes, texts: Texts) -> list[EventCard]:
        while True:
            try:
                self._connection.send_bytes(message)
                answer: Cards | Wanted = _ANSWER.decode(self._connection.recv_bytes())
            except (EOFError, OSError):
                raise UserError("the process that makes cards has died") from None
            if isinstance(answer, Cards):
                return answer.cards
            message = msgspec.msgpack.encode(texts(answer.article_ids))


class _RemoteMaker(CardMaker):
    """Sends each document once, and makes story cards itself."""

    def __init__(
        self, process: CardProcess, language: str, settings: Settings, analyser: Analyser, meanwhile: Callable[[], None]
    ) -> None:
        super().__init__(language, settings.cards, analyser)
        self._process = process
        self._meanwhile = meanwhile
        self._sent: set[str] = set()
        self._forgotten: list[str] = []

    def order_event_cards(
        self, orders: Sequence[Order], documents: Mapping[str, Document], texts: Texts, as_of: float
    ) -> Callable[[], list[EventCard]]:
        members = {stub.id for order in orders for stub in order.stubs}
        present = set(filter(documents.__contains__, members))
        self.forget(members - present)
        new = [documents[id] for id in present - self._sent]
        work = Commission(self._language, self._forgotten, new, orders, as_of)
        self._sent |= present
        self._forgotten = []
        cards = self._process.commission(work, texts)

        def collect() -> list[EventCard]:
            self._meanwhile()
            return cards.result()

        return collect

    def forget(self, article_ids: Collection[str]) -> None:
        self._forgotten += self._sent.intersection(article_ids)
        self._sent.difference_update(article_ids)


@contextmanager
def card_process(settings: Settings, analyser: Analyser) -> Iterator[CardProcess | None]:
    """None where it would not pay. The process ends when its pipe closes, however this one ends."""
    if not settings.cards.enabled or THREADS < 2:
        yield None
        return
    load_rubric_model(settings.cards.rubric_model)  # a bad file is reported here, and once
    near, far = Pipe()
    with far:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", card_server.__name__, str(far.fileno())],
            stdin=subprocess.DEVNULL,
            pass_fds=[far.fileno()],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the command alone
        )
    with process, near, ThreadPoolExecutor(1) as line:
        try:
            with suppress(OSError):  # the first commission will report it
                near.send_bytes(settings.cards.model_dump_json().encode())
                near.send_bytes(settings.text.model_dump_json().encode())
            yield CardProcess(near, line, settings, analyser)
        finally:
            process.kill()  # it holds nothing but caches
