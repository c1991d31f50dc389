"""A chain, or some of its residues, as a structure file. Whole columns are formatted at once."""

import string
from functools import cache, cached_property

import gemmi
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import OutputError
from ..structure import Chain
from ..structure.atoms import Atoms, Names, for_each, text
from ..structure.chemistry import is_standard, letter

Cells = NDArray[np.uint8]  # a row of characters for each atom
_POLYMER_TYPES = {"rna": "polyribonucleotide", "protein": "polypeptide(L)"}
_LINKING = {"rna": "RNA linking", "protein": "L-peptide linking"}
_COLUMNS = """group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id
label_entity_id label_seq_id pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv
auth_comp_id auth_atom_id auth_seq_id auth_asym_id pdbx_PDB_model_num"""
_PDB_IDS = string.ascii_uppercase + string.ascii_lowercase + string.digits


class CoordinateWriter:
    """Atom ids count from 1 along the whole chain, and label_seq_id along each chain id.

    Viewers can so address residues that author numbering cannot tell apart.
    """

    def __init__(self, chain: Chain, title: str = "") -> None:
        if chain.atoms is None or chain.residue_of_atom is None:
            raise OutputError("bare coordinates have no atoms to write; split a structure file")
        self.chain, self.atoms, self.residue_of_atom = chain, chain.atoms, chain.residue_of_atom
        self.title, self._first = title, self.atoms[chain.first_atoms]
        self._chain_cells = _words(self._first.chain, "A")

    @cached_property
    def _cells(self) -> tuple[Cells, Cells]:
        return _atom_cells(self.atoms, self._first, self.residue_of_atom, 1, self.chain.model)

    def mmcif(
        self, name: str, positions: Ints | None = None, ligands: Atoms | None = None
    ) -> bytes:
        chosen = np.ones(len(self.chain), bool)
        if positions is not None:
            chosen = np.bincount(positions, minlength=len(self.chain)) > 0
        first = self._first if chosen.all() else self._first[chosen]
        rows = np.flatnonzero(chosen.take(self.residue_of_atom))
        entity = np.cumsum(np.append(True, first.chain[1:] != first.chain[:-1]))
        places = np.arange(1, len(first) + 1) - np.searchsorted(entity, entity)
        labels = np.hstack([self._chain_cells[chosen], _numbers(entity), _numbers(places)])
        before, after = (own if chosen.all() else own.take(rows, axis=0) for own in self._cells)
        labels = labels.take((chosen.cumsum() - 1).take(self.residue_of_atom[rows]), axis=0)
        tables = [np.hstack([before, labels, after]).data]
        header = self._header(name, first, entity, bool(ligands))
        if ligands:
            every = np.arange(len(ligands))
            before, after = _atom_cells(
                ligands, ligands, every, len(self.atoms) + 1, self.chain.model
            )
            own = _constant(f" . {entity[-1] + 1} .", len(ligands))
            tables.append(np.hstack([before, own, after]).data)
        return b"".join([header.encode(errors="backslashreplace"), *tables, b"#\n"])

    def _header(self, name: str, first: Atoms, entity: Ints, ligands: bool) -> str:
        molecule, names = self.chain.molecule, text(first.residue_name)
        starts = np.searchsorted(entity, np.arange(1, entity[-1] + 2)).tolist()
        spelled = {
            own: letter(own) if is_standard(own) else f"({own})" for own in dict.fromkeys(names)
        }
        quoted = {own: gemmi.cif.quote(own or "UNK") for own in spelled}
        polymers = [
            f"{number} {_POLYMER_TYPES[molecule]} "
            + " ".join(
                gemmi.cif.quote(value)
                for value in (
                    "".join([spelled[own] for own in names[start:stop]]),
                    "".join(map(letter, names[start:stop])).upper(),
                    first.chain[start].decode("latin-1"),
                )
            )
            for number, (start, stop) in enumerate(zip(starts, starts[1:]), start=1)  # noqa: RUF007
        ]
        tables = {
            "entity. id type": [f"{number} polymer" for number in range(1, len(starts))]
            + [f"{len(starts)} non-polymer"] * ligands,
            "entity_poly. entity_id type pdbx_seq_one_letter_code pdbx_seq_one_letter_code_can "
            "pdbx_strand_id": polymers,
            # Mol* draws a cartoon only through residues that it knows to be linked.
            "chem_comp. id type": [f"{own} '{_LINKING[molecule]}'" for own in quoted.values()],
            f"atom_site. {_COLUMNS}": [],
        }
        lines = [
            f"data_{name}",
            *[f"_struct.title {gemmi.cif.quote(self.title)}"] * bool(self.title),
        ]
        for heading, rows in tables.items():
            category, *columns = heading.split()
            lines += ["loop_", *(f"_{category}{column}" for column in columns), *rows]
        return "\n".join(lines) + "\n"

    def pdb(self, name: str, positions: Ints | None = None, ligands: Atoms | None = None) -> bytes:
        chosen = np.arange(len(self.chain)) if positions is None else positions
        rows = np.flatnonzero(np.isin(self.residue_of_atom, chosen))
        atoms = Atoms.joined([self.atoms[rows], *([ligands] if ligands else [])])
        if (
            np.strings.str_len(atoms.residue_name).max() > 3
            or np.strings.str_len(atoms.name).max() > 4
            or not -999 <= atoms.number.min() <= atoms.number.max() <= 9999
            or not -999.999 <= atoms.position.min() <= atoms.position.max() <= 9999.999
        ):
            raise OutputError("its names or numbers do not fit PDB format; use --domain-format cif")
        ids = _one_letter_ids(text(self._first.chain) + text(atoms.chain[len(rows) :]))
        lines = [f"TITLE     {self.title[:70]}"] * bool(self.title)
        lines += [
            f"REMARK 999 CHAIN {new} IS {old} IN THE SOURCE" for old, new in ids.items() if old[1:]
        ]
        first = self._first[chosen]
        # SEQRES marks a modified residue as polymer even where the cut left it without neighbours.
        for chain in dict.fromkeys(first.chain.tolist()):
            names = [f"{own:>3}" for own in text(first.residue_name[first.chain == chain])]
            lines += [
                f"SEQRES {start // 13 % 999 + 1:3} {ids[chain.decode('latin-1')]} "
                f"{len(names) % 10_000:4}  {' '.join(names[start : start + 13])}"
                for start in range(0, len(names), 13)
            ]
        # A strand ends where the source has another begin, but not at an unresolved stretch.
        strand = self.chain.strands[self.residue_of_atom[rows]]
        ends = set(np.flatnonzero(np.diff(strand, append=-1)).tolist())
        columns = (atoms.name, atoms.elements(), atoms.altloc, atoms.residue_name, atoms.chain)
        records = zip(
            zip(*map(text, (*columns, atoms.insertion))),
            *(own.tolist() for own in (atoms.hetero, atoms.number, atoms.position)),
            *(own.clip(-99, 999.99).tolist() for own in (atoms.occupancy, atoms.b_factor)),
        )
        for row, (words, hetero, number, (x, y, z), occupancy, b_factor) in enumerate(records):
            atom, element, altloc, residue, chain_id, code = words
            lines.append(
                f"{'HETATM' if hetero else 'ATOM  '}{row % 99_999 + 1:5} "
                f"{atom if atom[3:] or element[1:] else ' ' + atom:4}{altloc:1}{residue:>3} "
                f"{ids[chain_id]}{number:4}{code:1}   {x:8.3f}{y:8.3f}{z:8.3f}{occupancy:6.2f}"
                f"{b_factor:6.2f}      {chain_id[:4] if chain_id[1:] else '':4}{element:>2}"
            )
            if row in ends:
                lines.append("TER")
        return "\n".join([*lines, "END", ""]).encode("latin-1", "replace")


