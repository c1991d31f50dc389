"""A model against a reference, as a whole and domain by domain."""

from functools import cached_property
from typing import Any, Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from ..arrays import Floats, Ints, Mask
from ..errors import InputError
from ..records import Failure
from ..segmentation import Segmentation
from ..structure import MOLECULES, Chain
from ..structure.atoms import NAME, for_each
from .copies import Copy
from .lddt import LocalDistances
from .superposition import Move, best_fit, rmsd
from .tm_score import tm_score

MAX_RESIDUES = 10_000
SAME_FOLD = {"rna": 0.45, "protein": 0.5}  # TM-score, as US-align's authors give it
CLOSE = 2.5  # Å of RMSD: enough for a domain that is too small for the TM-score to tell
COMPLETE = 0.8  # the share of a domain's residues that a model must have
INTACT = 0.75  # lDDT at which a domain has its fold, however it is bent
DISTORTED = 0.5  # a domain's RMSD over its radius; the TM-score overlooks a part that is far off
TURNED, SHIFTED = 20.0, 6.0  # degrees and Å past which a domain is misplaced
_SYNONYMS = {
    "O1P": "OP1",
    "O2P": "OP2",
    "O3P": "OP3",
    "OT1": "O",
    "OT2": "OXT",
    "OC1": "O",
    "OC2": "OXT",
}
_SHARED_BY_ALL = (b"P", b"OP1", b"OP2", b"OP3", b"N", b"CA", b"C", b"O", b"CB")  # and the sugar


class Closeness(TypedDict):
    matched: int  # residues
    rmsd: float | None
    tm_score: float | None
    lddt: float | None
    pairs_kept: float | None


class DomainCloseness(Closeness):
    number: int


class Placement(TypedDict):
    fitted: int
    moved: int
    angle: float
    shift: float


class AssessedModel(Closeness):
    file: str
    model: int
    chain: str
    rank: int
    verdict: str
    domains: list[DomainCloseness]
    placements: list[Placement]


class AssessedDomain(TypedDict):
    number: int
    ranges: str
    size: int
    colour: str


class AssessedReference(TypedDict):
    file: str
    chain: str
    length: int
    origin: str
    ranges: str
    domains: list[AssessedDomain]
    notes: list[str]
    finer_domains: int | None  # how many its next level has


class Assessment(TypedDict):
    schema: int
    kind: Literal["assessment"]
    reference: AssessedReference
    models: list[AssessedModel]
    errors: list[Failure]
    written: NotRequired[str]


class _HeavyAtoms:
    """Without hydrogens and later alternative locations, under wwPDB's names."""

    def __init__(self, chain: Chain) -> None:
        self.residue: Ints = np.arange(len(chain))
        self.xyz = chain.coordinates
        self.name = np.array(chain.atoms_used, NAME)
        if chain.atoms is not None and chain.residue_of_atom is not None:
            names = for_each(chain.atoms.name, lambda own: _SYNONYMS.get(own, own).encode(), NAME)
            elements = chain.atoms.elements()
            rows = np.flatnonzero((elements != b"H") & (elements != b"D"))
            if chain.atoms.altloc.view(np.uint8).any():
                kind = np.unique(names[rows], return_inverse=True)[1]
                keys = chain.residue_of_atom[rows] * len(rows) + kind
                rows = rows[np.sort(np.unique(keys, return_index=True)[1])]
            self.residue, self.name = chain.residue_of_atom[rows], names[rows]
            self.xyz = chain.atoms.position[rows]


def check_reference(chain: Chain) -> None:
    if len(chain) > MAX_RESIDUES:
        raise InputError(
            f"the reference has {len(chain):,} residues, and assess takes at most "
            f"{MAX_RESIDUES:,}; cut it into parts"
        )


