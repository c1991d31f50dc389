"""Moving boundaries so that they do not run between the two strands of a helix."""

import numpy as np

from ...arrays import LINKER, Ints
from . import constants
from .body import Body

LEAST_STRAND = 3  # residues; one or two pairs do not earn a piece of their own


def keep_helices_whole(body: Body, labels: Ints) -> Ints:
    """Each stretch of severed pairs goes to one side: for fewer boundaries, then more contacts."""
    pairs = body.nested_pairs
    sides = labels[pairs]
    severed = np.flatnonzero(sides[:, 0] != sides[:, 1])
    if not len(severed):
        return labels
    steps = np.diff(pairs[severed], axis=0) * (1, -1)
    same_helix = ((steps > 0) & (steps <= constants.LEAST_LINKER)).all(axis=1)
    same_helix &= (np.diff(sides[severed], axis=0) == 0).all(axis=1)
    whole, pull = labels.copy(), body.pull(labels)
    paired = np.bincount(pairs.ravel(), minlength=len(labels)) > 0
    for own in np.split(pairs[severed], np.flatnonzero(~same_helix) + 1):
        strands = [slice(own[0, 0], own[-1, 0] + 1), slice(own[-1, 1], own[0, 1] + 1)]
        options = []
        for moved, kept in (strands, strands[::-1]):
            label, old = whole[kept.start], whole[moved.start]
            if label != LINKER:
                moved = _to_boundary(whole, paired, moved, label)
                beside = whole[[max(moved.start - 1, 0), min(moved.stop, len(whole) - 1)]]
                beside = beside[[moved.start > 0, moved.stop < len(whole)]]
                added = int((beside != label).sum() - (beside != old).sum())
                loss = pull[moved, old].sum() * (old != LINKER) - pull[moved, label].sum()
                loss = np.inf if moved.start == 0 else round(float(loss), 6)  # the 5′ end stays
                options.append((added, loss, moved.start, moved.stop, label))
        if options:
            added, _, start, stop, label = min(options)
            if added <= 0 or len(own) >= LEAST_STRAND or _is_in_stem(pairs, own):
                whole[start:stop] = label
    return whole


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


def _is_in_stem(pairs: Ints, own: Ints) -> bool:
    """Whether these few pairs are part of a stem of three or more."""
    diagonal = pairs[pairs.sum(axis=1) == own[0].sum(), 0]
    return int((np.abs(diagonal - own[0, 0]) < LEAST_STRAND).sum()) >= LEAST_STRAND
