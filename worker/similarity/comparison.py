"""The features of a pair of profiles. All are symmetric: where the two sides differ, `low` and `high` sort them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from worker.similarity.graph import Floats, Indices
from worker.similarity.postings import Records
from worker.similarity.profiles import FIELDS, KIND, KINDS, LEAD, TITLE, WHOLE, Kind
from worker.similarity.traits import TRAITS

Features = dict[str, Floats]
"""Named columns, with an item for each pair."""

# Where each sum is, among those made for each kind of key. The first five have one for each field.
SHARED, COVERED, MASS, TITLE_IN_LEAD, TITLE_IN_WHOLE, SUMS = 0, (3, 6), (9, 12), (15, 16), (17, 18), 19
TABLE = 1 << 12
TINY = np.float32(1e-3)
HOUR, DAY = 3600, 86400


def compare(profiles: Records, left: Indices, right: Indices, *, by_kind: bool) -> Features:
    """Fastest when equal items of `left` are next to each other."""
    raw = np.zeros((len(left), SUMS, KINDS), np.float32)
    _sum_overlaps(profiles, left, right, np.zeros(TABLE, np.uint8), raw)
    sums = np.ascontiguousarray(raw.transpose(1, 2, 0))
    features = _wording(sums[:, : Kind.PHRASE].sum(axis=1)) | _circumstances(profiles, left, right)
    features["novelty"] = features.pop("later") * features.pop("title surplus")
    return features | _kinds(sums) if by_kind else features


def matrix_of(features: Features) -> Floats:
    """A row for each pair."""
    return np.stack(list(features.values()), dtype=np.float32).T


def both_sides(name: str, first: Floats, second: Floats) -> Features:
    return {f"{name}, low": np.minimum(first, second), f"{name}, high": np.maximum(first, second)}


def _cosine(product: Floats, first_mass: Floats, second_mass: Floats) -> Floats:
    cosine: Floats = product / np.sqrt(first_mass * second_mass + TINY)
    return cosine


def _wording(sums: Floats) -> Features:
    """How alike the words are, and how much of one side is found anywhere in the other."""
    first, second = (sums[start : start + len(FIELDS)] for start in MASS)
    features: Features = {}
    for field, name in enumerate(FIELDS):
        features[f"{name} cosine"] = _cosine(sums[SHARED + field], first[field], second[field])
        features[f"{name} shared"] = np.sqrt(sums[SHARED + field])
        covered = [
            sums[start + field] / (mass[field] + TINY) for start, mass in zip(COVERED, (first, second), strict=True)
        ]
        features |= both_sides(f"{name} covered", *covered)
        if field == TITLE:
            features["title surplus"] = covered[1] - covered[0]
    for field, (forward, backward) in ((LEAD, TITLE_IN_LEAD), (WHOLE, TITLE_IN_WHOLE)):
        features |= both_sides(
            f"title against {FIELDS[field]}",
            _cosine(sums[forward], first[TITLE], second[field]),
            _cosine(sums[backward], second[TITLE], first[field]),
        )
    head = sums[[SHARED + TITLE, SHARED + LEAD, *TITLE_IN_LEAD]].sum(axis=0)
    features["head cosine"] = _cosine(head, first[TITLE] + first[LEAD], second[TITLE] + second[LEAD])
    features["whole cosine, root"] = np.sqrt(features["whole cosine"])
    return features


def _kinds(sums: Floats) -> Features:
    """Agreement on people, places, numbers and the rest. When both sides have some that the other lacks, they conflict."""
    shared = sums[SHARED : SHARED + len(FIELDS)]
    masses = [sums[start : start + len(FIELDS)] for start in MASS]
    cosines, amounts = np.sqrt(np.minimum(_cosine(shared, *masses), 1)), np.sqrt(shared)
    first, second = (
        np.sqrt(np.maximum(mass - sums[start : start + len(FIELDS)], 0))
        for mass, start in zip(masses, COVERED, strict=True)
    )
    features: Features = {}
    for kind in Kind:
        for field, name in enumerate(FIELDS):
            prefix = f"{kind.name.lower()} in {name}"
            if field != TITLE:
                features |= {f"{prefix} cosine": cosines[field, kind], f"{prefix} shared": amounts[field, kind]}
            if kind < Kind.PHRASE:
                features |= both_sides(f"{prefix} missing", first[field, kind], second[field, kind])
    return features


def _circumstances(profiles: Records, left: Indices, right: Indices) -> Features:
    gap = (profiles["time"][left] - profiles["time"][right]).astype(np.float32)
    timed, dated = (profiles[field][left] * profiles[field][right] for field in ("timed", "dated"))
    source = profiles["source"][left]
    features = {
        "timed": timed,
        "hours apart": timed * np.log1p(np.minimum(np.abs(gap), DAY) / HOUR),
        "days apart": dated * np.log1p(np.minimum(np.abs(gap) / DAY, 7)),
        "later": timed * np.tanh(gap / HOUR),
        "same source": ((source == profiles["source"][right]) & (source != 0)).astype(np.float32),
    }
    first, second = profiles["traits"][left].T, profiles["traits"][right].T
    for name, both, one in zip(TRAITS, np.minimum(first, second), np.abs(first - second), strict=True):
        features |= {f"{name} in both": both, f"{name} in one": one}
    return features


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sum_overlaps(profiles: Records, left: Indices, right: Indices, table: NDArray[np.uint8], sums: Floats) -> None:
    """`table` finds a key's place in the left profile, counting from 1."""
    unit = np.float32(1 / 255)
    for pair in range(len(left)):
        first, second = profiles[left[pair]], profiles[right[pair]]
        if pair == 0 or left[pair] != left[pair - 1]:
            for cell in range(TABLE):
                table[cell] = 0
            for index in range(first.length):
                cell = first.keys[index] % TABLE
                while table[cell]:
                    cell = (cell + 1) % TABLE
                table[cell] = index + 1

        for field in range(WHOLE + 1):
            for kind in range(KINDS):
                sums[pair, MASS[0] + field, kind] = first.mass[kind, field] * unit * unit
                sums[pair, MASS[1] + field, kind] = second.mass[kind, field] * unit * unit
        for other in range(second.length):
            cell = second.keys[other] % TABLE
            while table[cell] and first.keys[table[cell] - 1] != second.keys[other]:
                cell = (cell + 1) % TABLE
            if not table[cell]:
                continue
            own = table[cell] - 1
            own_kind, other_kind = first.weights[own, KIND], second.weights[other, KIND]
            kind = min(own_kind, other_kind)
            own_whole, other_whole = first.weights[own, WHOLE] * unit, second.weights[other, WHOLE] * unit
            # A key that one side stresses and the other barely mentions is only partly covered.
            own_cover, other_cover = min(1, 2 * other_whole / own_whole), min(1, 2 * own_whole / other_whole)
            for field in range(WHOLE + 1):
                own_weight, other_weight = first.weights[own, field] * unit, second.weights[other, field] * unit
                sums[pair, SHARED + field, kind] += own_weight * other_weight
                sums[pair, COVERED[0] + field, own_kind] += own_weight * own_weight * own_cover
                sums[pair, COVERED[1] + field, other_kind] += other_weight * other_weight * other_cover
            own_title, other_title = first.weights[own, TITLE] * unit, second.weights[other, TITLE] * unit
            sums[pair, TITLE_IN_LEAD[0], kind] += own_title * second.weights[other, LEAD] * unit
            sums[pair, TITLE_IN_LEAD[1], kind] += other_title * first.weights[own, LEAD] * unit
            sums[pair, TITLE_IN_WHOLE[0], kind] += own_title * other_whole
            sums[pair, TITLE_IN_WHOLE[1], kind] += other_title * own_whole
