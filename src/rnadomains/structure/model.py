"""One model of a structure: its residues, made whole, their chains and their base pairs."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from ..arrays import Ints
from ..secondary.bases import BASE_ATOMS, base_letters
from .annotation import Annotation
from .assembly import assembled
from .atoms import NO_POLYMER, UNSTATED, Atoms, Frame, for_each, text
from .chemistry import MOLECULES, is_amino_acid, is_nucleotide, is_water, letter
from .pairing import partners
from .periodic import are_cut, made_whole
from .polymer import find_chains
from .residues import Residues

_LEAST_PAIRS = 3  # fewer between two chains are a contact, as in a crystal


def _placed(atoms: Atoms) -> Atoms:
    """Builders such as psfgen and CHARMM put the atoms that they lack at 0, 0, 0 or at 9999."""
    x, y, z = atoms.position.T
    rows = np.flatnonzero(x == y)
    rows = rows[(x[rows] == z[rows]) & ((x[rows] == 0) | (np.abs(x[rows]) // 1 == 9999))]
    return atoms[np.delete(np.arange(len(atoms)), rows)] if 1 < len(rows) < len(atoms) else atoms


class Model:
    def __init__(
        self, number: int, frame: Frame, annotation: Annotation, assembly: str | None
    ) -> None:
        frame = frame._replace(atoms=_placed(frame.atoms))
        if assembly is not None:
            frame, annotation = assembled(frame, annotation, assembly)
        self.number, self.annotation, self.assembly = number, annotation, assembly
        self.residues = Residues(frame.atoms)
        self._chains: dict[str, dict[str, Ints]] = {}
        self.box = None
        if frame.box is not None and (annotation.cell_is_a_box or self._is_cut_by(frame.box)):
            self.box = frame.box
            self._make_whole(frame.box)

    def _is_cut_by(self, box: np.ndarray) -> bool:
        first, members = self.residues.first, np.arange(len(self.residues))
        following = (np.diff(first.number) == 1) & (first.chain[1:] == first.chain[:-1])
        steps = np.diff(self.residues.positions(("C3'", "CA"), members), axis=0)
        return are_cut(steps[following].reshape(-1, 3), box)

    def _make_whole(self, box: np.ndarray) -> None:
        atoms = self.residues.atoms
        rows = self.residues.rows(np.flatnonzero(self.residues.has("C3'", "C4'", "P", "CA")))
        rows = rows[np.isfinite(atoms.position[rows]).all(axis=1)]
        if len(rows) > 1:
            molecule = atoms.chain[rows].view(np.uint64) ^ atoms.segment[rows].view(np.uint64) << 8
            position = atoms.position.copy()
            position[rows] = made_whole(position[rows], box, molecule)
            self.residues.atoms = replace(atoms, position=position)

    def chains(self, molecule: str) -> dict[str, Ints]:
        """The residues of each chain of this kind."""
        if molecule not in self._chains:
            self._chains[molecule] = find_chains(self.residues, self.annotation, molecule)
        return self._chains[molecule]

    @cached_property
    def partner(self) -> Ints:
        """For every residue, the one that it pairs with, or −1."""
        return partners(self.residues, list(self.chains("rna").values()))

    def partner_given(self, members: Ints) -> Ints:
        """The same, with the chains of these residues taken as one molecule."""
        others = [own for own in self.chains("rna").values() if own[0] not in members]
        return partners(self.residues, [members, *others]) if others else self.partner

    def chain_ids(self, members: Ints) -> list[str]:
        ids = self.residues.first.chain.astype(object)
        for name, own in self.chains("rna").items():
            ids[own] = name.encode("latin-1")
        return text(ids[members])

    def paired_sets(self) -> list[list[str]]:
        """The RNA chains, with those that base pairs join together."""
        chains = self.chains("rna")
        owner = np.full(len(self.partner) + 1, -1)
        for index, members in enumerate(chains.values()):
            owner[members] = index
        links = Counter(zip(owner[:-1].tolist(), owner[self.partner].tolist()))
        group = np.arange(len(chains))
        for (one, other), count in links.items():
            if min(one, other) >= 0 and count >= _LEAST_PAIRS:
                group[group == group[other]] = group[one]
        return [list(compress(chains, group == own)) for own in dict.fromkeys(group.tolist())]

    def sequence(self, members: Ints, molecule: str) -> str:
        """A modified residue is its parent in lower case: by name, by the file, or by its atoms."""
        parents = self.annotation.parents

        def spelled(name: str) -> str:
            return letter(parents.get(name, "")).lower() if letter(name) == "x" else letter(name)

        letters = for_each(self.residues.first.residue_name[members], spelled, "S1").view(np.uint8)
        if molecule == "rna" and (unknown := letters == ord("x")).any():
            found = base_letters(self.residues.positions(BASE_ATOMS, members[unknown]))
            letters[unknown] = np.where(found, found + ord("a") - ord("A"), ord("x"))
        return letters.tobytes().decode()

    def ligands(self) -> Ints:
        """The residues that are no polymer and no water."""
        first = self.residues.first
        monomer = for_each(first.residue_name, lambda n: is_nucleotide(n) or is_amino_acid(n), bool)
        free = (first.entity == NO_POLYMER) | (first.entity == UNSTATED) & (first.hetero | ~monomer)
        for molecule in MOLECULES:
            for members in self.chains(molecule).values():
                free[members] = False
        return np.flatnonzero(free & ~for_each(first.residue_name, is_water, bool))
