"""Score names against the output of teach.py, on articles that the tagger was not fitted to.

    python -m benchmarks.text.names ru|en|zh LABELLED.jsonl

A name counts when its start, its end and its kind are all the same. teach.py prints the yardstick's speed.
"""

import sys
import time
from pathlib import Path

from benchmarks.text.labelled import KINDS, read_labelled
from worker.settings.text import TextSettings
from worker.text.analyser import Analyser
from worker.text.name_tagger import NAME_KINDS, name_spans
from worker.text.names import find_names


def main(code: str, path: str) -> None:
    articles = read_labelled([Path(path)])
    analyser = Analyser(TextSettings(cache=False))
    find_names(analyser.read(articles[0].title, articles[0].text, code))
    for state in ("new", "known"):
        start = time.process_time()
        for article in articles:
            find_names(analyser.read(article.title, article.text, code))
        print(f"{len(articles) / (time.process_time() - start):.0f} articles a second of CPU, word forms {state}")

    right, found = set(), set()
    for number, article in enumerate(articles):
        reading = analyser.read(article.title, article.text, code)
        right |= {(number, start, end, KINDS[kind]) for start, end, kind in article.names}
        for first, end, kind in name_spans(reading.name_labels):
            found.add((number, reading.starts[first], reading.ends[end - 1], NAME_KINDS[kind]))
    for label, kinds in (*((label, {kind}) for label, kind in KINDS.items()), ("all", set(NAME_KINDS))):
        expected, given = ({name for name in names if name[3] in kinds} for names in (right, found))
        hits = len(expected & given)
        precision, recall, f1 = hits / len(given), hits / len(expected), 2 * hits / (len(given) + len(expected))
        print(f"{label:13} {len(expected):5} names  precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
