"""Best fits of one set of points on another, many at a time."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats


class Move(NamedTuple):
    """x ↦ x @ rotation + shift, for points in rows. Leading axes hold several moves."""

    rotation: Floats
    shift: Floats

    def __call__(self, xyz: Floats) -> Floats:
        return xyz @ self.rotation + self.shift[..., None, :]

    @property
    def angle(self) -> Floats:
        """In degrees."""
        cosine = (np.trace(self.rotation, axis1=-2, axis2=-1) - 1) / 2
        return np.degrees(np.arccos(cosine.clip(-1, 1)))

    def axis(self, near: Floats) -> tuple[Floats, Floats]:
        """Of one move: the direction that it turns about, and its axis's point nearest `near`."""
        direction = np.linalg.svd(self.rotation - np.eye(3))[2][-1]
        skew = self.rotation - self.rotation.T
        direction *= np.copysign(1, direction @ [skew[1, 2], skew[2, 0], skew[0, 1]])
        moved = self(near[None])[0] - near
        across = moved - direction * (moved @ direction)
        return direction, near + np.linalg.lstsq((np.eye(3) - self.rotation).T, across, 1e-6)[0]


def rotations(covariance: Floats) -> Floats:
    """Kabsch's, from Σ mobile ⊗ fixed about their centres."""
    left, _, right = np.linalg.svd(covariance)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def best_fit(mobile: Floats, fixed: Floats, weights: Floats | None = None) -> Move:
    """`mobile` is (…, n, 3), `fixed` (n, 3), and `weights` (…, n) or (n,)."""
    weights = np.ones(len(fixed)) if weights is None else weights
    share = (weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12))[..., None, :]
    centre, target = share @ mobile, share @ fixed
    products = (np.swapaxes(mobile, -1, -2) * share) @ fixed
    rotation = rotations(products - np.swapaxes(centre, -1, -2) * target)
    return Move(rotation, (target - centre @ rotation)[..., 0, :])


def rmsd(one: Floats, other: Floats) -> float:
    return float(np.sqrt(((one - other) ** 2).sum() / len(one)))
