"""`svodka status`."""

import time
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from worker.cli.options import Config, Overrides, RedisUrl, settings_from

commands = typer.Typer()


@commands.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    redis: RedisUrl = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Show how a running system is doing."""
    import json

    from rich import box
    from rich.console import Console
    from rich.table import Table

    from worker.cli.stores import existing_store
    from worker.roles.watch import StreamFigures, redis_memory

    settings = settings_from(config, overrides, redis__url=redis)
    with existing_store(settings.redis) as store:
        now, progress = time.time(), store.input.progress()
        streams = [asdict(StreamFigures.of(stream, now)) for stream in store.streams()]
        used, limit = redis_memory(store) or (None, None)
        overall = {
            "input_lag": progress and progress.total_lag,
            "input_seen_at": progress and progress.extent.seen_at,
            "redis_used_bytes": used,
            "redis_limit_bytes": limit,
        }
        risks = store.risks()
    if as_json:
        print(json.dumps(overall | {"risks": risks, "streams": streams}))
        return

    table = Table(box=box.SIMPLE, show_header=False)
    for name, value in overall.items():
        table.add_row(_label(name), _shown(name, value, now))
    table.add_section()
    for name in streams[0] if streams else ():
        table.add_row(_label(name), *(_shown(name, figures[name], now) for figures in streams))
    Console(markup=False).print(table, *risks, sep="\n")


def _label(name: str) -> str:
    return name.removesuffix("_at").removesuffix("_bytes").replace("_", " ")


def _shown(name: str, value: object, now: float) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value or "-")
    if name.endswith("_position"):
        return f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M} UTC"
    if name.endswith("_at"):
        return f"{now - value:,.0f} s ago"
    if name.endswith("_bytes"):
        return f"{value / 2**20:,.0f} MiB"
    return f"{value:,.0f} s" if name.endswith("_age") else f"{value:,}"
