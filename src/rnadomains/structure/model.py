"""One model of a structure: its residues, made whole, and the chains that they form."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints
from .annotation import Annotation
from .atoms import Frame
from .periodic import made_whole
from .polymer import find_chains
from .residues import Residues


class Model:
    def __init__(self, number: int, frame: Frame, annotation: Annotation) -> None:
        self.number, self.annotation = number, annotation
        self.residues = Residues(frame.atoms)
        self._chains: dict[str, dict[str, Ints]] = {}
        if frame.box is not None:
            self._make_whole(frame.box)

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
