"""What cards add to the time of a replay, and what one more article costs an event of 5,000."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import msgspec
from msgspec.structs import replace

from benchmarks.cards.corpus import Corpus, data_folder
from worker.cards.maker import Order

DAY = "ru/2019-11-18"
LARGE, ADDED = 5000, 21


def replay_seconds(articles: Path, *, cards: bool) -> tuple[float, float]:
    """Wall time and CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "worker", "replay", str(articles), "--assignments", f"{folder}/out.jsonl"]
        before = os.times()
        subprocess.run(command, env=os.environ | {"SVODKA_CARDS_ENABLED": str(cards)}, check=True, capture_output=True)
        after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def large_event(corpus: Corpus) -> str:
    """Unrelated articles from as many sources, which is harder than a real event: next to none is a reprint."""
    articles = [replace(a, source=f"outlet{n}.example") for n, a in enumerate(corpus.articles.values())]
    documents = corpus.documents(articles[: LARGE + ADDED])
    stubs = [document.stub for document in documents.values()]
    corpus.card(articles[-1:])  # loads the compiled code
    card, seconds = None, []
    for size in range(LARGE, LARGE + ADDED + 1):
        started = time.process_time()
        [card] = corpus.maker.event_cards([Order(stubs[:size], card)], documents, corpus.texts)
        seconds.append(time.process_time() - started)
    return (
        f"{LARGE} articles: {seconds[0]:.2f} s of CPU from cold, then {median(seconds[1:]) * 1000:.0f} ms an arrival; "
        f"{len(msgspec.json.encode(card)) // 1000} kB"
    )


if __name__ == "__main__":
    data = data_folder(__doc__)
    print(large_event(Corpus(data, DAY)))
    full, bare = (replay_seconds(data / DAY / "articles.jsonl", cards=cards) for cards in (True, False))
    for clock, with_cards, without in zip(("wall", "CPU"), full, bare, strict=True):
        print(f"{clock}: {with_cards:.1f} s with cards, {without:.1f} s without: {with_cards / without - 1:+.0%}")
