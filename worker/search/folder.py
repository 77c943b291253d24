"""A temporary folder for the index, which a killed process does not leave behind for long."""

import fcntl
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

PREFIX = "svodka-search-"


class Folder:
    """Locked while it is in use, and removed with this object. Making one removes those that no process holds."""

    def __init__(self) -> None:
        for other in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
            with suppress(OSError):
                _remove(other, _lock(other))
        # It takes its name only once it is locked, or another process might sweep it away.
        draft = Path(tempfile.mkdtemp(prefix="svodka-"))
        lock = _lock(draft)
        self.path = draft.rename(draft.with_name(PREFIX + draft.name.removeprefix("svodka-")))
        weakref.finalize(self, _remove, self.path, lock)


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def _remove(folder: Path, lock: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.close(lock)
