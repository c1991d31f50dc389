"""Agglomerative clustering of the points."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from ...arrays import Floats, Ints
from ..base import Method, Outcome, Points, Step, shared
from ..parameters import declare
from ..tools.contacts import Graph
from ._cluster_count import CHOOSING_K, Counted, with_count

LINEAR_MEMORY_LIMIT = 30_000
MATRIX_LIMIT = 8_000
# fastcluster is not installed where it would need a compiler. SciPy then gives the same tree.
_LINEAR_MEMORY = ("ward", "single") if find_spec("fastcluster") else ()
_LINKAGES = ("ward", "complete", "average", "single")
_REPORTED_MERGES = 20

DESCRIPTION = f"""\
Starting from single residues, the two closest clusters are merged until k are left, or until no
two are closer than `distance`. The linkage says what closest means:

    ward      √(2·|A|·|B| / (|A| + |B|)) · ‖mean(A) − mean(B)‖
    complete  the greatest distance between A and B
    average   the mean distance
    single    the least distance
{CHOOSING_K}"""


@dataclass(frozen=True, kw_only=True)
class Agglomerative(Counted):
    linkage: str = declare(
        "ward",
        "How two clusters' distance is measured. Ward gives even sizes.",
        words=_LINKAGES,
        grid=_LINKAGES[:3],
    )
    distance: float | None = declare(
        None,
        "Stop at this distance, in place of `clusters`. Higher gives fewer domains.",
        kind=float,
        unit="Å",
        above=0,
    )


def agglomerative(points: Points, parameters: Agglomerative) -> Outcome:
    tree = merge_tree(points, parameters.linkage)

    def cut(count: int) -> Outcome:
        return Outcome(cut_tree(tree, len(points) - count))

    if parameters.distance is None:
        outcome = with_count(points, parameters.clusters, cut)
    else:
        count = len(points) - int(np.searchsorted(tree[:, 2], parameters.distance))
        outcome = Outcome(cut(count).labels, {"clusters": count})
    return Outcome(outcome.labels, outcome.details, _top_steps(tree))


@shared
def merge_tree(points: Points, linkage: str) -> Floats:
    """SciPy's linkage matrix: a row (node, node, height, size) per merge."""
    if not _LINEAR_MEMORY:
        from scipy.cluster import hierarchy

        return hierarchy.linkage(points.xyz, linkage)
    import fastcluster

    build = fastcluster.linkage_vector if linkage in _LINEAR_MEMORY else fastcluster.linkage
    return build(points.xyz, linkage)


def cut_tree(tree: Floats, merges: int) -> Ints:
    """The labels after the first `merges` merges."""
    count = len(tree) + 1
    children, parents = tree[:merges, :2].astype(int).ravel(), count + np.arange(2 * merges) // 2
    return Graph(count + merges, children, parents).components()[:count]


def _top_steps(tree: Floats) -> list[Step]:
    count, below = len(tree) + 1, max(0, len(tree) - _REPORTED_MERGES)
    labels, children = cut_tree(tree, below), tree[:, :2].astype(int)
    members: dict[int, Ints] = {}

    def positions(node: int) -> Ints:
        if node in members:
            return members[node]
        while node >= count:
            node = children[node - count, 0]
        return np.flatnonzero(labels == labels[node])

    steps = []
    for row in range(below, len(tree)):
        one, other = map(positions, children[row].tolist())
        members[count + row] = np.sort(np.append(one, other))
        steps.append(Step("merge", one, other, float(tree[row, 2])))
    return steps


METHOD = Method(
    "agglomerative",
    "Merges the closest clusters of residues (Ward and other linkages).",
    DESCRIPTION,
    Agglomerative,
    agglomerative,
    limit=lambda p: LINEAR_MEMORY_LIMIT if p.linkage in _LINEAR_MEMORY else MATRIX_LIMIT,
)
