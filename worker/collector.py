"""How Python's garbage collector is set in each of Svodka's processes."""

import atexit
import gc


def collect_seldom() -> None:
    """Records are many and hold no cycles, so frequent collection only costs time."""
    gc.set_threshold(200_000, 20, 100)
    atexit.register(gc.freeze)  # or the interpreter would spend its last quarter of a second looking for cycles