def _one_letter_ids(chains: list[str]) -> dict[str, str]:
    """PDB format has one column for a chain id. A longer one keeps its first letter if it can."""
    ids = {chain: chain or " " for chain in chains if len(chain) < 2}
    for chain in dict.fromkeys(chain for chain in chains if chain not in ids):
        free = [own for own in chain[0] + _PDB_IDS if own not in ids.values()]
        if not free:
            raise OutputError("it has too many chains for PDB format; use --domain-format cif")
        ids[chain] = free[0]
    return ids


def _atom_cells(
    atoms: Atoms, first: Atoms, owner: Ints, start: int, model: int
) -> tuple[Cells, Cells]:
    """The columns before and after the three labels that differ from file to file."""
    names, residues = _words(atoms.name, "X"), _words(atoms.residue_name, "UNK")
    before = [
        np.frombuffer(b"ATOM  HETATM", np.uint8).reshape(2, 6).take(atoms.hetero, axis=0),
        _numbers(np.arange(start, start + len(atoms))),
        _words(atoms.elements(), "X"),
        names,
        _words(atoms.altloc, "."),
        residues,
    ]
    last = [_numbers(first.number), _words(first.chain, '""'), _constant(f" {model}\n", len(first))]
    after = [
        _words(first.insertion, "?").take(owner, axis=0),
        _numbers(atoms.position.ravel(), 3).reshape(len(atoms), -1),
        _numbers(atoms.occupancy, 2),
        _numbers(atoms.b_factor, 2),
        residues,
        names,
        np.hstack(last).take(owner, axis=0),
    ]
    return np.hstack(before), np.hstack(after)


