"""The updates that wait for the broker.

The outbox holds ids, and the content is read from the stored state. So the two cannot disagree, and an event that
changes ten times during an outage is sent once.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from storage.connection import Client
from storage.keys import Keys
from storage.table import RAW, Ranking, Table, compressed
from storage.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Outgoing:
    """One update as JSON. A tombstone has no body, kind or version."""

    id: str
    queued_at: float
    body: bytes | None = None
    kind: str | None = None
    version: int | None = None


class _Head(msgspec.Struct):
    kind: str
    version: int


_HEAD = msgspec.json.Decoder(_Head)


class Outbox:
    def __init__(self, client: Client, keys: Keys, updates_key: str, versions: Table[int]) -> None:
        self._client = client
        self._bodies = Table(client, updates_key, compressed(RAW))
        self._versions = versions
        self.waiting = Ranking(client, keys["outbox"])
        self.parked = Ranking(client, keys["parked"])
        """Updates that the broker will never take. Each gets another try when it next changes."""

    def queue(self, transaction: Transaction, since: Mapping[str, float]) -> None:
        """`since` says when each id's news arrived."""
        transaction.score(self.waiting.key, since, "NX")

    def peek(self, count: int) -> list[Outgoing]:
        """The oldest updates. They stay until they are settled."""
        queued = self.waiting.lowest(count)
        bodies = self._bodies.get_many(queued)
        heads = {id: _HEAD.decode(body) for id, body in bodies.items()}
        return [
            Outgoing(id, at, bodies[id], heads[id].kind, heads[id].version) if id in bodies else Outgoing(id, at)
            for id, at in queued.items()
        ]

    def settle(self, delivered: list[Outgoing], refused: list[Outgoing], now: float) -> None:
        """Remove updates that the broker has answered for.

        One that is no longer the stored version is queued even if another publisher has sent the newer one, so
        that the last message of an id on a compacted topic is always its newest.
        """
        transaction = Transaction(self._client, frees_memory=True)
        for update in (*delivered, *refused):
            transaction.run(("ZADD", self.waiting.key, now, update.id))
            transaction.run(("ZREM", self.waiting.key, update.id), when=self._versions.holds(update.id, update.version))
        transaction.unscore(self.parked.key, (update.id for update in delivered))
        transaction.score(self.parked.key, {update.id: now for update in refused})
        transaction.commit()
