"""A chain: its residues in file order, with one point each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, nearest_marked, runs
from ..errors import InputError
from ..geometry import lengths
from ..secondary.backbone import pairs_from_backbone
from ..secondary.stems import dot_bracket
from .annotation import Entity
from .atoms import NAME, Atoms, text
from .chemistry import MOLECULES, parent_letter
from .matching import place_in_entity
from .model import Model
from .polymer import joined

MAX_RESIDUES = 100_000
BLANK_ID = "_"
_MAX_COORDINATE = 1e9  # Å; squares and sums of anything smaller stay exact enough
_TORN = 28.0  # Å between two atoms of one residue
_BACKBONE = [b"P", b"OP1", b"OP2", b"OP3", b"O1P", b"O2P", b"O3P", b"N", b"CA", b"C", b"O", b"OXT"]


class _Spelled(NamedTuple):
    residues: list[str]
    sequence: str
    breaks: list[int]


class Source(NamedTuple):
    """Where a chain lies in its model, which also has its partners and ligands."""

    model: Model
    members: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Chain:
    """Residues are named by author number and insertion code: "12", "-3", "190A".

    Where several chains are taken as one molecule, they carry the chain too: "B:12".
    """

    name: str
    residues: list[str]
    coordinates: Floats  # (n, 3), Å; a residue with no usable atom has its neighbour's
    atoms_used: list[str]  # the atom behind each point; "" for a neighbour's
    breaks: list[int] = field(default_factory=list)  # residues not joined to the one before
    file: str = ""
    model: int = 1
    molecule: str = "rna"
    atom: str | None = None  # the atom that was asked for, if any
    atoms: Atoms | None = None
    residue_of_atom: Ints | None = None
    plddt: Floats | None = None  # (n,), 0 to 100
    pae: Floats | None = None  # (n, n), Å
    notes: tuple[str, ...] = ()
    assembly: str | None = None
    entities: dict[str, Entity] = field(default_factory=dict)  # by chain id
    source: Source | None = None

    @property
    def molecule_name(self) -> str:
        """What the file calls it."""
        return " + ".join(dict.fromkeys(own.name for own in self.entities.values() if own.name))

    def __len__(self) -> int:
        return len(self.residues)

    def __repr__(self) -> str:
        return f"<Chain {self.name!r} of {self.file or 'coordinates'}: {len(self)} residues>"

    @classmethod
    def from_coordinates(cls, coordinates: Any, molecule: str = "rna") -> Chain:
        """A chain numbered from 1."""
        try:
            xyz = np.array(coordinates, float)
        except (TypeError, ValueError) as error:
            raise InputError(
                "expected a chain from rnadomains.read, or an (n, 3) array of numbers"
            ) from error
        if xyz.ndim != 2 or xyz.shape[1] != 3 or not len(xyz):
            raise InputError(f"coordinates must have shape (n, 3) with n ≥ 1; got {xyz.shape}")
        check_length(len(xyz))
        residues = list(map(str, range(1, len(xyz) + 1)))
        _check_finite(xyz, np.arange(len(xyz)), residues)
        _check_unit(xyz)
        kind = MOLECULES[molecule]
        breaks = np.flatnonzero(lengths(np.diff(xyz, axis=0)) > kind.step) + 1
        return cls(
            "", residues, xyz, [kind.atoms[0]] * len(xyz), breaks.tolist(), molecule=molecule
        )

    @cached_property
    def placed(self) -> Mask:
        """Which residues have a point of their own."""
        if "" not in self.atoms_used:
            return np.ones(len(self), bool)
        return np.array(self.atoms_used) != ""

    @cached_property
    def sequence(self) -> str:
        """One letter per residue; a modified one is its parent in lower case."""
        if self.source is None:
            return "N" * len(self)
        return self.source.model.sequence(self.source.members, self.molecule)

    @cached_property
    def parent_sequence(self) -> str:
        """In upper case, as it would be ordered."""
        if "x" not in self.sequence or self.atoms is None:
            return self.sequence.upper()
        names = text(self.atoms.residue_name[self.first_atoms])
        return "".join(
            parent_letter(name, self.molecule) if own == "x" else own.upper()
            for own, name in zip(self.sequence, names)
        )

    @cached_property
    def unresolved(self) -> tuple[dict[int, str], dict[int, str]]:
        """The entity's letters that are missing before a position, and after a chain id's last."""
        before, after = {}, {}
        owners = self.atoms.chain[self.first_atoms] if self.atoms else np.zeros(0)
        for (start, stop), entity in zip(runs(owners), self.entities.values()):
            if len(entity.sequence) <= stop - start or self.source is None:
                continue
            parents = self.source.model.annotation.parents
            full = "".join(parent_letter(parents.get(n, n), self.molecule) for n in entity.sequence)
            breaks = [at - start for at in self.breaks if start < at < stop]
            seen = _Spelled(self.residues[start:stop], self.parent_sequence[start:stop], breaks)
            if (places := place_in_entity(seen, full)) is not None:
                ends = [-1, *places.tolist()]
                for at in np.flatnonzero(np.diff(ends) > 1).tolist():
                    before[start + at] = full[ends[at] + 1 : ends[at + 1]].lower()
                after[stop - 1] = full[ends[-1] + 1 :].lower()
        return before, after

    @cached_property
    def base_pairs(self) -> Ints:
        """Watson–Crick and G·U pairs as (k, 2) positions in `residues`, i < j, sorted."""
        if self.molecule != "rna":
            return np.empty((0, 2), int)
        if self.source is None:
            joined = np.bincount(self.breaks, minlength=len(self))[1:] == 0
            return pairs_from_backbone(self.coordinates, joined)
        first = np.flatnonzero(self._partners > np.arange(len(self)))
        return np.column_stack([first, self._partners[first]])

    @cached_property
    def _partners(self) -> Ints:
        """Each residue's partner: a position, −1 for none, or −2 in another chain."""
        if self.source is None or self.molecule != "rna":
            return np.full(len(self), -1)
        model, members = self.source
        position = np.append(np.full(len(model.residues), -2), -1)
        position[members] = np.arange(len(self))
        return position[self._partners_in_model]

    @cached_property
    def _partners_in_model(self) -> Ints:
        assert self.source is not None
        model, members = self.source
        partner = model.partner[members]
        if len(self.entities) > 1 and not np.isin(partner[partner >= 0], members).all():
            return model.partner_given(members)[members]
        return partner

    @property
    def paired_outside(self) -> Mask:
        """Which residues pair with another chain."""
        return self._partners == -2

    @cached_property
    def partner_chains(self) -> dict[str, Ints]:
        """The other chains that this one pairs with, and its positions that do."""
        positions = np.flatnonzero(self.paired_outside)
        if self.source is None or not len(positions):
            return {}
        ids = np.array(self.source.model.chain_ids(self._partners_in_model[positions]))
        return {name: positions[ids == name] for name in dict.fromkeys(ids.tolist())}

    @cached_property
    def dot_bracket(self) -> str:
        return dot_bracket(self.base_pairs, len(self))

    @cached_property
    def first_atoms(self) -> Ints:
        """The row in `atoms` at which each residue starts."""
        assert self.residue_of_atom is not None
        return np.searchsorted(self.residue_of_atom, np.arange(len(self)))

    @cached_property
    def strands(self) -> Ints:
        """Each residue's strand, from 0. Most breaks are only gaps or poor geometry."""
        starts = np.zeros(len(self), int)
        if self.source is not None and self.atoms is not None and self.breaks:
            (model, members), at = self.source, np.array(self.breaks)
            before, after = (self.atoms[self.first_atoms[own]] for own in (at - 1, at))
            terminated = np.not_equal(
                *(np.searchsorted(model.annotation.terminators, a.serial) for a in (before, after))
            )
            gap = lengths(self.coordinates[at] - self.coordinates[at - 1])
            # Simulation files number their strands on, and start each without a phosphate.
            is_end = ~model.residues.has("P")[members[at]] | (
                gap > 2 * MOLECULES[self.molecule].step
            )
            step = after.number - before.number
            anew = terminated | (step < 0) | ((step <= 1) & is_end)
            starts[at] = anew & ~np.isin(at, [*self.unresolved[0]]) | (after.chain != before.chain)
        return starts.cumsum()

    def atom_counts(self) -> dict[str, int]:
        """How many residues each atom stands for."""
        return {atom or "neighbour": count for atom, count in Counter(self.atoms_used).items()}

    def with_atom(self, atom: str) -> Chain:
        """The chain with this atom as each residue's point, wherever a residue has it."""
        if self.atoms is None or self.residue_of_atom is None:
            return self
        rows = np.flatnonzero(self.atoms.name == atom.encode())[::-1]
        coordinates, used = self.coordinates.copy(), np.array(self.atoms_used, object)
        coordinates[self.residue_of_atom[rows]] = self.atoms.position[rows]
        used[self.residue_of_atom[rows]] = atom
        return replace(self, coordinates=coordinates, atoms_used=used.tolist(), atom=atom)

    def side_points(self) -> Floats:
        """The centroid of each base or side chain; the residue's own point where it has none."""
        if self.atoms is None or self.residue_of_atom is None:
            return self.coordinates
        names, index = np.unique(self.atoms.name.view(np.uint64), return_inverse=True)
        is_side = [
            b"'" not in name and name not in _BACKBONE and not name.lstrip(b"123").startswith(b"H")
            for name in names.view(self.atoms.name.dtype).tolist()
        ]
        rows = np.flatnonzero(np.array(is_side)[index])
        owner = self.residue_of_atom[rows]
        count = np.bincount(owner, minlength=len(self))[:, None]
        sums = [np.bincount(owner, axis[rows], len(self)) for axis in self.atoms.position.T]
        return np.where(count > 0, np.column_stack(sums) / np.maximum(count, 1), self.coordinates)


