"""Reads the dead-letter topic back."""

import time
from collections.abc import Iterator
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaTimeoutError
from msgspec import Struct

from worker.settings.servers import KafkaSettings
from worker.transport.kafka import dead_letters
from worker.transport.kafka.clients import milliseconds, open_client
from worker.transport.kafka.reader import POLL_MILLISECONDS, Record
from worker.transport.markup import visible


class DeadLetter(Struct, frozen=True):
    """A message that was refused."""

    origin: str
    """Its topic, partition and offset."""
    reason: str
    detail: str
    value: bytes
    is_cut: bool


def read_dead_letters(settings: KafkaSettings) -> Iterator[DeadLetter]:
    """All that the topic holds now, each once: a worker that reads its input again refuses a message again."""
    seen = set()
    for record in _records(settings):
        headers = {name: visible((value or b"").decode(errors="replace")) for name, value in record.headers}
        place = (dead_letters.TOPIC, dead_letters.PARTITION, dead_letters.OFFSET)
        letter = DeadLetter(
            origin="/".join(headers.get(name, "?") for name in place),
            reason=headers.get(dead_letters.REASON, "unknown"),
            detail=headers.get(dead_letters.DETAIL, ""),
            value=record.value or b"",
            is_cut=dead_letters.CUT_FROM in headers,
        )
        if (identity := (letter.origin, hash(letter.value))) not in seen:
            seen.add(identity)
            yield letter


def _records(settings: KafkaSettings) -> Iterator[Record]:
    topic = settings.dead_letter_topic
    options = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "allow_auto_create_topics": False}
    with closing(open_client(KafkaConsumer, settings, fetch_max_wait_ms=50, **options)) as consumer:
        if topic not in consumer.topics():
            return  # the worker creates it with the first refusal
        partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
        consumer.assign(partitions)
        ends = consumer.end_offsets(partitions, milliseconds(settings.timeout))
        heard_at = time.monotonic()
        while any((consumer.position(each, POLL_MILLISECONDS) or 0) < end for each, end in ends.items()):
            if time.monotonic() - heard_at > settings.timeout:
                raise KafkaTimeoutError
            for partition, records in consumer.poll(POLL_MILLISECONDS).items():
                yield from (record for record in records if record.offset < ends[partition])
                heard_at = time.monotonic()
