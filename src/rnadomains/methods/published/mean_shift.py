"""Mean Shift: every residue climbs to a peak of the density of residues."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import LINKER, Floats, Ints
from ...geometry import distances, squared_distance_blocks
from ..base import Method, Outcome, Points, shared
from ..parameters import Tidied, declare, steps

QUANTILE = 0.2
LIMIT = 30_000
_MAX_STEPS = 300
_REST = 1e-3  # of the bandwidth
_SLACK = 1e-7  # Å², so that rounding cannot push a seed's own point out of its window
_SEEDS_IN_GROUP, _PAIRS_IN_GROUP = 128, 200_000
_FINGERPRINT = np.array([1e7, 1e7 * np.sqrt(2), 1e7 * np.pi])

DESCRIPTION = """\
The method of RNA3DClust. A seed starts at every residue and moves to the mean of the residues
within the bandwidth h, until it rests at a mode:

    x ← Σ K(x − xᵢ) · xᵢ / Σ K(x − xᵢ)
    flat: K(d) = 1 for d ≤ h;   Gaussian: K(d) = exp(−d² / 2h²)

Unless given, h is the mean distance from a residue to its ⌊`quantile` · n⌋-th nearest, itself
counted. `dynamic` estimates h anew from the moved seeds at each step; `adaptive` gives each seed
the mean distance to that many nearest residues. Modes closer than the starting h are merged (our
choice), and every residue joins its nearest mode.
"""


@dataclass(frozen=True, kw_only=True)
class MeanShift(Tidied):
    quantile: float = declare(
        QUANTILE,
        "The share of the chain that sets the bandwidth. Higher gives fewer domains.",
        above=0,
        most=1,
        grid=steps(0.1, 0.5, 0.05),
    )
    bandwidth: float | None = declare(
        None, "In place of the quantile. Higher gives fewer domains.", kind=float, unit="Å", above=0
    )
    kernel: str = declare("flat", "How neighbours are weighted.", words=("flat", "gaussian"))
    mode: str = declare(
        "static", "When the bandwidth is estimated.", words=("static", "dynamic", "adaptive")
    )
    orphans: bool = declare(False, "Leave residues beyond one bandwidth of every mode as linkers.")


def mean_shift(points: Points, parameters: MeanShift) -> Outcome:
    p = parameters
    modes, bandwidth = find_modes(points, p.quantile, p.bandwidth, p.kernel, p.mode)
    labels, gap = np.empty(len(points), int), np.empty(len(points))
    for rows, squared in squared_distance_blocks(points.xyz, modes):
        labels[rows], gap[rows] = squared.argmin(axis=1), squared.min(axis=1)
    if p.orphans:
        labels[gap > bandwidth**2 + _SLACK] = LINKER
    return Outcome(labels, {"bandwidth": bandwidth, "modes": len(modes)})


@shared
def find_modes(
    points: Points, quantile: float, given: float | None, kernel: str, mode: str
) -> tuple[Floats, float]:
    """The modes, densest first, and the starting bandwidth."""
    centre = points.xyz.mean(axis=0)
    xyz = points.xyz - centre
    rank = max(1, int(quantile * len(xyz)))
    bandwidth = start = given or _bandwidth(xyz, np.ones(len(xyz), int), rank)
    with_ones = np.column_stack([xyz, np.ones(len(xyz))])
    seeds = xyz
    peaks: list[Floats] = []
    visited: set[float] = set()
    for step in range(_MAX_STEPS + 1):
        if kernel == "flat" and mode != "adaptive":
            sums = _flat_sums(seeds, with_ones, bandwidth)
        else:
            sums = _sums(seeds, with_ones, bandwidth, kernel, rank * (mode == "adaptive"))
        mass = sums[:, 3:]
        moved = np.divide(sums[:, :3], mass, out=seeds.copy(), where=mass > 0)
        resting = (((moved - seeds) ** 2).sum(axis=1) <= (_REST * start) ** 2) | (
            step == _MAX_STEPS
        )
        peaks.append(np.hstack([moved, mass])[resting])
        seeds = moved[~resting]
        if not len(seeds):
            break
        if mode == "dynamic":
            everywhere = np.vstack([seeds, *(peak[:, :3] for peak in peaks)])
            bandwidth = _bandwidth(
                *np.unique(everywhere.round(9), axis=0, return_counts=True), rank
            )
        else:
            seeds = seeds[_first_visits(seeds, visited, start if kernel == "gaussian" else 0)]
            if not len(seeds):
                break
    return _strongest(np.vstack(peaks), start) + centre, start


def _sums(
    seeds: Floats, with_ones: Floats, bandwidth: float, kernel: str = "flat", adaptive_rank: int = 0
) -> Floats:
    """For each seed, the rows (x, y, z, 1) summed under its window."""
    sums = np.empty((len(seeds), 4))
    for rows, squared in squared_distance_blocks(seeds, with_ones[:, :3]):
        reach = bandwidth**2 + _SLACK
        if adaptive_rank:
            nearest = np.partition(squared, adaptive_rank - 1)[:, :adaptive_rank]
            reach = distances(nearest).mean(axis=1, keepdims=True) ** 2 + _SLACK
        if kernel == "flat":
            np.copyto(squared, squared <= reach)
        else:
            np.exp(np.multiply(squared, -0.5 / reach, out=squared), out=squared)
        np.matmul(squared, with_ones, out=sums[rows])
    return sums


def _flat_sums(seeds: Floats, with_ones: Floats, bandwidth: float) -> Floats:
    """The same, faster: seeds that lie together differ only on a thin shell of the points."""
    if len(seeds) * len(with_ones) < 4 * _PAIRS_IN_GROUP:
        return _sums(seeds, with_ones, bandwidth)
    sums, (x, y, z) = np.empty((len(seeds), 4)), np.ascontiguousarray(with_ones[:, :3].T)
    for group in _neighbourhoods(seeds, max(_SEEDS_IN_GROUP, _PAIRS_IN_GROUP // len(x))):
        own = seeds[group]
        centre = own.mean(axis=0)
        margin = np.sqrt(((own - centre) ** 2).sum(axis=1).max()) + 1e-3
        beyond = (
            np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2) - bandwidth
        )
        shell = with_ones.compress(np.abs(beyond) <= margin, axis=0)
        sums[group] = (beyond < -margin) @ with_ones + (
            _sums(own, shell, bandwidth) if len(shell) else 0
        )
    return sums


def _neighbourhoods(seeds: Floats, most: int) -> Iterator[Ints]:
    """The seeds, halved along their longest axis until each group is small."""
    pending = [np.arange(len(seeds))]
    while pending:
        group = pending.pop()
        if len(group) <= most:
            yield group
        else:
            axes = seeds[group].T.copy()
            order = group[axes[np.ptp(axes, axis=1).argmax()].argsort()]
            pending += [order[: len(order) // 2], order[len(order) // 2 :]]


def _bandwidth(places: Floats, copies: Ints, rank: int) -> float:
    """The mean distance to the rank-th nearest point, where `copies` points share each place."""
    reach = np.empty(len(places))
    for rows, squared in squared_distance_blocks(places, np.repeat(places, copies, axis=0)):
        # Non-negative doubles sort as their bits do, and integers are selected faster.
        squared.view(np.int64).partition(rank - 1)
        reach[rows] = squared[:, rank - 1]
    return float(np.average(distances(reach), weights=copies))


def _first_visits(seeds: Floats, visited: set[float], smooth_bandwidth: float) -> list[int]:
    """A seed that reaches a place where another has been would only retrace its path.

    Under a flat kernel paths meet exactly. Under a smooth one they only draw together.
    """
    if smooth_bandwidth:
        cell = _REST * smooth_bandwidth / 2
        seeds = np.round(seeds / cell) * cell
    places = dict(zip(np.rint(seeds @ _FINGERPRINT).tolist(), range(len(seeds))))
    fresh = [index for place, index in places.items() if place not in visited]
    visited.update(places)
    return fresh


def _strongest(peaks: Floats, bandwidth: float) -> Floats:
    """Of peaks (x, y, z, mass) within a bandwidth of each other, keep the heaviest."""
    left = peaks[np.lexsort(peaks.T[[2, 1, 0, 3]])[::-1], :3]
    modes = []
    while len(left):
        modes.append(left[0].copy())
        left = left[((left - left[0]) ** 2).sum(axis=1) > bandwidth**2 + _SLACK]
    return np.array(modes)


METHOD = Method(
    "mean-shift",
    "Follows the density of residues to its peaks (RNA3DClust).",
    DESCRIPTION,
    MeanShift,
    mean_shift,
    limit=lambda parameters: LIMIT,
)
