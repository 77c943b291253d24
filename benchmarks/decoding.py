"""The CPU time of reading articles: `python benchmarks/decoding.py ARTICLES.jsonl`."""

import sys
import time
import timeit
from pathlib import Path

from worker.settings.input import InputSettings
from worker.transport.decoding import Decoder
from worker.transport.files import read_articles


def main(path: Path) -> None:
    settings = InputSettings()
    decoder, messages = Decoder(settings), path.read_bytes().splitlines()
    jobs = {
        "messages": lambda: [decoder.decode(message, 0) for message in messages],
        "file": lambda: list(read_articles(path, settings)),
    }
    for name, job in jobs.items():
        seconds = min(timeit.repeat(job, timer=time.process_time, repeat=3, number=1))
        print(f"{name}: {len(messages):,} articles in {seconds:.2f} s of CPU, {len(messages) / seconds:,.0f} a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
