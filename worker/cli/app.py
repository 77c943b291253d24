"""The `svodka` command."""

import atexit
import errno
import os
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import typer

from worker.cli import commands
from worker.cli.options import FAILED
from worker.collector import collect_seldom
from worker.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def svodka() -> None:
    """Turn a stream of news articles into a live feed of events and stories."""


for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(import_module(f"{commands.__name__}.{module.name}").commands)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the engine has threads of its own, and idle ones would spin
    collect_seldom()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # first, so that it runs after all other handlers
    try:
        _run()
    except SystemExit as leaving:
        if isinstance(leaving.code, int):
            statuses.append(leaving.code)
        raise


def _run() -> None:
    try:
        app(prog_name="svodka")
    except UserError as error:
        print(f"svodka: {error}", file=sys.stderr)
        sys.exit(FAILED)
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
        print("svodka: the disk is full, so the output is not whole", file=sys.stderr)
        sys.exit(FAILED)


def _leave(statuses: list[int]) -> None:
    """Skip the interpreter's last step, which takes a quarter of a second to free the libraries object by object."""
    with suppress(OSError, ValueError):  # the ordinary exit reports output that could not be written
        for status in statuses:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
