"""The contact graph, as an edge list."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry import close_pairs
from ..base import Points, shared

Ties = dict[int, dict[int, float]]


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges first[e] < second[e] between positions along a chain."""

    size: int
    first: Ints
    second: Ints
    weight: Floats | None = None  # None: every edge weighs 1

    @cached_property
    def forward(self) -> Floats:
        return np.bincount(self.first, self.weight, self.size).astype(float)

    @cached_property
    def backward(self) -> Floats:
        return np.bincount(self.second, self.weight, self.size).astype(float)

    @cached_property
    def degree(self) -> Floats:
        return self.forward + self.backward

    @cached_property
    def total(self) -> float:
        return float(self.forward.sum())

    @cached_property
    def crossing(self) -> Floats:
        """[k]: the weight of the edges from before position k to k or later."""
        return np.append(0, np.cumsum(self.forward - self.backward))

    def select(self, keep: Mask) -> Graph:
        """The graph with only these edges."""
        edges = np.flatnonzero(keep)
        weight = None if self.weight is None else self.weight.take(edges)
        return Graph(self.size, self.first.take(edges), self.second.take(edges), weight)

    def induced(self, inside: Mask) -> Graph:
        """The subgraph on these residues, counted from 0."""
        kept = self.select(inside.take(self.first) & inside.take(self.second))
        rank = np.cumsum(inside) - 1
        return Graph(int(rank[-1]) + 1, rank.take(kept.first), rank.take(kept.second), kept.weight)

    def between(self, labels: Ints) -> Graph:
        """The graph of the clusters: the weight between every two that touch."""
        count = int(labels.max()) + 1
        outer = self.select(labels.take(self.first) != labels.take(self.second))
        one, two = labels.take(outer.first), labels.take(outer.second)
        keys, pair = np.unique(
            np.minimum(one, two) * count + np.maximum(one, two), return_inverse=True
        )
        return Graph(
            count, keys // count, keys % count, np.bincount(pair, outer.weight).astype(float)
        )

    def matrix(self, block: Ints) -> Floats:
        """The weight between every two blocks along the chain. Weight within one counts twice."""
        count = int(block[-1]) + 1
        cells = (block * count).take(self.first) + block.take(self.second)
        upper = np.bincount(cells, self.weight, count * count).reshape(count, count)
        return np.add(upper, upper.T, dtype=float)

    def inside(self, labels: Ints) -> Floats:
        """The weight within each cluster."""
        one = labels.take(self.first)
        same = one == labels.take(self.second)
        return np.bincount(
            one, same if self.weight is None else same * self.weight, labels.max() + 1
        ).astype(float)

    def ties(self) -> Ties:
        """Each vertex's neighbours, with the weight to them."""
        ties: Ties = {vertex: {} for vertex in range(self.size)}
        weights = [1] * len(self.first) if self.weight is None else self.weight.tolist()
        for one, two, weight in zip(self.first.tolist(), self.second.tolist(), weights):
            ties[one][two] = ties[two][one] = weight
        return ties

    def components(self) -> Ints:
        """For each vertex, the lowest vertex that it is connected to."""
        root = np.arange(self.size)
        one, two = self.first, self.second
        while len(one):
            np.minimum.at(root, np.maximum(one, two), np.minimum(one, two))
            while not np.array_equal(higher := root[root], root):
                root = higher
            one, two = root.take(one), root.take(two)
            apart = np.flatnonzero(one != two)
            one, two = one.take(apart), two.take(apart)
        return root

    def modularity(self, labels: Ints, resolution: float) -> float:
        if not self.total:
            return 0.0
        share = np.bincount(labels, self.degree) / (2 * self.total)
        return float(self.inside(labels).sum() / self.total - resolution * (share @ share))


def trusted_pairs(points: Points, xyz: Floats, radius: float) -> Graph:
    """The pairs closer than `radius`, weighted by their squared distance."""
    graph = Graph(len(xyz), *close_pairs(xyz, radius * (1 - 1e-12)))
    if points.trusted is None:
        return graph
    return graph.select(points.trusted[graph.first, graph.second])


@shared
def contact_graph(points: Points, cutoff: float) -> Graph:
    pairs = trusted_pairs(points, points.xyz, cutoff)
    return Graph(pairs.size, pairs.first, pairs.second)


def soft_contact(distance: Floats, midpoint: float, softness: float) -> Floats:
    """1 / (1 + exp((distance − midpoint) / softness)), without overflow."""
    return 1 / (1 + np.exp(np.minimum((distance - midpoint) / softness, 700)))
