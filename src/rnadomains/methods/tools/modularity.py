"""What the methods that maximise modularity on the contact graph have in common."""

import os
import random
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base import Outcome, Points, shared
from ..parameters import Tidied, declare, declare_cutoff, declare_seed
from .contacts import contact_graph

MODULARITY = """
Residues closer than `cutoff` are joined by an edge. Over m edges, the modularity is

    Q = Σ over clusters c of [ inside(c) / m − resolution · (degree(c) / 2m)² ]

A higher resolution gives smaller domains. The usual 1 shreds RNA, so the default is tuned.
"""

_IGRAPH_RANDOM = threading.Lock()  # igraph has one generator for the whole process


def declare_resolution(rna: float, protein: float) -> Any:
    grid = (0.02, 0.035, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)
    return declare(rna, "Higher gives smaller domains.", protein=protein, above=0, grid=grid)


@dataclass(frozen=True, kw_only=True)
class Modular(Tidied):
    resolution: float = declare_resolution(0.05, protein=0.1)
    cutoff: float = declare_cutoff()


@dataclass(frozen=True, kw_only=True)
class SeededModular(Modular):
    seed: int = declare_seed()


def igraph_communities(points: Points, p: SeededModular, detect: Callable[[Any], Any]) -> Outcome:
    """Run `detect` on the contact graph as an igraph.Graph, with the seed."""
    igraph, graph = _import_igraph(), contact_graph(points, p.cutoff)
    with _IGRAPH_RANDOM:
        igraph.set_random_number_generator(random.Random(p.seed))
        try:
            labels = np.array(detect(_as_igraph(points, p.cutoff)).membership)
        finally:
            igraph.set_random_number_generator(random)
    return Outcome(labels, {"modularity": graph.modularity(labels, p.resolution)})


def _import_igraph() -> Any:
    """It loads matplotlib if it can, for half a second. In a command nobody plots with igraph."""
    hidden = (
        "RNADOMAINS_COMMAND" in os.environ and not {"igraph", "matplotlib"} & sys.modules.keys()
    )
    if hidden:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
    try:
        import igraph
    finally:
        if hidden:
            del sys.modules["matplotlib"]
    return igraph


@shared
def _as_igraph(points: Points, cutoff: float) -> Any:
    graph = contact_graph(points, cutoff)
    # In a fixed order, so that turning the structure does not change the random choices.
    first, second = np.divmod(np.sort(graph.first * graph.size + graph.second), graph.size)
    return _import_igraph().Graph(graph.size, zip(first.tolist(), second.tolist()))
