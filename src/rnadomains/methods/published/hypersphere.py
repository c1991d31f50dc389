"""Hypersphere clustering."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...errors import ParameterError
from ...geometry import squared_distance_blocks
from ..base import Method, Outcome, Points, shared
from ..parameters import Tidied, declare, steps
from ._cluster_count import check_count
from .agglomerative import LINEAR_MEMORY_LIMIT, cut_tree, merge_tree

_DEFAULT_RADIUS = {
    ("rna", "recentre"): 45.0,
    ("rna", "grow"): 10.0,
    ("protein", "recentre"): 20.0,
    ("protein", "grow"): 5.0,
}
_MAX_MOVES = 100
_SEARCH_STEPS = 30

DESCRIPTION = """\
After Ramsden's *Bioinformatics: An Introduction*. In mode `recentre` (our choice) a sphere is laid
on the first free residue and moved to the centroid of the free residues inside it until it rests.
Those form a cluster, and the next sphere is laid. In mode `grow` every residue taken spawns a
sphere of its own, which is single linkage cut at the radius.

A given radius must lie between the least and the greatest distance of two residues. With
`clusters`, the radius that comes nearest to that many is searched for.
"""


@dataclass(frozen=True, kw_only=True)
class Hypersphere(Tidied):
    radius: float | None = declare(
        None,
        "Higher gives fewer domains. Unless given: "
        + ", ".join(f"{r:g} Å for {' '.join(case)}" for case, r in _DEFAULT_RADIUS.items())
        + ".",
        kind=float,
        unit="Å",
        above=0,
        grid=(None, *steps(30, 60, 5)),
        protein_grid=(None, *steps(16, 26, 2)),
    )
    clusters: int | None = declare(
        None, "The expected number of clusters, in place of the radius.", kind=int, least=1
    )
    mode: str = declare("recentre", "How a sphere takes residues.", words=("recentre", "grow"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.radius and self.clusters:
            raise ParameterError("give either radius or clusters, not both", "clusters")


def hypersphere(points: Points, parameters: Hypersphere) -> Outcome:
    p = parameters
    if p.clusters:
        radius = _search_radius(points, p.mode, p.clusters)
    elif p.radius:
        radius = p.radius
        least, greatest = _distance_range(points)
        if not least <= radius <= greatest:
            raise ParameterError(
                f"radius must lie between this chain's least and greatest distance, {least:.2f} "
                f"and {greatest:.2f} Å; got {radius:g}",
                "radius",
            )
    else:
        radius = _DEFAULT_RADIUS[points.molecule, p.mode]
    labels = _cluster(points, p.mode, radius)
    return Outcome(labels, {"radius": radius, "clusters": len(np.unique(labels))})


def _cluster(points: Points, mode: str, radius: float) -> Ints:
    if mode == "recentre":
        return _recentre(points.xyz, radius)
    tree = merge_tree(points, "single")
    return cut_tree(tree, int(np.searchsorted(tree[:, 2], radius, "right")))


def _recentre(xyz: Floats, radius: float) -> Ints:
    labels, free, axes = np.empty(len(xyz), int), np.arange(len(xyz)), xyz.T.copy()
    while len(free):
        centre, inside = axes[:, :1], np.zeros(len(free), bool)
        for _ in range(_MAX_MOVES):
            before, inside = inside, ((axes - centre) ** 2).sum(axis=0) <= radius**2 + 1e-9
            if np.array_equal(before, inside):
                break
            centre = axes.compress(inside, axis=1).mean(axis=1, keepdims=True)
        labels[free[inside]] = free[inside][0]
        free, axes = free[~inside], axes.compress(~inside, axis=1)
    return labels


def _search_radius(points: Points, mode: str, wanted: int) -> float:
    check_count(points, wanted)
    low, high = _distance_range(points)
    misses = {}
    for _ in range(_SEARCH_STEPS):
        radius = (low + high) / 2
        count = len(np.unique(_cluster(points, mode, radius)))
        misses[radius] = abs(count - wanted)
        if count == wanted:
            break
        low, high = (radius, high) if count > wanted else (low, radius)
    return min(misses, key=misses.__getitem__)


@shared
def _distance_range(points: Points) -> tuple[float, float]:
    least, greatest = np.inf, 0.0
    for rows, squared in squared_distance_blocks(points.xyz, points.xyz):
        greatest = max(greatest, squared.max())
        np.fill_diagonal(squared[:, rows], np.inf)
        least = min(least, squared.min())
    return float(np.sqrt(max(least, 0)).round(6)), float(np.sqrt(greatest).round(6))


METHOD = Method(
    "hypersphere",
    "Covers the chain with spheres of one radius.",
    DESCRIPTION,
    Hypersphere,
    hypersphere,
    limit=lambda parameters: LINEAR_MEMORY_LIMIT,
)
