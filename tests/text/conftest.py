import pytest

from worker.settings.text import TextSettings
from worker.text.analyser import Analyser


@pytest.fixture(scope="session")
def analyser():
    return Analyser(TextSettings(cache=False))
