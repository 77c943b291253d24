"""A replay's cards, made in a second process."""

import io
import json

import psutil
import pytest
from msgspec.structs import replace

from storage.records.articles import Retraction
from tests.news import DAY, HOUR, START, article
from worker.cli.stores import throwaway_store
from worker.demo import SAMPLE
from worker.errors import UserError
from worker.roles import card_process as near_end
from worker.roles.card_process import card_process
from worker.roles.ordering import in_order_of_time
from worker.roles.publish import FileSink
from worker.roles.replay import Replay
from worker.settings import Settings
from worker.text.analyser import Analyser
from worker.transport.files import read_articles

SETTINGS = Settings(text={"cache": False}, cards={"source_weights": {"outlet-b.example": 3}})


@pytest.fixture
def cards(monkeypatch):
    monkeypatch.setattr(near_end, "THREADS", 2)
    with card_process(SETTINGS, Analyser(SETTINGS.text)) as process:
        yield process


def updates_of(items, cards):
    file = io.BytesIO()
    with throwaway_store() as store, in_order_of_time(items) as ordered:
        list(Replay(store, SETTINGS, Analyser(SETTINGS.text), FileSink(file), print, cards=cards).run(ordered, HOUR))
    # Ids and versions depend on the clock and on the random names of commits.
    kept = ("kind", "status", "headline", "summary", "quotes", "key_phrases", "actors", "articles", "importance")
    return sorted(json.dumps([json.loads(line).get(name) for name in kept]) for line in file.getvalue().splitlines())


def test_the_cards_are_those_of_one_process_through_corrections_retractions_and_expiry(cards):
    first = article("a", "fire")
    items = [
        *read_articles(SAMPLE, SETTINGS.input),
        first,
        article("b", "fire", START + HOUR),
        article("c", "fire", START + 2 * HOUR),
        replace(first, text=f"Corrected {first.text}", updated_at=START + 3 * HOUR),
        article("d", "fire", START + 5 * HOUR),
        Retraction("b"),
        article("e", "fire", START + DAY + HOUR),
        replace(first, title="Corrected after it left", updated_at=START + DAY + 3 * HOUR),
    ]
    assert updates_of(items, cards) == updates_of(items, None)


def test_its_death_is_an_error_and_no_hang(cards):
    (server,) = (child for child in psutil.Process().children() if "worker.roles.card_server" in child.cmdline())
    server.kill()
    with pytest.raises(UserError, match="has died"):
        updates_of([article("a", "fire")], cards)
