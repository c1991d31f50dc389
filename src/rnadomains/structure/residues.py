"""One model's atoms, grouped into residues."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..secondary.bases import BASE_ATOMS
from .atoms import Atoms, code, for_each
from .chemistry import MOLECULES, SUGAR_SUBSTITUENTS, is_water

# A residue has one of each, so a second that lies elsewhere belongs to another residue.
_LANDMARKS = ("C3'", "P", "C4'", "C1'", "CA")
_ANOTHER_RESIDUE = 3.0  # Å
_WIDEST_RESIDUE = 16.0
_USUAL = sorted({*_LANDMARKS, *BASE_ATOMS, *MOLECULES["rna"].atoms, *SUGAR_SUBSTITUENTS}, key=code)
_CODES = np.array(list(map(code, _USUAL)))


class Residues:
    """Residues in file order. Two with one number are one only as alternative locations."""

    def __init__(self, atoms: Atoms) -> None:
        self._group(atoms, _starts(atoms))
        if self._crowded().any():
            # gemmi gathers residues of one number and name; serial numbers give the order back.
            if len(np.unique(atoms.serial)) == len(atoms):
                atoms = atoms[np.argsort(atoms.serial)]
            self._group(atoms, _starts(atoms))
            self._group(atoms, self._split_at_repeats())
        self._gather_strays()

    def __len__(self) -> int:
        return len(self.start)

    def _group(self, atoms: Atoms, starts: Mask) -> None:
        self.atoms = atoms
        self.start = np.flatnonzero(starts)
        self.size = np.concatenate([self.start[1:], [len(atoms)]]) - self.start
        self.of_atom = np.repeat(np.arange(len(self.start)), self.size)
        self.first = atoms[self.start]
        # One pass over the atoms finds those that are asked for most.
        names = atoms.name.view(np.uint64)
        kind = _CODES.searchsorted(names)
        self._kind = np.where(_CODES.take(kind, mode="clip") == names, kind, len(_CODES))
        self._table = np.full((len(_CODES) + 1, len(self.start)), -1)
        cells = self._kind * len(self.start) + self.of_atom
        self._table.ravel()[cells[::-1]] = np.arange(len(atoms))[::-1]
        self._found: dict[str, Ints] = dict(zip(_USUAL, self._table))

    def _named(self, name: str) -> Ints:
        return np.flatnonzero(self.atoms.name.view(np.uint64) == code(name))

    def find(self, name: str) -> Ints:
        """The row of each residue's first atom of this name, or −1."""
        if name not in self._found:
            rows = self._named(name)[::-1]
            self._found[name] = np.full(len(self), -1)
            self._found[name][self.of_atom[rows]] = rows
        return self._found[name]

    def positions(self, names: Sequence[str], members: Ints) -> Floats:
        """(members, names, 3); NaN where a residue lacks an atom."""
        rows = np.array([self.find(name) for name in names]).take(members, axis=1).T
        xyz = self.atoms.position.take(rows, axis=0)
        xyz[rows < 0] = np.nan
        return xyz

    def has(self, *names: str) -> Mask:
        """Which residues have any of these atoms."""
        return np.maximum.reduce([self.find(name) for name in names]) >= 0

    def position(self, name: str) -> Floats:
        """Where each residue has this atom; NaN where it does not."""
        rows = self.find(name)
        return np.where((rows >= 0)[:, None], self.atoms.position[rows], np.nan)

    def rows(self, members: Ints) -> Ints:
        """The atom rows of these residues."""
        size = self.size[members]
        return np.repeat(self.start[members] - (size.cumsum() - size), size) + np.arange(size.sum())

    def _gather_strays(self) -> None:
        """Atoms listed apart from their residue, as added hydrogens often are, go back to it."""
        first, atoms = self.first, self.atoms
        if (first.number[1:] > first.number[:-1]).all():
            return
        solute = np.flatnonzero(~for_each(first.residue_name, is_water, bool))
        columns = (first.chain, first.segment, first.number, first.insertion, first.residue_name)
        earlier: dict[tuple[object, ...], list[int]] = {}
        names: dict[int, set[tuple[bytes, bytes]]] = {}
        home = np.arange(len(self))

        def named(residue: int) -> set[tuple[bytes, bytes]]:
            rows = slice(self.start[residue], self.start[residue] + self.size[residue])
            if residue not in names:
                names[residue] = set(zip(atoms.name[rows].tolist(), atoms.altloc[rows].tolist()))
            return names[residue]

        for residue, *key in zip(solute.tolist(), *(c[solute].tolist() for c in columns)):
            same = earlier.setdefault(tuple(key), [])
            if hosts := [other for other in same[-50:] if named(other).isdisjoint(named(residue))]:
                gaps = np.linalg.norm(first.position[hosts] - first.position[residue], axis=1)
                if len(same) == 1 or gaps.min() < _WIDEST_RESIDUE:
                    home[residue] = host = hosts[gaps.argmin()]
                    names[host] |= names.pop(residue)
                    continue
            same.append(residue)
        if (home != np.arange(len(self))).any():
            order = np.argsort(home[self.of_atom], kind="stable")
            self._group(atoms[order], np.diff(home[self.of_atom[order]], prepend=-1) != 0)

    def _crowded(self) -> Mask:
        crowded = np.zeros(len(self), bool)
        counts = np.bincount(self._kind, minlength=len(_CODES))[: len(_CODES)]
        repeated = counts > (self._table[:-1] >= 0).sum(axis=1)
        for name in (name for name in _LANDMARKS if repeated[_USUAL.index(name)]):
            rows = self._named(name)
            twice = np.flatnonzero(np.diff(self.of_atom[rows]) == 0)
            if len(twice):
                one, two = rows[twice], rows[twice + 1]
                gap = np.linalg.norm(self.atoms.position[one] - self.atoms.position[two], axis=1)
                apart = (gap > _ANOTHER_RESIDUE) & (
                    self.atoms.altloc[one] == self.atoms.altloc[two]
                )
                crowded[self.of_atom[one[apart]]] = True
        return crowded

    def _split_at_repeats(self) -> Mask:
        starts = np.zeros(len(self.atoms), bool)
        starts[self.start] = True
        seen: set[tuple[bytes, bytes]] = set()
        for row in self.rows(np.flatnonzero(self._crowded())).tolist():
            atom = (self.atoms.name[row], self.atoms.altloc[row])
            if starts[row] or atom in seen:
                starts[row], seen = True, set()
            seen.add(atom)
        return starts


def _starts(atoms: Atoms) -> Mask:
    def changes(column: np.ndarray) -> Mask:
        return column[1:] != column[:-1]

    alternative = atoms.altloc.view(np.uint8) != 0
    renamed = changes(atoms.residue_name.view(np.uint64)) & ~alternative[1:]
    moved = changes(atoms.chain.view(np.uint64)) | changes(atoms.insertion.view(np.uint8))
    moved |= changes(atoms.segment.view(np.uint64))
    return np.concatenate([[True], changes(atoms.number) | moved | renamed])
