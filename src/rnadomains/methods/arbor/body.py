"""A stretch of chain as a smooth body: its points, their contacts, and its base pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, parts_of
from ...geometry import lengths
from ...secondary.stems import nested
from ..base import Points, shared
from ..tools.contacts import Graph, soft_contact, trusted_pairs
from . import constants


@dataclass(frozen=True, eq=False)
class Body:
    positions: Ints  # in the whole chain
    xyz: Floats
    near: Graph
    nested_pairs: Ints
    knotted_pairs: Ints
    molecule: str

    def __len__(self) -> int:
        return len(self.positions)

    def divided(self, labels: Ints, least: int = 1) -> list[Body]:
        """A body for each label of `least` residues or more, in one pass however many there are."""
        if not labels.any():
            return [self] * (len(self) >= least)
        if np.bincount(labels + 1)[1:].max(initial=0) < least:
            return []
        near, rank, count = self.near, np.empty(len(self), int), int(labels.max()) + 1
        assert near.weight is not None

        def within(one: Ints, other: Ints) -> list[Ints]:
            owner = labels.take(one)
            return parts_of(np.where(owner == labels.take(other), owner, -1), count)

        links = [
            within(near.first, near.second),
            within(*self.nested_pairs.T),
            within(*self.knotted_pairs.T),
        ]
        bodies = []
        for part, edges, stems, knots in zip(parts_of(labels), *links):
            if len(part) >= least:
                rank[part] = np.arange(len(part))
                ends = (rank.take(own.take(edges)) for own in (near.first, near.second))
                graph = Graph(len(part), next(ends), next(ends), near.weight.take(edges))
                pairs = rank[self.nested_pairs[stems]], rank[self.knotted_pairs[knots]]
                bodies.append(
                    Body(self.positions[part], self.xyz[part], graph, *pairs, self.molecule)
                )
        return bodies

    def between(self, edges: Ints) -> Floats:
        """The contact weight between every two of the runs that these edges bound."""
        return self.near.matrix(np.repeat(np.arange(len(edges) - 1), np.diff(edges)))

    def pull(self, labels: Ints) -> Floats:
        """[residue, label]: the contact weight between them. Linkers have the last column."""
        graph, count = self.near, int(labels.max()) + 2
        forward, backward = (
            np.bincount(one * count + (labels % count).take(other), graph.weight, len(self) * count)
            for one, other in ((graph.first, graph.second), (graph.second, graph.first))
        )
        return np.add(forward, backward, dtype=float).reshape(-1, count)


@shared
def whole_body(points: Points) -> Body:
    """Averaging along the backbone takes out coordinate noise and some of the helical twist."""
    xyz = points.xyz * constants.SCALE[points.molecule]
    # A bond that poor geometry has stretched is no gap.
    share = (points.joined | (lengths(xyz[1:] - xyz[:-1]) < constants.STEP))[:, None] / 4
    for _ in range(constants.SMOOTHING_PASSES):
        pull = (xyz[1:] - xyz[:-1]) * share
        xyz[:-1] += pull
        xyz[1:] -= pull
    near = softened(trusted_pairs(points, xyz, reach(constants.NEAR)), constants.NEAR)
    pairs = points.base_pairs
    if points.trusted is not None:
        pairs = pairs[points.trusted[pairs[:, 0], pairs[:, 1]]]
    in_tree = nested(pairs)
    return Body(np.arange(len(xyz)), xyz, near, pairs[in_tree], pairs[~in_tree], points.molecule)


def reach(kind: tuple[float, float]) -> float:
    return kind[0] + constants.TAIL * kind[1]


def softened(pairs: Graph, kind: tuple[float, float]) -> Graph:
    assert pairs.weight is not None
    weight = soft_contact(np.sqrt(pairs.weight), *kind) - 1 / (1 + np.exp(constants.TAIL))
    return Graph(pairs.size, pairs.first, pairs.second, weight)
