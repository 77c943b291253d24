"""What `run` and `demo` share: the daemon, with the site if it is asked for."""

import sys
from collections.abc import Collection
from functools import partial

from storage.store import Store
from worker.monitoring.health import Health
from worker.roles.assembly import LocalEnds, Worker
from worker.settings import Settings
from worker.text.kernels import start_without_blas


def serve(store: Store, settings: Settings, roles: Collection[str], local: LocalEnds | None) -> None:
    """Blocks until a signal."""
    start_without_blas()
    worker = Worker(store, settings, Health(settings.monitoring.stall_after), local)
    worker.prepare(roles)
    if "web" in roles:
        from worker.web.server import WebRole

        site = WebRole(store, settings, worker.health, worker.analyser)
        worker.services["web"] = partial(site.run, is_busy=worker.is_recalling)
        if sys.stderr.isatty():  # the address may hold the token, which must stay out of logs
            print(f"The editor's desk: {site.desk_address}", file=sys.stderr)
        print(f"The site: {site.address}", flush=True)
    worker.run(roles)
