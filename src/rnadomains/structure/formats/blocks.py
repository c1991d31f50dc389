"""Files in several blocks of atoms. A later block is another frame, or adds molecules to one."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ..atoms import Atoms, text
from ..chemistry import is_amino_acid, is_nucleotide


class Gathered:
    """The blocks of one frame."""

    def __init__(self, first: Atoms) -> None:
        self.blocks = [first]

    def is_repeated_by(self, atoms: Atoms) -> bool:
        """Whether these atoms begin another frame, rather than add molecules to this one."""

        def opening(own: Atoms) -> list[Any]:
            columns = (own.chain, own.segment, own.number, own.residue_name, own.name)
            return [column[:500].tolist() for column in columns]

        return opening(atoms) == opening(self.blocks[0])

    def add(self, atoms: Atoms) -> None:
        """A molecule that has an earlier one's chain id and numbers gets an id of its own."""
        chains = atoms.chain.copy()
        for chain in {key[0] for key in _polymer_residues(atoms) & self._taken}:
            chains[atoms.chain == chain] = b"%s%d" % (chain, len(self.blocks) + 1)
        self.blocks.append(replace(atoms, chain=chains))
        self._taken.update(_polymer_residues(self.blocks[-1]))

    @cached_property
    def _taken(self) -> set[tuple[bytes, bytes, int, bool]]:
        return _polymer_residues(self.blocks[0])


def _polymer_residues(atoms: Atoms) -> set[tuple[bytes, bytes, int, bool]]:
    keys = zip(atoms.chain.tolist(), atoms.segment.tolist(), atoms.number.tolist())
    return {
        (*key, is_nucleotide(name))
        for key, name in set(zip(keys, text(atoms.residue_name)))
        if is_nucleotide(name) or is_amino_acid(name)
    }
