"""The harness must be able to fail."""

import json

import pytest

from tests.faults.installation import Installation


def test_the_observer_sees_each_kind_of_damage(tmp_path, topics, redis_server):
    with Installation(tmp_path, topics, redis_server) as installation:
        with installation.fleet.visitor("ingest", "cluster", "publish"):
            installation.feed.send(installation.newsroom.next_message, 40)
            installation.settle()
        observer = installation.observer
        event = observer.of_kind("event")[0]

        def problems_after(**changes):
            forged = event | changes
            topics.send(topics.output, [(forged["id"].encode(), json.dumps(forged).encode())])
            observer.catch_up()
            return "\n".join(observer.disagreements(installation.newsroom.ledger, installation.store))

        assert f"compaction would keep an old version of {event['id']}" in problems_after(version=1)
        problems = problems_after(version=event["version"] + 1, article_ids=[], story_id="another")
        assert f"{event['article_ids'][0]} is in the events []" in problems
        assert f"not what Redis holds: see ['{event['id']}']" in problems
        assert "events and stories do not agree" in problems
        with pytest.raises(AssertionError, match="two contents"):
            problems_after(headline="another")
