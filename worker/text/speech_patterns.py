"""The shapes that reported speech takes in each language, as patterns over one symbol for each token.

v  a verb of saying          a  "according", "словам"     t  a verb by which an outlet cites a person
V  any other finite verb     c  "that", "что"             k  "как"
h  he or she                 r  a preposition             w  any other word or sign
«» the marks around speech   .  the end of a sentence     , : -  themselves, with any dash as a hyphen

A pattern captures what is `said`, the clause that tells `who` says it, and any `more` that follows the clause.
"""

import re
from typing import NamedTuple


class Pattern(NamedTuple):
    """One shape of speech. Direct speech is sought in a paragraph; indirect speech must fill a sentence."""

    shape: re.Pattern[str]
    direct: bool


def _direct(*shapes: str) -> tuple[Pattern, ...]:
    return tuple(Pattern(re.compile(shape), True) for shape in shapes)


def _indirect(*shapes: str) -> tuple[Pattern, ...]:
    return tuple(Pattern(re.compile(shape), False) for shape in shapes)


PATTERNS = {
    "ru": (
        *_direct(
            r"(?:«|^-|^(?=[^«]*»))(?P<said>[^«»]{3,400}?)»?[,.]?-(?<=[,.»]-)(?P<who>[whr]{0,3}[vt][^.«»:-]{0,40})"
            r"(?:\.-(?P<more>[^«»]{3,400})(?:»|$))?",
            r"«(?P<said>[^«»]{3,400})»,?-(?P<who>V[^.«»:-]{0,40})",
            r"«(?P<said>[^«»]{3,400})»,(?P<who>[vt][^.«»:-]{0,40})",
            r"(?<![^.])(?P<who>[^.«»:]{0,40}v[whr]{0,12}):«(?P<said>[^«»]{3,400})»",
        ),
        *_indirect(
            r"(?:[whr]{1,3},?)?r(?P<who>[wh]?a[whr]{0,25}),(?P<said>.{4,})",
            r"k(?P<who>[wh]{0,2}v[whr]{1,30}),(?P<said>.{4,})",
            r"(?P<who>[^«»:c]{0,50}?v[whr]{0,20}),c(?P<said>.{4,}?)(?:,[vt][whr]{1,8})?\.?",
            r"(?P<said>.{4,}),(?P<who>v[whr]{1,30})\.?",
        ),
    ),
    "en": (
        *_direct(
            r"«(?P<said>[^«»]{3,400}?)(?:,?»|»,)(?<!\.»)(?P<who>v[^.«»]{1,30}|[^.«»V]{1,30}?v)"
            r"(?:[whr]{0,12}[.,]«(?P<more>[^«»]{3,400})(?:»|$))?",
            r"(?<![^.])(?P<who>[^.«»]{1,40}?v)[whr]{0,12}[,:]«(?P<said>[^«»]{3,400})(?:»|$)",
        ),
        *_indirect(
            r"(?P<who>ar[whr]{1,20}),(?P<said>.{4,})",
            r"(?P<said>[^«»]{5,}),(?P<who>ar[whr,]{1,25}|v[whr,]{1,25}|[whr]{1,12}v)[whr]{0,8}\.?",
            r"(?P<who>[^«»:c]{1,40}?v)(?:[wr]{0,10}c|(?=[hw][^.,]{0,12}V))(?P<said>.{4,})",
        ),
    ),
    "zh": (
        *_direct(
            r"(?<![^.,])(?P<who>[^.«»,]{1,50}?v)w?[,:]?«(?P<said>[^«»]{3,400})»",
            r"(?<![^.,:])«(?P<said>[^«»]{3,400})»,?(?P<who>[^.«»,]{1,30}v)(?![^.,])",
        ),
        *_indirect(r"(?:[^«»]{1,60}?,)??(?P<who>[^«»,]{1,40}?v)[,:](?P<said>.{4,})"),
    ),
}
