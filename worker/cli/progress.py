"""A progress bar for long work, shown only on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def tracked(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    if not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total=total, console=Console(stderr=True), transient=True)


def counted(amounts: Iterable[int], description: str, total: int) -> None:
    """Run work that yields how much each piece of it did."""
    for _ in tracked((unit for amount in amounts for unit in range(amount)), description, total):
        pass
