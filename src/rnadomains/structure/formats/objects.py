"""Atoms from a structure that another library has loaded."""

from typing import Any

import gemmi
import numpy as np

from ...errors import InputError
from ..annotation import Annotation, annotation_of, periodic_box, usable_box
from ..atoms import NO_POLYMER, POLYMER, UNSTATED, Atoms, Frame, by_model


def from_object(structure: Any) -> tuple[dict[int, Frame], Annotation]:
    """Read a gemmi or Biopython structure, model or chain, or a biotite atom array or stack."""
    if isinstance(structure, gemmi.ResidueSpan):
        span, structure = structure, gemmi.Chain("")  # a span does not know its chain's name
        structure.append_residues(list(span))
    if isinstance(structure, gemmi.Chain):
        chain, structure = structure, gemmi.Model(1)
        structure.add_chain(chain)
    if isinstance(structure, gemmi.Model):
        model, structure = structure, gemmi.Structure()
        structure.add_model(model)
    if isinstance(structure, gemmi.Structure):
        return _from_gemmi(structure)
    if hasattr(structure, "get_annotation_categories"):
        return _from_biotite(structure), Annotation(knows_symmetry=False)
    if hasattr(structure, "get_residues"):
        return _from_biopython(structure), Annotation()
    raise InputError(
        f"cannot read a {type(structure).__name__}; "
        "give a path, a PDB id, or a structure from gemmi, Biopython or biotite"
    )


def _from_gemmi(structure: gemmi.Structure) -> tuple[dict[int, Frame], Annotation]:
    if not any(model.count_atom_sites() for model in structure):
        return {}, Annotation()
    try:
        flat = gemmi.FlatStructure(structure)
    except RuntimeError as error:
        raise InputError("the structure has a name of eight letters; read its file") from error
    flat.strings_as_numbers = False
    # In PDB format gemmi guesses entities from TER records, which tools put anywhere.
    guessed = structure.input_format == gemmi.CoorFormat.Pdb
    stated = np.where(flat.entity_type == gemmi.EntityType.Polymer.value, POLYMER, NO_POLYMER)
    atoms = Atoms.of(
        chain=np.array(flat.chain_ids),
        number=np.array(flat.resnums),
        insertion=flat.icodes.view("S1"),
        residue_name=np.array(flat.residue_names),
        name=flat.atom_names,
        element=np.array(flat.element_names),
        altloc=flat.altlocs.view("S1"),
        hetero=flat.het_flags == ord("H"),
        entity=np.where(guessed | (flat.entity_type == 0), UNSTATED, stated),
        serial=np.array(flat.serials),
        position=np.array(flat.pos),
        occupancy=np.array(flat.occ),
        b_factor=np.array(flat.b_iso),
    )
    polymers = [(c.name, c[0]) for c in structure[0] if len(c)][::-1]
    annotation = annotation_of(
        structure,
        {chain: chain if guessed else first.entity_id for chain, first in polymers},
        {first.subchain: chain for chain, first in polymers},
        {},
    )
    return by_model(atoms, np.array(flat.model_num), periodic_box(structure)), annotation


def _from_biotite(array: Any) -> dict[int, Frame]:
    if not array.array_length():
        return {}
    columns = {
        "chain": np.where(np.isin(array.chain_id, [".", "?"]), "", array.chain_id),
        "number": array.res_id,
        "insertion": array.ins_code,
        "residue_name": array.res_name,
        "name": array.atom_name,
        "element": array.element,
        "hetero": array.hetero,
    }
    for optional in {"b_factor", "occupancy"} & set(array.get_annotation_categories()):
        columns[optional] = array.get_annotation(optional)
    positions = _as_written(array.coord).reshape(-1, array.array_length(), 3)
    boxes = np.zeros((len(positions), 3, 3)) + (0 if array.box is None else array.box)
    return {
        number: Frame(Atoms.of(**columns, position=position), usable_box(box))
        for number, (position, box) in enumerate(zip(positions, boxes), start=1)
    }


def _from_biopython(entity: Any) -> dict[int, Frame]:
    rows = [
        {
            "model": getattr(residue.parent.parent, "id", 0) + 1,
            "chain": residue.parent.id.strip(),
            "segment": residue.segid.strip(),
            "number": residue.id[1],
            "insertion": residue.id[2],
            "residue_name": residue.resname.strip(),
            "hetero": residue.id[0] != " ",
            "name": atom.name,
            "element": atom.element,
            "altloc": atom.altloc,
            "position": atom.coord,
            "b_factor": atom.bfactor or 0.0,
        }
        for either in entity.get_residues()
        # Of two residue types at one place Biopython shows only the last, so list both.
        for residue in (either.disordered_get_list() if either.is_disordered() == 2 else [either])
        for atom in residue.get_unpacked_list()
    ]
    if not rows:
        return {}
    columns: dict[str, Any] = {key: [row[key] for row in rows] for key in rows[0]}
    models = np.array(columns.pop("model"))
    return by_model(Atoms.of(**columns | {"position": _as_written(columns["position"])}), models)


def _as_written(positions: Any) -> Any:
    """Undo single precision, so that a loaded structure splits exactly as its file does."""
    return np.asarray(positions, float).round(3)
