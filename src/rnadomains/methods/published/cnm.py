"""Clauset, Newman and Moore's greedy modularity."""

from dataclasses import dataclass

import numpy as np

from ..base import Method, Outcome, Points
from ..tools.contacts import contact_graph
from ..tools.merging import merge_greedily, replay
from ..tools.modularity import MODULARITY, Modular, declare_resolution

DESCRIPTION = f"""\
Clauset, Newman and Moore's method. Starting from single residues, the pair of clusters that gains
most modularity is merged until no pair gains.
{MODULARITY}"""


@dataclass(frozen=True, kw_only=True)
class Cnm(Modular):
    # Below about 0.3 the first cluster to grow swallows the whole chain.
    resolution: float = declare_resolution(0.5, protein=0.5)


def cnm(points: Points, parameters: Cnm) -> Outcome:
    graph = contact_graph(points, parameters.cutoff)
    ties, degree, edges = graph.ties(), graph.degree.tolist(), graph.total or 1
    expected = parameters.resolution / (2 * edges)

    def gains(a: int) -> list[float]:
        """In units of 1/m."""
        own = degree[a]
        return [weight - own * degree[b] * expected for b, weight in ties[a].items()]

    def absorb(kept: int, gone: int) -> None:
        degree[kept] += degree[gone]

    merges = merge_greedily(ties, gains, 0, absorb)
    labels, steps = replay(np.arange(graph.size)[:, None], merges)
    return Outcome(
        labels,
        {"modularity": graph.modularity(labels, parameters.resolution)},
        [step._replace(score=step.score / edges) for step in steps],
    )


METHOD = Method("cnm", "Modularity, by merging greedily.", DESCRIPTION, Cnm, cnm)
