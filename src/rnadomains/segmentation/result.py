"""The result: a chain's domains."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import LINKER, Floats, Ints, parts_of, runs
from ..geometry import radius_of_gyration
from ..methods import Points, Reliability, Step
from ..methods.tools.contacts import Graph, contact_graph
from ..methods.tools.silhouette import silhouettes
from ..structure import MOLECULES, Chain
from .notebook import as_html
from .palette import colour
from .ranges import Numbering, Piece, pieces_of


@dataclass(frozen=True, eq=False)
class Domain:
    label: int  # its value in `labels`; people see `number`
    ranges: str
    pieces: list[Piece] = field(repr=False)
    positions: Ints = field(repr=False)
    radius_of_gyration: float  # Å, of the residues' points
    spread: float  # that radius over a folded molecule's of this size: about 1 if compact
    plddt: float | None = None  # mean over its residues
    pae: float | None = None  # mean over its pairs of residues, Å
    confidence: float | None = None  # the chance that a reference would have it, at IoU 0.8

    @property
    def number(self) -> int:
        return self.label + 1

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def colour(self) -> str:
        return colour(self.label)

    def __len__(self) -> int:
        return self.size

    def __str__(self) -> str:
        return self.ranges


@dataclass(frozen=True)
class Boundary:
    """A change of label between two residues, named as in ranges."""

    position: int  # of the second
    before: str
    after: str
    uncertainty: float | None  # how far off it may be, in residues


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """`labels` has one entry per residue: domains count from 0 along the chain, linkers are −1."""

    chain: Chain
    labels: Ints
    method: str
    parameters: dict[str, Any] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)  # bandwidth, modularity and the like
    steps: list[Step] = field(default_factory=list)  # a hierarchical method's tree
    notes: tuple[str, ...] = ()
    reliability: Reliability | None = None
    probability: float | None = None  # of an alternative: the belief in partitions like it
    rank: int = 0  # of an alternative, from 1
    edited: bool = False

    def __str__(self) -> str:
        return self.numbering.format(self.labels)

    def __repr__(self) -> str:
        return f"<Segmentation of chain {self.chain.name!r} by {self.method}: {self}>"

    @property
    def origin(self) -> str:
        """Where the partition comes from: "arbor, alternative 2" or "bihc, then edited"."""
        return (
            self.method
            + f", alternative {self.rank}" * bool(self.rank)
            + ", then edited" * self.edited
        )

    def _repr_html_(self) -> str:
        return as_html(self)

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.chain.residues)

    @cached_property
    def domains(self) -> list[Domain]:
        parts = zip(parts_of(self.labels), pieces_of(self.labels, self.chain.residues))
        return [self._domain(label, *part) for label, part in enumerate(parts)]

    def _domain(self, label: int, positions: Ints, pieces: list[Piece]) -> Domain:
        chain = self.chain
        radius = radius_of_gyration(chain.coordinates[positions])
        return Domain(
            label=label,
            ranges=self.numbering.format_pieces(pieces),
            pieces=pieces,
            positions=positions,
            radius_of_gyration=radius,
            spread=radius / MOLECULES[chain.molecule].folded_radius(len(positions)),
            plddt=None if chain.plddt is None else float(chain.plddt[positions].mean()),
            pae=None
            if chain.pae is None
            else float(chain.pae[np.ix_(positions, positions)].mean()),
            confidence=round(float(self.reliability.confidence[label]), 3)
            if self.reliability
            else None,
        )

    @cached_property
    def boundaries(self) -> list[Boundary]:
        names = self.numbering.names
        return [
            Boundary(
                at,
                names[at - 1],
                names[at],
                float(self.reliability.uncertainty[at]) if self.reliability else None,
            )
            for at, _ in runs(self.labels)[1:]
        ]

    @cached_property
    def alternatives(self) -> list[Segmentation]:
        """Other plausible partitions, likeliest first, where the method gives any."""
        offers = self.reliability.alternatives if self.reliability else []
        return [
            replace(self, labels=labels, reliability=None, probability=probability, rank=rank)
            for rank, (labels, probability) in enumerate(offers, start=1)
        ]

    @cached_property
    def linkers(self) -> list[Piece]:
        return next(iter(pieces_of((self.labels == LINKER) - 1, self.chain.residues)), [])

    @cached_property
    def contacts(self) -> dict[tuple[int, int], int]:
        """Pairs of residues within 15 Å (protein: 7.5 Å), for every two labels that have any."""
        if self.labels.max() < 1:
            return {}
        between = contacts_of(self.chain).between(self.labels + 1)
        assert between.weight is not None
        pairs = zip(between.first.tolist(), between.second.tolist(), between.weight.tolist())
        return {(one - 1, two - 1): int(count) for one, two, count in pairs if one}

    @cached_property
    def silhouettes(self) -> Floats:
        """Each residue's silhouette; NaN for linkers, and with fewer than two domains. O(n²)."""
        values = np.full(len(self.labels), np.nan)
        inside = self.labels != LINKER
        if self.labels.max() > 0:
            values[inside] = silhouettes(self.chain.coordinates[inside], [self.labels[inside]])[0]
        return values

    @property
    def silhouette(self) -> float | None:
        """The mean silhouette, or None with fewer than two domains."""
        return float(np.nanmean(self.silhouettes)) if self.labels.max() > 0 else None


def contacts_of(chain: Chain) -> Graph:
    """The contacts that are reported and drawn, whichever the method used."""
    return contact_graph(Points(chain), MOLECULES[chain.molecule].contact)
