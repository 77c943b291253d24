"""Imported by the process that workers are forked from, so that a restart loads no library, dictionary or kernel."""

import gc
from importlib import import_module

from tests.faults.newsroom import ALPHABETS, Newsroom
from worker.cli.stores import throwaway_store
from worker.roles.publish import FileSink
from worker.roles.replay import Replay
from worker.settings import Settings
from worker.text.analyser import Analyser
from worker.transport.decoding import Decoder


def warm_up():
    import_module("worker.cli.serving")
    import_module("worker.web.server")
    settings, newsroom = Settings(text={"cache": False}), Newsroom(seed=0)
    with throwaway_store() as store:
        replay = Replay(store, settings, Analyser(settings.text), FileSink(None), print)
        for _ in range(3):
            messages = [newsroom.article(language)[1] for language in ALPHABETS for _ in range(15)]
            replay.ingest([Decoder(settings.input).decode(message, 0) for message in messages], newsroom.ledger.time)
            replay.pass_and_publish(newsroom.ledger.time)
            newsroom.skip(20 * 3600)
    gc.freeze()


warm_up()
