"""Tidying: slivers along the chain go to the domains beside them."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ..arrays import LINKER, Ints, runs


@dataclass(eq=False)
class _Run:
    label: int
    start: int
    stop: int
    before: _Run | None = None
    after: _Run | None = None

    def __len__(self) -> int:
        return self.stop - self.start


def tidy(labels: Ints, min_domain: int, min_piece: int, min_linker: int) -> Ints:
    """Dissolve, shortest first, every linker, piece or piece of a domain that is too short.

    Half goes to each domain beside it and the odd residue to the later one; all of it where
    there is only one. With none beside it, it becomes linker.
    """
    spans = runs(labels)
    if len(spans) == 1:
        return labels
    chain = _Runs([_Run(int(labels[start]), start, stop) for start, stop in spans])

    def too_short(run: _Run) -> bool:
        if run.label == LINKER:
            return len(run) < min_linker and len(chain.at) > 1
        return len(run) < min_piece or chain.total[run.label] < min_domain

    heap = [(len(run), run.start) for run in chain.at.values()]
    heapq.heapify(heap)
    while heap:
        length, start = heapq.heappop(heap)
        run = chain.at.get(start)
        if run is None or len(run) != length or not too_short(run):
            continue
        label, was_large = run.label, chain.total[run.label] >= min_domain
        changed = chain.dissolve(run)
        if label != LINKER and was_large and chain.total[label] < min_domain:
            changed += chain.pieces[label]
        for run in changed:
            heapq.heappush(heap, (len(run), run.start))
    final = [chain.at[start] for start in sorted(chain.at)]
    return np.repeat([run.label for run in final], [len(run) for run in final])


class _Runs:
    """The chain's runs as a linked list, with each label's pieces and size."""

    def __init__(self, initial: list[_Run]) -> None:
        self.at: dict[int, _Run] = {}
        self.pieces: dict[int, set[_Run]] = defaultdict(set)
        self.total: Counter[int] = Counter()
        self._link(None, initial, None)

    def dissolve(self, run: _Run) -> list[_Run]:
        """Give the run away, and return the runs that take the place of it and its neighbours."""
        old = [item for item in (run.before, run, run.after) if item is not None]
        takers = [item.label for item in old if item is not run and item.label != LINKER] or [
            LINKER
        ]
        middle = run.start + len(run) // 2
        halves = [_Run(takers[0], run.start, middle), _Run(takers[-1], middle, run.stop)]
        new: list[_Run] = []
        for item in old:
            del self.at[item.start]
            self.pieces[item.label].remove(item)
            self.total[item.label] -= len(item)
            for part in halves if item is run else [_Run(item.label, item.start, item.stop)]:
                if new and new[-1].label == part.label:
                    new[-1].stop = part.stop
                elif len(part):
                    new.append(part)
        self._link(old[0].before, new, old[-1].after)
        return new

    def _link(self, before: _Run | None, new: list[_Run], after: _Run | None) -> None:
        for run in new:
            self.at[run.start] = run
            self.pieces[run.label].add(run)
            self.total[run.label] += len(run)
        for left, right in zip([before, *new], [*new, after]):
            if left is not None:
                left.after = right
            if right is not None:
                right.before = left
