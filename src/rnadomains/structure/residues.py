"""One model's atoms, grouped into residues."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from .atoms import Atoms, code

# A residue has one of each, so a second that lies elsewhere belongs to another residue.
_LANDMARKS = ("C3'", "P", "C4'", "C1'", "CA")
_ANOTHER_RESIDUE = 3.0  # Å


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

    def __len__(self) -> int:
        return len(self.start)

    def _group(self, atoms: Atoms, starts: Mask) -> None:
        self.atoms = atoms
        self.start = np.flatnonzero(starts)
        self.size = np.diff(self.start, append=len(atoms))
        self.of_atom = np.repeat(np.arange(len(self.start)), self.size)
        self.first = atoms[self.start]
        self._found: dict[str, Ints] = {}

    def _named(self, name: str) -> Ints:
        return np.flatnonzero(self.atoms.name.view(np.uint64) == code(name))

    def find(self, name: str) -> Ints:
        """The row of each residue's first atom of this name, or −1."""
        if name not in self._found:
            rows = self._named(name)[::-1]
            self._found[name] = np.full(len(self), -1)
            self._found[name][self.of_atom[rows]] = rows
        return self._found[name]

    def has(self, *names: str) -> Mask:
        """Which residues have any of these atoms."""
        return np.any([self.find(name) >= 0 for name in names], axis=0)

    def position(self, name: str) -> Floats:
        """Where each residue has this atom; NaN where it does not."""
        rows = self.find(name)
        return np.where((rows >= 0)[:, None], self.atoms.position[rows], np.nan)

    def rows(self, members: Ints) -> Ints:
        """The atom rows of these residues."""
        size = self.size[members]
        return np.repeat(self.start[members] - (size.cumsum() - size), size) + np.arange(size.sum())

    def _crowded(self) -> Mask:
        crowded = np.zeros(len(self), bool)
        for name in _LANDMARKS:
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
    return np.concatenate([[True], changes(atoms.number) | moved | renamed])
