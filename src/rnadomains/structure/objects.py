"""Atoms from a structure that another library has loaded."""

from typing import Any

import gemmi
import numpy as np

from ..errors import InputError
from .atoms import Annotation, Atoms, from_gemmi


def from_object(structure: Any) -> tuple[Atoms, Annotation]:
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
        return from_gemmi(structure)
    if hasattr(structure, "get_annotation_categories"):
        return from_biotite(structure), Annotation()
    if hasattr(structure, "get_residues"):
        return _from_biopython(structure), Annotation()
    raise InputError(
        f"cannot read a {type(structure).__name__}; "
        "give a path, a PDB id, or a structure from gemmi, Biopython or biotite"
    )


def from_biotite(array: Any, trust_records: bool = True) -> Atoms:
    frames = array.coord.reshape(-1, array.array_length(), 3)
    columns = {
        "chain": np.where(np.isin(array.chain_id, [".", "?"]), "", array.chain_id),
        "number": array.res_id,
        "insertion": array.ins_code,
        "residue_name": array.res_name,
        "name": array.atom_name,
        "element": array.element,
        "hetero": array.hetero & trust_records,
    }
    for optional in {"b_factor", "occupancy"} & set(array.get_annotation_categories()):
        columns[optional] = array.get_annotation(optional)
    return Atoms.of(
        model=np.repeat(np.arange(1, len(frames) + 1), frames.shape[1]),
        position=_as_written(frames),
        **{key: np.tile(values, len(frames)) for key, values in columns.items()},
    )


def _from_biopython(entity: Any) -> Atoms:
    rows = [
        {
            "model": getattr(residue.parent.parent, "id", 0) + 1,
            "chain": residue.parent.id.strip(),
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
        raise InputError("the structure has no atoms")
    columns: dict[str, Any] = {key: [row[key] for row in rows] for key in rows[0]}
    return Atoms.of(**columns | {"position": _as_written(columns["position"])})


def _as_written(positions: Any) -> Any:
    """Undo single precision, so that a loaded structure splits exactly as its file does."""
    return np.asarray(positions, float).round(3)
