"""Files in several blocks of atoms. A later block is another frame, or adds molecules to one."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ..annotation import Annotation
from ..atoms import Atoms, text
from ..chemistry import is_amino_acid, is_nucleotide


class Gathered:
    """The blocks of one frame, and what their headers say."""

    def __init__(self, first: Atoms, annotation: Annotation) -> None:
        self.blocks, self._annotation = [first], annotation
        self._entities, self._parents = dict(annotation.entities), dict(annotation.parents)

    @property
    def annotation(self) -> Annotation:
        return replace(self._annotation, entities=self._entities, parents=self._parents)

    def is_repeated_by(self, atoms: Atoms) -> bool:
        """Whether these atoms begin another frame, rather than add molecules to this one."""

        def opening(own: Atoms) -> list[Any]:
            columns = (own.chain, own.segment, own.number, own.residue_name, own.name)
            return [column[:500].tolist() for column in columns]

        return opening(atoms) == opening(self.blocks[0])

    def add(self, atoms: Atoms, annotation: Annotation) -> None:
        """A chain whose id is taken, with the same numbers or another sequence, is renamed."""
        chains, entities = atoms.chain.copy(), dict(annotation.entities)
        clashing = {key[0] for key in _polymer_residues(atoms) & self._taken}
        for name, own in entities.items():
            earlier = self._entities.get(name, own)
            if own.molecule == earlier.molecule and own.sequence != earlier.sequence:
                clashing.add(name.encode("latin-1"))
        for chain in clashing:
            chains[atoms.chain == chain] = fresh = b"%s%d" % (chain, len(self.blocks) + 1)
            if entity := entities.pop(chain.decode("latin-1"), None):
                entities[fresh.decode("latin-1")] = entity
        for name, entity in entities.items():
            # Where a protein and an RNA share an id, the RNA keeps its sequence.
            if name not in self._entities or self._entities[name].molecule != "rna":
                self._entities[name] = entity
        self._parents |= annotation.parents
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
