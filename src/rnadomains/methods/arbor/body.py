"""A stretch of chain as a smooth body: its points, their contacts, and its blocks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, parts_of
from ...geometry import close_pairs
from ..base import Points, shared
from ..tools.contacts import Graph, soft_contact, trusted_pairs

# Distances are for RNA, in Å. A protein is enlarged until its packing looks alike.
_SCALE = {"rna": 1.0, "protein": 2.0}
_NEAR, _FAR = (16.0, 2.0), (36.0, 5.0)  # midpoint and softness of the two kinds of contact
_TAIL = 3.5  # softnesses past the midpoint at which a contact is brought to zero
_JOINED = 14.0
_SMOOTHING_PASSES = 4
BEAD = 6  # residues: about half a helical turn
_MOST_BLOCKS = 160


@dataclass(frozen=True, eq=False)
class Body:
    positions: Ints  # in the whole chain
    xyz: Floats
    near: Graph

    def __len__(self) -> int:
        return len(self.positions)

    def divided(self, labels: Ints) -> list[Body]:
        """A body for each label, in one pass however many there are."""
        if not labels.any():
            return [self]
        near, rank = self.near, np.empty(len(self), int)
        assert near.weight is not None
        owner = labels.take(near.first)
        edges = parts_of(np.where(owner == labels.take(near.second), owner, -1), labels.max() + 1)
        bodies = []
        for part, own in zip(parts_of(labels), edges):
            rank[part] = np.arange(len(part))
            graph = Graph(
                len(part), rank[near.first[own]], rank[near.second[own]], near.weight[own]
            )
            bodies.append(Body(self.positions[part], self.xyz[part], graph))
        return [body for body in bodies if len(body)]


@shared
def whole_body(points: Points) -> Body:
    """Averaging along the backbone takes out coordinate noise and some of the helical twist."""
    xyz = points.xyz * _SCALE[points.molecule]
    joined = (np.linalg.norm(np.diff(xyz, axis=0), axis=1) < _JOINED)[:, None]
    for _ in range(_SMOOTHING_PASSES):
        pull = np.diff(xyz, axis=0) * joined / 4
        xyz[:-1] += pull
        xyz[1:] -= pull
    near = _softened(trusted_pairs(points, xyz, _reach(_NEAR)), _NEAR)
    return Body(np.arange(len(xyz)), xyz, near)


def _reach(kind: tuple[float, float]) -> float:
    return kind[0] + _TAIL * kind[1]


def _softened(pairs: Graph, kind: tuple[float, float]) -> Graph:
    assert pairs.weight is not None
    weight = soft_contact(np.sqrt(pairs.weight), *kind) - 1 / (1 + np.exp(_TAIL))
    return Graph(pairs.size, pairs.first, pairs.second, weight)


@dataclass(frozen=True, eq=False)
class Blocks:
    """The body in runs of residues, between which it may be cut."""

    edges: Ints  # block b holds residues edges[b] to edges[b + 1] − 1
    near: Floats  # contact weight between blocks
    far: Floats
    moments: Floats  # per block: the sum of (1, x) ⊗ (1, x), flattened

    @classmethod
    def of(cls, body: Body, bead: int) -> Blocks:
        count = len(body)
        bead_edges = np.linspace(0, count, -(-count // bead) + 1).round().astype(int)
        sizes = np.diff(bead_edges)
        xyz = body.xyz - body.xyz.mean(axis=0)
        centres = np.add.reduceat(xyz, bead_edges[:-1]) / sizes[:, None]
        far = _softened(Graph(len(sizes), *close_pairs(centres, _reach(_FAR))), _FAR)

        edges = _thinned(bead_edges, body.near)
        block = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        padded = np.column_stack([np.ones(count), xyz])
        return cls(
            edges,
            _matrix(body.near, block, 1),
            _matrix(far, block[bead_edges[:-1]], sizes[far.first] * sizes[far.second]),
            np.add.reduceat((padded[:, :, None] * padded[:, None]).reshape(count, 16), edges[:-1]),
        )


def _thinned(edges: Ints, near: Graph) -> Ints:
    """Of too many edges, keep in each window the one that the fewest contacts cross."""
    window = -(-(len(edges) - 1) // _MOST_BLOCKS)
    if window == 1:
        return edges
    inner = edges[1:-1][: (len(edges) - 2) // window * window].reshape(-1, window)
    kept = inner[np.arange(len(inner)), near.crossing[inner].round(6).argmin(axis=1)]
    return np.concatenate([edges[:1], kept, edges[-1:]])


def _matrix(graph: Graph, block: Ints, factor: Ints | int) -> Floats:
    assert graph.weight is not None
    count = int(block[-1]) + 1
    cells = block.take(graph.first) * count + block.take(graph.second)
    upper = np.bincount(cells, graph.weight * factor, count * count).reshape(count, count)
    return (upper + upper.T).astype(float)
