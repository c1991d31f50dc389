"""Splitting a chain by single and double cuts, searched on the edge list.

A cut takes the stretch [start, stop) out of a fragment; with start = 0 it is a single cut. It
severs the edges that cross either end, less twice those that span the whole stretch. That last
term is a two-dimensional range sum. A coarse table bounds it for all candidates at once, and
only the few that could still win are summed exactly.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..base import Points, Step
from .contacts import Graph

_FIRST_BATCH, _BATCH = 48, 384


class Cut(NamedTuple):
    start: int
    stop: int
    score: float


def best_cut(
    graph: Graph,
    starts: Ints,
    stops: Ints,
    score: Callable[[Floats, Ints, Ints], Floats],
    floor: float,
    doubles_first: bool = False,
) -> Cut | None:
    """The candidate with the highest `score(severed weight, starts, stops)`, if it reaches `floor`.

    The score must not rise with the severed weight. Ties go to the earliest start and stop.
    """
    ends = graph.crossing.take(starts) + graph.crossing.take(stops)
    long = graph.select(graph.second - graph.first > (stops - starts).min())
    cell = -(-graph.size // int(np.clip(np.sqrt(len(long.first)), 8, 512)))
    lines = np.arange(0, graph.size + cell, cell)
    most = _spanning(long, lines, lines)[-(-starts // cell), stops // cell]
    bound = score(np.maximum(ends - 2 * most, 0), starts, stops) + 1e-9

    alive = np.flatnonzero(bound >= floor)
    alive = alive[np.argsort(-bound[alive])]
    winners = []
    batch_size = _FIRST_BATCH
    while len(alive):
        batch, alive = alive[:batch_size], alive[batch_size:]
        start, stop = starts[batch], stops[batch]
        rows, columns = np.unique(start), np.unique(stop)
        spans = _spanning(long, rows, columns)[rows.searchsorted(start), columns.searchsorted(stop)]
        scores = score(ends[batch] - 2 * spans, start, stop)
        floor = max(floor, scores.max())
        winners += [
            Cut(int(start[i]), int(stop[i]), floor) for i in np.flatnonzero(scores >= floor)
        ]
        # The likeliest have set the floor. Taken along the chain, the rest share rows and columns.
        alive = alive[bound[alive] >= floor]
        alive, batch_size = alive[np.argsort(starts[alive])], _BATCH
    return min(
        winners, key=lambda cut: (-cut.score, doubles_first and not cut.start, cut), default=None
    )


def _spanning(graph: Graph, rows: Ints, columns: Ints) -> Floats:
    """table[r, c]: the weight of edges from before rows[r] to columns[c] or later."""
    positions = np.arange(graph.size)
    width = len(columns) + 1
    row = rows.searchsorted(positions, "right") * width
    column = len(columns) - columns.searchsorted(positions, "right")
    cells = row.take(graph.first) + column.take(graph.second)
    table = np.bincount(cells, graph.weight, (len(rows) + 1) * width).reshape(-1, width)
    return table.cumsum(axis=0).cumsum(axis=1)[:-1, -2::-1]


def split_repeatedly(
    points: Points, graph: Graph, key: Hashable, choose: Callable[[Graph], Cut | None]
) -> tuple[list[Ints], list[Step]]:
    """Cut the chain, then both parts, until `choose(subgraph)` accepts no cut.

    `key` names everything that `choose` depends on, so that a tuning grid splits only once.
    """
    return points.once(key, lambda: _split(graph, choose))


def _split(graph: Graph, choose: Callable[[Graph], Cut | None]) -> tuple[list[Ints], list[Step]]:
    fragments, steps = [], []
    pending = [(graph, np.arange(graph.size))]
    while pending:
        graph, positions = pending.pop()
        cut = choose(graph)
        if cut is None:
            fragments.append(positions)
            continue
        inside = np.zeros(graph.size, bool)
        inside[cut.start : cut.stop] = True
        steps.append(Step("split", positions[inside], positions[~inside], float(cut.score)))
        pending += [(graph.induced(part), positions[part]) for part in (~inside, inside)]
    return sorted(fragments, key=lambda positions: positions[0]), steps
