"""Reads the output topic back, to find updates that went downstream and that Redis has since forgotten."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import msgspec

from storage.bookmarks import Progress, Receipt
from storage.records.updates import Event, Story
from storage.store import Store
from storage.stream import StreamStore
from worker.roles.following import Follower
from worker.settings import Settings
from worker.transport.kafka.envelopes import Sent, read_envelope
from worker.transport.kafka.reader import Reader, Record

_UPDATE = msgspec.json.Decoder(Event | Story)


class Audit:
    """Its offsets are lost whenever the state that it checked is, so it needs no other sign of a loss."""

    def __init__(self, store: Store, settings: Settings, now: Callable[[], float] = time.time) -> None:
        kafka = settings.kafka
        self._store = store
        self._now = now
        self._follower = Follower(
            partial(Reader, kafka, kafka.output_topic, f"{kafka.group}-audit"), store.audit, self, now
        )

    def turn(self) -> float:
        return self._follower.turn()

    def close(self) -> None:
        self._follower.close()

    def store(self, records: list[Record], receipt: Receipt) -> None:
        newest: dict[str, dict[str, Sent]] = defaultdict(dict)
        for sent in filter(None, (read_envelope(record, self._store.prefix) for record in records)):
            last = newest[sent.stream].get(sent.id)
            if last is None or sent.version is None or sent.version > (last.version or 0):
                newest[sent.stream][sent.id] = sent
        for name, sent_by_id in newest.items():
            self._compare(self._store.stream(name), sent_by_id, receipt)

    def to_pause(self, progress: Progress, assigned: list[str]) -> set[str]:
        return set()

    def rewound(self) -> None:
        """Ingest counts the loss."""

    def _compare(self, stream: StreamStore, sent: dict[str, Sent], receipt: Receipt) -> None:
        stored = stream.versions.get_many(sent)
        ahead = [id for id, update in sent.items() if (update.version or 0) > stored.get(id, 0)]
        # An id that is queued but not stored is past retention, and its tombstone is on the way.
        purged = stream.outbox.waiting.among([id for id in ahead if id not in stored])
        noted = stream.orphan_events.get_many(ahead) | stream.orphan_stories.get_many(ahead)
        found = [_UPDATE.decode(sent[id].body or b"") for id in ahead if id not in purged]
        orphans = [update for update in found if update.id not in noted or update.version > noted[update.id].version]

        transaction = stream.transaction()
        stream.orphan_events.put(transaction, {o.id: o for o in orphans if isinstance(o, Event)})
        stream.orphan_stories.put(transaction, {o.id: o for o in orphans if isinstance(o, Story)})
        for table in (stream.orphan_events, stream.orphan_stories):
            table.delete(transaction, (id for id, update in sent.items() if update.version is None))
        if orphans:
            self._store.register(stream.name)
            stream.times.put(transaction, {"orphan": self._now()})
        receipt.commit(stream, transaction)
