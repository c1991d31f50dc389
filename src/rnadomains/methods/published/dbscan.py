"""DBSCAN."""

from dataclasses import dataclass

import numpy as np

from ...arrays import LINKER
from ..base import Method, Outcome, Points
from ..parameters import Tidied, declare, steps
from ..tools.contacts import contact_graph

DESCRIPTION = """\
A residue is a core if at least `min_points` residues, itself counted, lie within `radius`. Cores
within reach of each other form one cluster, which also takes the other residues that it reaches.
The rest are linkers. It parts only what a thin stretch connects.
"""


@dataclass(frozen=True, kw_only=True)
class Dbscan(Tidied):
    radius: float = declare(
        12.0,
        "The reach of a residue. Higher gives fewer domains and linkers.",
        protein=6.5,
        unit="Å",
        above=0,
        most=100,
        grid=steps(11, 18, 1),
        protein_grid=steps(6, 9, 0.5),
    )
    min_points: int = declare(
        7,
        "How many residues a core needs within reach. Higher gives more linkers.",
        protein=10,
        least=1,
        grid=(5, 6, 7, 8, 10, 12, 15, 20),
    )


def dbscan(points: Points, parameters: Dbscan) -> Outcome:
    graph = contact_graph(points, parameters.radius * (1 + 2e-12))  # the radius itself is in reach
    core = graph.degree + 1 >= parameters.min_points
    none = len(points)
    of_core = np.where(
        core, graph.select(core[graph.first] & core[graph.second]).components(), none
    )
    labels = of_core.copy()
    np.minimum.at(labels, graph.first, of_core[graph.second])
    np.minimum.at(labels, graph.second, of_core[graph.first])
    return Outcome(np.where(labels == none, LINKER, labels), {"cores": int(core.sum())})


METHOD = Method(
    "dbscan", "Joins densely packed residues; the rest are linkers.", DESCRIPTION, Dbscan, dbscan
)
