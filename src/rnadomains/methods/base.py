"""What a method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Literal, NamedTuple, TypeVar, cast

import numpy as np

from ..arrays import Floats, Ints, Mask
from .parameters import Parameters

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Points:
    """One point per residue, in chain order."""

    xyz: Floats
    molecule: str = "rna"
    side: Callable[[], Floats] | None = None  # centroids of bases or side chains, when needed
    trusted: Mask | None = None  # (n, n): the pairs that may count as contacts
    memo: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.xyz)


def shared(function: F) -> F:
    """Compute `function(points, *args)` once, however many methods or grid points ask for it."""

    @wraps(function)
    def remembered(points: Points, *args: Any) -> Any:
        key = (function, args)
        if key not in points.memo:
            points.memo[key] = function(points, *args)
        return points.memo[key]

    return cast(F, remembered)


class Step(NamedTuple):
    """One node of a hierarchical method's tree: two sets of positions, parted or joined."""

    action: Literal["split", "merge"]
    one: Ints
    other: Ints
    score: float


class Reliability(NamedTuple):
    """What a method knows of its own reliability."""

    confidence: Floats  # by domain: the chance of matching a reference domain at IoU 0.8
    uncertainty: Floats  # per residue: how far off a boundary just before it may be, in residues
    alternatives: list[tuple[Ints, float]]  # other labels, and the probability of their like


@dataclass(frozen=True)
class Outcome:
    labels: Ints
    details: dict[str, Any] = field(default_factory=dict)  # the figures behind the labels
    steps: list[Step] = field(default_factory=list)
    reliability: Reliability | None = None


def one_domain(points: Points) -> Outcome:
    return Outcome(np.zeros(len(points), int))


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    description: str  # Markdown, for the reference page and the web app's help
    parameters: type[Parameters]
    run: Callable[[Points, Any], Outcome]
    limit: Callable[[Any], int | None] = lambda parameters: None  # residues, where cost sets one
    protein_atom: str | None = None  # where it is not Cα
    undivided: Callable[[Points], Outcome] = one_domain  # for a chain too short to split
