"""A partition brought to a set number of domains, by modularity."""

import heapq

import numpy as np

from ...arrays import LINKER, Ints, renumber
from ..tools.contacts import Graph
from ..tools.merging import merge_greedily
from .blocks import Blocks, severed
from .body import Body
from .finishing import polished

_PAIR_WEIGHT = 20  # a severed base pair counts as this many contacts


def merged(body: Body, labels: Ints, count: int, within: Ints | None = None) -> Ints:
    """Join the domains that touch most for their size, but none across the domains of `within`."""
    shifted = labels + 1
    between = body.near.between(shifted)
    parent = np.zeros(between.size, int)
    parent[shifted] = 0 if within is None else within
    ties = between.select(
        (between.first > 0) & (parent[between.first] == parent[between.second])
    ).ties()
    volume = np.bincount(shifted, body.near.degree).tolist()

    def absorb(kept: int, gone: int) -> None:
        volume[kept] += volume[gone]

    def closeness(one: int) -> list[float]:
        return [round(tie / volume[one] / volume[other], 15) for other, tie in ties[one].items()]

    label = np.arange(between.size)
    for kept, gone, _ in merge_greedily(ties, closeness, 0, absorb)[: labels.max() + 1 - count]:
        label[label == gone] = kept
    return renumber(label[shifted] - 1)


def divided(body: Body, labels: Ints, count: int, least: int) -> Ints:
    """Halve one domain after another where that gains most. `least` gives way if it must."""
    labels = labels.copy()
    while least and labels.max() + 1 < count:
        offers: list[tuple[float, int, Body, Ints]] = []
        pending = body.divided(labels, 2 * least)
        while labels.max() + 1 < count:
            for part in pending:
                if (offer := _halves(part, least, 2 * body.near.total)) is not None:
                    heapq.heappush(offers, (-offer[0], int(part.positions[0]), part, offer[1]))
            if not offers:
                break
            *_, part, halves = heapq.heappop(offers)
            labels[part.positions[halves == 1]] = labels.max() + 1
            pending = part.divided(halves, 2 * least)
        least = least * 2 // 3
    return renumber(np.maximum(labels, LINKER))


def _halves(body: Body, least: int, volume: float) -> tuple[float, Ints] | None:
    blocks = Blocks.of(body, max(1, min(3, least // 2)))
    edges = blocks.edges
    length = edges - edges[:, None]
    share = np.append(0, blocks.near.sum(axis=1).cumsum())
    inner = share - share[:, None]
    stems = Graph(len(body), *body.nested_pairs.T).matrix(
        np.repeat(range(len(edges) - 1), np.diff(edges))
    )
    cost = severed(blocks.near + _PAIR_WEIGHT * (stems + blocks.knots))
    gain = (inner * (share[-1] - inner) / max(volume, 1) - cost).round(6)
    gain[(length < least) | (len(body) - length < least)] = -np.inf
    for place in np.argsort(-gain, axis=None, kind="stable")[:8].tolist():
        if np.isfinite(gain.flat[place]):
            start, stop = edges[list(divmod(place, len(edges)))]
            rough = ((start <= np.arange(len(body))) & (np.arange(len(body)) < stop)).astype(int)
            halves = polished(body, rough, least)
            if np.bincount(halves, minlength=2).min() >= least:
                return float(gain.flat[place]), halves
    if least > 1 or len(body) < 2:
        return None
    return -np.inf, (np.arange(len(body)) >= len(body) // 2).astype(int)
