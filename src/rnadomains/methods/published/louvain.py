"""Louvain communities of the contact graph."""

from dataclasses import dataclass

from ..base import Method, Outcome, Points
from ..tools.modularity import MODULARITY, SeededModular, declare_resolution, igraph_communities

DESCRIPTION = f"""\
Residues move, one by one, to the neighbouring cluster that gains most modularity. The clusters
then become the vertices, and this repeats until nothing gains.
{MODULARITY}"""


@dataclass(frozen=True, kw_only=True)
class Louvain(SeededModular):
    resolution: float = declare_resolution(0.07, protein=0.1)


def louvain(points: Points, parameters: Louvain) -> Outcome:
    return igraph_communities(
        points,
        parameters,
        lambda graph: graph.community_multilevel(resolution=parameters.resolution),
    )


METHOD = Method(
    "louvain",
    "Modularity, by moving residues and then clusters.",
    DESCRIPTION,
    Louvain,
    louvain,
)
