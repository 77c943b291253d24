"""Decorators that compile a function with numba and keep its signature for the type checker."""

import sys
from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

BLAS = "scipy.linalg"

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compiled at its first call and kept on disk. Other threads run while it does."""
    return cast("Function", njit(cache=True, nogil=True)(function))


def inlined(function: Function) -> Function:
    """A piece of a kernel's inner loop, copied into it."""
    return cast("Function", njit(cache=True, nogil=True, inline="always")(function))


def start_without_blas() -> None:
    """Start numba as it starts where SciPy is not installed. Call it before any other thread runs.

    At its first kernel numba looks for BLAS, which no kernel here uses, and importing it takes a tenth of a second.
    """
    if BLAS not in sys.modules:
        sys.modules[BLAS] = None  # type: ignore[assignment]
        try:
            _nothing()
        finally:
            del sys.modules[BLAS]


@kernel
def _nothing() -> None:
    pass
