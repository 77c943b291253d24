"""What `replay` and `demo` share: a file through the pipeline, with a progress bar."""

import time
from typing import BinaryIO

from storage.store import Store
from worker.cli.progress import counted
from worker.cli.reading import ArticleFile
from worker.monitoring.reporter import Reporter
from worker.roles.card_process import card_process
from worker.roles.fold import Fold
from worker.roles.ordering import in_order_of_time
from worker.roles.publish import FileSink
from worker.roles.replay import Replay
from worker.settings import Settings
from worker.text.analyser import Analyser
from worker.text.kernels import start_without_blas


def replay_file(
    file: ArticleFile,
    store: Store,
    settings: Settings,
    every: float,
    updates: BinaryIO | None = None,
    fold: Fold | None = None,
) -> None:
    analyser, reporter = Analyser(settings.text), Reporter(store)
    with card_process(settings, analyser) as cards:
        start_without_blas()
        replay = Replay(store, settings, analyser, FileSink(updates), file.refuse, fold, cards)
        with in_order_of_time(file) as ordered:
            counted(replay.run(ordered, every), "Replaying", len(ordered))
    reporter.report(time.time())
    analyser.save_cache()
