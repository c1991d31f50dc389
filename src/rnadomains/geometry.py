"""Distances between points, in memory that grows with the answer rather than with n²."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Ints
from .errors import InputError

_MAX_CANDIDATE_PAIRS = 100_000_000
_BLOCK = 1 << 16  # values per temporary array, so that it stays in the processor's cache
_FEW = 160  # points, whose whole table of distances costs less than sorting them
_UPPER = ~np.tri(_FEW, dtype=bool)


def close_pairs(xyz: Floats, radius: float) -> tuple[Ints, Ints, Floats]:
    """Every pair i < j at most `radius` apart, in no set order, with its squared distance.

    Points are sorted into columns and, within each, by height, so that a point's candidates are
    five slices. This is about as fast as SciPy's k-d tree, whose import alone would double the
    time of a whole command.
    """
    count = len(xyz)
    x, y, z = np.ascontiguousarray(xyz.T)
    if count <= _FEW:
        table = (x - x[:, None]) ** 2
        for axis in (y, z):
            delta = axis - axis[:, None]
            table += np.square(delta, out=delta)
        cells = np.flatnonzero((table <= radius * radius) & _UPPER[:count, :count])
        return *np.divmod(cells, max(count, 1)), table.take(cells).astype(float, copy=False)
    extent = float(np.ptp(x) + np.ptp(y) + np.ptp(z))
    # The floor keeps the sort key exact enough when the radius is tiny beside the structure.
    reach = max(radius * 1.0001, extent / 4096, 1e-9)
    row, column = np.floor((x - x.min()) / reach), np.floor((y - y.min()) / reach)
    height, width = extent + 3 * reach, column.max() + 2
    key = (row * width + column) * height + (z - z.min())
    order = np.argsort(key)
    key, x, y, z = key[order], x[order], y[order], z[order]

    ahead = key + height * np.array([0, 1, width - 1, width, width + 1])[:, None]
    low, high = np.searchsorted(key, ahead - reach), np.searchsorted(key, ahead + reach, "right")
    low[0] = np.arange(1, count + 1)
    sizes = (high - low).T
    per_point = sizes.sum(axis=1)
    total = np.cumsum(per_point)
    if total[-1] > _MAX_CANDIDATE_PAIRS:
        raise InputError(
            f"too many pairs of residues lie within {radius:g} Å of each other; "
            "use a smaller distance, or check that the coordinates are in ångströms"
        )

    found = []
    edges = [0, *np.searchsorted(total, np.arange(_BLOCK, total[-1], _BLOCK)).tolist(), count]
    for block in map(slice, edges, edges[1:]):
        size, repeats = sizes[block].ravel(), per_point[block]
        other = np.repeat(low.T[block].ravel() - (np.cumsum(size) - size), size)
        other += np.arange(len(other))
        squared = np.zeros(len(other))
        for axis in (x, y, z):
            delta = axis.take(other)
            delta -= np.repeat(axis[block], repeats)
            delta *= delta
            squared += delta
        near = np.flatnonzero(squared <= radius * radius)
        one, two = np.repeat(order[block], repeats).take(near), order.take(other.take(near))
        found.append((np.minimum(one, two), np.maximum(one, two), squared.take(near)))
    first, second, squared = (np.concatenate(column) for column in zip(*found))
    return first, second, squared


def squared_distance_blocks(rows: Floats, columns: Floats) -> Iterator[tuple[slice, Floats]]:
    """Squared distances from `rows` to `columns`, a few rows at a time.

    Each block is one matrix product, so a zero may come out slightly negative. The next block
    overwrites it.
    """
    left, right = np.ones((len(rows), 5)), np.ones((5, len(columns)))
    left[:, :3], right[:3] = rows - columns[0], (columns - columns[0]).T
    left[:, 3], right[4] = (left[:, :3] ** 2).sum(axis=1), (right[:3] ** 2).sum(axis=0)
    right[:3] *= -2
    step = max(8, _BLOCK // len(columns))
    buffer = np.empty((min(step, len(rows)), len(columns)))
    for start in range(0, len(rows), step):
        block = left[start : start + step]
        yield slice(start, start + step), np.matmul(block, right, out=buffer[: len(block)])


def distances(squared: Floats) -> Floats:
    """Turn a block of squared distances into distances, in place."""
    return np.sqrt(np.abs(squared, out=squared), out=squared)


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def radius_of_gyration(xyz: Floats) -> float:
    return float(np.sqrt(((xyz - xyz.mean(axis=0)) ** 2).sum() / len(xyz)))


def folded_radius(count: int) -> float:
    """The usual radius of gyration of a folded RNA of this length, Å."""
    return 5.5 * count ** (1 / 3)


def principal_components(xyz: Floats) -> Floats:
    """The points in the plane of their two longest axes."""
    centred = xyz - xyz.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :0:-1]


def principal_variances(covariance: Floats) -> Floats:
    """The eigenvalues of many symmetric 3 × 3 matrices, ascending, by Cardano's formula."""
    a, d, e, _, b, f, _, _, c = covariance.reshape(-1, 9).T
    mean = (a + b + c) / 3
    a, b, c = a - mean, b - mean, c - mean
    scale = np.sqrt((a * a + b * b + c * c) / 6 + (d * d + e * e + f * f) / 3)
    determinant = a * (b * c - f * f) - d * (d * c - 2 * e * f) - b * e * e
    angle = np.arccos((determinant / (2 * scale**3 + 1e-300)).clip(-1, 1)) / 3
    return (mean + 2 * scale * np.cos(angle + np.array([[2], [4], [0]]) * np.pi / 3)).T
