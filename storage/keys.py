"""Key names: a prefix, the format version, and a hash tag that keeps a stream's keys in one Redis Cluster slot."""

from dataclasses import dataclass

FORMAT = 1
SHARED = "*shared"
"""The tag of the keys that belong to no stream. No stream's name has a star."""


@dataclass(frozen=True, slots=True)
class Keys:
    prefix: str
    tag: str

    def __getitem__(self, name: str) -> str:
        return f"{self.prefix}:{FORMAT}:{{{self.tag}}}:{name}"


def format_key(prefix: str) -> str:
    """The one key whose name every release knows: it says which format the others are in."""
    return f"{prefix}:format:{{{SHARED}}}"
