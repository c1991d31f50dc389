"""Clauset, Newman and Moore's greedy modularity."""

import heapq
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ...arrays import Ints
from ..base import Method, Outcome, Points
from ..tools.contacts import Graph, contact_graph
from ..tools.merging import Merge, replay
from ..tools.modularity import MODULARITY, Modular, declare_resolution

DESCRIPTION = f"""\
Clauset, Newman and Moore's method. Starting from single residues, the pair of clusters that gains
most modularity is merged until no pair gains.
{MODULARITY}"""

Offer = tuple[float, int, int, int, int]  # minus the gain, the pair, whose offer it is, and when


@dataclass(frozen=True, kw_only=True)
class Cnm(Modular):
    # Below about 0.3 the first cluster to grow swallows the whole chain.
    resolution: float = declare_resolution(0.5, protein=0.5)


def cnm(points: Points, parameters: Cnm) -> Outcome:
    graph = contact_graph(points, parameters.cutoff)
    edges = graph.total or 1
    merges = _Clusters(graph, parameters.resolution / (2 * edges)).merge_all()
    labels, steps = replay(np.arange(graph.size)[:, None], merges)
    return Outcome(
        labels,
        {"modularity": graph.modularity(labels, parameters.resolution)},
        [step._replace(score=step.score / edges) for step in steps],
    )


class _Clusters:
    """One cluster usually wins hundreds of merges in a row, so its ties are held as a dense row.

    The other clusters' ties are never updated: they name residues, and `root` says where those are.
    """

    def __init__(self, graph: Graph, expected: float) -> None:
        ends = np.concatenate([graph.first, graph.second])
        keys = np.sort(ends * graph.size + np.concatenate([graph.second, graph.first]))
        self.own, self.near = np.divmod(keys, graph.size)
        starts = self.own.searchsorted(np.arange(graph.size + 1)).tolist()
        self.ties: list[tuple[Ints, Any]] = [
            (self.near[start:stop], 1.0) for start, stop in pairwise(starts)
        ]
        self.expected, self.row = expected, np.zeros(graph.size)
        # An infinite degree puts a residue that is alone, merged or growing out of reach.
        self.degree = np.where(graph.degree > 0, graph.degree, np.inf)
        self.root, self.members = np.arange(graph.size), [[own] for own in range(graph.size)]
        self.changed = [0] * graph.size
        self.merges: list[Merge] = []

    def merge_all(self) -> list[Merge]:
        """Offers go stale, but each pair is covered by that of whichever changed last."""
        heap = self._first_offers()
        while heap:
            *_, owner, made = heapq.heappop(heap)
            if made >= self.changed[owner]:
                self._grow(owner, heap)
        return self.merges

    def _first_offers(self) -> list[Offer]:
        loss = self.degree[self.own] * self.degree[self.near] * self.expected - 1
        starts = np.flatnonzero(np.diff(self.own, prepend=-1))
        least = np.repeat(np.minimum.reduceat(loss, starts), np.diff(starts, append=len(loss)))
        best = np.flatnonzero((loss == least) & (loss <= 0))
        best = best[np.diff(self.own[best], prepend=-1) > 0]
        own, near = self.own[best], self.near[best]
        columns = loss[best], np.minimum(own, near), np.maximum(own, near), own, 0 * own
        return sorted(zip(*(column.tolist() for column in columns)))

    def _grow(self, owner: int, heap: list[Offer]) -> None:
        """Merge into this cluster for as long as no other has a better offer."""
        row, degree, changed, merges = self.row, self.degree, self.changed, self.merges
        size, degree[owner] = float(degree[owner]), np.inf
        low, high = self._add_ties(owner, owner, owner + 1)
        while True:
            gains = row[low:high] - size * degree[low:high] * self.expected
            gain = float(gains[best := int(gains.argmax())])
            other = low + best
            if gain < 0:
                break
            while heap and heap[0][4] < changed[heap[0][3]]:
                heapq.heappop(heap)
            offer = (-gain, min(owner, other), max(owner, other), owner, len(merges))
            if heap and heap[0][:3] < offer[:3]:
                heapq.heappush(heap, offer)
                break
            low, high = self._add_ties(other, low, high)
            if size < (added := float(degree[other])):
                owner, other = other, owner
            size, degree[owner], degree[other] = size + added, np.inf, np.inf
            gone = self.members[other]
            self.root[gone if gone[1:] else other] = owner
            self.members[owner] += gone
            merges.append((owner, other, gain))
            changed[owner] = changed[other] = len(merges)
        near = low + np.flatnonzero(row[low:high] * (degree[low:high] < np.inf))
        self.ties[owner], degree[owner] = (near, row[near]), size
        row[low:high] = 0

    def _add_ties(self, cluster: int, low: int, high: int) -> tuple[int, int]:
        """Gives the stretch of the row that is in use, which keeps long chains linear in time."""
        near, weights = self.ties[cluster]
        np.add.at(self.row, near := self.root.take(near), weights)
        reached = [low, high - 1, *near.tolist()]
        return min(reached), max(reached) + 1


METHOD = Method("cnm", "Modularity, by merging greedily.", DESCRIPTION, Cnm, cnm)
