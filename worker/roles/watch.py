"""The loop that every process runs: it reports the state in Redis, and stops a process that no longer fits it."""

import json
import time
from dataclasses import dataclass

from storage.keys import FORMAT
from storage.store import Store
from storage.stream import StreamStore
from worker.errors import UserError
from worker.monitoring import metrics
from worker.settings import Settings

SECONDS_BETWEEN_LOOKS = 2.0


def describe_analysis(settings: Settings) -> str:
    """The settings that decide what is stored for an article."""
    return json.dumps(settings.text.model_dump(mode="json", exclude={"cache", "cache_folder"}), sort_keys=True)


def require_known_format(store: Store) -> None:
    if (stored := store.stored_format()) > FORMAT:
        raise UserError(f"Redis holds data of format {stored}, and this release knows only {FORMAT}; upgrade Svodka")


def require_same_analysis(store: Store, settings: Settings) -> None:
    ours = describe_analysis(settings)
    if (stored := store.claim_analysis(ours)) != ours:
        raise UserError(
            f"the stored articles were analysed with the text settings {stored}, and this process has {ours}; "
            "use the same, or run `svodka rebuild` with the new ones"
        )


@dataclass(frozen=True, slots=True)
class StreamFigures:
    """What the gauges and `svodka status` say of one stream. Times are Unix seconds."""

    stream: str
    window_articles: int
    window_position: float | None
    pending_articles: int
    last_arrival_at: float | None
    last_pass_at: float | None
    catching_up: bool
    ranked_stories: int
    outbox_updates: int
    outbox_age: float
    parked_updates: int
    orphan_updates: int

    @classmethod
    def of(cls, stream: StreamStore, now: float) -> "StreamFigures":
        state = stream.state()
        return cls(
            stream=stream.name,
            window_articles=len(stream.window),
            window_position=state.position,
            pending_articles=len(stream.pending),
            last_arrival_at=stream.times.get("arrival"),
            last_pass_at=state.passed_at or None,
            catching_up=state.catching_up,
            ranked_stories=len(stream.ranking()),
            outbox_updates=len(stream.outbox.waiting),
            outbox_age=now - min(stream.outbox.waiting.lowest(1).values(), default=now),
            parked_updates=len(stream.outbox.parked),
            orphan_updates=len(stream.orphan_events) + len(stream.orphan_stories),
        )


def redis_memory(store: Store) -> tuple[int, int] | None:
    """The bytes used and the limit, of the fullest node."""
    nodes = [
        (int(facts["used_memory"]), int(facts.get("maxmemory") or facts.get("total_system_memory") or 0))
        for facts in store.server_facts("memory")
    ]
    return max(nodes, key=lambda node: node[0] / (node[1] or 1), default=None)


@dataclass(frozen=True, slots=True)
class Watch:
    store: Store
    settings: Settings

    def turn(self) -> float:
        require_known_format(self.store)
        require_same_analysis(self.store, self.settings)
        for stream in self.store.streams():
            figures = StreamFigures.of(stream, time.time())
            for gauge, value in (
                (metrics.WINDOW_ARTICLES, figures.window_articles),
                (metrics.WINDOW_POSITION, figures.window_position),
                (metrics.PENDING_ARTICLES, figures.pending_articles),
                (metrics.LAST_ARRIVAL, figures.last_arrival_at),
                (metrics.LAST_PASS, figures.last_pass_at),
                (metrics.OUTBOX_UPDATES, figures.outbox_updates),
                (metrics.OUTBOX_AGE, figures.outbox_age),
            ):
                if value is not None:
                    gauge.labels(stream.name).set(value)
        if memory := redis_memory(self.store):
            metrics.REDIS_MEMORY_USED.set(memory[0])
            metrics.REDIS_MEMORY_LIMIT.set(memory[1])
        return SECONDS_BETWEEN_LOOKS

    def close(self) -> None:
        """It holds nothing."""
