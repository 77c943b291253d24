"""What the analyser found in one article: raw words in order, with no weights that could drift."""

from enum import IntFlag

from msgspec import Struct


class Mark(IntFlag):
    """What is known of one word where it stands."""

    TITLE = 1 << 0
    SENTENCE_START = 1 << 1
    """The first kept word of a sentence."""
    PARAGRAPH_START = 1 << 2
    CAPITALISED = 1 << 3
    """Written with a capital that the start of a sentence or a title-case headline does not explain."""
    PERSON = 1 << 4
    PLACE = 1 << 5
    ORGANISATION = 1 << 6
    NUMBER = 1 << 7
    DATE = 1 << 8
    """A month, a weekday, or a number that belongs to a date."""
    VERB = 1 << 9
    NOUN = 1 << 10
    SPEECH = 1 << 11
    """A verb of saying."""
    QUOTED = 1 << 12
    BACKGROUND = 1 << 13
    """In a paragraph that recalls earlier news ("Напомним, ...")."""


class Analysis(Struct, frozen=True, gc=False, array_like=True):
    """Three parallel little-endian arrays with an item for each content word: the title's, then the text's."""

    version: int
    terms: bytes
    """uint32: a stable hash of the lemma."""
    families: bytes
    """uint32: a stable hash of the word family, which related lemmas share (Россия, российский)."""
    marks: bytes
    """uint16: `Mark` flags."""
