"""The TM-score of matched residues, by US-align's search, with all its starts run at once."""

import numpy as np

from ..arrays import Floats
from .superposition import rotations

_SHORT_RNA = ((11, 0.3), (15, 0.4), (19, 0.5), (23, 0.6), (29, 0.7))
_STARTS_PER_LENGTH = 64
_SURVIVORS = (None, 128, 48, 24, 12, 12, *[6] * 15)  # the starts that each round takes further


def distance_scale(length: int, molecule: str) -> float:
    """d₀, in Å."""
    if molecule == "protein":
        return max(0.5, 1.24 * max(length - 15, 0) ** (1 / 3) - 1.8)
    short = (scale for most, scale in _SHORT_RNA if length <= most)
    return next(short, 0.6 * abs(length - 0.5) ** 0.5 - 2.5)


def tm_score(mobile: Floats, fixed: Floats, length: int, molecule: str) -> float:
    """`length` is the reference's, with the residues that the model lacks."""
    scale, count = distance_scale(length, molecule), len(fixed)
    reach = min(max(scale, 4.5), 8.0)
    x, y = mobile - mobile.mean(axis=0), fixed - fixed.mean(axis=0)
    # Both a fit and the squared distances after it are linear in these terms.
    products = (x[:, :, None] * y[:, None]).reshape(count, 9)
    terms = np.column_stack([products, x, y, np.ones(count), (x * x + y * y).sum(axis=1)])
    chosen, best, cutoff = _fragments(count), 0.0, reach - 1
    scores = np.zeros(len(chosen))
    for survivors in _SURVIVORS:
        means = chosen @ terms
        means /= means[:, 15:16]
        centre, target = means[:, 9:12], means[:, 12:15]
        turn = rotations(means[:, :9].reshape(-1, 3, 3) - centre[:, :, None] * target[:, None])
        shift = target - (centre[:, None] @ turn)[:, 0]
        factors = np.column_stack(
            [
                -2 * turn.reshape(-1, 9),
                2 * (turn @ shift[:, :, None])[:, :, 0],
                -2 * shift,
                (shift * shift).sum(axis=1),
                np.ones(len(shift)),
            ]
        )
        squared = factors @ terms.T
        scores = (1 / (1 + squared / scale**2)).sum(axis=1)
        best = max(best, float(scores.max()))
        # Starts that have met go on as one.
        order = np.unique(-scores.round(9), return_index=True)[1][:survivors]
        squared, before = squared[order], chosen[order]
        third = np.partition(squared, min(2, count - 1), axis=1)[:, min(2, count - 1), None]
        chosen, cutoff = squared <= np.maximum(cutoff**2, third), reach + 1
        if survivors is not None and not len(chosen := chosen[(chosen != before).any(axis=1)]):
            break
    return best / length


def _fragments(count: int) -> np.ndarray:
    """Stretches of the whole length, of half of it and so on, down to four residues."""
    sizes = {max(count >> halvings, min(4, count)) for halvings in range(5)} | {min(4, count)}
    spans = np.array(
        [
            (start, start + size)
            for size in sizes
            for start in {
                *range(0, count - size, 1 + (count - size) // _STARTS_PER_LENGTH),
                count - size,
            }
        ]
    )
    return (spans[:, :1] <= np.arange(count)) & (np.arange(count) < spans[:, 1:])
