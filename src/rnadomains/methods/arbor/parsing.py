"""The first level: the parts that stand alone, and the likeliest partition of each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from itertools import islice

import numpy as np

from ...arrays import LINKER, Floats, Ints, ious, renumber
from ..base import Points
from . import constants
from .belief import Belief
from .body import Body, whole_body
from .candidates import Candidates
from .finishing import loose_residues, mark_linkers, polished, without_unfolded
from .helices import keep_helices_whole
from .model import Model
from .units import at_loose_strands, at_tethers, far_apart

_ALTERNATIVES = 3
_UNLIKELY = 0.005  # only the first alternative may be less probable


@dataclass(frozen=True, eq=False)
class Decision:
    """How one body was divided."""

    body: Body
    belief: Belief
    least: int

    @cached_property
    def partition(self) -> int:
        return self.belief.best()

    @cached_property
    def own_labels(self) -> Ints:
        return self.labels(self.partition)

    def labels(self, partition: int) -> Ints:
        rough = self.belief.candidates.labels(partition)
        return polished(self.body, rough, self.least // 2) if rough.any() else rough


class Parser:
    def __init__(self, points: Points, model: Model, least: int, linkers: bool) -> None:
        self.points, self.model, self.least, self.linkers = points, model, least, linkers
        self.whole = whole_body(points)
        self.loose = loose_residues(self.whole)
        self.apart = far_apart(self.whole, drop_fragments=linkers)

    def units(self) -> list[Body]:
        """The bodies that are decided one by one."""
        parts = [
            part for own in self.apart for part in at_loose_strands(own, self.loose, self.least)
        ]
        return [unit for part in parts for unit in at_tethers(part, self.least)]

    def candidates(self, body: Body) -> Candidates:
        key = (Candidates, body.positions.tobytes(), self.least)
        return self.points.once(key, lambda: Candidates.of(body, self.least))

    def weighs(self, count: int) -> bool:
        """Whether the chain is one body, with candidates of so many domains."""
        return len(self.apart) == 1 and count in self.candidates(self.apart[0]).counts

    def decide(self, body: Body, count: int | None = None) -> Decision:
        return Decision(body, Belief(self.candidates(body), self.model, count), self.least)

    def labels(
        self, decisions: list[Decision], changed: tuple[Decision, int] | None = None
    ) -> Ints:
        """The chain's labels from these decisions, with one `changed` to another partition."""
        labels, count = np.full(len(self.whole), LINKER), 0
        for decision in decisions:
            partition = changed[1] if changed and changed[0] is decision else decision.partition
            own = (
                decision.own_labels
                if partition == decision.partition
                else decision.labels(partition)
            )
            labels[decision.body.positions], count = own + count, count + own.max() + 1
        if count > 1:
            labels = without_unfolded(self.whole, labels)
        if self.linkers and self.loose.any():
            marked = mark_linkers(labels, self.loose & ~self.points.paired_outside, self.least)
            # Linkers may use up a domain, but not a part that stands alone.
            for body in self.apart:
                if marked[body.positions].max() == LINKER:
                    marked[body.positions] = labels[body.positions]
            labels = np.where(self.points.paired_outside, labels, marked)
        return renumber(keep_helices_whole(self.whole, labels)) if labels.any() else labels

    def alternatives(
        self, decisions: list[Decision], labels: Ints, count: int | None = None
    ) -> list[tuple[Ints, float]]:
        found: list[tuple[Ints, float]] = []
        for probability, decision, partition in islice(_offers(decisions), 4 * _ALTERNATIVES):
            if found and probability < _UNLIKELY:
                break
            other = self.labels(decisions, (decision, partition))
            seen = [labels, *(taken for taken, _ in found)]
            if count in (None, other.max() + 1) and not any(_alike(other, one) for one in seen):
                found.append((other, probability))
            if len(found) == _ALTERNATIVES:
                break
        return found


def support(decisions: list[Decision], labels: Ints) -> Floats:
    """The belief in each domain; NaN for one in a body too small to have been cut."""
    found = np.full(labels.max() + 1, np.nan)
    for decision in decisions:
        own = labels[decision.body.positions]
        present = np.flatnonzero(np.bincount(own + 1)[1:])
        if len(decision.belief.probability) > 1 and len(present):
            local = np.where(own == LINKER, LINKER, present.searchsorted(own))
            found[present] = np.fmax(found[present], decision.belief.support(local))
    return found


def uncertainty(decisions: list[Decision], labels: Ints) -> Floats:
    """At each change of label, how far off it may be, by the decision that made it."""
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    distance = np.zeros(len(labels))
    for decision in decisions if len(changes) else []:
        positions = decision.body.positions
        local = np.minimum(np.searchsorted(positions, changes), len(positions) - 1)
        spanned = (positions[local] == changes) & (positions[local - 1] == changes - 1)
        spanned &= (labels[changes] != LINKER) & (labels[changes - 1] != LINKER)
        distance[changes[spanned]] = decision.belief.uncertainty(local[spanned])
    return np.hypot(distance, constants.BLOCK / 2)


def _offers(decisions: list[Decision]) -> Iterator[tuple[float, Decision, int]]:
    """Other partitions of any one body, likeliest first."""

    def of(decision: Decision) -> Iterator[tuple[float, Decision, int]]:
        for partition, probability in decision.belief.others(decision.partition):
            yield probability, decision, partition

    return merge(*map(of, decisions), key=lambda offer: -offer[0])


def _alike(one: Ints, other: Ints) -> bool:
    matches = ious(one, other) >= constants.MATCH
    return bool(matches.any(axis=0).all() and matches.any(axis=1).all())
