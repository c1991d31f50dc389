"""The ligands and ions that lie on a chain."""

import numpy as np

from ..arrays import Ints
from ..geometry import close_pairs
from .atoms import Atoms
from .chain import Chain

_BOUND = 6.0  # Å; a hydrated ion lies within this


def bound_ligands(chain: Chain, candidates: Ints) -> tuple[Atoms, Ints] | None:
    """Their atoms, and for each the one of these positions that its ligand lies nearest to."""
    if chain.source is None or chain.atoms is None or chain.residue_of_atom is None:
        return None
    residues = chain.source.model.residues
    rows = residues.rows(chain.source.model.ligands())
    rows = rows[np.isfinite(residues.atoms.position[rows]).all(axis=1)]
    if not len(rows) or not len(candidates):
        return None
    xyz, ligand = residues.atoms.position[rows], residues.of_atom[rows]
    one, other, _ = close_pairs(np.vstack([xyz, chain.atoms.position]), _BOUND)
    bound = np.unique(ligand[one[(one < len(rows)) & (other >= len(rows))]])
    usable = np.flatnonzero(np.isin(chain.residue_of_atom, candidates))
    nearest = np.full(len(rows), -1)
    for own in (ligand == residue for residue in bound):
        around = np.linalg.norm(chain.atoms.position[usable] - xyz[own].mean(axis=0), axis=1)
        near = usable[around <= around.min() + 2 * np.ptp(xyz[own], axis=0).max()]
        gaps = np.linalg.norm(chain.atoms.position[near, None] - xyz[own], axis=2).min(axis=1)
        nearest[own] = chain.residue_of_atom[near[gaps.argmin()]]
    return residues.atoms[rows[nearest >= 0]], nearest[nearest >= 0]
