"""A chain, or some of its residues, as a structure file."""

from functools import cached_property

import gemmi
import numpy as np

from ..arrays import Ints
from ..errors import OutputError
from ..structure import Chain
from ..structure.atoms import Names, text

_POLYMER_TYPES = {"rna": "polyribonucleotide", "protein": "polypeptide(L)"}
_COLUMNS = """group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id
label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv
auth_comp_id auth_atom_id auth_seq_id auth_asym_id pdbx_PDB_model_num"""


class CoordinateWriter:
    """Atom ids count from 1 along the chain and label_seq_id is the position + 1, in every file.

    Viewers can so address residues that author numbering cannot tell apart.
    """

    def __init__(self, chain: Chain) -> None:
        if chain.atoms is None or chain.residue_of_atom is None:
            raise OutputError("bare coordinates have no atoms to write; split a structure file")
        self.chain, self.atoms, self.residue_of_atom = chain, chain.atoms, chain.residue_of_atom

    @cached_property
    def _lines(self) -> np.ndarray:
        atoms = self.atoms
        first = atoms[self.chain.first_atoms]
        # What a residue's atoms share is formatted once.
        templates = [
            f"%s %d %s %s %s %s {label} 1 {position} {code} %.3f %.3f %.3f %.2f %.2f %s %s "
            f"{number} {chain} {self.chain.model}\n"
            for position, (label, code, number, chain) in enumerate(
                zip(
                    _escaped(_quoted(first.chain, "A")),
                    _escaped(_quoted(first.insertion, "?")),
                    first.number.tolist(),
                    _escaped(_quoted(first.chain, '""')),
                ),
                start=1,
            )
        ]
        names, residue_names = _quoted(atoms.name, "X"), _quoted(atoms.residue_name, "UNK")
        rows = zip(
            np.array(["ATOM", "HETATM"], object)[atoms.hetero.astype(int)].tolist(),
            range(1, len(atoms) + 1),
            _quoted(atoms.element, "X"),
            names,
            _quoted(atoms.altloc, "."),
            residue_names,
            *atoms.position.T.tolist(),
            atoms.occupancy.tolist(),
            atoms.b_factor.tolist(),
            residue_names,
            names,
        )
        owners = self.residue_of_atom.tolist()
        return np.array([templates[owner] % row for owner, row in zip(owners, rows)], object)

    def mmcif(self, name: str, positions: Ints | None = None) -> str:
        lines = self._lines
        if positions is not None:
            lines = lines[np.isin(self.residue_of_atom, positions)]
        header = [
            f"data_{name}",
            "_entity.id 1",
            "_entity.type polymer",
            "_entity_poly.entity_id 1",
            f"_entity_poly.type {_POLYMER_TYPES[self.chain.molecule]}",
            "loop_",
            *(f"_atom_site.{column}" for column in _COLUMNS.split()),
        ]
        return "\n".join(header) + "\n" + "".join(lines.tolist()) + "#\n"

    def pdb(self, name: str, positions: Ints | None = None) -> str:
        block = gemmi.cif.read_string(self.mmcif(name, positions))[0]
        structure = gemmi.make_structure_from_block(block)
        longest_chain = max(len(chain.name) for chain in structure[0])
        if longest_chain > 2 or np.char.str_len(self.atoms.residue_name).max() > 3:
            raise OutputError("its names are too long for PDB format; use --domain-format cif")
        # SEQRES marks a modified residue as polymer even where the cut left it without neighbours.
        structure.entities[0].full_sequence = [r.name for chain in structure[0] for r in chain]
        return str(structure.make_pdb_string(gemmi.PdbWriteOptions(cryst1_record=False)))


def _quoted(names: Names, blank: str) -> list[str]:
    distinct, index = np.unique(names.view(f"u{names.itemsize}"), return_inverse=True)
    values = [gemmi.cif.quote(name) if name else blank for name in text(distinct.view(names.dtype))]
    return list(np.array(values, object)[index].tolist())


def _escaped(values: list[str]) -> list[str]:
    return [value.replace("%", "%%") for value in values]
