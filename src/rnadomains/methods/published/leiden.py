"""Leiden communities of the contact graph."""

from ..base import Method, Outcome, Points
from ..tools.modularity import MODULARITY, SeededModular, igraph_communities

DESCRIPTION = f"""\
Louvain with a step that refines each cluster before it becomes a vertex, so that every community
is connected. It is run twice over, the second time from the first result.
{MODULARITY}"""


def leiden(points: Points, parameters: SeededModular) -> Outcome:
    return igraph_communities(
        points,
        parameters,
        lambda graph: graph.community_leiden("modularity", resolution=parameters.resolution),
    )


METHOD = Method(
    "leiden", "Modularity, with every community connected.", DESCRIPTION, SeededModular, leiden
)
