"""Molecules that a simulation's periodic box has cut, made whole."""

from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from ..geometry import lengths

_NEXT_ATOM = 14.0  # Å; atoms that follow each other in one strand lie closer than this
_TOUCHING = 15.0
_SAMPLE = 400  # points by which a strand is placed


def made_whole(xyz: Floats, box: Floats, molecule: Ints | None = None) -> Floats:
    """`xyz` runs along the chains; `molecule` changes where one ends. The box's edges are rows."""
    inverse = np.linalg.inv(box)
    steps = np.diff(xyz, axis=0)
    jumps = np.rint(steps @ inverse)
    steps -= jumps @ box
    joined = np.einsum("ij,ij->i", steps, steps) < _NEXT_ATOM**2
    if molecule is not None:
        joined &= molecule[1:] == molecule[:-1]
    jumps[~joined] = 0
    whole = xyz.copy()
    if torn := bool(jumps.any()):
        whole[1:] -= jumps.cumsum(axis=0) @ box
    if not joined.all():
        _gather(np.split(whole, np.flatnonzero(~joined) + 1), box, inverse, torn)
    return whole


def are_cut(steps: Floats, box: Floats) -> bool:
    """Whether any of these steps, each from a residue to the next, goes through the box's wall."""
    jumps = np.rint(steps @ np.linalg.inv(box))
    return bool((jumps.any(axis=1) & (lengths(steps - jumps @ box) < _NEXT_ATOM / 2)).any())


def _gather(strands: list[Floats], box: Floats, inverse: Floats, torn: bool) -> None:
    """Move each strand, in place, to the image that touches the larger ones."""
    strands = sorted((own for own in strands if np.isfinite(own).all()), key=len, reverse=True)
    samples = [_sample(strand) for strand in strands]
    for index, (strand, own) in enumerate(zip(strands[1:], samples[1:]), start=1):
        placed = _sample(np.vstack(samples[:index]))
        if not np.rint((own.mean(axis=0) - placed.mean(axis=0)) @ inverse).any():
            continue
        others = _sample(np.vstack(samples[:index] + samples[index + 1 :]), 5 * _SAMPLE)
        if not torn and np.linalg.norm(own[:, None] - others, axis=2).min() < _TOUCHING:
            continue
        shift, distance = nearest_image(own, placed, box)
        if torn or distance < _TOUCHING:
            strand += shift


def nearest_image(xyz: Floats, other: Floats, box: Floats) -> tuple[Floats, float]:
    """The shift by whole edges that brings these points closest to the others, and how close."""
    gaps = (_sample(other) - _sample(xyz)[:, None]).reshape(-1, 3)
    shifts = np.rint(gaps @ np.linalg.inv(box)) @ box
    distance = np.linalg.norm(gaps - shifts, axis=1)
    return shifts[distance.argmin()], float(distance.min())


def _sample(xyz: Floats, count: int = _SAMPLE) -> Floats:
    return xyz[:: -(-len(xyz) // count)]


def frames_made_whole(xyz: Floats, boxes: Floats, whole: Floats, breaks: list[int]) -> Floats:
    """Frames of a chain's points, in place. Each strand goes beside its neighbour in `whole`."""
    steps = xyz[:, 1:] - xyz[:, :-1]
    sizes = boxes.diagonal(axis1=1, axis2=2).min(axis=1)
    steps[:, np.array(breaks, int) - 1] = 0
    flat = steps.reshape(len(xyz), -1)
    longest = np.maximum(flat.max(axis=1, initial=0), -flat.min(axis=1, initial=0))
    periodic = sizes > 2 * _NEXT_ATOM
    if (torn := periodic & (longest > sizes / 2)).any():
        jumps = np.rint(steps[torn] @ np.linalg.inv(boxes[torn]))
        xyz[torn, 1:] -= jumps.cumsum(axis=1) @ boxes[torn]
    for start, stop in pairwise([*breaks, len(whole)]) if periodic.any() else ():
        own, placed = (
            np.arange(*ends, 1 + (ends[1] - ends[0]) // _SAMPLE)
            for ends in ((start, stop), (0, start))
        )
        gaps = whole[own, None] - whole[placed]
        one, other = divmod(int(np.linalg.norm(gaps, axis=2).argmin()), len(placed))
        off = (xyz[periodic, own[one]] - xyz[periodic, placed[other]] - gaps[one, other])[:, None]
        xyz[periodic, start:stop] -= np.rint(off @ np.linalg.inv(boxes[periodic])) @ boxes[periodic]
    return xyz
