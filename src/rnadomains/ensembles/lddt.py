"""lDDT: how many of the reference's local distances a model keeps."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, runs

RADIUS = 15.0  # Å
_TOLERANCES = (0.5, 1.0, 2.0, 4.0)
_ROWS = 64  # atoms at a time


class _Block(NamedTuple):
    rows: slice
    columns: Ints
    cells: Ints  # of rows × columns: the pairs that count
    distances: Floats
    label: int  # the domain that holds all its pairs, or −1


class LocalDistances:
    """Found once in the reference, in blocks whose distances are each one matrix product."""

    def __init__(self, xyz: Floats, residue: Ints, labels: Ints) -> None:
        """`residue` and `labels` are each atom's, in chain order."""
        self._blocks, self._domains = [], int(labels.max()) + 1
        starts = np.flatnonzero(np.diff(residue, prepend=-1))
        sizes = np.diff(starts, append=len(xyz))
        owner = np.repeat(np.arange(len(starts)), sizes)
        centres = np.add.reduceat(xyz, starts) / sizes[:, None]
        radii = np.maximum.reduceat(np.linalg.norm(xyz - centres[owner], axis=1), starts)
        left, right = _factors(xyz)
        for start, stop in runs(labels):
            for low in range(start, stop, _ROWS):
                rows = slice(low, min(low + _ROWS, stop))
                own, later = slice(owner[low], owner[rows.stop - 1] + 1), owner[low] + 1
                gaps = (
                    np.linalg.norm(centres[later:] - centres[own, None], axis=2) - radii[own, None]
                )
                near = gaps.min(axis=0) - radii[later:] < RADIUS
                columns = (
                    np.flatnonzero(np.repeat(near, sizes[later:]))
                    + starts[later - 1]
                    + sizes[later - 1]
                )
                inside = labels[columns] == labels[low]
                for kept, label in ((columns[inside], int(labels[low])), (columns[~inside], -1)):
                    if len(kept):
                        squared = left[rows] @ right.take(kept, axis=1)
                        first = kept.searchsorted(starts[own.stop - 1] + sizes[own.stop - 1])
                        squared[:, :first][owner[rows, None] >= owner[kept[:first]]] = np.inf
                        cells = np.flatnonzero(squared <= RADIUS**2).astype(np.int32)
                        distances = np.sqrt(np.abs(squared.take(cells)), dtype=np.float32)
                        self._blocks.append(_Block(rows, kept, cells, distances, label))

    def scores(self, xyz: Floats) -> tuple[float | None, list[float | None]]:
        """Of the whole, and within each domain. `xyz` is NaN for atoms that the model lacks."""
        left, right = _factors(xyz)
        kept, counted = np.zeros((2, self._domains + 1))
        complete = not np.isnan(xyz).any()
        for rows, columns, cells, distances, label in self._blocks:
            off = (left[rows] @ right.take(columns, axis=1)).take(cells).astype(np.float32)
            np.sqrt(np.abs(off, out=off), out=off)
            np.abs(np.subtract(off, distances, out=off), out=off)
            kept[label] += sum(np.count_nonzero(off <= limit) for limit in _TOLERANCES)
            counted[label] += len(off) if complete else np.count_nonzero(off >= 0)
        pairs = zip([kept.sum(), *kept[:-1]], [counted.sum(), *counted[:-1]])
        whole, *each = [float(a / b / len(_TOLERANCES)) if b else None for a, b in pairs]
        return whole, each


def _factors(xyz: Floats) -> tuple[Floats, Floats]:
    """Whose product is the table of squared distances."""
    xyz = xyz - np.nanmean(xyz, axis=0)
    squares, ones = (xyz * xyz).sum(axis=1), np.ones(len(xyz))
    return np.column_stack([xyz, squares, ones]), np.array([*(-2 * xyz.T), ones, squares])
