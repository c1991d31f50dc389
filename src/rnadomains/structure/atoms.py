"""A file's atoms as arrays: what every format is read into."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

import gemmi
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask

Names = NDArray[np.bytes_]
NAME = "S8"  # eight bytes, so that names compare as integers


def code(name: str) -> np.uint64:
    """A name as the integer that `names.view(np.uint64)` holds for it."""
    return np.array([name.encode()], NAME).view(np.uint64)[0]


def text(names: Names) -> list[str]:
    return [name.decode("latin-1") for name in names.tolist()]


@dataclass(frozen=True)
class Atoms:
    """One row per atom."""

    model: Ints
    chain: Names
    number: Ints
    insertion: Names
    residue_name: Names
    name: Names
    element: Names
    altloc: Names
    hetero: Mask
    entity: Ints  # a gemmi.EntityType value; 0 where the file does not say
    serial: Ints
    position: Floats
    occupancy: Floats
    b_factor: Floats

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, rows: Any) -> Atoms:
        return Atoms(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def of(cls, **columns: Any) -> Atoms:
        """Atoms from any sequences. Names are cleaned, and absent columns get neutral values."""
        count = len(columns["name"])
        neutral = {"model": 1, "entity": 0, "occupancy": 1.0, "b_factor": 0.0, "altloc": b""}
        arrays: dict[str, Any] = {key: np.full(count, value) for key, value in neutral.items()}
        arrays["serial"] = np.arange(count)
        arrays |= {key: np.array(values) for key, values in columns.items()}
        for key in ("chain", "residue_name", "name", "element"):
            arrays[key] = arrays[key].astype(NAME, copy=False)
        for key in ("insertion", "altloc"):
            letters = arrays[key] = arrays[key].astype("S1", copy=False)
            letters[letters.view(np.uint8) == ord(" ")] = b""
        letters = arrays["name"].view(np.uint8)
        letters[letters == ord("*")] = ord("'")  # the sugar's atoms, as named before 2007
        arrays["position"] = arrays["position"].astype(float, copy=False).reshape(count, 3)
        return cls(**arrays)


@dataclass(frozen=True)
class Annotation:
    """What a file says about its chains, beside the coordinates."""

    sequences: dict[str, set[str]] = field(default_factory=dict)  # SEQRES names, by chain
    dna_chains: set[str] = field(default_factory=set)
    b_factors_are_plddt: bool = False
    plddt: dict[tuple[str, str], float] = field(default_factory=dict)  # by chain and number


def from_gemmi(structure: gemmi.Structure) -> tuple[Atoms, Annotation]:
    flat = gemmi.FlatStructure(structure)
    flat.strings_as_numbers = False
    # In PDB format gemmi guesses entities from TER records, which tools put anywhere.
    guessed = structure.input_format == gemmi.CoorFormat.Pdb
    atoms = Atoms.of(
        model=flat.model_num,
        chain=flat.chain_ids,
        number=flat.resnums,
        insertion=flat.icodes.view("S1"),
        residue_name=flat.residue_names,
        name=flat.atom_names,
        element=flat.element_names,
        altloc=flat.altlocs.view("S1"),
        hetero=flat.het_flags == ord("H"),
        entity=np.zeros(len(flat), np.uint8) if guessed else _entity_types(flat),
        serial=flat.serials,
        position=flat.pos,
        occupancy=flat.occ,
        b_factor=flat.b_iso,
    )
    if guessed:
        listed = {e.name: set(e.full_sequence) for e in structure.entities if e.full_sequence}
        return atoms, Annotation(sequences=listed)
    dna = [e.name.encode() for e in structure.entities if e.polymer_type == gemmi.PolymerType.Dna]
    chains = np.unique(atoms.chain[np.isin(flat.entity_ids, dna)]) if dna else atoms.chain[:0]
    return atoms, Annotation(dna_chains=set(text(chains)))


def _entity_types(flat: gemmi.FlatStructure) -> Ints:
    """Without a table of entities, one that has only HETATM records is still no polymer."""
    hetero = flat.het_flags == ord("H")
    if flat.entity_type.any() or hetero.all() or not hetero.any():
        return flat.entity_type
    ids = np.array(flat.entity_ids).view(np.uint64)
    return ((ids != 0) & ~np.isin(ids, np.unique(ids[~hetero]))) * gemmi.EntityType.NonPolymer.value
