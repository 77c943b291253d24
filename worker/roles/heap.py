"""Gives freed memory back to the system. Left alone, glibc keeps for each thread the most that it ever used."""

import ctypes
import platform

SECONDS_BETWEEN_TRIMS = 5.0


def trim_heap() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class HeapTrimmer:
    def turn(self) -> float:
        trim_heap()
        return SECONDS_BETWEEN_TRIMS

    def close(self) -> None:
        """It holds nothing."""
