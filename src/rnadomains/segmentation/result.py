"""The result: a chain's domains."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np

from ..arrays import LINKER, Floats, Ints, Mask, parts_of, runs
from ..errors import ParameterError
from ..geometry import radius_of_gyration
from ..methods import Points, Reliability, Step
from ..methods.tools.contacts import Graph, contact_graph
from ..methods.tools.silhouette import silhouettes
from ..structure import MOLECULES, Chain
from .constructs import Construct
from .notebook import as_html
from .palette import colour
from .ranges import Numbering, Piece, pieces_of

GIVEN, MOTION = "ranges", "motion"  # in place of a method's name


@dataclass(frozen=True, eq=False)
class Domain:
    chain: Chain = field(repr=False)
    label: int  # its value in `labels`; people see `number`
    ranges: str
    pieces: list[Piece] = field(repr=False)
    positions: Ints = field(repr=False)
    radius_of_gyration: float  # Å, of the residues' points
    spread: float  # that radius over a folded molecule's of this size: about 1 if compact
    plddt: float | None = None  # mean over its residues
    pae: float | None = None  # mean over its pairs of residues, Å
    confidence: float | None = None  # the chance that a reference would have it, at IoU 0.8
    paired: float | None = None  # the share of its residues that pair within it

    @property
    def number(self) -> int:
        return self.label + 1

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def colour(self) -> str:
        return colour(self.label)

    @cached_property
    def construct(self) -> Construct:
        return Construct.of(self.chain, self.positions)

    @property
    def sequence(self) -> str:
        """With & between pieces, modified residues as parents, unresolved ones in lower case."""
        return self.construct.sequence

    @property
    def dot_bracket(self) -> str:
        return self.construct.dot_bracket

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
    level: int = 1
    hierarchy: Sequence[tuple[Ints, Reliability | None]] = ()  # every level, if there are several
    conformations: Floats | None = None  # of `motion`: a few, fitted on the largest part
    inputs: tuple[str, ...] = ()  # of `motion`: the files and folders, as they were given

    def __str__(self) -> str:
        return self._ranges

    @cached_property
    def _ranges(self) -> str:
        return self.numbering.format(self.labels)

    def __repr__(self) -> str:
        return f"<Segmentation of chain {self.chain.name!r} by {self.method}: {self}>"

    @property
    def origin(self) -> str:
        """Where the partition comes from: "arbor, alternative 2" or "bihc, then edited"."""
        if self.method == GIVEN:
            return "given ranges (edited)"
        level, rank = f", level {self.level}", f", alternative {self.rank}"
        return (
            self.method
            + level * (self.level > 1)
            + rank * bool(self.rank)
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
            chain=chain,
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
            confidence=self.confidences[label],
            paired=float(self._paired[positions].mean()) if chain.molecule == "rna" else None,
        )

    @cached_property
    def confidences(self) -> list[float | None]:
        """Each domain's; None where nothing was judged."""
        if self.reliability is None:
            return [None] * (int(self.labels.max()) + 1)
        return [
            None if isnan(own) else round(own, 3) for own in self.reliability.confidence.tolist()
        ]

    @cached_property
    def _paired(self) -> Mask:
        """Which residues pair within their own domain."""
        pairs = self.chain.base_pairs
        kept = pairs[self.labels[pairs[:, 0]] == self.labels[pairs[:, 1]]]
        return np.bincount(kept.ravel(), minlength=len(self.labels)) > 0

    @cached_property
    def severed_pairs(self) -> Ints:
        """The base pairs whose two residues have different labels, as (k, 2) positions."""
        pairs = self.chain.base_pairs
        return pairs[self.labels[pairs[:, 0]] != self.labels[pairs[:, 1]]]

    @cached_property
    def boundaries(self) -> list[Boundary]:
        names, off = self.numbering.names, self.reliability and self.reliability.uncertainty
        return [
            Boundary(at, names[at - 1], names[at], None if off is None else float(off[at]))
            for at, _ in runs(self.labels)[1:]
        ]

    @cached_property
    def alternatives(self) -> list[Segmentation]:
        """Other plausible partitions, likeliest first, where the method gives any."""
        offers = self.reliability.alternatives if self.reliability else []
        return [
            replace(
                self, labels=labels, reliability=None, probability=chance, rank=rank, hierarchy=()
            )
            for rank, (labels, chance) in enumerate(offers, start=1)
        ]

    @cached_property
    def levels(self) -> list[Segmentation]:
        """This partition, then ever finer ones. Each domain lies within one of the level before."""
        return self.all_levels[self.level - 1 :]

    @cached_property
    def all_levels(self) -> list[Segmentation]:
        """From level 1, whichever level this is."""
        return [
            self
            if level == self.level
            else replace(self, labels=labels, reliability=own, level=level)
            for level, (labels, own) in enumerate(self.hierarchy, start=1)
        ] or [self]

    def at_level(self, level: int) -> Segmentation:
        """That level, or with a note the finest that there is."""
        if level < 1:
            raise ParameterError(f"level must be at least 1; got {level}", "level")
        if level <= len(self.all_levels):
            return self.all_levels[level - 1]
        note = f"there is no level {level}, so level {len(self.all_levels)} is given"
        return replace(self.all_levels[-1], notes=(*self.notes, note))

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
