"""A chain: its residues in file order, with one point each."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask, nearest_marked
from ..errors import InputError
from .atoms import Atoms, text
from .chemistry import MOLECULES, letter
from .polymer import joined
from .residues import Residues

MAX_RESIDUES = 100_000
_MAX_COORDINATE = 1e9  # Å; squares and sums of anything smaller stay exact enough
_BACKBONE = [b"P", b"OP1", b"OP2", b"OP3", b"O1P", b"O2P", b"O3P", b"N", b"CA", b"C", b"O", b"OXT"]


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
        return cls("", residues, xyz, [MOLECULES[molecule].atoms[0]] * len(xyz), molecule=molecule)

    @cached_property
    def placed(self) -> Mask:
        """Which residues have a point of their own."""
        if "" not in self.atoms_used:
            return np.ones(len(self), bool)
        return np.array(self.atoms_used) != ""

    @cached_property
    def sequence(self) -> str:
        if self.atoms is None:
            return "N" * len(self)
        return "".join(map(letter, text(self.atoms.residue_name[self.first_atoms])))

    @cached_property
    def first_atoms(self) -> Ints:
        """The row in `atoms` at which each residue starts."""
        assert self.residue_of_atom is not None
        return np.searchsorted(self.residue_of_atom, np.arange(len(self)))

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


def build_chain(
    residues: Residues, parts: dict[str, Ints], molecule: str, atom: str | None, file: str
) -> Chain:
    """One Chain from the residues of one chain id, or of several taken as one molecule."""
    members = np.concatenate(list(parts.values()))
    check_length(len(members))
    first = residues.first[members]
    ids = [f"{number}{code}" for number, code in zip(first.number.tolist(), text(first.insertion))]
    if len(parts) > 1:
        ids = [f"{chain}:{residue}" for chain, residue in zip(text(first.chain), ids)]
    atoms = residues.atoms[residues.rows(members)]
    residue_of_atom = np.repeat(np.arange(len(members)), residues.size[members])
    _check_finite(atoms.position, residue_of_atom, ids)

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
    links = joined(residues, members, MOLECULES[molecule])
    return Chain(
        name=name,
        residues=ids,
        coordinates=residues.atoms.position[rows[placed][nearest_marked(placed)]],
        atoms_used=np.where(placed, np.array(preferred)[choice], "").tolist(),
        breaks=(np.flatnonzero(~links) + 1).tolist(),
        file=file,
        model=int(first.model[0]),
        molecule=molecule,
        atom=atom,
        atoms=atoms,
        residue_of_atom=residue_of_atom,
    )


def check_length(count: int) -> None:
    if count > MAX_RESIDUES:
        raise InputError(
            f"the chain has {count:,} residues and the limit is {MAX_RESIDUES:,}; cut it into parts"
        )


def _check_finite(xyz: Floats, residue_of_row: Ints, ids: list[str]) -> None:
    usable = np.abs(xyz) < _MAX_COORDINATE
    if not usable.all():
        residue = ids[residue_of_row[usable.all(axis=1).argmin()]]
        raise InputError(f"residue {residue} has non-finite coordinates; repair or remove it")
