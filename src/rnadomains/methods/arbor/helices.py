"""Moving boundaries so that they do not run between the two strands of a helix."""

from itertools import pairwise

import numpy as np

from ...arrays import LINKER, Ints
from . import constants
from .body import Body

_LEAST_STRAND = 3  # residues; one or two pairs do not earn a piece of their own


def keep_helices_whole(body: Body, labels: Ints) -> Ints:
    """Each stretch of severed pairs goes to one side: for fewer boundaries, then more contacts."""
    pairs = body.nested_pairs
    sides = labels[pairs]
    severed = np.flatnonzero(sides[:, 0] != sides[:, 1])
    if not len(severed):
        return labels
    whole, paired = labels.copy(), np.bincount(pairs.ravel(), minlength=len(labels)) > 0
    for own in _by_helix(pairs[severed].tolist(), sides[severed].tolist()):
        strands = [slice(own[0][0], own[-1][0] + 1), slice(own[-1][1], own[0][1] + 1)]
        # Where three domains meet, the helix that these pairs continue takes both strands.
        inner = int(whole[own[-1][0] + 1])
        if inner == whole[own[-1][1] - 1] and inner not in (LINKER, *whole[own[-1]]):
            whole[strands[0]] = whole[strands[1]] = inner
            continue
        options = []
        for moved, kept in (strands, strands[::-1]):
            label, old = int(whole[kept.start]), int(whole[moved.start])
            if label != LINKER:
                moved = _to_boundary(whole, paired, moved, label)
                beside = [
                    int(whole[at]) for at in (moved.start - 1, moved.stop) if 0 <= at < len(whole)
                ]
                options.append((beside.count(old) - beside.count(label), moved, old, label))
        if options:
            fewest = min(option[0] for option in options)
            moves = [option[1:] for option in options if option[0] == fewest]
            # The pair of a part's two ends is the last of a stem that begins outside it.
            closing = own[0] == [0, len(labels) - 1] and body.positions[0] > 0
            if fewest <= 0 or closing or _are_firm(pairs, own):
                if moves[1:]:
                    moves.sort(key=lambda move: (_loss(body, labels, *move), move[0].start))
                whole[moves[0][0]] = moves[0][2]
    return whole


def _by_helix(pairs: list[list[int]], sides: list[list[int]]) -> list[list[list[int]]]:
    """Runs of pairs that follow each other inwards, between the same two labels."""
    helices = [[pairs[0]]]
    for (outer, inner), (before, now) in zip(pairwise(pairs), pairwise(sides)):
        steps = inner[0] - outer[0], outer[1] - inner[1]
        if before != now or min(steps) <= 0 or max(steps) > constants.LEAST_LINKER:
            helices.append([])
        helices[-1].append(inner)
    return helices


def _loss(body: Body, labels: Ints, moved: slice, old: int, new: int) -> float:
    """The contact weight that a move severs. The 5′ end stays, and linkers hold nothing."""
    held = old if old != LINKER else LINKER - 1
    return round(float(body.pull(labels, moved, held, new).sum()), 6) if moved.start else np.inf


def _to_boundary(labels: Ints, paired: np.ndarray, strand: slice, label: int) -> slice:
    """The strand, with the few unpaired residues that it would leave cut off from their domain."""
    ends = []
    for place, step in ((strand.start, -1), (strand.stop - 1, 1)):
        for gap in range(1, constants.LEAST_LINKER + 1):
            at = place + gap * step
            if not 0 <= at < len(labels) or labels[at] != labels[place]:
                place = at - step
                break
            if paired[at]:
                break
        ends.append(place)
    return slice(ends[0], ends[1] + 1)


def is_held(pairs: Ints, start: int, stop: int) -> bool:
    """Whether the pairs of these residues earn them a piece of their own."""
    return _are_firm(pairs, pairs[((start <= pairs) & (pairs < stop)).any(axis=1)].tolist())


def _are_firm(pairs: Ints, own: list[list[int]]) -> bool:
    """Whether they are three or more, or one is part of a stem of three or more."""
    diagonals = (pairs[pairs.sum(axis=1) == one + two, 0] - one for one, two in own)
    return len(own) >= _LEAST_STRAND or any(
        (np.abs(steps) < _LEAST_STRAND).sum() >= _LEAST_STRAND for steps in diagonals
    )
