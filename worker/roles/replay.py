"""The whole pipeline over a file, with the file's own dates for a clock."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice

from storage.bookmarks import Receipt
from storage.records.articles import Article
from storage.records.progress import Bookmark
from storage.store import Store
from storage.stream import StreamStore
from worker.roles.card_process import CardProcess
from worker.roles.clock import NewsTime, Reach, Spans
from worker.roles.fold import Fold
from worker.roles.intake import Intake
from worker.roles.ordering import OrderedFile
from worker.roles.passes.stream_pass import StreamPass
from worker.roles.publish import Sink, publish_some
from worker.roles.revisions import Item
from worker.settings import Settings
from worker.text.analyser import Analyser
from worker.transport.refusals import Refusal

ITEMS_A_BATCH = 1000
ARTICLES_AHEAD = 600
LEASE_SECONDS = 365 * 86400


class Replay:
    """It needs a store of its own. Ids are the same from run to run."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        analyser: Analyser,
        sink: Sink,
        on_refusal: Callable[[Refusal], None],
        fold: Fold | None = None,
        cards: CardProcess | None = None,
    ) -> None:
        self._store = store
        self._settings = settings
        self._analyser = analyser
        self._sink = sink
        self._on_refusal = on_refusal
        self._fold = fold
        self._cards = cards
        self._spans = Spans(settings.pipeline.window)
        self._intake = Intake(store, settings, analyser)
        self._passes: dict[str, StreamPass] = {}
        self._unpublished: list[StreamStore] = []

    def run(self, file: OrderedFile, every: float) -> Iterator[int]:
        """A pass for each `every` seconds of news time that has any news. Yields how many records each took."""
        end, coming = self._end_of(file), file.unrevised()
        self._announce(islice(coming, ARTICLES_AHEAD))

        def tick_of(record: tuple[float, Item]) -> float:
            return min((record[0] // every + 1) * every, end) if math.isfinite(record[0]) else -math.inf

        for tick, records in groupby(file, tick_of):
            count = 0
            while batch := [item for _, item in islice(records, ITEMS_A_BATCH)]:
                self._announce(islice(coming, len(batch)))
                self.ingest(batch, tick)
                count += len(batch)
            self._pass(tick)
            if not self._cards:  # or else the next pass publishes, while it waits for its cards
                self._publish()
            yield count
        self._publish()
        self.release()

    def release(self) -> None:
        """Leave the store to a daemon."""
        for stream_pass in self._passes.values():
            stream_pass.lease.release()

    def ingest(self, items: Sequence[Item], tick: float) -> None:
        def stamp(_: StreamStore, articles: Sequence[Article]) -> list[float]:
            return [a.published_at if a.published_at <= tick + self._spans.jitter else tick for a in articles]

        for index, refusal in self._intake.accept(items, stamp, Receipt("file", Bookmark(), 0), time.time()).items():
            self._on_refusal(Refusal(refusal.reason, f"article {items[index].id}: {refusal.detail}"))

    def pass_and_publish(self, tick: float) -> None:
        self._pass(tick)
        self._publish()

    def _pass(self, tick: float) -> None:
        reach = Reach(tick if math.isfinite(tick) else None)
        for stream in self._store.streams():
            was_held_back = True
            while was_held_back:
                self._pass_of(stream).run(lambda: reach)
                self._unpublished.append(stream)
                if was_held_back := len(stream.outbox.waiting) >= self._settings.pipeline.max_outbox:
                    self._publish()

    def _announce(self, articles: Iterable[Article]) -> None:
        if self._cards:
            self._cards.announce(list(articles))

    def _publish(self) -> None:
        for stream in self._unpublished:
            while updates := publish_some(stream, self._sink):
                for update in updates:
                    if self._fold and update.body and update.kind != "front":
                        self._fold.add(update.body)
        self._unpublished.clear()

    def _pass_of(self, stream: StreamStore) -> StreamPass:
        if stream.name not in self._passes:
            lease = stream.lease("cluster", LEASE_SECONDS)
            lease.hold()
            card_maker = partial(self._cards.maker, meanwhile=self._publish) if self._cards else None
            self._passes[stream.name] = StreamPass(
                self._store, stream, lease, self._settings, self._analyser, time.time, "replay", card_maker
            )
        return self._passes[stream.name]

    def _end_of(self, file: OrderedFile) -> float:
        """The last date to believe. Strays sort to the end of a file, and must not take the window there."""
        news_time, now, dates = NewsTime(self._spans), time.time(), file.dates()
        while some := list(islice(dates, ITEMS_A_BATCH)):
            news_time.stamp(some, now)
        return now if news_time.position is None else news_time.position
