"""The ligands and ions that lie on a chain."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, runs
from ..geometry import close_pairs
from .atoms import Atoms
from .chain import Chain
from .periodic import made_whole, nearest_image

_BOUND = 6.0  # Å; a hydrated ion lies within this


def bound_ligands(chain: Chain, candidates: Ints) -> tuple[Atoms, Ints] | None:
    """The atoms of those that touch these positions, and for each atom the one touched closest."""
    if chain.source is None or chain.atoms is None or chain.residue_of_atom is None:
        return None
    residues = chain.source.model.residues
    rows = residues.rows(chain.source.model.ligands())
    rows = rows[np.isfinite(residues.atoms.position[rows]).all(axis=1)]
    if not len(rows) or not len(candidates):
        return None
    xyz, ligand = residues.atoms.position[rows], residues.of_atom[rows]
    if (box := chain.source.model.box) is not None:  # the chain was made whole, so they follow it
        for start, stop in runs(ligand):
            xyz[start:stop] = made_whole(xyz[start:stop], box)
            xyz[start:stop] += nearest_image(xyz[start:stop], chain.coordinates, box)[0]
    usable = np.flatnonzero(np.isin(chain.residue_of_atom, candidates))
    one, other, squares = close_pairs(np.vstack([xyz, chain.atoms.position[usable]]), _BOUND)
    touching = np.flatnonzero((one < len(rows)) & (other >= len(rows)))
    touching = touching[np.argsort(-squares[touching], kind="stable")]  # the closest is set last
    nearest = np.full(len(residues), -1)
    nearest[ligand[one[touching]]] = chain.residue_of_atom[usable[other[touching] - len(rows)]]
    bound = nearest[ligand] >= 0
    return replace(residues.atoms[rows[bound]], position=xyz[bound]), nearest[ligand[bound]]
