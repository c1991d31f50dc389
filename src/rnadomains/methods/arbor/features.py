"""What tells one partition from another. weights.json names these functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask


class Cuts(NamedTuple):
    """What each cut severs."""

    is_single: Mask
    near: Floats  # contact weight at 16 Å
    far: Floats  # at 36 Å


class Domains(NamedTuple):
    share: Floats  # of the residues
    variances: Floats  # along its principal axes, least first
    exposed: Floats  # the share of all contacts at 36 Å that lead out of it
    largeness: float  # of the whole body: 0 up to 500 nt, then the log of the ratio


def cuts(cut: Cuts) -> Floats:
    return np.ones(len(cut.near))


def single(cut: Cuts) -> Floats:
    """Whether it cuts the chain once, not twice."""
    return cut.is_single.astype(float)


def near(cut: Cuts) -> Floats:
    return np.log(10 + cut.near)


def far(cut: Cuts) -> Floats:
    return np.log(10 + cut.far)


def exposed(domain: Domains) -> Floats:
    return domain.exposed


def width(domain: Domains) -> Floats:
    """One arm or one core is narrow along its second axis; a fork or a bend is not."""
    return domain.share * np.log(10 + domain.variances[:, 1]) / 2


def entropy(domain: Domains) -> Floats:
    return -domain.share * np.log(domain.share)


def dominance(domain: Domains) -> Floats:
    return domain.share**2


def exposed_if_large(domain: Domains) -> Floats:
    """A ribosomal RNA is a ball with knobs, so what parts a small RNA does not part it."""
    return domain.largeness * exposed(domain)


def entropy_if_large(domain: Domains) -> Floats:
    return domain.largeness * entropy(domain)


OF_CUTS: list[Callable[[Cuts], Floats]] = [cuts, single, near, far]
OF_DOMAINS: list[Callable[[Domains], Floats]] = [
    *(exposed, width, entropy, dominance, exposed_if_large, entropy_if_large)
]


def names() -> list[str]:
    """A partition's features are these, summed over its cuts or its domains."""
    return [feature.__name__ for feature in (*OF_CUTS, *OF_DOMAINS)]
