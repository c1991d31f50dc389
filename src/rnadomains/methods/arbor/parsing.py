"""The whole chain: parts that stand alone, each part's domains, and theirs if they are large."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...arrays import LINKER, Floats, Ints, labels_of, renumber
from ...errors import ParameterError
from ..base import Doubt, Outcome, Points
from .belief import Belief
from .body import BEAD, Body, whole_body
from .candidates import MOST_DOMAINS, Candidates
from .finishing import loose_residues, mark_linkers, sharpen
from .model import Model
from .units import LONG, far_apart, strung, untethered

_ALTERNATIVES = 3
_SPLIT_AGAIN = 500  # residues; the model knows chains of about this length, in up to four domains
_STILL_WHOLE = 0.05  # what was cut out as a domain is divided again only on strong evidence


@dataclass(frozen=True, eq=False)
class _Decision:
    """How one body was divided."""

    body: Body
    belief: Belief
    partition: int

    def labels(self, partition: int | None = None) -> Ints:
        chosen = self.partition if partition is None else partition
        return sharpen(self.body, self.belief.candidates.labels(chosen))

    def parts(self) -> list[Body]:
        return self.body.divided(self.labels())


class Parser:
    def __init__(self, points: Points, model: Model, least: int) -> None:
        self.points, self.model, self.least = points, model, least
        self.whole = whole_body(points)
        self.loose = loose_residues(self.whole, model.linker_contacts)

    def parse(self, count: int | None, linkers: bool) -> Outcome:
        apart = far_apart(self.whole)
        if count is None:
            parts = [part for body in apart for part in strung(body, self.loose, self.least)]
            domains, decisions = self._freely([u for body in parts for u in untethered(body)])
        else:
            domains, decisions = self._into(apart, count)

        def finish(labels: Ints) -> Ints:
            if linkers:
                marked = mark_linkers(labels, self.loose, self.least)
                # Linkers may use up a domain, but not all of them, nor one that was asked for.
                needed = count or 1
                labels = marked if len(np.unique(marked[marked != LINKER])) >= needed else labels
            return renumber(labels)

        plain = labels_of([body.positions for body in domains], len(self.whole))
        labels = finish(plain)
        alternatives = [(finish(other), p) for other, p in _alternatives(decisions, plain)]
        return Outcome(
            labels,
            doubt=Doubt(
                self._confidence(decisions, labels), _uncertainty(decisions, labels), alternatives
            ),
        )

    def _belief(self, body: Body) -> Belief:
        key = ("arbor", body.positions.tobytes(), self.least)
        if key not in self.points.memo:
            self.points.memo[key] = Candidates.of(body, self.least)
        return Belief(self.points.memo[key], self.model)

    def _freely(self, units: list[Body]) -> tuple[list[Body], list[_Decision]]:
        domains: list[Body] = []
        decisions, pending = [], list(units)
        while pending:
            body = pending.pop()
            belief = self._belief(body)
            stays = belief.probability[0] > _STILL_WHOLE and body not in units
            decisions.append(_Decision(body, belief, 0 if stays else belief.best()))
            for part in decisions[-1].parts():
                (pending if _SPLIT_AGAIN < len(part) < len(body) else domains).append(part)
        return domains, decisions

    def _into(self, bodies: list[Body], count: int) -> tuple[list[Body], list[_Decision]]:
        if len(bodies) > count:
            raise ParameterError(
                f"domains must be at least {len(bodies)}, since so many parts lie far "
                f"apart; got {count}",
                "domains",
            )
        # Small enough that the count can be reached; in a long chain, more than a hairpin.
        size = len(self.whole)
        wanted = max(self.least, size // (3 * count) if size > LONG else 0)
        self.least = max(1, min(wanted, size // (2 * count - 1)))
        beliefs = {body: self._belief(body) for body in bodies}
        decisions = [_Decision(body, belief, 0) for body, belief in beliefs.items()]
        if len(bodies) == 1 and count in (belief := decisions[0].belief).candidates.counts:
            decisions = [_Decision(bodies[0], belief, belief.best(count))]
            return decisions[0].parts(), decisions
        while len(beliefs) < count:
            # Halve the part with the most to gain: its odds of being two, times its size.
            urge = {
                body: np.log(len(body))
                + np.logaddexp.reduce(belief.energy[belief.candidates.counts == 2]) / MOST_DOMAINS
                for body, belief in beliefs.items()
                if len(belief.energy) > 1
            }
            if not urge:
                raise ParameterError(
                    f"domains can be at most {len(beliefs)} for this chain; got {count}", "domains"
                )
            body = max(urge, key=urge.__getitem__)
            belief = beliefs.pop(body)
            beliefs |= {
                part: self._belief(part) for part in _Decision(body, belief, belief.best(2)).parts()
            }
        return list(beliefs), decisions

    def _confidence(self, decisions: list[_Decision], labels: Ints) -> Floats:
        """A domain is judged where it was cut out, and again if it was looked at on its own."""
        support: dict[int, float] = {}
        for decision in decisions:
            own = labels[decision.body.positions]
            present, local = np.unique(own[own != LINKER], return_inverse=True)
            own[own != LINKER] = local
            for label, value in zip(present.tolist(), decision.belief.support(own).tolist()):
                support[label] = min(value, support.get(label, 1)) if len(present) == 1 else value
        return self.model.confidence(
            np.array([support[label] for label in range(labels.max() + 1)])
        )


def _uncertainty(decisions: list[_Decision], labels: Ints) -> Floats:
    """At each change of label, how far off it may be, by the innermost decision over it."""
    changes = np.flatnonzero(np.diff(labels)) + 1
    spread = np.zeros(len(labels))
    for decision in decisions:
        positions = decision.body.positions
        local = np.minimum(np.searchsorted(positions, changes), len(positions) - 1)
        spanned = (positions[local] == changes) & (positions[local - 1] == changes - 1)
        spanned &= (labels[changes] != LINKER) & (labels[changes - 1] != LINKER)
        spread[changes[spanned]] = decision.belief.uncertainty(local[spanned])
    return np.hypot(spread, BEAD / 2)


def _alternatives(decisions: list[_Decision], labels: Ints) -> list[tuple[Ints, float]]:
    """The likeliest ways to decide one body otherwise."""
    offers = [
        (probability, decision, partition)
        for decision in decisions
        for partition, probability in islice(
            decision.belief.others(decision.partition), _ALTERNATIVES
        )
    ]
    found: list[tuple[Ints, float]] = []
    for probability, decision, partition in sorted(offers, key=lambda offer: -offer[0]):
        other = labels.copy()
        other[decision.body.positions] = labels.max() + 1 + decision.labels(partition)
        other = renumber(other)
        if not any(
            np.array_equal(other, seen) for seen in (renumber(labels), *(f[0] for f in found))
        ):
            found.append((other, probability))
        if len(found) == _ALTERNATIVES:
            break
    return found
