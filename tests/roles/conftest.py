from contextlib import closing

import pytest

from storage.connection import connect
from storage.store import Store
from tests.roles.rig import Rig
from worker.settings.text import TextSettings
from worker.text.analyser import Analyser


@pytest.fixture(scope="session")
def analyser():
    return Analyser(TextSettings(cache=False))


@pytest.fixture
def store(redis_settings):
    with closing(Store(connect(redis_settings["url"]), redis_settings["prefix"])) as store:
        yield store


@pytest.fixture
def make_rig(store, analyser):
    return lambda **pipeline: Rig(store, analyser, **pipeline)


@pytest.fixture
def rig(make_rig):
    return make_rig()
