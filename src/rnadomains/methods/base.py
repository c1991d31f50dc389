"""What a method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import compress
from typing import Any, Literal, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from ..arrays import Floats, Ints, Mask
from .parameters import Parameters

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class Facts(Protocol):
    """What a chain knows of its residues."""

    @property
    def coordinates(self) -> Floats: ...
    @property
    def molecule(self) -> str: ...
    @property
    def atom(self) -> str | None: ...
    @property
    def atoms_used(self) -> list[str]: ...
    @property
    def sequence(self) -> str: ...
    @property
    def breaks(self) -> list[int]: ...
    @property
    def base_pairs(self) -> Ints: ...
    @property
    def paired_outside(self) -> Mask: ...
    def side_points(self) -> Floats: ...
    def with_atom(self, atom: str) -> Facts: ...


class Points:
    """What a method sees: one point per residue, and more about them where it asks."""

    def __init__(self, chain: Facts, seen: Mask | None = None, trusted: Mask | None = None) -> None:
        self._chain = chain
        self._seen = np.ones(len(chain.coordinates), bool) if seen is None else seen
        self._kept: dict[Hashable, Any] = {}
        self.xyz = chain.coordinates[self._seen]
        self.molecule = chain.molecule
        self.atom = chain.atom  # if the user chose it
        self.trusted = trusted  # (n, n): the pairs that may count as contacts

    def __len__(self) -> int:
        return len(self.xyz)

    @cached_property
    def sequence(self) -> str:
        return "".join(compress(self._chain.sequence, self._seen.tolist()))

    @cached_property
    def atoms_used(self) -> list[str]:
        return list(compress(self._chain.atoms_used, self._seen.tolist()))

    @cached_property
    def joined(self) -> Mask:
        """Whether the backbone joins each residue to the next."""
        steps = np.ones(len(self._seen), int)
        steps[self._chain.breaks] = 2
        return np.diff(steps.cumsum()[self._seen]) == 1

    @cached_property
    def base_pairs(self) -> Ints:
        pairs = self._chain.base_pairs
        return (self._seen.cumsum() - 1)[pairs[self._seen[pairs].all(axis=1)]]

    @cached_property
    def paired_outside(self) -> Mask:
        """Which residues pair with another chain."""
        return self._chain.paired_outside[self._seen]

    @cached_property
    def side_points(self) -> Floats:
        """The centroids of bases or side chains."""
        return self._chain.side_points()[self._seen]

    def at(self, atom: str) -> Points:
        """The same residues, with this atom as their points."""
        return self.once(
            atom, lambda: Points(self._chain.with_atom(atom), self._seen, self.trusted)
        )

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, kept for as long as these points are. `key` names all that it depends on."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]


def shared(function: F) -> F:
    """Compute `function(points, *args)` once, however many methods or grid points ask for it."""

    @wraps(function)
    def remembered(points: Points, *args: Any) -> Any:
        return points.once((function, args), lambda: function(points, *args))

    return cast(F, remembered)


class Step(NamedTuple):
    """One node of a hierarchical method's tree: two sets of positions, parted or joined."""

    action: Literal["split", "merge"]
    one: Ints
    other: Ints
    score: float


class Reliability(NamedTuple):
    """What a method knows of its own reliability."""

    confidence: (
        Floats  # by domain: the chance of matching a reference at IoU 0.8; NaN if not judged
    )
    uncertainty: Floats | None = None  # per residue: how far off a boundary just before it may be
    alternatives: Sequence[
        tuple[Ints, float]
    ] = ()  # other labels, and the probability of their like


@dataclass(frozen=True)
class Outcome:
    labels: Ints
    details: dict[str, Any] = field(default_factory=dict)  # the figures behind the labels
    steps: list[Step] = field(default_factory=list)
    reliability: Reliability | None = None
    finer: Sequence[Outcome] = ()  # nested levels below this one
    atom: str | None = None  # the one that it took for a residue, if not the usual


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    description: str  # Markdown, for the reference page and the web app's help
    parameters: type[Parameters]
    run: Callable[[Points, Any], Outcome]
    limit: Callable[[Any], int | None] = lambda parameters: None  # residues, where cost sets one
    has_levels: bool = False
