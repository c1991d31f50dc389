"""Stems, pseudoknots and dot-bracket. Pairs are rows (i, j) with i < j, sorted."""

import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask

_BRACKETS = [
    "()",
    "[]",
    "{}",
    "<>",
    *(letter + letter.lower() for letter in string.ascii_uppercase),
]


class Stem(NamedTuple):
    """The pairs (start + k, end − k) for k below `size`."""

    start: int
    end: int
    size: int


def best_first(one: Ints, two: Ints, merit: Floats) -> Ints:
    """Of these candidates, pairs that share no residue."""
    order = np.lexsort((one, -merit))
    taken: set[int] = set()
    pairs = []
    for pair in zip(np.minimum(one, two)[order].tolist(), np.maximum(one, two)[order].tolist()):
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(pair)
    return np.array(sorted(pairs), int).reshape(-1, 2)


def stems_of(pairs: Ints) -> list[Stem]:
    stems: list[Stem] = []
    start = end = size = 0
    for one, two in [*pairs.tolist(), (-1, -1)]:
        if size and (one, two) == (start + size, end - size):
            size += 1
            continue
        if size:
            stems.append(Stem(start, end, size))
        start, end, size = one, two, 1
    return stems


def nested(pairs: Ints) -> Mask:
    """Which pairs are in the largest set of stems that do not cross. The rest are pseudoknots."""
    stems = stems_of(pairs)
    crossing = _crossing(stems)
    knots = set(crossing) - _heaviest_uncrossed(crossing)
    return np.repeat(np.array([stem not in knots for stem in stems], bool), [s.size for s in stems])


def _ends(stems: Sequence[Stem]) -> list[tuple[int, Stem]]:
    return sorted([(stem.start, stem) for stem in stems] + [(stem.end, stem) for stem in stems])


def _crossing(stems: list[Stem]) -> list[Stem]:
    unclosed: list[Stem] = []
    crossing: set[Stem] = set()
    for place, stem in _ends(stems):
        if place == stem.start:
            unclosed.append(stem)
        elif unclosed[-1] is stem:
            unclosed.pop()
        else:
            index = unclosed.index(stem)
            crossing.update(unclosed[index:])
            del unclosed[index]
    return sorted(crossing)


def _heaviest_uncrossed(stems: list[Stem]) -> set[Stem]:
    """Each stem is worth its pairs and the best inside it. Of equals, the shorter span wins."""
    ends = _ends(stems)
    opening = {stem: index for index, (place, stem) in enumerate(ends) if place == stem.start}
    worth: dict[Stem, tuple[float, tuple[Stem, ...]]] = {}

    def best(low: int, high: int) -> tuple[float, tuple[Stem, ...]]:
        upto: list[tuple[float, tuple[Stem, ...]]] = [(0, ())]
        for place, stem in ends[low:high]:
            choice = upto[-1]
            if place == stem.end and opening[stem] >= low:
                total, chosen = upto[opening[stem] - low]
                if total + worth[stem][0] > choice[0]:
                    choice = total + worth[stem][0], (*chosen, stem)
            upto.append(choice)
        return upto[-1]

    for index, (place, stem) in enumerate(ends):
        if place == stem.end:
            inside, chosen = best(opening[stem] + 1, index)
            worth[stem] = inside + stem.size - (stem.end - stem.start) * 1e-9, chosen
    kept, pending = set(), list(best(0, len(ends))[1])
    while pending:
        kept.add(stem := pending.pop())
        pending += worth[stem][1]
    return kept


def dot_bracket(pairs: Ints, length: int) -> str:
    """Pseudoknots get [], then {}, <> and Aa to Zz."""
    marks = np.full(length, ord("."), np.uint8)
    for brackets in _BRACKETS:
        if len(pairs):
            page = nested(pairs)
            marks[pairs[page, 0]], marks[pairs[page, 1]] = brackets.encode()
            pairs = pairs[~page]
    return marks.tobytes().decode()


def pairs_within(pairs: Ints, positions: Ints, length: int) -> Ints:
    """The pairs among these positions, counted along them."""
    rank = np.full(length, -1)
    rank[positions] = np.arange(len(positions))
    own = rank[pairs]
    own = np.sort(own[(own[:, 0] >= 0) & (own[:, 1] >= 0)], axis=1)
    return own[own[:, 0].argsort()]
