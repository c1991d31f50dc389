"""The chance that a reference has a domain: a logistic model on a little evidence."""

import numpy as np

from ...arrays import Floats, Ints
from .levels import Level
from .model import Weights
from .parsing import Decision, Parser, support

Evidence = dict[str, Floats]  # by name, a value for each domain


def confidence(evidence: Evidence, weights: Weights) -> Floats:
    """NaN where nothing was judged."""
    odds = sum(weight * evidence[name] for name, weight in weights.items())
    return 1 / (1 + np.exp(-np.asarray(odds)))


def of_first_level(decisions: list[Decision], labels: Ints) -> Evidence:
    """How much of the belief lies on partitions that have the domain."""
    return {"offset": np.ones(labels.max() + 1), "support": support(decisions, labels)}


def given_choice(parser: Parser, level: Level, by_count: bool) -> Evidence:
    """Who picks a level wants the classical domains; who gives a count, the parts in space.

    So a count is judged by the belief among the partitions into so many, where there is one.
    There are no labels for anything else, such as the levels of proteins.
    """
    body, count, own = parser.whole, int(level.labels.max()) + 1, level.labels + 1
    is_classical = level.is_classical and body.molecule == "rna"
    weighed = (by_count or not is_classical) and parser.weighs(count)
    volume = np.bincount(own, body.near.degree)[1:]
    leaving = 1 - 2 * body.near.inside(own)[1:] / np.maximum(volume, 1e-9)
    return {
        "offset": np.full(count, 1.0 if count > 1 and (weighed or is_classical) else np.nan),
        "classical": np.full(count, float(not weighed)),
        "support": support([parser.decide(parser.apart[0], count)], level.labels)
        if weighed
        else np.zeros(count),
        "leaving": np.log(0.02 + np.abs(leaving)),
    }
