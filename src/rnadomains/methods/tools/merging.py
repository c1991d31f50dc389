"""Greedy merging of the clusters of a graph, best pair first."""

import heapq
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ...arrays import Ints, labels_of
from ..base import Step

Merge = tuple[int, int, float]  # the cluster that stays, the one that it takes in, the score
_REPORTED_MERGES = 40


def merge_greedily(
    ties: dict[int, dict[int, Any]],
    scores: Callable[[int], list[float]],
    floor: float,
    absorb: Callable[[int, int], None] = lambda kept, gone: None,
    combine: Callable[[Any, Any], Any] = operator.add,
) -> list[Merge]:
    """Merge the best pair of touching clusters while its score reaches `floor`.

    `ties[a][b]` is what ties a to b, and is kept up to date with `combine`. `scores(a)` rates
    a's ties in their order; a pair's score may depend only on its two clusters. `absorb` lets
    the caller update what it knows of the two, just before their ties are joined.
    """

    merges: list[Merge] = []

    def best(cluster: int) -> tuple[float, int, int, int, int] | None:
        """Minus the score, the pair in order, whose entry it is, and when it was made."""
        rated = scores(cluster) if ties.get(cluster) else []
        if not rated or (top := max(rated)) < floor:
            return None
        others = list(ties[cluster])
        partner = others[rated.index(top)]
        if rated.count(top) > 1:
            partner = min([other for other, score in zip(others, rated) if score == top])
        if cluster < partner:
            return -top, cluster, partner, cluster, len(merges)
        return -top, partner, cluster, cluster, len(merges)

    # Entries go stale, but each pair's score is covered by the entry of whichever changed last.
    heap = [entry for cluster in ties if (entry := best(cluster))]
    heapq.heapify(heap)
    changed = dict.fromkeys(ties, 0)
    while heap:
        loss, one, other, owner, made = heapq.heappop(heap)
        if made < changed[owner]:
            continue  # the owner is gone, or has a newer entry
        if made >= changed[one] and made >= changed[other]:
            owner, gone = (one, other) if len(ties[one]) >= len(ties[other]) else (other, one)
            absorb(owner, gone)
            join(ties, owner, gone, combine)
            merges.append((owner, gone, float(-loss)))
            changed[owner] = changed[gone] = len(merges)
        if entry := best(owner):
            heapq.heappush(heap, entry)
    return merges


def join(
    ties: dict[int, dict[int, Any]], kept: int, gone: int, combine: Callable[[Any, Any], Any]
) -> None:
    row = ties[kept]
    row.pop(gone, None)
    for other, tie in ties.pop(gone).items():
        if other != kept:
            theirs = ties[other]
            back = theirs.pop(gone)
            if other in row:
                tie, back = combine(row[other], tie), combine(theirs[kept], back)
            row[other], theirs[kept] = tie, back


def replay(parts: Iterable[Ints], merges: Sequence[Merge]) -> tuple[Ints, list[Step]]:
    """The labels after these merges, and the last of them as steps of the tree."""
    members = {label: part.tolist() for label, part in enumerate(parts)}
    steps = []
    for done, (kept, gone, score) in enumerate(merges):
        if len(merges) - done <= _REPORTED_MERGES:
            steps.append(Step("merge", np.sort(members[kept]), np.sort(members[gone]), score))
        small, members[kept] = sorted((members.pop(gone), members[kept]), key=len)
        members[kept] += small
    final = [np.array(part, int) for part in members.values()]
    return labels_of(final, sum(map(len, final))), steps
