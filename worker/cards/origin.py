"""Who had the news first: by the clock, and by whom the others credit."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from storage.records.articles import Stub
from storage.records.cards import Excerpt
from worker.cards.members import Member
from worker.cards.passages import Passage
from worker.cards.wording import Wording

DAY = 86400
CLOCK_ERROR = 7 * DAY
"""An article dated this long before the middle of its event has a wrong date."""
CITED_DELAY = 3 * 3600
"""An agency's site lags its wire, so its article may be dated this much after those that cite it."""


def appearance_times(stubs: Sequence[Stub], as_of: float, wording: Wording) -> list[float]:
    """When each article had surely appeared. A date with no real time of day counts from the end of that day."""
    stated = [min(stub.published_at, as_of) for stub in stubs]
    middle = sorted(stated)[len(stated) // 2]
    return [
        middle + 1 if at < middle - CLOCK_ERROR else at + DAY if at % DAY / 3600 in wording.midnights else at
        for at in stated
    ]


def cited_source(read: Iterable[tuple[Member, Passage]], outlets: set[str], wording: Wording) -> Excerpt | None:
    """The outlet that most of the read articles credit, as one of them writes it. `outlets` are the event's own."""
    votes: Counter[str] = Counter()
    credits: dict[str, Excerpt] = {}
    for member, passage in read:
        for name in _cited_names(passage.start, wording):
            outlet = _outlet_named(name, outlets, wording)
            if outlet and outlet != member.source.outlet:
                votes[outlet] += 1
                credits.setdefault(outlet, Excerpt(name, member.stub.id))
                break
    return credits[votes.most_common(1)[0][0]] if votes else None


def first_article(members: Sequence[Member], cited: Excerpt | None, wording: Wording) -> Member:
    """The cited outlet's first article if it came early enough, else the earliest. `members` are in order of time."""
    earliest = members[0]
    if cited and (outlet := _outlet_named(cited.text, {member.source.outlet for member in members}, wording)):
        names = (outlet, cited.text.casefold())
        for member in members:
            if member.source.outlet in names or wording.outlets.get(member.source.outlet) == outlet:
                return member if min(member.at, member.stub.published_at) <= earliest.at + CITED_DELAY else earliest
    return earliest


def _cited_names(text: str, wording: Wording) -> Iterator[str]:
    for found in wording.citation.finditer(text):
        words = found[found.lastindex or 0].split(" ")
        # The pattern may run on into the capitalised words that follow the name.
        yield from (" ".join(words[:count]) for count in range(len(words), 0, -1))


def _outlet_named(name: str, outlets: set[str], wording: Wording) -> str | None:
    """A known outlet, or one of `outlets` whose host spells the name."""
    plain = name.casefold()
    spelled = plain.replace(" ", "")
    named = [outlet for outlet in outlets if outlet == plain or outlet.partition(".")[0] == spelled]
    return wording.outlets.get(plain) or min(named, default=None)
