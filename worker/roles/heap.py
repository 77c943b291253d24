"""Gives freed memory back to the system. Left alone, glibc keeps for each thread the most that it ever used."""

import ctypes
import platform

SECONDS_BETWEEN_TRIMS = 5.0
M_ARENA_MAX = -8

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def trim_heap() -> None:
    if _glibc:
        _glibc.malloc_trim(0)


def share_one_heap() -> None:
    """Call it before threads start. The main heap is the only one that can be trimmed whole."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


class HeapTrimmer:
    def turn(self) -> float:
        trim_heap()
        return SECONDS_BETWEEN_TRIMS

    def close(self) -> None:
        """It holds nothing."""
