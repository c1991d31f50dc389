"""k-means, with all its starts advancing together."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ..base import Method, Outcome, Points, shared
from ..parameters import declare, declare_seed
from ._cluster_count import CHOOSING_K, Counted, counted_limit, with_count

_MAX_STEPS = 300
_REST = 1e-4  # of the variance per axis
_VALUES_AT_ONCE = 1 << 21

DESCRIPTION = f"""\
Places k centres so that the inertia is small, by Lloyd's steps from k-means++ starts, and keeps
the best of several starts:

    inertia = Σ over residues of ‖x − its nearest centre‖²
{CHOOSING_K}"""


@dataclass(frozen=True, kw_only=True)
class KMeans(Counted):
    starts: int = declare(
        10, "How many random starts. Higher is steadier and slower.", least=1, most=1000
    )
    seed: int = declare_seed()


def k_means(points: Points, parameters: KMeans) -> Outcome:
    p = parameters
    return with_count(points, p.clusters, lambda count: _outcome(points, count, p.starts, p.seed))


@shared
def _outcome(points: Points, count: int, starts: int, seed: int) -> Outcome:
    labels, inertia = best_clusters(points.xyz, count, starts, seed)
    return Outcome(labels, {"inertia": inertia})


def best_clusters(values: Floats, count: int, starts: int, seed: int) -> tuple[Ints, float]:
    """The labels with the least inertia among the starts, and that inertia."""
    values = values - values.mean(axis=0)
    random = np.random.default_rng(seed)
    # Rows (x, 1, |x|²), so that one product with (−2c, |c|², 1) gives squared distances.
    rows = np.vstack([values.T, np.ones(len(values)), (values**2).sum(axis=1)]).astype(np.float32)
    at_once = max(1, _VALUES_AT_ONCE // (count * len(values)))
    best = np.zeros(len(values), int), np.inf
    for done in range(0, starts, at_once):
        centres = _lloyd(rows, _distribute(rows, count, min(at_once, starts - done), random))
        squared = _squared_distances(rows, centres)
        start = squared.min(axis=1).sum(axis=1).argmin()
        labels = squared[start].argmin(axis=0)
        inertia = float(((values - centres[start, labels]) ** 2).sum())
        best = min(best, (labels, inertia), key=lambda result: result[1])
    return best


def _squared_distances(rows: Floats, centres: Floats) -> Floats:
    """(starts, centres, points)."""
    norms = (centres * centres).sum(axis=-1, keepdims=True)
    factors = np.concatenate([-2 * centres, norms, np.ones_like(norms)], axis=-1)
    return (factors.reshape(-1, len(rows)) @ rows).reshape(*centres.shape[:2], -1)


def _distribute(rows: Floats, count: int, starts: int, random: "np.random.Generator") -> Floats:
    """Greedy k-means++: each centre is the best of a few drawn by squared distance."""
    values, each = rows[:-2].T, np.arange(starts)
    chosen = [random.integers(len(values), size=starts)]
    nearest = _squared_distances(rows, values[chosen[0][:, None]])[:, 0]
    for _ in range(1, count):
        reach = np.abs(nearest).cumsum(axis=1)
        draws = random.random((starts, 2 + int(np.log(count))), np.float32) * reach[:, -1:]
        trials = np.array([line.searchsorted(draw) for line, draw in zip(reach, draws)])
        after = np.minimum(_squared_distances(rows, values[trials]), nearest[:, None])
        pick = after.sum(axis=2).argmin(axis=1)
        nearest = after[each, pick]
        chosen.append(trials[each, pick])
    return values[np.column_stack(chosen)]


def _lloyd(rows: Floats, centres: Floats) -> Floats:
    rest = _REST * rows[-1].mean() / centres.shape[2]
    summed = np.ascontiguousarray(rows[:-1].T)
    moving = np.arange(len(centres))
    for _ in range(_MAX_STEPS):
        current = centres[moving]
        member = _squared_distances(rows, current)
        np.copyto(member, member == member.min(axis=1, keepdims=True))
        sums = (member.reshape(-1, len(summed)) @ summed).reshape(*current.shape[:2], -1)
        sizes = sums[..., -1:]
        centres[moving] = np.where(sizes > 0, sums[..., :-1] / np.maximum(sizes, 1), current)
        moving = moving[((centres[moving] - current) ** 2).sum(axis=(1, 2)) > rest]
        if not len(moving):
            break
    return centres


METHOD = Method(
    "k-means",
    "Divides the residues among k centres.",
    DESCRIPTION,
    KMeans,
    k_means,
    limit=counted_limit,
)
