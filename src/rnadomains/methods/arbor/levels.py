"""Finer levels: the branches of the outermost junction, grouped by how they pack in space.

The literature's domains are runs of branches that leave one junction, the first that the chain
reaches from its two ends. So that junction says where a level may cut, and the contacts say which
of its branches belong together. Then the branches stand alone, and then each is opened in turn.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...arrays import LINKER, Floats, Ints, Mask, overlaps, renumber, runs
from ...secondary.tree import Branch, branches_of
from . import constants
from .body import Body
from .counts import merged
from .finishing import polished
from .helices import is_held

_MOST_UNITS = 120


class Level(NamedTuple):
    labels: Ints
    is_classical: bool  # cut at the outermost junction, as the domains of the literature are


def finer_levels(body: Body, first: Ints, least: int) -> list[Level]:
    """The levels below `first`, each nested in the one before."""
    levels = [Level(first, True)]
    steps = ((False, True), (False, False), (True, True), (True, False))
    whole = _branch_of(body) if len(body) >= constants.LEAST_DIVIDED else None
    for opened, grouped in steps if whole is not None else ():
        if len(levels) == constants.MOST_LEVELS:
            break
        coarser = levels[-1].labels
        labels = _refined(body, coarser, None if opened else whole, grouped, least)
        kept = overlaps(coarser, labels)[0].max(axis=1, initial=0).sum()
        if kept < (1 - constants.LEAST_CHANGE) * (labels != LINKER).sum():
            if grouped and not coarser.max() and 2 <= labels.max() < constants.MOST_HALVED:
                levels.append(Level(merged(body, labels, 2), not opened))
            levels.append(Level(labels, not opened))
    return levels[1:]


def _refined(body: Body, labels: Ints, branch: Ints | None, grouped: bool, least: int) -> Ints:
    """Every domain divided: at the chain's junction if `branch` is given, else at its own."""
    parents, degree = labels, body.near.degree
    if branch is not None and grouped and body.molecule == "rna" and labels.any():
        labels = _unpaired_apart(
            body, labels, max(least, int(constants.LEAST_BRANCH_SHARE * len(body)))
        )
    finer = labels.copy()
    for part in body.divided(
        labels, constants.LEAST_DIVIDED if branch is None else 2 * constants.LEAST_BRANCH
    ):
        own = degree[part.positions]
        scope = max(len(part), min(len(body), constants.LARGEST) * (branch is not None))
        volume = own.sum() * scope / len(part)
        smallest = max(
            least if grouped else constants.LEAST_BRANCH, int(constants.LEAST_BRANCH_SHARE * scope)
        )
        if (grouped or part.molecule == "rna") and len(part) >= 2 * smallest:
            arms = _branch_of(part) if branch is None else branch[part.positions]
            divided = _segmented(part, arms, own, volume, smallest, grouped)
            if divided.any():
                finer[part.positions] = finer.max() + 1 + polished(part, divided, smallest // 2)
    return renumber(_without_slivers(body, finer, parents))


def _unpaired_apart(body: Body, labels: Ints, least: int) -> Ints:
    """A folded piece of a domain stands alone if no base pair ties it to the other pieces.

    The helix that leads into the domain between them is no such tie.
    """
    apart, pairs = labels.copy(), np.vstack([body.nested_pairs, body.knotted_pairs])
    for (before, _), (start, stop) in list(pairwise(runs(labels)))[::-1]:
        own = apart == apart[start]
        if labels[start] != LINKER and least <= stop - start <= own.sum() - least:
            inside = ((start <= pairs) & (pairs < stop)).sum(axis=1)
            leading = (np.abs(pairs - (before, start)) <= 2 * constants.BLOCK).all(axis=1)
            if (inside == 2).any() and not (
                (inside == 1) & own[pairs].all(axis=1) & ~leading
            ).any():
                apart[start:stop] = apart.max() + 1
                apart[start : pairs[leading & (inside == 1), 1].max(initial=start - 1) + 1] = (
                    labels[start]
                )
    return apart


def _without_slivers(body: Body, labels: Ints, parents: Ints) -> Ints:
    """A few residues that no stem holds go to the domain beside them, if it has the same parent."""
    for start, stop in runs(labels):
        if stop - start <= constants.BLOCK and not is_held(body.nested_pairs, start, stop):
            beside = [at for at in (start - 1, stop) if 0 <= at < len(body)]
            if hosts := [at for at in beside if parents[at] == parents[start]]:
                labels[start:stop] = labels[hosts[0]]
    return labels


def _branch_of(body: Body) -> Ints:
    """Each residue's branch, or −1. A protein has none, so any few residues stand in."""
    if body.molecule != "rna":
        return np.arange(len(body)) // constants.BLOCK
    branch = np.full(len(body), -1)
    for number, own in enumerate(_outermost(body)):
        branch[own.start : own.stop] = number
    return branch


def _outermost(body: Body) -> Iterator[Branch]:
    """The branches left when the trunk, and helices too weak to close one, are opened."""
    pending = branches_of(body.nested_pairs)
    while pending:
        branch = pending.pop()
        weak = branch.pairs * constants.HELD_PER_PAIR < len(branch)
        if branch.children and (weak or len(branch) > constants.TRUNK * len(body)):
            pending += branch.children
        else:
            yield branch


def _segmented(
    body: Body, branch: Ints, degree: Floats, volume: float, least: int, grouped: bool
) -> Ints:
    """The runs of branches with the highest modularity; without `grouped`, as many as can be."""
    cuts = (np.diff(branch) != 0) | (np.diff(body.positions) > 1)
    edges = np.concatenate([[0], np.flatnonzero(cuts) + 1, [len(body)]])
    edges = np.append(edges[: -1 : -(-len(edges) // _MOST_UNITS)], len(body))
    sizes = np.diff(edges)
    if len(sizes) < 2:
        return np.zeros(len(body), int)

    def runs_of(values: Floats | Ints | Mask) -> Floats:
        """[a, b]: the sum over units a to b − 1."""
        total = np.concatenate([[0], values.cumsum()])
        return total - total[:, None]

    prefix = np.zeros((len(edges),) * 2)
    prefix[1:, 1:] = body.between(edges).cumsum(axis=0).cumsum(axis=1)
    corner = prefix.diagonal()
    inside = corner + corner[:, None] - 2 * prefix
    outside = prefix[-1, -1] - 2 * (prefix[-1] - prefix[-1][:, None]) + inside
    share = runs_of(np.add.reduceat(degree, edges[:-1])) / volume
    length, bonus = runs_of(sizes), 0 if grouped else 1
    arms = runs_of((branch[edges[:-1]] >= 0) & (sizes >= (1 if grouped else least)))
    paired = np.bincount(body.nested_pairs.ravel(), minlength=len(body)) | (body.molecule != "rna")
    held = runs_of(np.add.reduceat(paired, edges[:-1]))

    run = inside / volume - constants.RESOLUTION * share**2 + bonus
    run[(length < least) | (arms <= 0)] = -np.inf
    # What lies before and after the inner runs is one domain: the trunk, with the small branches.
    rest = outside / volume - constants.RESOLUTION * (share[0, -1] - share) ** 2 + bonus
    rest[(len(body) - length < least) | (held[0, -1] - held < least / 2)] = -np.inf
    # An outer helix with no branch before it belongs to the first domain, not to the last.
    rest[(length[0] < constants.LEAST_BRANCH)[:, None] & (arms[:, -1] > 0)] = -np.inf
    rest[0], rest[:, -1] = -np.inf, -np.inf
    rest[0, -1] = 0
    return np.repeat(_best_runs(run.round(9), rest.round(9)), sizes)


def _best_runs(run: Floats, rest: Floats) -> Ints:
    """Labels of the units: the best tiling of some a to b by runs, with `rest[a, b]` around it."""
    count = len(run)
    best, last = np.where(np.eye(count, dtype=bool), 0, -np.inf), np.zeros((count, count), int)
    for stop in range(1, count):
        options = best[:stop, :stop] + run[:stop, stop]
        last[:stop, stop], best[:stop, stop] = options.argmax(axis=1), options.max(axis=1)
    total = best + rest
    np.fill_diagonal(total, -np.inf)
    labels = np.zeros(count - 1, int)
    if np.isfinite(total.max()):
        first, stop = divmod(int(total.argmax()), count)
        while stop > first:
            labels[last[first, stop] : stop], stop = stop, last[first, stop]
    return renumber(labels)
