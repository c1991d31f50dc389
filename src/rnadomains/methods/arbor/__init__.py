"""Arbor, our own method: an RNA is a tree of arms and cores, and domains part where it branches."""

from bisect import bisect
from dataclasses import dataclass, replace

from ...arrays import Floats, labels_of
from ...errors import ParameterError
from ..base import Method, Outcome, Points, Reliability
from ..parameters import Parameters, declare
from .confidence import confidence, given_choice, of_first_level
from .counts import divided, merged
from .levels import Level, finer_levels
from .model import Model, fitted
from .parsing import Decision, Parser, uncertainty

DESCRIPTION = """\
Our own method, and the only one that uses base pairs. Level 1 has the parts that stand apart in
space. A good domain is narrow, as one arm or one core is and a fork or a bend is not, and few
contacts tie it to the rest. Thirty promising single and double cuts are combined into partitions,
each with

    P(partition) ∝ exp(Σ weight · feature)

over ten features, among them the domains' widths, the contacts severed at 16 Å and at 36 Å, and
the balance of sizes. The answer has the highest expected IoU under P, and its boundaries are moved
so that no stem is severed. P also gives the confidences, the boundary uncertainties and the
alternatives. Stretches that touch nothing, between domains or at an end, are linkers.

The finer levels are the branches of the outermost junction, first grouped by the modularity of
their contacts and then alone, and after that the branches within each.
"""


@dataclass(frozen=True, kw_only=True)
class Arbor(Parameters):
    domains: int | None = declare(
        None,
        "How many domains level 1 must have: the level that has so many, or the nearest partition.",
        kind=int,
        least=1,
        most=1000,
    )
    granularity: float = declare(
        0.0,
        "Higher gives more domains at level 1, lower fewer. Try 2 or −2.",
        least=-10,
        most=10,
        grid=(0, -0.5, 0.5, -1, 1, -2, 2),
    )
    min_size: int = declare(
        30,
        "The smallest domain of level 1, unless `domains` needs a smaller. Higher keeps small arms "
        "with their neighbours.",
        unit="residues",
        least=10,
        grid=(30, 40, 50),
    )
    linkers: bool = declare(True, "Leave loose stretches out of the domains.")


def arbor(points: Points, parameters: Arbor, model: Model | None = None) -> Outcome:
    model = model or fitted(points.molecule)
    weights = model.weights | {"cuts": model.weights["cuts"] + parameters.granularity}
    parser = Parser(
        points, replace(model, weights=weights), parameters.min_size, parameters.linkers
    )
    body, count = parser.whole, parameters.domains
    decisions = [parser.decide(unit) for unit in parser.units()]
    first = parser.labels(decisions)
    levels = [Level(first, True), *finer_levels(body, first, parameters.min_size)]
    if count is not None:
        levels, decisions = _with_count(parser, levels, decisions, count)
    labels = levels[0].labels

    def judged(level: Level, by_count: bool = False) -> Floats:
        return confidence(given_choice(parser, level, by_count), model.chosen)

    reliability = Reliability(
        judged(levels[0], by_count=True)
        if count
        else confidence(of_first_level(decisions, labels), model.free),
        uncertainty(decisions, labels) if decisions else None,
        parser.alternatives(decisions, labels, count),
    )
    finer = [Outcome(own.labels, reliability=Reliability(judged(own))) for own in levels[1:]]
    return Outcome(labels, reliability=reliability, finer=finer)


def _with_count(
    parser: Parser, levels: list[Level], decisions: list[Decision], count: int
) -> tuple[list[Level], list[Decision]]:
    """The level with so many domains and those below it; else the nearest partition that has."""
    if len(parser.apart) > count:
        raise ParameterError(
            f"domains must be at least {len(parser.apart)}, since so many parts lie far apart; "
            f"got {count}",
            "domains",
        )
    body, counts = parser.whole, [int(own.labels.max()) + 1 for own in levels]
    if count in counts:
        return levels[counts.index(count) :], decisions if count == counts[0] else []
    finer = bisect(counts, count)
    if 0 < finer < len(levels):
        labels = merged(body, levels[finer].labels, count, levels[finer - 1].labels)
        if labels.max() + 1 == count:
            return [Level(labels, False), *levels[finer:]], []
    if parser.weighs(count):
        decisions = [parser.decide(parser.apart[0], count)]
        if (labels := parser.labels(decisions)).max() + 1 == count:
            return [Level(labels, False)], decisions
    # Parts that only a linker joins cannot be merged, so without a coarser level start afresh.
    coarser = (
        levels[finer - 1].labels
        if finer
        else labels_of([p.positions for p in parser.apart], len(body))
    )
    labels = divided(body, coarser, count, parser.least)
    if labels.max() + 1 < count:
        raise ParameterError(
            f"domains can be at most {labels.max() + 1} for this chain; got {count}", "domains"
        )
    return [Level(labels, False)], []


METHOD = Method(
    "arbor",
    "Parts arms and cores where the fold branches, with confidences and alternatives.",
    DESCRIPTION,
    Arbor,
    arbor,
    has_levels=True,
)
