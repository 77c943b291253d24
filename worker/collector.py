"""How Python's garbage collector is set in each of Svodka's processes."""

import gc


def collect_seldom() -> None:
    """Records are many and hold no cycles, so frequent collection only costs time."""
    gc.set_threshold(50_000, 20, 100)
