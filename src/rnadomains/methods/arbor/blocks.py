"""A body in runs of a few residues, between which it may be cut."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...geometry import close_pairs
from ..tools.contacts import Graph
from . import constants
from .body import Body, reach, softened


@dataclass(frozen=True, eq=False)
class Blocks:
    edges: Ints  # block b holds residues edges[b] to edges[b + 1] − 1
    near: Floats  # contact weight between blocks
    far: Floats
    knots: Floats  # pseudoknotted pairs between blocks
    moments: Floats  # per block: the sum of (1, x) ⊗ (1, x), flattened

    @classmethod
    def of(cls, body: Body, length: int) -> Blocks:
        count = len(body)
        beads = -(-count // length)
        bead_edges = (np.arange(beads + 1) * (count / beads)).round().astype(int)
        sizes = bead_edges[1:] - bead_edges[:-1]
        padded = np.ones((count, 4))
        padded[:, 1:] = body.xyz - body.xyz.sum(axis=0) / count
        centres = np.add.reduceat(padded[:, 1:], bead_edges[:-1]) / sizes[:, None]
        far = softened(Graph(beads, *close_pairs(centres, reach(constants.FAR))), constants.FAR)
        far = Graph(beads, far.first, far.second, far.weight * sizes[far.first] * sizes[far.second])

        edges = _thinned(bead_edges, body.near)
        block = np.repeat(np.arange(len(edges) - 1), edges[1:] - edges[:-1])
        return cls(
            edges,
            body.near.matrix(block),
            far.matrix(block[bead_edges[:-1]]),
            Graph(count, *body.knotted_pairs.T).matrix(block),
            np.add.reduceat((padded[:, :, None] * padded[:, None]).reshape(count, 16), edges[:-1]),
        )


def _thinned(edges: Ints, near: Graph) -> Ints:
    """Of too many edges, keep in each window the one that the fewest contacts cross."""
    window = -(-(len(edges) - 1) // constants.MOST_BLOCKS)
    if window == 1:
        return edges
    inner = edges[1:-1][: (len(edges) - 2) // window * window].reshape(-1, window)
    kept = inner[np.arange(len(inner)), near.crossing[inner].round(6).argmin(axis=1)]
    return np.concatenate([edges[:1], kept, edges[-1:]])


def severed(contacts: Floats) -> Floats:
    """[a, b]: the weight between blocks a to b − 1 and all the others."""
    prefix = np.zeros((len(contacts) + 1,) * 2)
    prefix[1:, 1:] = contacts.cumsum(axis=0).cumsum(axis=1)
    volume, corner = prefix[-1], prefix.diagonal()
    # Rounding keeps ties the same however the structure is turned.
    return np.abs((volume - corner) - (volume + corner)[:, None] + 2 * prefix).round(6)
