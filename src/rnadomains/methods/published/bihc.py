"""BiHC: split by modularity, then merge by contact ratio."""

import operator
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, labels_of
from ..base import Method, Outcome, Points, shared
from ..parameters import Parameters, declare, declare_cutoff, steps
from ..tools.contacts import Graph, contact_graph
from ..tools.cuts import Cut, best_cut, split_repeatedly
from ..tools.merging import Merge, merge_greedily, replay

_LEAST_MIDDLE = 30

DESCRIPTION = """\
Bidirectional hierarchical clustering, by the authors of RNA3DClust. It gives the published
program's partition. Residues are joined if they are in contact or follow each other in the file.

A fragment is cut once, or twice at a pair of residues in contact, wherever the modularity of
the two parts on the fragment's own m edges is highest:

    Q = Σ over parts c of [ inside(c) / m − resolution · (degree(c) / 2m)² ]

The cut stands if Q ≥ `split_threshold`, and both parts are cut again. Then, with f(A, B) the share
of A's residues that touch B, the pair with the highest max(f(A, B), f(B, A)) is merged while that
is at least `merge_threshold`.
"""


@dataclass(frozen=True, kw_only=True)
class Bihc(Parameters):
    split_threshold: float = declare(
        0.4,
        "The modularity that a cut needs. Higher gives fewer domains.",
        least=0,
        most=1,
        grid=steps(0.3, 0.48, 0.02),
    )
    merge_threshold: float = declare(
        0.2,
        "The contact ratio that a merge needs. Higher gives more domains.",
        least=0,
        most=1,
        grid=steps(0.1, 0.6, 0.1),
    )
    resolution: float = declare(
        1.0, "Of the modularity. Higher lowers every cut's score, so gives fewer domains.", above=0
    )
    cutoff: float = declare_cutoff()
    min_size: int = declare(
        30,
        "The smallest part that a cut may leave. Higher gives fewer domains.",
        protein=10,
        unit="residues",
        least=1,
    )
    ratio: str = declare(
        "max",
        "Which of the two shares is the ratio. With min, less is merged.",
        words=("max", "min"),
    )


def bihc(points: Points, parameters: Bihc) -> Outcome:
    p = parameters
    graph = _with_backbone(points, p.cutoff)
    key = ("bihc", p.cutoff, p.min_size, p.resolution, p.split_threshold)
    fragments, splits = split_repeatedly(points, graph, key, lambda part: _choose_cut(part, p))
    labels, merges = replay(fragments, _merge(graph, fragments, p))
    return Outcome(labels, {"modularity": graph.modularity(labels, p.resolution)}, splits + merges)


@shared
def _with_backbone(points: Points, cutoff: float) -> Graph:
    graph = contact_graph(points, cutoff)
    unjoined = np.ones(graph.size - 1, bool)
    unjoined[graph.first[graph.second - graph.first == 1]] = False
    gaps = np.flatnonzero(unjoined)
    return Graph(graph.size, np.append(graph.first, gaps), np.append(graph.second, gaps + 1))


def _choose_cut(graph: Graph, p: Bihc) -> Cut | None:
    size, least, edges = graph.size, p.min_size, graph.total
    if size < 2 * least or not edges:
        return None
    closing = graph.select(
        (graph.second - graph.first >= max(_LEAST_MIDDLE, least + 1))
        & (graph.first >= least - 1)
        & (graph.second < size - least)
    )
    singles = np.arange(least, size - least + 1)
    volume = np.append(0, graph.degree.cumsum())

    def modularity(severed: Floats, starts: Ints, stops: Ints) -> Floats:
        # Whole numbers until the one division, so that equal cuts tie exactly.
        part = volume.take(stops) - volume.take(starts)
        expected = p.resolution * (part * part + (2 * edges - part) ** 2)
        return (4 * edges * (edges - severed) - expected) / (4 * edges * edges)

    starts = np.append(np.zeros_like(singles), closing.first + 1)
    stops = np.append(singles, closing.second + 1)
    return best_cut(graph, starts, stops, modularity, p.split_threshold)


def _merge(graph: Graph, fragments: list[Ints], p: Bihc) -> list[Merge]:
    labels = labels_of(fragments, graph.size)
    outer = graph.select(labels.take(graph.first) != labels.take(graph.second))
    residue, other = np.append(outer.first, outer.second), np.append(outer.second, outer.first)
    count, owner = len(fragments), labels.tolist()
    touching: dict[int, dict[int, set[int]]] = {label: defaultdict(set) for label in range(count)}
    for key in set((residue * count + labels.take(other)).tolist()):
        touching[owner[key // count]][key % count].add(key // count)
    sizes = [len(fragment) for fragment in fragments]
    pick = max if p.ratio == "max" else min

    def ratios(a: int) -> list[float]:
        return [
            pick(len(mine) / sizes[a], len(touching[b][a]) / sizes[b])
            for b, mine in touching[a].items()
        ]

    def absorb(kept: int, gone: int) -> None:
        sizes[kept] += sizes[gone]

    return merge_greedily(touching, ratios, p.merge_threshold, absorb, operator.or_)


METHOD = Method(
    "bihc", "Cuts by modularity, then merges by contact ratio.", DESCRIPTION, Bihc, bihc
)
