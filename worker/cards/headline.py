"""Chooses an event's headline among the titles of its articles."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from worker.cards.members import Member
from worker.cards.tolls import Tolls, outdated, tolls_in
from worker.cards.wording import Wording

CHANGE_MARGIN = 1.2
"""A standing headline gives way only to one that scores this many times more."""
SHORTEST, LONGEST = 35, 100
TEASING = re.compile(r"[?？!！…]|\.\.\.")
SHOUTING = re.compile(r"[A-ZА-ЯЁ]{7}|[A-ZА-ЯЁ]{3} [A-ZА-ЯЁ]{2,} [A-ZА-ЯЁ]{2}")
TWO_PARTS = re.compile(r"[:：|]|[\w»\"]{3}\. |^[«\"“‘']")


@dataclass(frozen=True, slots=True)
class Title:
    """A candidate for the headline."""

    text: str
    member: Member
    words: frozenset[int]


def choose_headline(titles: Sequence[Title], standing_id: str | None, tolls: Tolls, wording: Wording) -> Title:
    """The plain title that says most of what the others say. Ties go to the first."""
    votes = Counter(chain.from_iterable(title.words for title in titles))

    def score(title: Title) -> float:
        member = title.member
        agreement = sum(votes[word] for word in title.words) / math.sqrt(len(title.words) + 2)
        return (
            agreement
            * (0.5 + member.closeness)
            * member.source.weight**0.25
            * _plainness(title.text, wording)
            * (0.3 if tolls and outdated(tolls_in(title.text, wording), tolls) else 1)
            * (CHANGE_MARGIN if member.stub.id == standing_id else 1)
        )

    return max(titles, key=score)


def _plainness(text: str, wording: Wording) -> float:
    """1 for a statement of ordinary length, and less for each trick of the trade."""
    length = len(text) * wording.letter_width
    return (
        min(1, length / SHORTEST, LONGEST / length)
        * (0.6 if wording.clickbait.search(text.lower()) else 1)
        * (0.55 if TEASING.search(text) else 1)
        * (0.7 if SHOUTING.search(text) else 1)
        * (0.8 if TWO_PARTS.search(text) else 1)
    )
