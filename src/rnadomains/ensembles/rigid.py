"""The parts that move as rigid bodies, found as k-means finds clusters.

Fit every conformation on a part, and each residue scatters about its mean place: little if that
part carries it. Residues go to the part that carries them best, and the parts are fitted again.
"""

from collections.abc import Iterator
from statistics import median_low

import numpy as np

from ..arrays import Floats, Ints, Mask, renumber
from ..errors import ParameterError
from ..geometry import close_pairs, lengths
from ..segmentation.tidy import tidy
from .superposition import best_fit

MOST_PARTS = 30
LEAST_PART, _LEAST_PIECE = 10, 4  # residues
_STILL = 0.1  # Å²; scatter below this is noise
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
_SEEDS, _TRIED, _ROUNDS = 24, 3, 15
# A part of its own must move this far against the others, and this many times its own scatter.
_LEAST_MOTION, _LEAST_CONTRAST = 2.0, 3.0
_LEAST_UNASKED = 15  # residues; a smaller part is a loop that flaps
_LEAST_GAIN = 0.25  # of the motion that was still unexplained
_LEAST_SHARE = 0.02  # and of all of it
_LOCAL, _REFOLDED = 20.0, 1.0  # Å: a short distance, and its usual change in another fold
_LOOK_AHEAD = 3  # parts that may be added at once


class _Ensemble:
    def __init__(self, frames: Floats) -> None:
        self.present, self.first = 1.0 - np.isnan(frames[..., 0]), frames[0].astype(float)
        self.count = self.present.sum(axis=0)
        # (conformations, 3, residues): NumPy is slow along a last axis of three.
        self.axes = np.ascontiguousarray(np.nan_to_num(frames).swapaxes(1, 2), float)

    def scatter(self, weights: Floats | Mask) -> Floats:
        """Each residue's variance when the conformations are fitted with these weights."""
        move = best_fit(self.axes.swapaxes(1, 2), self.first, weights * self.present)
        fitted = move.rotation.swapaxes(1, 2) @ self.axes
        fitted += move.shift[..., None] * self.present[:, None]
        squares = np.einsum("fkn,fkn->n", fitted, fitted)
        squares -= (fitted.sum(axis=0) ** 2).sum(axis=0) / self.count
        return np.maximum(squares, 0) / np.maximum(self.count - 1, 1)

    def carried(self, part: Mask, before: Floats | None = None) -> Floats:
        """The scatter after a fit on the part in which its loose residues count for little."""
        before = self.scatter(part) if before is None else before
        return self.scatter(part / (before + np.median(before[part]) + _STILL))


