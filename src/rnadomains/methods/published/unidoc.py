"""UniDoc: split and merge on contact probabilities."""

import operator
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, labels_of
from ..base import Method, Outcome, Points, shared
from ..parameters import Parameters, declare, steps
from ..tools.contacts import Graph, soft_contact, trusted_pairs
from ..tools.cuts import Cut, best_cut, split_repeatedly
from ..tools.merging import Merge, join, merge_greedily, replay

_INTER_EXPONENT, _INTRA_EXPONENT = 0.43, 0.95
_LEAST_PART, _LEAST_FLANK, _LEAST_LOOP = 30, 15, 35
_NEGLIGIBLE = 15.0  # in units of the softness: p is below 10⁻⁶

DESCRIPTION = """\
Zhu, Su, Peng and Yang's method, without its rule about secondary structure. On proteins it uses Cβ.

    p(d)        = 1 / (1 + exp((d − midpoint) / softness))
    inter(X, Y) = Σ p over X × Y / (|X| · |Y|)^0.43
    intra(X)    = Σ p over pairs of X at least 3 places apart / |X|^0.95

A fragment of over 60 residues is cut once, or twice at a pair with p > 0.5, where inter is lowest.
The cut stands if inter < `split_factor` · intra(fragment). Then the pair with the largest
inter − (`merge_factor` / 2) · min(intra) is merged while that is positive, and a fragment with
intra < 1 joins the one with which it has the highest inter. p counts as 0 from 2.5 · midpoint on,
and wherever it is below 10⁻⁶. The RNA defaults are ours, and chosen for speed as well: a midpoint
of 18, softness 1 and split factor 0.15 are slightly more accurate and many times slower.
"""


@dataclass(frozen=True, kw_only=True)
class Unidoc(Parameters):
    midpoint: float = declare(
        14.0,
        "The distance at which a contact counts half. Higher gives fewer domains.",
        protein=8.0,
        unit="Å",
        above=0,
        most=40,
    )
    softness: float = declare(
        0.25,
        "How gradually contacts fade. Higher lets farther residues count.",
        protein=1.5,
        unit="Å",
        above=0,
    )
    split_factor: float = declare(
        0.08,
        "Higher accepts more cuts.",
        protein=0.5,
        above=0,
        grid=(0.08, *steps(0.1, 1, 0.1)),
        protein_grid=steps(0.1, 1, 0.1),
    )
    merge_factor: float = declare(
        0.4, "Higher merges less.", protein=1.0, above=0, grid=steps(0.2, 2, 0.2)
    )


def unidoc(points: Points, parameters: Unidoc) -> Outcome:
    p, atom = parameters, "CB" if points.molecule == "protein" and not points.atom else None
    points = points.at(atom) if atom else points
    graph = _probabilities(points, p.midpoint, p.softness)
    fragments, splits = split_repeatedly(
        points,
        graph,
        ("unidoc", p.midpoint, p.softness, p.split_factor),
        lambda part: _choose_cut(part, p.split_factor),
    )
    labels, merges = replay(fragments, _merge(points, graph, fragments, p) if splits else [])
    return Outcome(labels, {}, splits + merges, atom=atom)


def _reach(midpoint: float, softness: float) -> float:
    return min(2.5 * midpoint, midpoint + _NEGLIGIBLE * softness)


@shared
def _probabilities(points: Points, midpoint: float, softness: float) -> Graph:
    pairs = trusted_pairs(points, points.xyz, _reach(midpoint, softness))
    assert pairs.weight is not None
    weight = soft_contact(np.sqrt(pairs.weight), midpoint, softness)
    return Graph(pairs.size, pairs.first, pairs.second, weight)


def _choose_cut(graph: Graph, split_factor: float) -> Cut | None:
    size = graph.size
    if size <= 2 * _LEAST_PART:
        return None
    assert graph.weight is not None
    span = graph.second - graph.first
    intra = float(graph.weight @ (span >= 3)) / size**_INTRA_EXPONENT
    closing = graph.select(
        (graph.weight > 0.5)
        & (span >= _LEAST_LOOP)
        & (graph.first >= _LEAST_FLANK)
        & (graph.second < size - _LEAST_FLANK)
    )
    singles = np.arange(_LEAST_PART, size - _LEAST_PART)
    lengths = np.arange(size)
    scale = (lengths * (size - lengths)) ** _INTER_EXPONENT

    def minus_inter(severed: Floats, starts: Ints, stops: Ints) -> Floats:
        return -severed.round(9) / scale.take(stops - starts)

    starts = np.append(np.zeros_like(singles), closing.first + 1)
    stops = np.append(singles, closing.second)
    floor = np.nextafter(-split_factor * intra, np.inf)
    cut = best_cut(graph, starts, stops, minus_inter, floor, doubles_first=True)
    return cut and cut._replace(score=abs(cut.score))


def _merge(points: Points, graph: Graph, fragments: list[Ints], p: Unidoc) -> list[Merge]:
    labels = labels_of(fragments, graph.size)
    ties, inside = graph.between(labels).ties(), graph.inside(labels).tolist()
    members = list(fragments)

    def intra_of(label: int) -> float:
        own = members[label]
        one, two = np.append(own[1:], own[2:]), np.append(own[:-1], own[:-2])
        gap = np.linalg.norm(points.xyz[one] - points.xyz[two], axis=1)
        counted = gap < _reach(p.midpoint, p.softness)
        if points.trusted is not None:
            counted &= points.trusted[one, two]
        near = soft_contact(gap[counted], p.midpoint, p.softness).sum()
        return float(inside[label] - near) / len(own) ** _INTRA_EXPONENT

    def inter(a: int, b: int) -> float:
        return ties[a][b] / (len(members[a]) * len(members[b])) ** _INTER_EXPONENT

    def gains(a: int) -> list[float]:
        return [inter(a, b) - p.merge_factor / 2 * min(intra[a], intra[b]) for b in ties[a]]

    def absorb(kept: int, gone: int) -> None:
        members[kept] = np.sort(np.append(members[kept], members[gone]))
        inside[kept] += inside[gone] + ties[kept][gone]
        intra[kept] = intra_of(kept)

    intra = [intra_of(label) for label in range(len(members))]
    merges = merge_greedily(ties, gains, np.nextafter(0, 1), absorb)
    for loose in sorted(ties, key=lambda label: members[label][0]):
        if intra[loose] < 1 and ties[loose]:
            host = max(ties[loose], key=lambda other: inter(loose, other))
            merges.append((host, loose, inter(loose, host)))
            absorb(host, loose)
            join(ties, host, loose, operator.add)
    return merges


METHOD = Method(
    "unidoc",
    "Cuts and merges on contact probabilities; made for proteins.",
    DESCRIPTION,
    Unidoc,
    unidoc,
    limit=lambda parameters: 50_000,  # each small cut searches the rest again
)
