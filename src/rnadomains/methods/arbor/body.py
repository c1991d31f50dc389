"""A stretch of chain as a smooth body: its points, their contacts, and its base pairs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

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

    @cached_property
    def _neighbours(self) -> tuple[Ints, Ints, Floats]:
        """Every contact from both ends, in order of the residue: its own, the other, the weight."""
        graph = self.near
        assert graph.weight is not None
        own = np.concatenate([graph.first, graph.second])
        order = np.argsort(own.astype(np.min_scalar_type(len(self))), kind="stable")
        other = np.concatenate([graph.second, graph.first]).take(order)
        return own.take(order), other, graph.weight.take(order, mode="wrap")

    def pull(self, labels: Ints, stretch: slice, towards: int, against: int) -> Floats:
        """For each residue of the stretch: its contact weight with one label, less the other's."""
        own, other, weight = self._neighbours
        edges = slice(*own.searchsorted((stretch.start, stretch.stop)))
        touched = labels.take(other[edges])
        signed = weight[edges] * np.subtract(touched == towards, touched == against, dtype=float)
        size = stretch.stop - stretch.start
        return np.bincount(own[edges] - stretch.start, signed, size).astype(float, copy=False)


@shared
def whole_body(points: Points) -> Body:
    """Averaging along the backbone takes out coordinate noise and some of the helical twist."""
    xyz = points.xyz * constants.SCALE[points.molecule]
    if not constants.TO_C3.keys().isdisjoint(atoms := points.atoms_used):
        along = [constants.TO_C3.get(own, 0) * (own == after) for own, after in pairwise(atoms)]
        xyz[:-1] += (xyz[1:] - xyz[:-1]) * (points.joined * along)[:, None]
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