def shown_id(chain: str | None) -> str:
    """A chain id as people read and type it."""
    return chain or BLANK_ID


def build_chain(
    model: Model, parts: dict[str, Ints], molecule: str, atom: str | None, file: str
) -> Chain:
    """One Chain from the residues of one chain id, or of several taken as one molecule."""
    residues, members = model.residues, np.concatenate(list(parts.values()))
    check_length(len(members))
    first = residues.first[members]
    ids = [f"{number}{code}" for number, code in zip(first.number.tolist(), text(first.insertion))]
    owners = np.repeat([name.encode("latin-1") for name in parts], list(map(len, parts.values())))
    if len(parts) > 1:
        ids = [f"{chain}:{residue}" for chain, residue in zip(text(owners), ids)]
    residue_of_atom = np.repeat(np.arange(len(members)), residues.size[members])
    rows = residues.rows(members)
    is_one_run = (members[1:] - members[:-1] == 1).all()
    atoms = residues.atoms[slice(rows[0], rows[-1] + 1) if is_one_run else rows]
    atoms = replace(atoms, chain=owners.astype(NAME)[residue_of_atom])
    lines = atoms.serial if model.annotation.serials_are_lines else None
    _check_finite(atoms.position, residue_of_atom, ids, lines)

    name = "+".join(parts)
    if atom and not residues.has(atom)[members].any():
        present = ", ".join(text(np.unique(atoms.name))[:40])
        raise InputError(f"chain {name!r} has no atom named {atom}; its atoms are {present}")
    preferred = (*([atom] if atom else []), *MOLECULES[molecule].atoms)
    options = np.array([residues.find(option)[members] for option in preferred])
    choice = (options >= 0).argmax(axis=0)
    rows = options[choice, np.arange(len(members))]
    placed = rows >= 0
    if not placed.any():
        raise InputError(f"chain {name!r} has no backbone atoms; choose another with --atom")
    points = residues.atoms.position[rows[placed]]
    _check_unit(points)
    if np.abs(np.diff(points, axis=0)).max(initial=0) > _TORN:
        _check_whole(atoms.position, residue_of_atom)
    links = joined(residues, members, MOLECULES[molecule]) & (owners[1:] == owners[:-1])
    return Chain(
        name=name,
        residues=ids,
        coordinates=points if placed.all() else points[nearest_marked(placed)],
        atoms_used=np.where(placed, np.array(preferred)[choice], "").tolist(),
        breaks=(np.flatnonzero(~links) + 1).tolist(),
        file=file,
        model=model.number,
        molecule=molecule,
        atom=atom,
        atoms=atoms,
        residue_of_atom=residue_of_atom,
        assembly=model.assembly,
        entities={name: model.annotation.entity(name, molecule) for name in parts},
        source=Source(model, members),
    )


