"""A Redis hash of typed records, and the forms that they are stored in."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import lz4.block
import msgspec

from storage.connection import FIELDS_A_READ, Client, read_fields
from storage.transaction import Check, Transaction

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Codec(Generic[T]):
    encode: Callable[[T], bytes]
    decode: Callable[[bytes], T]


TEXT: Codec[str] = Codec(str.encode, bytes.decode)
RAW: Codec[bytes] = Codec(bytes, bytes)
INTEGER: Codec[int] = Codec(lambda number: b"%d" % number, int)


def packed(kind: type[T]) -> Codec[T]:
    return Codec(msgspec.msgpack.encode, msgspec.msgpack.Decoder(kind).decode)


def comparable(kind: type[T]) -> Codec[T]:
    """For records that `Table.holds` compares: equal ones get equal bytes, even if given 1 for 1.0.

    So their fields are part of the stored format, and adding one takes a migration.
    """
    codec = packed(kind)
    return Codec(lambda record: codec.encode(codec.decode(codec.encode(record))), codec.decode)


def as_json(kind: Any) -> Codec[Any]:
    return Codec(msgspec.json.encode, msgspec.json.Decoder(kind).decode)


def compressed(codec: Codec[T]) -> Codec[T]:
    return Codec(
        lambda record: lz4.block.compress(codec.encode(record)),
        lambda data: codec.decode(lz4.block.decompress(data)),
    )


class Table(Generic[T]):
    def __init__(self, client: Client, key: str, codec: Codec[T]) -> None:
        self._client = client
        self._codec = codec
        self.key = key

    def __len__(self) -> int:
        return int(self._client.hlen(self.key))

    def get(self, id: str) -> T | None:
        return self.get_many([id]).get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, T]:
        """Those that exist, in the order asked for."""
        return {id: self._codec.decode(data) for id, data in read_fields(self._client, self.key, ids).items()}

    def scan(self) -> Iterator[tuple[str, T]]:
        """Every record, in no order. One may come twice if the table changes meanwhile."""
        for id, data in self._client.hscan_iter(self.key, count=FIELDS_A_READ):
            yield id.decode(), self._codec.decode(data)

    def put(self, transaction: Transaction, records: Mapping[str, T]) -> None:
        transaction.put(self.key, {id: self._codec.encode(record) for id, record in records.items()})

    def delete(self, transaction: Transaction, ids: Iterable[str]) -> None:
        transaction.delete(self.key, ids)

    def holds(self, id: str, record: T | None) -> Check:
        """That `id` still has this record, or still has none."""
        return Check(("HGET", self.key, id), "==", b"" if record is None else self._codec.encode(record))


class Ranking:
    """A Redis sorted set of ids."""

    def __init__(self, client: Client, key: str) -> None:
        self._client = client
        self.key = key

    def __len__(self) -> int:
        return int(self._client.zcard(self.key))

    def lowest(self, count: int = -1, *, up_to: float = float("inf")) -> dict[str, float]:
        found = self._client.zrangebyscore(self.key, "-inf", up_to, start=0, num=count, withscores=True)
        return {id.decode(): score for id, score in found}

    def highest(self, count: int, offset: int = 0) -> list[str]:
        return [id.decode() for id in self._client.zrevrange(self.key, offset, offset + count - 1)]

    def highest_score(self) -> float:
        found = self._client.zrevrange(self.key, 0, 0, withscores=True)
        return float(found[0][1] if found else "-inf")

    def among(self, ids: list[str]) -> set[str]:
        scores = self._client.zmscore(self.key, ids) if ids else []
        return {id for id, score in zip(ids, scores, strict=True) if score is not None}

    def lacks(self, id: str) -> Check:
        return Check(("ZSCORE", self.key, id), "==", "")
