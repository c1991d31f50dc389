"""Arbor, our own method: an RNA is a tree of arms and cores, and domains part where it branches."""

from dataclasses import dataclass, replace

import numpy as np

from ..base import Method, Outcome, Points, Reliability, one_domain
from ..parameters import Parameters, declare
from .model import Model, fitted
from .parsing import Parser

DESCRIPTION = """\
Our own method. A folded RNA is a tree of straight arms and compact cores. A good domain is narrow,
as one arm or one core is and a fork or a bend is not, and few close contacts tie it to the rest.
Thirty promising single and double cuts are combined into up to a few thousand partitions, each with

    P(partition) ∝ exp(Σ weight · feature)

over nine features: the domains' widths, the contacts severed at 16 Å and at 36 Å, the balance of
sizes and the number of cuts. The answer is the partition with the highest expected IoU under P.
The same P gives each domain's confidence, each boundary's uncertainty, and the alternatives.
Stretches that touch nothing, between domains or at an end, are linkers.
"""


@dataclass(frozen=True, kw_only=True)
class Arbor(Parameters):
    domains: int | None = declare(
        None, "Ask for exactly this many domains.", kind=int, least=1, most=1000
    )
    granularity: float = declare(
        0.0,
        "Higher gives more domains. It is added to each cut's log odds.",
        least=-10,
        most=10,
        grid=(0, -0.5, 0.5, -1, 1, -2, 2),
    )
    min_size: int = declare(
        30,
        "The smallest part that a cut may leave, unless a set count needs less.",
        unit="residues",
        least=10,
        grid=(30, 40, 50),
    )
    linkers: bool = declare(True, "Leave loose stretches out of the domains.")


def arbor(points: Points, parameters: Arbor, model: Model | None = None) -> Outcome:
    model = model or fitted(points.molecule)
    weights = model.weights | {"cuts": model.weights["cuts"] + parameters.granularity}
    parser = Parser(points, replace(model, weights=weights), parameters.min_size)
    return parser.parse(parameters.domains, parameters.linkers)


def _undivided(points: Points) -> Outcome:
    confidence = fitted(points.molecule).confidence(np.ones(min(1, len(points))))
    return replace(
        one_domain(points), reliability=Reliability(confidence, np.zeros(len(points)), [])
    )


METHOD = Method(
    "arbor",
    "Parts arms and cores where the fold branches, with confidences and alternatives.",
    DESCRIPTION,
    Arbor,
    arbor,
    undivided=_undivided,
)
