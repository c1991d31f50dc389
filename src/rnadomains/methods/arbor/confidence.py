"""The chance that a reference has a domain: a logistic model on a little evidence."""

import numpy as np

from ...arrays import Floats, Ints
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


def given_count(parser: Parser, labels: Ints, is_classical: bool) -> Evidence:
    """At a chosen count or level: the belief among partitions into so many, and the shapes.

    Labels exist only for partitions that the belief covers and for classical levels.
    """
    body, count, own = parser.whole, int(labels.max()) + 1, labels + 1
    weighed = len(parser.apart) == 1 and count in parser.candidates(parser.apart[0]).counts
    volume = np.bincount(own, body.near.degree)[1:]
    leaving = 1 - 2 * body.near.inside(own)[1:] / np.maximum(volume, 1e-9)
    sizes = np.bincount(own)[1:]
    sums = np.array(
        [np.bincount(own, axis)[1:] for axis in (*body.xyz.T, (body.xyz**2).sum(axis=1))]
    )
    radius = np.sqrt(np.abs(sums[3] / sizes - ((sums[:3] / sizes) ** 2).sum(axis=0)) + 1)
    return {
        "offset": np.full(count, 1.0 if count > 1 and (weighed or is_classical) else np.nan),
        "weighed": np.full(count, float(weighed)),
        "support": support([parser.decide(parser.apart[0], count)], labels)
        if weighed
        else np.zeros(count),
        "pieces": np.log(np.bincount(own[np.diff(own, prepend=-1) != 0])[1:]),
        "leaving": np.log(0.02 + np.abs(leaving)),
        "looseness": np.log(radius / sizes ** (1 / 3)),
    }
