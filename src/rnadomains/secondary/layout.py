"""A flat drawing of a secondary structure, in which no two branches overlap.

Places are complex numbers, a unit apart along the backbone. Helices run straight through their
internal loops. A junction is a circle, widened until each branch fits in a sector of its own.
"""

import cmath
from itertools import pairwise
from math import asin, pi, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Ints
from .tree import Branch, branches_of

Places = NDArray[np.complex128]
_HALF_PAIR = 0.9  # from a helix's axis to its strands
_CLEARANCE = 0.6


class _Arm(NamedTuple):
    """A branch that grows along the real axis from its first pair at 0."""

    start: int
    places: Places


def layout(pairs: Ints, length: int) -> Places:
    """`pairs` must be nested."""
    arms = [_arm(branch) for branch in branches_of(pairs)]
    places = _loop(arms, 0, length, closed=False) * 1j
    return places - places.mean()


def _arm(branch: Branch) -> _Arm:
    places, x, origin = np.empty(len(branch), complex), 0.0, branch.start
    for stem, inner in pairwise([*branch.stems, None]):
        assert stem is not None
        along = x + np.arange(stem.size)
        low, high = stem.start + stem.size - origin, stem.end - stem.size + 1 - origin
        places[low - stem.size : low] = along + _HALF_PAIR * 1j
        places[high : high + stem.size] = along[::-1] - _HALF_PAIR * 1j
        x += stem.size - 1
        if inner is None:
            arms = [_arm(child) for child in branch.children]
            loop = _loop(arms, low + origin, high + origin, closed=True)
            # The helix stretches until nothing that it carries reaches behind its foot.
            stretch = max(0.0, _CLEARANCE - x - loop.real.min()) if arms else 0.0
            for strand in (places[:low], places[high:]):
                strand += stretch * (strand.real / x if x else 1)
            places[low:high] = x + stretch + loop
            break
        up, down = inner.start - origin - low, high - 1 - (inner.end - origin)
        step = max(1.3, 0.72 * (max(up, down) + 1), 0.8 * (min(up, down) + 1))
        places[low : low + up] = _arc(x + _HALF_PAIR * 1j, x + step + _HALF_PAIR * 1j, up)
        places[high - down : high] = _arc(x + step - _HALF_PAIR * 1j, x - _HALF_PAIR * 1j, down)
        x += step
    return _Arm(origin, places)


def _arc(one: complex, other: complex, count: int) -> list[complex]:
    """Places between these two, bulging to the left as far as unit steps need."""
    slack = abs(other - one) / (count + 1)
    if slack > 0.99:
        return [one + (other - one) * k / (count + 1) for k in range(1, count + 1)]
    half = min(
        sqrt(6 * (1 - slack)) * (1 + 0.25 * (1 - slack) ** 2), 3.0
    )  # sin(half) / half = slack
    first = (other - one) * sin(half / (count + 1)) / sin(half)
    steps = (first * cmath.exp(1j * half * (count - 2 * k) / (count + 1)) for k in range(count))
    return [one := one + step for step in steps]


def _loop(arms: list[_Arm], start: int, stop: int, closed: bool) -> Places:
    """Residues start to stop − 1, clockwise round a circle. Its closing pair lies at 0."""
    if not arms and closed:
        return np.array(_arc(_HALF_PAIR * 1j, -_HALF_PAIR * 1j, stop - start), complex)
    edges = [start, *(e for arm in arms for e in (arm.start, arm.start + len(arm.places))), stop]
    gaps = [high - low for low, high in zip(edges[::2], edges[1::2])]
    radius = max((sum(gaps) + (len(arms) + 1) * (1 + 2 * _HALF_PAIR)) / (2 * pi), 1.5)
    while True:
        base, depth = asin(_HALF_PAIR / radius), sqrt(radius**2 - _HALF_PAIR**2)
        sides = [base, *(side for arm in arms for side in _sides(arm, depth)), base]
        # From one arm's axis to the next: room for the residues between, or for the arms.
        turns = [
            max(2 * base + (gap + 1) / radius, one + other + _CLEARANCE / radius)
            for gap, one, other in zip(gaps, sides[::2], sides[1::2])
        ]
        if sum(turns) <= 2.1 * pi:
            break
        radius *= max(1.06, sum(turns) / (2.1 * pi))
    angles = pi - np.cumsum([0, *turns]) * 2 * pi / sum(turns)
    places = np.empty(stop - start, complex)
    for arm, angle in zip(arms, angles[1:]):
        places[arm.start - start :][: len(arm.places)] = (arm.places + depth) * cmath.exp(
            1j * angle
        )
    for low, gap, (one, other) in zip(edges[::2], gaps, pairwise(angles)):
        along = np.arange(1, gap + 1) * (other - one + 2 * base) / (gap + 1)
        places[low - start :][:gap] = radius * np.exp(1j * (one - base + along))
    return np.add(places, depth, dtype=complex)


def _sides(arm: _Arm, depth: float) -> tuple[float, float]:
    """The angles that an arm takes to the left and right of its axis, seen from `depth` behind."""
    seen = arm.places + depth
    angles, margins = np.angle(seen), _CLEARANCE / np.abs(seen)
    return float((angles + margins).max()), float((margins - angles).max())