def _constant(value: str, count: int) -> Cells:
    return np.broadcast_to(np.frombuffer(value.encode(), np.uint8), (count, len(value)))


def _words(names: Names, blank: str) -> Cells:
    def quoted(name: str) -> bytes:
        return b" " + (gemmi.cif.quote(name) if name and name.isprintable() else blank).encode()

    cells = for_each(names, quoted).view(np.uint8).reshape(len(names), -1)
    return np.maximum(cells, ord(" "))


def _numbers(values: Floats | Ints, decimals: int = 0) -> Cells:
    """Right-aligned, each after a blank."""
    scaled = values
    if decimals:
        if not np.abs(scaled := values.astype(float, copy=False)).max() < 1e12:
            scaled = np.nan_to_num(scaled).clip(-1e12, 1e12)
        scaled = np.rint(scaled * 10**decimals)
    size = np.abs(scaled).astype(np.int64)
    whole = size // 10**decimals
    largest, negative = int(whole.max()), scaled < 0
    width = len(str(largest)) + 1 + bool(negative.any())
    if largest < 10_000:
        cells = _small_numbers(width).take(whole + 10_000 * negative, axis=0)
    else:
        cells = _spelled(whole, negative, width)
    if not decimals:
        return cells
    return np.hstack([cells, _fractions(decimals).take(size - whole * 10**decimals, axis=0)])


def _spelled(whole: Ints, negative: NDArray[np.bool_], width: int) -> Cells:
    leading = whole[:, None] // 10 ** np.arange(width)[::-1]
    shown = leading > 0
    shown[:, -1] = True
    cells = np.where(shown, leading % 10 + ord("0"), ord(" ")).astype(np.uint8)
    cells[negative, shown[negative].argmax(axis=1) - 1] = ord("-")
    return cells


@cache
def _small_numbers(width: int) -> Cells:
    every = np.arange(20_000)
    return _spelled(every % 10_000, every >= 10_000, width)


@cache
def _fractions(decimals: int) -> Cells:
    spelled = "".join(f".{part:0{decimals}}" for part in range(10**decimals))
    return np.frombuffer(spelled.encode(), np.uint8).reshape(-1, decimals + 1)
