"""What a consumer of the output sees, and every way in which that can disagree with the input or with Redis."""

import json
from collections import defaultdict

from kafka import TopicPartition

from tests.downstream import Downstream


class Observer(Downstream):
    """Follows the output and dead-letter topics from their starts."""

    def __init__(self, consumer, topics):
        super().__init__()
        self._consumer = consumer
        self._output = topics.output
        self._partitions = [
            TopicPartition(topic, number)
            for topic in (topics.output, topics.dead_letters)
            for number in consumer.partitions_for_topic(topic)
        ]
        consumer.assign(self._partitions)
        consumer.seek_to_beginning()
        self._last_versions = {}
        self._purged_articles = set()
        self.dead_letters = set()
        self.tombstones = self.overtaken = 0

    def catch_up(self):
        """Returns how many updates came."""
        before, ends = len(self.log), self._consumer.end_offsets(self._partitions)
        while any(self._consumer.position(partition) < end for partition, end in ends.items()):
            for partition, records in self._consumer.poll(200, max_records=5000).items():
                for record in records:
                    if partition.topic == self._output:
                        self.take(record.key.decode(), record.value)
                    else:
                        self.dead_letters.add(record.value)
        return len(self.log) - before

    def take(self, id, body):
        held = self.latest.get(id, {})
        if body is None:
            assert held.get("status") != "open", f"{id} got a tombstone while it was open"
            self._purged_articles.update(held.get("article_ids", ()))
            self.tombstones += 1
        else:
            self._last_versions[id] = json.loads(body)["version"]
            self.overtaken += self._last_versions[id] < held.get("version", 0)
        super().take(id, body)

    def disagreements(self, ledger, store):
        """Lazily, and the cheap checks first. None remains once the workers have caught up."""
        yield from self._with_input(ledger)
        for id, update in self.latest.items():
            if self._last_versions[id] != update["version"]:
                yield f"compaction would keep an old version of {id}"
            if update["merged_into"] and update["merged_into"] not in self._last_versions:
                yield f"{id} was merged into {update['merged_into']}, which never came"
        try:
            self.assert_equals(store)
        except AssertionError:
            stored = {id: version for stream in store.streams() for id, version in stream.versions.scan()}
            differing = [id for id, update in self.latest.items() if stored.get(id) != update["version"]]
            yield f"the updates are not what Redis holds: see {differing[:5]}"
        try:
            self.assert_whole()
        except AssertionError:
            yield "events and stories do not agree with each other"
        for stream in store.streams():
            for id, stub in stream.stubs.scan():
                if stub.title != ledger.titles.get(id):
                    yield f"Redis missed a correction or the retraction of {id}"

    def _with_input(self, ledger):
        homes = defaultdict(list)
        for event in self.of_kind("event"):
            for id in event["article_ids"]:
                homes[id].append(event["id"])
        yield from (f"{id} should be in no event, and is in {homes[id]}" for id in homes.keys() - ledger.titles.keys())
        for id in ledger.titles:
            has_expired = not homes[id] and id in self._purged_articles and ledger.is_past_retention(id)
            if len(homes[id]) != 1 and not has_expired:
                yield f"{id} is in the events {homes[id]}"
        yield from (f"{message} is not a dead letter" for message in ledger.refusable - self.dead_letters)
        yield from (f"{message} should not be a dead letter" for message in self.dead_letters - ledger.refusable)
        for event in self.of_kind("event"):
            for shown in event["articles"]:
                if shown["title"] != ledger.titles.get(shown["id"]):
                    yield f"{event['id']} shows an old title of {shown['id']}"
