"""Prints the speed table, a row as each is measured. Run it from the repository's root, on a quiet machine."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import commands, daemon, endurance, month, window
from benchmarks.speed.bench import Bench

PARTS = {
    "files": commands.real_files,
    "100k": commands.large_file,
    "ingest": daemon.ingest,
    "end-to-end": daemon.end_to_end,
    "streams": daemon.two_streams,
    "window": partial(window.full_window, size=100_000),
    "shapes": endurance.hard_shapes,
    "month": month.stored_month,
    "growth": commands.growth,
    "window-1m": partial(window.full_window, size=1_000_000),
    "ten-days": endurance.ten_days,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder of data sets")
parser.add_argument("tools", type=Path, help="the folder with peer.py and scale_stream.py")
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--scratch", type=Path, help="where to keep the grown streams, about 11 GB, between runs")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as temporary:
    bench = Bench(
        arguments.data, arguments.tools, arguments.scratch or Path(temporary), os.environ.get("TEST_KAFKA_BROKERS")
    )
    print("| Work | Svodka | Beside it |\n| --- | --- | --- |")
    for name in arguments.only:
        for row in PARTS[name](bench):
            print("|", " | ".join(row), "|", flush=True)