def rigid_parts(frames: Floats, alike: Mask, count: int | None = None) -> Ints:
    """`frames` is (conformations, residues, 3): the first complete, the others NaN where not.

    `alike` is which of them are `of_one_fold`.
    """
    most = max(1, min(MOST_PARTS, frames.shape[1] // LEAST_PART))
    if count is not None and not 1 <= count <= most:
        raise ParameterError(f"domains must be from 1 to {most} here; got {count}", "domains")
    if not alike.all():
        usual = _Ensemble(frames[alike])
        if (labels := _search(usual, None, most)).any():
            return _search(usual, count, most) if count else labels
    labels = _search(ensemble := _Ensemble(frames), count, most)
    if count or labels.any() or len(frames) == 2:
        return labels
    # A gradual or rare motion is faint on average, and plain between its extremes.
    extremes = _extremes(frames)
    if (shared := ~np.isnan(extremes[..., 0]).any(axis=0)).sum() < 2 * _LEAST_UNASKED:
        return labels
    if (seen := _search(_Ensemble(extremes[:, shared]), None, most)).any():
        finer = _search(ensemble, int(seen.max()) + 1, most)
        if _unexplained(ensemble, finer) <= (1 - _LEAST_GAIN) * _unexplained(ensemble, labels):
            return finer
    return labels


def _search(ensemble: _Ensemble, count: int | None, most: int) -> Ints:
    size = len(ensemble.first)
    labels = np.zeros(size, int)
    scatter = np.array([ensemble.carried(labels == 0)])
    patches = [ensemble.carried(patch) for patch in _patches(ensemble.first)]
    left = total = _unexplained(ensemble, labels)
    accepted = labels
    while len(scatter) < (count or most):
        cost = _cost(scatter).min(axis=0)
        seeds = patches + [ensemble.carried(own) for own in _worst_stretches(cost)]
        ranked = sorted(seeds, key=lambda own: np.minimum(_cost(own[None]), cost).sum())
        starts = ranked if count else ranked[: 2 * _TRIED]
        settled = filter(None, (_settled(ensemble, np.vstack([scatter, own])) for own in starts))
        options = [option for _, option in zip(range(_TRIED), settled)]
        if not options and count:
            options = [_halved(ensemble, labels)]
        if not options:
            break
        finer, own = min(
            options, key=lambda option: _cost(option[1])[option[0], np.arange(size)].sum()
        )
        still_left, added = _unexplained(ensemble, finer), finer.max() - accepted.max()
        # A variance is half the squared distance between two conformations.
        least = max(
            _LEAST_GAIN * left,
            _LEAST_SHARE * total,
            np.sort(np.bincount(finer))[:added].sum() * _LEAST_MOTION**2 / 2,
        )
        if not count and (added > _LOOK_AHEAD or not _all_move(finer, own)):
            break
        # A clear hinge may explain little while a greater one is still to be found.
        if count or left - still_left >= least:
            accepted, left = finer, still_left
        labels, scatter = finer, own
    return renumber(accepted)


def telling_frames(frames: Floats, count: int) -> Ints:
    """The first, and then always the one whose shape is least like those taken."""
    if len(frames) <= count:
        return np.arange(len(frames))
    shapes = _shapes(frames, 60)
    # Half are evenly spaced, so that oddities do not crowd out what is usual.
    taken, squares = (
        np.linspace(0, len(frames) - 1, count // 2).astype(int).tolist(),
        (shapes**2).sum(1),
    )
    unlike = (squares[:, None] + squares[taken] - 2 * shapes @ shapes[taken].T).min(axis=1)
    for _ in range(count - len(taken)):
        taken.append(new := int(unlike.argmax()))
        unlike = np.minimum(unlike, squares + squares[new] - 2 * shapes @ shapes[new])
    return np.unique(taken)


def of_one_fold(frames: Floats) -> Mask:
    """Rigid moves keep most short distances. A few conformations that do not are other folds."""
    if len(frames) == 2:
        return np.ones(2, bool)
    one, other = (
        own[:: 1 + len(own) // 2000] for own in close_pairs(frames[0].astype(float), _LOCAL)[:2]
    )
    distances = lengths(frames.take(one, axis=1) - frames.take(other, axis=1))
    changes = np.abs(distances[1:] - distances[0])
    typical = np.array([median_low(own[np.isfinite(own)].tolist() or [0]) for own in changes])
    return np.append(True, typical <= max(_REFOLDED, _LEAST_CONTRAST * median_low(typical)))


def _extremes(frames: Floats) -> Floats:
    """The two whose shapes are least alike."""
    shapes = _shapes(frames, 500)
    unlike = lengths(shapes[:, None] - shapes)
    return frames[list(divmod(int(unlike.argmax()), len(frames)))]


def _shapes(frames: Floats, count: int) -> Floats:
    """Each conformation's distances between so many pairs of residues."""
    ends = np.random.default_rng(0).integers(frames.shape[1], size=(2, count))
    shapes = lengths(frames.take(ends[0], axis=1) - frames.take(ends[1], axis=1))
    return np.where(np.isnan(shapes), shapes[0], shapes)


def _patches(xyz: Floats) -> list[Mask]:
    """Neighbourhoods spread over the molecule, each likely to lie within one part."""
    gap, patches = np.linalg.norm(xyz - xyz.mean(axis=0), axis=1), []
    for _ in range(_SEEDS):
        own = np.linalg.norm(xyz - xyz[gap.argmax()], axis=1)
        patches.append(own <= np.sort(own)[min(max(LEAST_PART, len(xyz) // 16), len(xyz) - 1)])
        gap = np.minimum(gap, own)
    return patches


def _worst_stretches(cost: Floats) -> Iterator[Mask]:
    """Those carried worst so far. In a large molecule a small arm may hold no patch."""
    sums = np.convolve(cost, np.ones(LEAST_PART), "valid")
    for _ in range(_TRIED):
        start = int(sums.argmax())
        sums[max(0, start - LEAST_PART) : start + LEAST_PART] = -np.inf
        yield np.isin(np.arange(len(cost)), range(start, start + LEAST_PART))


def _cost(scatter: Floats) -> Floats:
    """On a log scale, so that a loose loop weighs no more than a steady residue."""
    padded = np.pad(np.log(scatter + _STILL), ((0, 0), (2, 2)), "edge")
    return np.array([np.convolve(row, _SMOOTHING, "valid") for row in padded])


def _settled(ensemble: _Ensemble, scatter: Floats) -> tuple[Ints, Floats] | None:
    """The labels and each part's scatter, unless a part withers."""
    labels = np.zeros(0, int)
    for _ in range(_ROUNDS):
        before, labels = labels, _cost(scatter).argmin(axis=0)
        if np.array_equal(before, labels) or np.bincount(labels, minlength=len(scatter)).min() < 3:
            break
        scatter = np.array([ensemble.carried(labels == k, own) for k, own in enumerate(scatter)])
    labels = tidy(labels, LEAST_PART, _LEAST_PIECE, 1)
    return (labels, scatter) if set(labels.tolist()) == set(range(len(scatter))) else None


def _halved(ensemble: _Ensemble, labels: Ints) -> tuple[Ints, Floats]:
    """Where nothing moves but a count was asked for."""
    largest = np.flatnonzero(labels == np.bincount(labels).argmax())
    finer = labels.copy()
    finer[largest[len(largest) // 2 :]] = labels.max() + 1
    return finer, np.array([ensemble.carried(finer == k) for k in range(finer.max() + 1)])


def _all_move(labels: Ints, scatter: Floats) -> bool:
    """Whether, of every two parts, one is carried far better by itself than by the other."""
    typical = np.sqrt([np.median(scatter[:, labels == k], axis=1) for k in range(len(scatter))])
    moves = typical >= _LEAST_CONTRAST * typical.diagonal()[:, None]
    distinct = (moves | moves.T | np.eye(len(moves), dtype=bool)).all()
    return bool(distinct and np.bincount(labels).min() >= _LEAST_UNASKED)


def _unexplained(ensemble: _Ensemble, labels: Ints) -> float:
    return sum(
        float(ensemble.scatter(labels == k)[labels == k].sum()) for k in range(labels.max() + 1)
    )
