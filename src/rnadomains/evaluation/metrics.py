"""How well one partition matches another. Both are label arrays; distances count positions."""

from collections.abc import Callable
from typing import cast

import numpy as np

from ..arrays import LINKER, Floats, Ints, jaccard, overlaps, runs
from .documents import Scores

_TOLERANCE = 20  # positions at which a boundary stops scoring


def iou(predicted: Ints, reference: Ints) -> float:
    """Intersection over union of the best one-to-one matching, weighted by reference size."""
    common, own_sizes, sizes = overlaps(predicted, reference)
    weighted = sizes * jaccard(common, own_sizes, sizes)
    return (
        _best_matching(weighted) / int(sizes.sum()) if sizes.sum() else float(not own_sizes.sum())
    )


def _best_matching(weights: Floats) -> float:
    # Where no two want the same partner each has its best, and SciPy's slow import is spared.
    for table in (weights, weights.T):
        if not table.size or len(set(table.argmax(axis=0))) == table.shape[1]:
            return float(table.max(axis=0, initial=0).sum())
    from scipy.optimize import linear_sum_assignment

    return float(weights[linear_sum_assignment(weights, maximize=True)].sum())


def ndo(predicted: Ints, reference: Ints) -> float:
    """Normalised domain overlap."""
    common, own_sizes, sizes = overlaps(predicted, reference)
    largest = common.max(axis=1, initial=0).sum() + common.max(axis=0, initial=0).sum()
    return float((2 * largest - own_sizes.sum() - sizes.sum()) / (2 * sizes.sum()))


def csd(predicted: Ints, reference: Ints) -> float:
    """Chain segment distance: how near each run's two ends are to those of a run opposite."""
    one, other = _segments(predicted), _segments(reference)
    if not len(one) or not len(other):
        return 0.0
    if len(other) > len(one):
        one, other = other, one
    # Axes: the other's runs, start or end, the other's two choices, our two choices.
    gaps = [
        np.abs(other[..., None] - run[:, None]).min(axis=(2, 3)).mean(axis=1).min() for run in one
    ]
    return float(_closeness(np.array(gaps)).mean())


def dbd(predicted: Ints, reference: Ints) -> float:
    """Domain boundary distance."""
    one, other = boundaries(predicted), boundaries(reference)
    if not len(one) and not len(other):
        return 1.0
    total = sum(_closeness(boundary_gaps(other, low, high)).sum() for low, high in one)
    return min(1.0, float(total) / max(len(one), len(other)))


def count(predicted: Ints, reference: Ints) -> float:
    """1 if the numbers of domains are equal."""
    return float(len(set(predicted.tolist()) - {LINKER}) == len(set(reference.tolist()) - {LINKER}))


SCORES: dict[str, Callable[[Ints, Ints], float]] = {
    score.__name__: score for score in (iou, ndo, csd, dbd, count)
}
TITLES = {"iou": "IoU", "ndo": "NDO", "csd": "CSD", "dbd": "DBD", "count": "Right count"}


def all_scores(predicted: Ints, reference: Ints) -> Scores:
    return cast(Scores, {name: score(predicted, reference) for name, score in SCORES.items()})


def boundaries(labels: Ints) -> Ints:
    """Rows (stop of one run, start of the next): equal, unless a linker lies between."""
    spans = np.array([run for run in runs(labels) if labels[run[0]] != LINKER], int).reshape(-1, 2)
    return np.column_stack([spans[:-1, 1], spans[1:, 0]])


def boundary_gaps(others: Ints, low: int, high: int) -> Ints:
    return np.maximum(0, np.maximum(others[:, 0] - high, low - others[:, 1]))


def _segments(labels: Ints) -> Ints:
    """[run, start or end, choice]: an end may also count at the far end of a linker beside it."""
    spans = runs(labels)
    linker_start = {stop: start for start, stop in spans if labels[start] == LINKER}
    linker_stop = {start: stop for stop, start in linker_start.items()}
    return np.array(
        [
            [[start, linker_start.get(start, start)], [stop, linker_stop.get(stop, stop)]]
            for start, stop in spans
            if labels[start] != LINKER
        ]
    )


def _closeness(gaps: Floats | Ints) -> Floats:
    return np.maximum(0, 1 - gaps / _TOLERANCE)
