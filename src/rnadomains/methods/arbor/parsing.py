"""The whole chain: parts that stand alone, each part's domains, and theirs if they are large."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from ...arrays import LINKER, Floats, Ints, labels_of, overlaps, renumber
from ...errors import ParameterError
from ..base import Outcome, Points, Reliability
from .belief import MATCH, Belief
from .body import BEAD, Body, whole_body
from .candidates import Candidates
from .finishing import loose_residues, mark_linkers, sharpen
from .model import Model
from .units import LONG, far_apart, strung, untethered

_ALTERNATIVES = 3
_LIKELIHOOD_IN_URGE = 0.25  # its exponent: size counts for more, so that parts come out even
_STILL_WHOLE = 0.05  # what was cut out as a domain is divided again only on strong evidence


@dataclass(frozen=True, eq=False)
class _Decision:
    """How one body was divided."""

    body: Body
    belief: Belief
    partition: int
    least: int

    def labels(self, partition: int) -> Ints:
        rough = self.belief.candidates.labels(partition)
        sharp = sharpen(self.body, rough)
        return sharp if np.bincount(sharp, minlength=rough.max() + 1).min() >= self.least else rough

    def parts(self) -> list[Body]:
        return self.body.divided(self.labels(self.partition))


class Parser:
    def __init__(self, points: Points, model: Model, least: int) -> None:
        self.points, self.model, self.least = points, model, least
        self.whole = whole_body(points)
        self.loose = loose_residues(self.whole, model.linker_contacts)

    def parse(self, count: int | None, linkers: bool) -> Outcome:
        apart = far_apart(self.whole, drop_fragments=linkers)
        domains, decisions = self._freely(apart) if count is None else self._into(apart, count)

        def finish(labels: Ints) -> Ints:
            if linkers:
                marked = mark_linkers(labels, self.loose, self.least)
                # Linkers may use up a domain, but not a part that stands alone or was asked for.
                for body in apart if count is None else domains:
                    if marked[body.positions].max() == LINKER:
                        marked[body.positions] = labels[body.positions]
                labels = marked
            return renumber(labels)

        plain = labels_of([body.positions for body in domains], len(self.whole))
        labels = finish(plain)
        alternatives: list[tuple[Ints, float]] = []
        for other, probability in _other_decisions(decisions, plain):
            other = finish(other)
            seen = [labels, *(taken for taken, _ in alternatives)]
            if count in (None, other.max() + 1) and not any(_alike(other, one) for one in seen):
                alternatives.append((other, probability))
            if len(alternatives) == _ALTERNATIVES:
                break
        confidence = self._confidence(decisions, labels)
        return Outcome(
            labels,
            reliability=Reliability(confidence, _uncertainty(decisions, labels), alternatives),
        )

    def _candidates(self, body: Body, least: int) -> Candidates:
        key = (Candidates, body.positions.tobytes(), least)
        return self.points.once(key, lambda: Candidates.of(body, least))

    def _decide(self, body: Body, least: int, count: int | None = None) -> _Decision:
        belief = Belief(self._candidates(body, least), self.model, count)
        return _Decision(body, belief, belief.best(), least)

    def _freely(self, apart: list[Body]) -> tuple[list[Body], list[_Decision]]:
        parts = [part for body in apart for part in strung(body, self.loose, self.least)]
        pending = [unit for body in parts for unit in untethered(body, self.least)]
        units, decisions = set(pending), []
        domains: list[Body] = []
        while pending:
            decision = self._decide(body := pending.pop(), self.least)
            if body not in units and decision.belief.probability[0] > _STILL_WHOLE:
                decision = replace(decision, partition=0)
            decisions.append(decision)
            for part in decision.parts():
                (pending if LONG < len(part) < len(body) else domains).append(part)
        return domains, decisions

    def _into(self, apart: list[Body], count: int) -> tuple[list[Body], list[_Decision]]:
        if len(apart) > count:
            raise ParameterError(
                f"domains must be at least {len(apart)}, since so many parts lie far apart; "
                f"got {count}",
                "domains",
            )
        # Parts of a long chain should be more than hairpins; those of a short one may have to be.
        size = len(self.whole)
        least = max(self.least, size // (3 * count) if size > 2 * LONG else 0)
        while least:
            if len(apart) == 1 and count in self._candidates(apart[0], least).counts:
                decision = self._decide(apart[0], least, count)
                return decision.parts(), [decision]
            domains, decisions = self._by_halving(apart, count, least)
            if len(domains) == count:
                return domains, decisions
            least = least * 2 // 3
        raise ParameterError(
            f"domains can be at most {len(domains)} for this chain; got {count}", "domains"
        )

    def _by_halving(
        self, apart: list[Body], count: int, least: int
    ) -> tuple[list[Body], list[_Decision]]:
        """Halve, again and again, the part that is largest and likeliest to be several."""

        def urge(body: Body) -> float:
            belief = Belief(self._candidates(body, least), self.model)
            return len(body) * float(belief.unconditional[1:].sum()) ** _LIKELIHOOD_IN_URGE

        urges = {body: urge(body) for body in apart}
        decisions = [self._decide(body, least, 1) for body in apart]
        while len(urges) < count and urges[body := max(urges, key=urges.__getitem__)]:
            del urges[body]
            decisions.append(self._decide(body, least, 2))
            urges |= {part: urge(part) for part in decisions[-1].parts()}
        return list(urges), decisions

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


def _other_decisions(decisions: list[_Decision], labels: Ints) -> Iterator[tuple[Ints, float]]:
    """The chain's labels with one body decided otherwise, likeliest first."""
    offers = [
        (probability, decision, partition)
        for decision in decisions
        for partition, probability in islice(
            decision.belief.others(decision.partition), 2 * _ALTERNATIVES
        )
    ]
    for probability, decision, partition in sorted(offers, key=lambda offer: -offer[0]):
        other = labels.copy()
        other[decision.body.positions] = labels.max() + 1 + decision.labels(partition)
        yield other, probability


def _alike(one: Ints, other: Ints) -> bool:
    common, sizes, other_sizes = overlaps(one, other)
    matches = common >= MATCH * (sizes[:, None] + other_sizes - common)
    return bool(matches.any(axis=0).all() and matches.any(axis=1).all())
