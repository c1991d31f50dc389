"""Files in several blocks of atoms. A later block is another frame, or adds molecules to one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..atoms import Atoms, text
from ..chemistry import is_amino_acid, is_nucleotide


def repeats(atoms: Atoms, first: Atoms) -> bool:
    """Whether these atoms begin a frame, rather than add molecules to that of `first`."""

    def opening(own: Atoms) -> list[Any]:
        columns = (own.chain, own.segment, own.number, own.residue_name, own.name)
        return [column[:500].tolist() for column in columns]

    return opening(atoms) == opening(first)


def told_apart(atoms: Atoms, earlier: Sequence[Atoms]) -> Atoms:
    """A molecule that has an earlier one's chain id and numbers gets an id of its own."""
    if not earlier:
        return atoms
    taken = set().union(*map(_polymer_residues, earlier))
    chains = atoms.chain.copy()
    for chain in {key[0] for key in _polymer_residues(atoms) & taken}:
        chains[atoms.chain == chain] = b"%s%d" % (chain, len(earlier) + 1)
    return replace(atoms, chain=chains)


def _polymer_residues(atoms: Atoms) -> set[tuple[bytes, bytes, int, bool]]:
    keys = zip(atoms.chain.tolist(), atoms.segment.tolist(), atoms.number.tolist())
    return {
        (*key, is_nucleotide(name))
        for key, name in set(zip(keys, text(atoms.residue_name)))
        if is_nucleotide(name) or is_amino_acid(name)
    }
