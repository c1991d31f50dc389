"""Choosing k, for the methods that need to be told how many clusters to make."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import ParameterError
from ..base import Outcome, Points
from ..parameters import Tidied, declare
from ..tools.silhouette import silhouettes
from .mean_shift import LIMIT, QUANTILE, find_modes

_TRIED = range(2, 6)

CHOOSING_K = """
`clusters` is a number; `mean-shift`, the count that Mean Shift finds at quantile 0.2; or
`silhouette`, the k from 2 to 5 with the best mean of s = (b − a) / max(a, b), where a is a
residue's mean distance to its own cluster and b its least mean distance to another.
"""


@dataclass(frozen=True, kw_only=True)
class Counted(Tidied):
    clusters: int | str = declare(
        "mean-shift",
        "How many clusters, or how to choose. Higher gives more domains.",
        kind=int,
        least=1,
        most=1000,
        words=("mean-shift", "silhouette"),
        grid=("mean-shift", "silhouette", 2, 3, 4),
    )


def counted_limit(parameters: Counted) -> int | None:
    """Choosing k looks at every pair of residues."""
    return LIMIT if isinstance(parameters.clusters, str) else None


def check_count(points: Points, count: int) -> None:
    if count > len(points):
        raise ParameterError(
            f"clusters must be at most the number of residues, {len(points)}; got {count}",
            "clusters",
        )


def with_count(points: Points, clusters: int | str, cluster: Callable[[int], Outcome]) -> Outcome:
    """`cluster(k)` for the k that `clusters` stands for."""
    details: dict[str, Any] = {}
    if clusters == "silhouette":
        tried = {k: cluster(k) for k in _TRIED if k < len(points)} or {1: cluster(1)}
        each = silhouettes(points.xyz, [outcome.labels for outcome in tried.values()])
        means = {k: float(np.mean(values)) for k, values in zip(tried, each)}
        count = max(means, key=means.__getitem__)
        outcome, details["silhouettes"] = tried[count], means
    else:
        if isinstance(clusters, str):
            modes, details["bandwidth"] = find_modes(points, QUANTILE, None, "flat", "static")
            count = len(modes)
        else:
            count = clusters
            check_count(points, count)
        outcome = cluster(count)
    return replace(outcome, details={"clusters": count, **details, **outcome.details})
