"""What a file says about its chains, beside the coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import gemmi
import numpy as np

from ..arrays import Floats
from .chemistry import is_amino_acid, is_nucleotide

_LEAST_BOX = 28.0  # Å; a cell that is smaller is a placeholder


class Entity(NamedTuple):
    name: str = ""
    sequence: tuple[str, ...] = ()  # residue names, with those that are not resolved
    is_dna: bool = False

    @property
    def molecule(self) -> str | None:
        """Which kind its sequence spells, if any. DNA counts as "rna"."""
        names = set(self.sequence)
        lead = sum(map(is_nucleotide, names)) - sum(map(is_amino_acid, names))
        return "rna" if lead > 0 else "protein" if lead else None


class Copy(NamedTuple):
    """One part of a biological assembly: these chains, turned and shifted."""

    chains: frozenset[str]
    rotation: Floats
    shift: Floats


@dataclass(frozen=True)
class Annotation:
    entities: dict[str, Entity] = field(default_factory=dict)  # by chain
    parents: dict[str, str] = field(default_factory=dict)  # of modified residues
    assemblies: dict[str, list[Copy]] = field(default_factory=dict)
    b_factors_are_plddt: bool = False
    plddt: dict[tuple[str, str], float] = field(default_factory=dict)  # by chain and number
    serials_are_lines: bool = False
    knows_symmetry: bool = True
    terminators: Sequence[int] = ()  # the lines on which the file ends a strand

    def entity(self, chain: str, molecule: str) -> Entity:
        """A protein and an RNA may share a chain id."""
        found = self.entities.get(chain, Entity())
        return found if found.molecule in (None, molecule) else Entity()

    @property
    def cell_is_a_box(self) -> bool:
        """Crystals without symmetry have such a cell too, but simulations list no sequence."""
        return self.knows_symmetry and not any(own.sequence for own in self.entities.values())


def annotation_of(
    header: gemmi.Structure,
    entity_of_chain: Mapping[str, str],
    chain_of_subchain: Mapping[str, str],
    names: Mapping[str, str],
) -> Annotation:
    """`header` needs no atoms. `names` are those of its entities."""
    entities = {
        entity.name: Entity(
            names.get(entity.name, ""),
            tuple(item.partition(",")[0] for item in entity.full_sequence),
            entity.polymer_type == gemmi.PolymerType.Dna,
        )
        for entity in header.entities
    }
    assemblies = {
        assembly.name: [
            Copy(
                frozenset(part.chains).union(
                    chain_of_subchain[key] for key in part.subchains if key in chain_of_subchain
                ),
                np.array(operator.transform.mat.tolist()),
                np.array(operator.transform.vec.tolist()),
            )
            for part in assembly.generators
            for operator in part.operators
        ]
        for assembly in header.assemblies
    }
    return Annotation(
        {
            chain: entities.get(key, Entity(names.get(key, "")))
            for chain, key in entity_of_chain.items()
        },
        {residue.res_id.name: residue.parent_comp_id for residue in header.mod_residues},
        assemblies,
    )


def periodic_box(header: gemmi.Structure) -> Floats | None:
    """Simulations write their box as a cell without symmetry."""
    cell = header.cell
    if header.spacegroup_hm.replace(" ", "") not in ("", "P1", "1"):
        return None
    return usable_box(np.array(cell.orth.mat.tolist()).T)


def usable_box(box: Floats) -> Floats | None:
    return box if np.isfinite(box).all() and box.diagonal().min() > _LEAST_BOX else None