def check_length(count: int) -> None:
    if count > MAX_RESIDUES:
        raise InputError(
            f"the chain has {count:,} residues and the limit is {MAX_RESIDUES:,}; cut it into parts"
        )


def _check_finite(
    xyz: Floats, residue_of_row: Ints, ids: list[str], lines: Ints | None = None
) -> None:
    usable = np.abs(xyz) < _MAX_COORDINATE
    if not usable.all():
        row = usable.all(axis=1).argmin()
        where = f"residue {ids[residue_of_row[row]]}"
        if lines is not None:
            where = f"line {lines[row]} ({where})"
        raise InputError(f"{where} has non-finite or missing coordinates; repair or remove it")


def _check_whole(xyz: Floats, residue_of_row: Ints) -> None:
    """Residues that are torn along one axis were cut by a box that the file does not give."""
    steps = np.abs(np.diff(xyz, axis=0))
    torn = (steps.ravel() > _TORN).reshape(-1, 3)
    rows = np.flatnonzero(torn[:, 0] | torn[:, 1] | torn[:, 2])
    rows = rows[(residue_of_row[rows] == residue_of_row[rows + 1])]
    if (np.median(steps[rows], axis=1) < _TORN / 4).sum() > 1:
        raise InputError(
            "residues are cut by a periodic box that the file does not give; "
            "make the molecule whole, or save it with its box"
        )


def _check_unit(xyz: Floats) -> None:
    """Residues follow each other at 3.8 to 7 Å, so at a tenth of that in nanometres."""
    steps = lengths(np.diff(xyz[:200], axis=0))
    if len(steps) >= 5 and ((steps > 0.3) & (steps < 0.8)).mean() > 0.7:
        raise InputError(
            f"residues follow each other at {np.median(steps):.2f}, so the coordinates are in "
            "nanometres (nm), not ångströms; multiply them by 10"
        )
