"""How Python's garbage collector is set in each of Svodka's processes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Records are many and hold no cycles, so frequent collection only costs time."""
    gc.set_threshold(50_000, 20, 100)


@contextmanager
def no_collection() -> Iterator[None]:
    """For work that ends soon and keeps nearly all that it makes, such as imports."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
