"""A probability for each candidate partition, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, distinct, jaccard, overlaps
from . import constants
from .candidates import Candidates
from .model import Model


class Belief:
    """With `count`, it is the belief among the partitions into that many domains."""

    def __init__(self, candidates: Candidates, model: Model, count: int | None = None) -> None:
        self.candidates = c = candidates
        energy = (c.prior + c.features @ model.vector).round(9)
        if count is not None:
            energy = np.where(c.counts == count, energy, -np.inf)
        self.probability = _softmax(energy)
        self._energy, self._sizes = energy, c.domains @ c.sizes

    @cached_property
    def _shortlist(self) -> Ints:
        likeliest = np.argsort(-self._energy, kind="stable")[: constants.SHORTLIST]
        return likeliest[np.isfinite(self._energy[likeliest])]

    def _mass(self, probability: Floats) -> Floats:
        """The probability that each domain is in the partition."""
        members = self.candidates.members
        return np.bincount(
            members.ravel(), np.repeat(probability, members.shape[1]), len(self._sizes)
        ).astype(float)

    def _iou(self, rows: Ints, columns: Ints) -> Floats:
        c = self.candidates
        common = (c.domains[rows] * c.sizes) @ c.domains[columns].T
        return jaccard(common, self._sizes[rows], self._sizes[columns])

    def best(self) -> int:
        """The partition with the highest expected IoU."""
        c, probability, shortlist = self.candidates, self.probability, self._shortlist
        mass = self._mass(probability)
        likely = np.flatnonzero(mass > 1e-4)
        own, member = distinct(c.members[shortlist])
        matched = self._iou(own, likely)[member].max(axis=1)
        expected = matched @ (mass * self._sizes)[likely] / c.sizes.sum()
        return int(shortlist[expected.round(9).argmax()])

    def support(self, labels: Ints) -> Floats:
        """For each domain of these labels, the probability that the partition has its match."""
        c = self.candidates
        segment = np.repeat(np.arange(len(c.sizes)), c.sizes)
        by_segment, own_sizes, _ = overlaps(labels, segment)
        common = by_segment @ c.domains.T
        iou = jaccard(common, own_sizes, self._sizes)
        # A soft threshold, since a reference's boundaries never fall exactly on the blocks'.
        matches = np.clip(0.5 + (iou - constants.MATCH) / 0.2, 0, 1)
        return np.minimum(matches @ self._mass(self.probability), 1)

    def uncertainty(self, boundaries: Ints) -> Floats:
        """The expected distance in residues from each of these places to a boundary."""
        c = self.candidates
        likely = np.flatnonzero(self.probability > 1e-4)
        labels = c.segment_labels(likely)
        gaps = np.abs(boundaries[:, None] - c.sizes.cumsum()[:-1])
        nearest = np.where(labels[:, 1:] != labels[:, :-1], gaps[:, None], constants.FARTHEST)
        return np.average(
            nearest.min(axis=2, initial=constants.FARTHEST),
            axis=1,
            weights=self.probability[likely],
        )

    def others(self, chosen: int) -> Iterator[tuple[int, float]]:
        """Partitions unlike the chosen one and each other, with the probability of their like."""
        c = self.candidates
        shortlist = np.append(chosen, self._shortlist)
        own, member = distinct(c.members[shortlist])
        same = self._iou(own, own) >= constants.MATCH
        same[-1, -1] = True  # the empty domain, where it is among them
        found = np.logical_or.reduce(same[member], axis=1)
        alike = np.logical_and.reduce(found[:, member], axis=2)
        alike &= alike.T
        mass, left = self.probability[shortlist], ~alike[0]
        while left.any():
            gathered = np.where(left, alike @ (mass * left), -1)
            pick = int(gathered.round(12).argmax())
            yield int(shortlist[pick]), float(gathered[pick])
            left &= ~alike[pick]


def _softmax(energy: Floats) -> Floats:
    weights = np.exp(energy - energy.max())
    return weights / weights.sum()
