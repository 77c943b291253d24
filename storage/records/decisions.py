"""What an editor decides on the live system."""

from typing import Literal

from msgspec import Struct

Action = Literal["join", "split", "move", "retitle", "pin", "hide", "undo"]


class Edit(Struct, frozen=True):
    """What editors have set on one event or story."""

    headline: str = ""
    pinned: bool = False
    hidden: bool = False


class Decision(Struct, frozen=True, kw_only=True):
    """One order to the next pass. The members of an event are articles, and those of a story are events.

    - `join`: the events or stories in `members` are merged into `target`.
    - `split`: `members` leave `target` for a new event or story.
    - `move`: `members` go to `target`.
    - `retitle`: `target` gets `headline`.
    - `pin`, `hide`: `target` leads the front page, or is kept from readers.
    - `undo`: the decision whose id is `target` is taken back.
    """

    id: str
    made_at: float
    action: Action
    target: str
    members: tuple[str, ...] = ()
    headline: str = ""
    state: Literal["waiting", "applied", "refused", "undone"] = "waiting"
    reason: str = ""
    """Why it was refused."""
    before: dict[str, tuple[str, str]] = {}
    """For undo: each member's earlier home, and the decision that held it there, if any."""
    edit_before: Edit = Edit()