class Reference:
    def __init__(self, domains: Segmentation) -> None:
        self.domains, self.chain = domains, domains.chain
        check_reference(self.chain)
        self._atoms = _HeavyAtoms(self.chain)
        self._names = np.unique(self._atoms.name.view(np.uint64))
        self._labels = domains.labels[self._atoms.residue]

    def __getstate__(self) -> dict[str, Any]:
        """A worker finds the distances again sooner than it would receive them."""
        return {key: value for key, value in vars(self).items() if key != "_distances"}

    @cached_property
    def _distances(self) -> LocalDistances:
        return LocalDistances(self._atoms.xyz, self._atoms.residue, self._labels)

    def describe(self) -> AssessedReference:
        return {
            "file": self.chain.file,
            "chain": self.chain.name,
            "length": len(self.chain),
            "origin": self.domains.origin,
            "ranges": str(self.domains),
            "domains": [
                {"number": d.number, "ranges": d.ranges, "size": d.size, "colour": d.colour}
                for d in self.domains.domains
            ],
            "notes": list(self.domains.notes),
            "finer_domains": next((len(own.domains) for own in self.domains.levels[1:]), None),
        }

    def atoms_of(self, copy: Copy) -> Floats:
        """The model's place for each heavy atom of the reference; NaN where it has none."""
        atoms, place = _HeavyAtoms(copy.chain), np.full(len(copy.chain), -1)
        place[copy.own] = copy.theirs
        kind = self._names.searchsorted(atoms.name.view(np.uint64)).clip(0, len(self._names) - 1)
        usable = (self._names[kind] == atoms.name.view(np.uint64)) & (place[atoms.residue] >= 0)
        ours, theirs = (np.array(list(c.parent_sequence)) for c in (self.chain, copy.chain))
        mutated = (ours[place] != theirs) & (theirs != "N") & (ours[place] != "N")
        if mutated.any():  # atoms of two different bases may share a name, but nothing else
            backbone = for_each(
                atoms.name, lambda own: "'" in own or own.encode() in _SHARED_BY_ALL
            )
            usable &= backbone | ~mutated[atoms.residue]
        table = np.full((len(self.chain), len(self._names)), -1)
        table[place[atoms.residue[usable]], kind[usable]] = np.flatnonzero(usable)
        rows = table[
            self._atoms.residue, self._names.searchsorted(self._atoms.name.view(np.uint64))
        ]
        if (rows >= 0).sum() < 3:
            raise InputError("it shares fewer than three atoms with the reference")
        return np.where((rows >= 0)[:, None], atoms.xyz[rows], np.nan)

    def fit(self, xyz: Floats, label: int | None = None) -> Move | None:
        """What lays the model on the reference, by one domain or by all."""
        rows = self._rows(xyz, label)
        return best_fit(xyz[rows], self._atoms.xyz[rows]) if rows.sum() >= 3 else None

    def _rows(self, xyz: Floats, label: int | None) -> Mask:
        return ~np.isnan(xyz[:, 0]) & (label is None or self._labels == label)

    def assess(self, copy: Copy) -> AssessedModel:
        xyz, count = self.atoms_of(copy), len(self.domains.domains)
        lddt, each = self._distances.scores(xyz)
        fits = [self.fit(xyz, label) for label in range(count)]
        whole = self._closeness(copy, xyz, None, self.fit(xyz), lddt)
        alone = count == 1 and self.domains.labels.min() == 0
        domains: list[DomainCloseness] = [
            {
                "number": k + 1,
                **(whole if alone else self._closeness(copy, xyz, k, fits[k], each[k])),
            }
            for k in range(count)
        ]
        placements = [
            p for pair in self.domains.contacts if (p := self._placement(xyz, fits, pair))
        ]
        return {
            "file": copy.chain.file,
            "model": copy.chain.model,
            "chain": copy.chain.name,
            "rank": 0,
            **whole,
            "verdict": self._verdict(copy, whole, domains, placements),
            "domains": domains,
            "placements": placements,
        }

    def _closeness(
        self, copy: Copy, xyz: Floats, label: int | None, fit: Move | None, lddt: float | None
    ) -> Closeness:
        inside = np.ones(len(self.chain), bool) if label is None else self.domains.labels == label
        rows = self._rows(xyz, label)
        # A reduced model has no C3′, so the next atom that both have stands in.
        options = (
            rows & (self._atoms.name == a.encode()) for a in MOLECULES[self.chain.molecule].atoms
        )
        matched = int(inside[copy.theirs].sum())
        points = next((own for own in options if own.sum() >= max(3, matched / 2)), None)
        score = None
        if points is not None:
            score = tm_score(
                xyz[points], self._atoms.xyz[points], int(inside.sum()), self.chain.molecule
            )
        return {
            "matched": matched,
            "rmsd": None if fit is None else round(rmsd(fit(xyz[rows]), self._atoms.xyz[rows]), 3),
            "tm_score": None if score is None else round(score, 4),
            "lddt": None if lddt is None else round(lddt, 5),
            "pairs_kept": self._pairs_kept(copy, inside),
        }

    def _pairs_kept(self, copy: Copy, inside: Mask) -> float | None:
        place: Ints = np.full(len(self.chain), -1)
        place[copy.theirs] = copy.own
        pairs = np.sort(place[self.chain.base_pairs[inside[self.chain.base_pairs].all(axis=1)]])
        if not len(pairs := pairs[pairs[:, 0] >= 0]):
            return None
        partner = np.full(len(copy.chain), -1)
        partner[copy.chain.base_pairs[:, 0]] = copy.chain.base_pairs[:, 1]
        return round(float((partner[pairs[:, 0]] == pairs[:, 1]).mean()), 4)

    def _placement(
        self, xyz: Floats, fits: list[Move | None], pair: tuple[int, int]
    ) -> Placement | None:
        """How the smaller domain lies when the larger is fitted."""
        fitted, moved = sorted(pair, key=lambda label: -self.domains.domains[label].size)
        if (anchor := fits[fitted]) is None or (own := fits[moved]) is None:
            return None
        centre = xyz[self._rows(xyz, moved)].mean(axis=0, keepdims=True)
        return {
            "fitted": fitted + 1,
            "moved": moved + 1,
            "angle": round(float(Move(anchor.rotation.T @ own.rotation, own.shift).angle), 1),
            "shift": round(rmsd(anchor(centre), own(centre)), 2),
        }

    def _verdict(
        self,
        copy: Copy,
        whole: Closeness,
        domains: list[DomainCloseness],
        placements: list[Placement],
    ) -> str:
        def is_right(own: Closeness) -> bool:
            close = own["rmsd"] is not None and own["rmsd"] <= CLOSE
            return close or (own["tm_score"] or 0) >= SAME_FOLD[self.chain.molecule]

        def naming(flaw: str, flawed: list[DomainCloseness]) -> str:
            return f"{flaw} in {', '.join(str(own['number']) for own in flawed)}"

        sizes = [own.size for own in self.domains.domains]
        lacking = [own for own, size in zip(domains, sizes) if own["matched"] < COMPLETE * size]
        # The TM-score falls with every residue left out, so it cannot condemn a fragment.
        wrong = [
            own
            for own, size in zip(domains, sizes)
            if not is_right(own) and (own["lddt"] or 0) < INTACT and 2 * own["matched"] >= size
        ]
        if wrong:
            everywhere = len(wrong) == len(domains) and not is_right(whole)
            return "wrong fold" if everywhere else naming("wrong fold", wrong)
        bent = [
            own
            for own, domain in zip(domains, self.domains.domains)
            if (own["rmsd"] or 0) > max(CLOSE, DISTORTED * domain.radius_of_gyration)
        ]
        if bent:
            return naming("distorted", bent)
        if lacking:
            return "incomplete" if len(lacking) == len(domains) else naming("incomplete", lacking)
        if len(np.unique(self.chain.strands[copy.theirs])) <= self.chain.strands[-1]:
            return "incomplete"
        misplaced = any(own["angle"] > TURNED or own["shift"] > SHIFTED for own in placements)
        misplaced |= len(domains) > 1 and not is_right(whole)
        return "right domains, misplaced" if misplaced else "right"
