"""Array types, and the few operations on label arrays that every layer needs."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

LINKER = -1


def runs(labels: NDArray[Any]) -> list[tuple[int, int]]:
    """The (start, stop) of every stretch of equal values."""
    if not len(labels):
        return []
    edges = [0, *((labels[1:] != labels[:-1]).nonzero()[0] + 1).tolist(), len(labels)]
    return list(pairwise(edges))


def distinct(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """As `np.unique` with the inverse, which takes several times as long on small arrays."""
    ordered = np.sort(values, None, "stable" if values.itemsize < 4 else None)
    kept = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    return kept, kept.searchsorted(values)


def renumber(labels: Ints) -> Ints:
    """Number domains from 0 in order of their first residue; linkers stay −1."""
    spans = runs(labels)
    number = {LINKER: LINKER}
    starts = np.maximum(labels[[start for start, _ in spans]], LINKER).tolist()
    numbered = [number.setdefault(label, len(number) - 1) for label in starts]
    return np.array(numbered, int).repeat([stop - start for start, stop in spans])


def labels_of(parts: list[Ints], size: int) -> Ints:
    """Labels from each part's positions."""
    labels = np.full(size, LINKER)
    for label, positions in enumerate(parts):
        labels[positions] = label
    return labels


def parts_of(labels: Ints, count: int = 0) -> list[Ints]:
    """The positions that carry each label from 0 up, for at least `count` labels."""
    sizes = np.bincount(labels + 1, minlength=count + 1)
    # Short integers are sorted in linear time.
    order = np.argsort((labels + 1).astype(np.min_scalar_type(len(sizes))), kind="stable")
    return [order[start:stop] for start, stop in pairwise(sizes.cumsum().tolist())]


def overlaps(one: Ints, other: Ints) -> tuple[Ints, Ints, Ints]:
    """The residues that each two domains share, and the sizes of the domains on either side."""
    rows, columns = one.max() + 2, other.max() + 2
    table = np.bincount((one + 1) * columns + other + 1, minlength=rows * columns).reshape(rows, -1)
    return table[1:, 1:], table.sum(axis=1)[1:], table.sum(axis=0)[1:]


def nearest_marked(marked: Mask) -> Ints:
    """For every position, the rank among the marked ones of the nearest."""
    positions = np.flatnonzero(marked)
    return np.searchsorted((positions[1:] + positions[:-1]) / 2, np.arange(len(marked)))


def jaccard(common: Any, sizes: Any, other_sizes: Any) -> Floats:
    """Intersection over union, for a table of what each two sets have in common."""
    return common / np.maximum(sizes[:, None] + other_sizes - common, 1)


def ious(one: Ints, other: Ints) -> Floats:
    """The IoU of each domain of one partition with each of the other."""
    return jaccard(*overlaps(one, other))
