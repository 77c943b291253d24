"""How much the events of a replay flap, measured on its updates."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec


class _Update(msgspec.Struct, frozen=True, gc=False):
    kind: str
    id: str
    article_ids: tuple[str, ...] = ()
    merged_from: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Stability:
    moved: float
    """The share of articles that changed event, other than by a merge of their whole event."""
    flapped: float
    """The share that did so more than once."""
    event_updates: float
    """For each article."""
    story_updates: float


def stability_of(updates: Iterable[bytes]) -> Stability:
    """`updates` are in the order in which they were sent."""
    homes: dict[str, str] = {}
    moves: Counter[str] = Counter()
    sent: Counter[str] = Counter()
    for update in map(msgspec.json.Decoder(_Update).decode, updates):
        sent[update.kind] += 1
        for article in update.article_ids:
            moves[article] += homes.get(article, update.id) not in (update.id, *update.merged_from)
            homes[article] = update.id
    articles = max(len(homes), 1)
    moved, flapped = (sum(count > times for count in moves.values()) / articles for times in (0, 1))
    return Stability(moved, flapped, sent["event"] / articles, sent["story"] / articles)
