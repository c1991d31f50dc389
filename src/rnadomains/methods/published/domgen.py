"""A DomGen-style method: colour the contact graph, drop weak clusters, merge the rest."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...arrays import Ints, parts_of
from ..base import Method, Outcome, Points, shared
from ..parameters import Tidied, declare, steps
from ..tools.contacts import Graph, contact_graph, trusted_pairs
from ..tools.merging import merge_greedily, replay

_GREY = -1

DESCRIPTION = """\
DomGen-style: it follows Milostan and Lukasiak's outline, and fills in the formulas itself (marked
*ours*). Each residue has a backbone point and a side point, the centroid of its base or side chain.

1. An edge joins residues whose backbone points or side points are within `radius`. It weighs 2 if
   both are (*ours*).
2. Residues are visited by falling degree. An uncoloured one takes its neighbours' commonest colour,
   or a new one. Each then hands its colour to its uncoloured neighbours, except those next to it in
   sequence (*ours*).
3. A cluster with q = weight leaving it / weight inside it above `quality_threshold` turns grey, and
   its residues go to the cluster that they are most tied to. If all would turn grey, none does
   (*ours*).
4. Edges between consecutive residues of different clusters gain `chain_weight`.
5. The pair with the highest weight between / smaller weight inside (*ours*) is merged while that is
   at least `merge_threshold`.
"""


@dataclass(frozen=True, kw_only=True)
class Domgen(Tidied):
    radius: float = declare(
        15.0,
        "The reach of an edge. Higher gives fewer domains.",
        protein=4.5,
        unit="Å",
        above=0,
        most=100,
    )
    quality_threshold: float = declare(
        1.0,
        "A cluster with a higher q is given away. Higher keeps more small ones.",
        least=0,
        grid=steps(0, 1, 0.1),
    )
    merge_threshold: float = declare(
        0.41,
        "The ratio that a merge needs. Higher gives more domains.",
        least=0,
        grid=steps(0, 1, 0.1),
    )
    chain_weight: float = declare(
        5.0, "Added to a backbone edge between clusters. Higher merges more.", least=0
    )


def domgen(points: Points, parameters: Domgen) -> Outcome:
    p = parameters
    graph, labels = _clusters(points, p.radius, p.quality_threshold)
    assert graph.weight is not None
    inside = graph.inside(labels).tolist()
    backbone = (graph.second - graph.first == 1) * p.chain_weight
    ties = (
        Graph(graph.size, graph.first, graph.second, graph.weight + backbone).between(labels).ties()
    )

    def ratios(a: int) -> list[float]:
        return [weight / (min(inside[a], inside[b]) or 1e-9) for b, weight in ties[a].items()]

    def absorb(kept: int, gone: int) -> None:
        inside[kept] += inside[gone] + ties[kept][gone]

    merged, merges = replay(
        parts_of(labels), merge_greedily(ties, ratios, p.merge_threshold, absorb)
    )
    return Outcome(merged, {"clusters_before_merging": len(inside)}, merges)


@shared
def _clusters(points: Points, radius: float, threshold: float) -> tuple[Graph, Ints]:
    graph, colours = _coloured_graph(points, radius)
    return graph, np.unique(give_away_weak(graph, colours, threshold), return_inverse=True)[1]


@shared
def _coloured_graph(points: Points, radius: float) -> tuple[Graph, Ints]:
    size, backbone = len(points), contact_graph(points, radius)
    side = points.side_points
    if np.array_equal(side, points.xyz):
        graph = Graph(size, backbone.first, backbone.second, np.full(len(backbone.first), 2.0))
    else:
        both = (backbone, trusted_pairs(points, side, radius))
        keys = np.concatenate([pairs.first * size + pairs.second for pairs in both])
        keys, weight = np.unique(keys, return_counts=True)
        graph = Graph(size, *np.divmod(keys, size), weight.astype(float))
    return graph, colour_vertices(graph)


def colour_vertices(graph: Graph) -> Ints:
    ends = np.append(graph.first, graph.second), np.append(graph.second, graph.first)
    degree = np.bincount(ends[0], minlength=graph.size)
    neighbours = (np.sort(ends[0] << 32 | ends[1]) & 0xFFFFFFFF).tolist()
    offsets = [0, *degree.cumsum().tolist()]
    colours, uncoloured, fresh = [_GREY] * graph.size, set(range(graph.size)), 0
    for vertex in np.argsort(-degree, kind="stable").tolist():
        around = neighbours[offsets[vertex] : offsets[vertex + 1]]
        if vertex in uncoloured:
            uncoloured.remove(vertex)
            votes = Counter(colours[other] for other in around if other not in uncoloured)
            colours[vertex] = max(sorted(votes), key=votes.__getitem__, default=fresh)
            fresh += not votes
        for other in uncoloured.intersection(around):
            if abs(other - vertex) > 1:
                colours[other] = colours[vertex]
                uncoloured.remove(other)
        if not uncoloured:
            break
    return np.array(colours)


def give_away_weak(graph: Graph, colours: Ints, threshold: float) -> Ints:
    """Grey residues join, layer by layer, the cluster that they are most tied to."""
    assert graph.weight is not None
    inside = graph.inside(colours)
    weak = np.bincount(colours, graph.degree) - 2 * inside > threshold * inside
    labels, count = np.where(weak[colours], _GREY, colours), len(weak)
    taker, giver = np.append(graph.first, graph.second), np.append(graph.second, graph.first)
    weight = np.tile(graph.weight, 2)
    while True:
        waiting = np.flatnonzero(labels.take(taker) == _GREY)
        taker, giver, weight = taker.take(waiting), giver.take(waiting), weight.take(waiting)
        offers = np.flatnonzero(labels.take(giver) != _GREY)
        if not len(offers):
            # Where no strong cluster is in reach, the weak ones stay.
            return np.where(labels == _GREY, colours, labels)
        keys, pair = np.unique(taker[offers] * count + labels[giver[offers]], return_inverse=True)
        strongest_last = keys[::-1][
            np.argsort(np.bincount(pair, weight[offers])[::-1], kind="stable")
        ]
        labels[strongest_last // count] = strongest_last % count


METHOD = Method(
    "domgen", "Colours the contact graph from its hubs, then merges.", DESCRIPTION, Domgen, domgen
)
