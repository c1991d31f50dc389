"""The base pairs of a model, within and between its strands."""

from itertools import pairwise

import numpy as np

from ..arrays import Ints
from ..secondary.backbone import SPANS, pairs_from_backbone
from ..secondary.bases import BASE_ATOMS, base_letters, pairs_from_bases
from .atoms import for_each
from .chemistry import MOLECULES, is_deoxy, letter
from .polymer import joined
from .residues import Residues

_FEW_PAIRED = 0.25  # of a chain's residues; a folded RNA has about 0.6


def partners(residues: Residues, chains: list[Ints]) -> Ints:
    """For every residue, the one that it pairs with, or −1. DNA counts; free nucleotides do not."""
    names = residues.first.residue_name
    members = np.concatenate(chains)
    if len(members) < len(residues):
        dna = for_each(names, is_deoxy, bool) | ~residues.has("O2'") & for_each(
            names, _is_base, bool
        )
        dna[members] = False
        members = np.append(members, np.flatnonzero(dna & residues.has("C3'", "P")))
    atoms = residues.positions(BASE_ATOMS, members)
    stops = np.cumsum(list(map(len, chains)))
    found = [members[pairs_from_bases(atoms, stops.searchsorted(np.arange(len(members)), "right"))]]
    with_base = base_letters(atoms) > 0
    has_base = [with_base[start:stop] for start, stop in pairwise([0, *stops.tolist()])]
    if reduced := [chain for chain, has in zip(chains, has_base) if has.mean() < 0.5]:
        found.insert(0, _from_backbone(residues, np.concatenate(reduced)))
    partner = np.full(len(residues), -1)

    def add(pairs: Ints) -> None:
        pairs = pairs[(partner[pairs] < 0).all(axis=1)]
        partner[pairs] = pairs[:, ::-1]

    for pairs in found:
        add(pairs)
    # At low resolution the helices may be in place while the bases in them are askew.
    for chain, has in zip(chains, has_base):
        paired = np.count_nonzero(partner[chain] >= 0)
        if has.mean() >= 0.5 and paired < _FEW_PAIRED * len(chain):
            pairs = _from_backbone(residues, chain)
            if len(pairs) > paired:
                add(pairs)
    return partner


def _is_base(name: str) -> bool:
    return letter(name) in "ACGT" and MOLECULES["rna"].is_plain(name)


def _from_backbone(residues: Residues, members: Ints) -> Ints:
    counts = {atom: int(residues.has(atom)[members].sum()) for atom in SPANS}
    atom = next(atom for atom, count in counts.items() if count >= 0.9 * max(counts.values()))
    xyz = residues.position(atom)[members]
    present = np.isfinite(xyz).all(axis=1)
    if (members := members[present]).size < 2:
        return np.empty((0, 2), int)
    sequence = for_each(residues.first.residue_name[members], letter, "S1").tobytes().decode()
    links = joined(residues, members, MOLECULES["rna"])
    return members[pairs_from_backbone(xyz[present], links, sequence, atom)]
