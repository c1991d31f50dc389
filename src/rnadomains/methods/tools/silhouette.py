"""Silhouettes: how much closer a point is to its own cluster than to the next."""

import numpy as np

from ...arrays import Floats, Ints
from ...geometry import distances, squared_distance_blocks

_STRIPE = 256  # rows whose distances to all later points are used from both ends
_FEW_CLUSTERS = 64


def silhouettes(xyz: Floats, partitions: list[Ints]) -> list[Floats]:
    """(b − a) / max(a, b) for each point under each partition; 0 for a point that is alone."""
    numbered = [np.unique(labels, return_inverse=True)[1] for labels in partitions]
    counts = [int(labels.max()) + 1 for labels in numbered]
    if sum(counts) > _FEW_CLUSTERS:
        return [_streamed(xyz, labels) for labels in numbered]
    # One pass over half of the distances serves every partition.
    member = np.hstack([np.eye(count)[labels] for labels, count in zip(numbered, counts)])
    sums = np.zeros_like(member)
    for start in range(0, len(xyz), _STRIPE):
        stop = start + _STRIPE
        for rows, squared in squared_distance_blocks(xyz[start:], xyz[start:stop]):
            block = distances(squared)
            sums[start:][rows] += block @ member[start:stop]
            later = max(0, _STRIPE - rows.start)
            sums[start:stop] += block[later:].T @ member[start:][rows][later:]
    return [
        _from_sums(part, labels, np.bincount(labels))
        for part, labels in zip(np.hsplit(sums, np.cumsum(counts)[:-1]), numbered)
    ]


def _streamed(xyz: Floats, labels: Ints) -> Floats:
    """For many clusters, without a table of points by clusters."""
    sizes, values = np.bincount(labels), np.empty(len(xyz))
    for rows, squared in squared_distance_blocks(xyz, xyz[np.argsort(labels)]):
        sums = np.add.reduceat(distances(squared), sizes.cumsum() - sizes, axis=1)
        values[rows] = _from_sums(sums, labels[rows], sizes)
    return values


def _from_sums(sums: Floats, labels: Ints, sizes: Ints) -> Floats:
    own = (np.arange(len(labels)), labels)
    within = sums[own] / np.maximum(sizes[labels] - 1, 1)
    means = sums / sizes
    means[own] = np.inf
    nearest = means.min(axis=1)
    larger = np.maximum(within, nearest)
    defined = (sizes[labels] > 1) & (larger > 1e-4) & np.isfinite(larger)
    return np.divide(nearest - within, larger, out=np.zeros(len(labels)), where=defined)
