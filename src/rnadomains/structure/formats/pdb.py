"""PDB format and PQR, as programs really write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import gemmi
import numpy as np

from ...arrays import Floats
from ...errors import InputError
from ..annotation import Annotation, annotation_of, periodic_box
from ..atoms import NAME, Atoms, Frame, text
from .blocks import Gathered
from .fields import BLANK, TRUNCATED, Table, by_runs, field, floats, integers, line_table, word

_DIVIDER = re.compile(rb"\n(?=END|MODEL)")
_HEADER_LINE = re.compile(rb"\n((?:SEQRES|MODRES|REMARK 350)[^\r\n]{0,66})")
_CELL = re.compile(rb"CRYST1[^\r\n]*")
_ATOM_RECORDS = (b"ATOM", b"HETATM", b"ANISOU")
_DECIMAL = rb"\s*(-?\d+\.(?:\d+(?![\d.])|\d{3}))"
# A record whose fields have left their columns, as in PQR or after a long name.
_FREE_RECORD = re.compile(
    rb"(?:ATOM|HETATM)\s*\S+\s+(\S+)\s+(\S+)\s+(?:(\S+?)\s*)??(-?\d{1,9})([A-Za-z]?)\s"
    + 3 * _DECIMAL
    + rb"(?:\s+(\d\.\d\d)\s*(\d+\.\d\d)\b)?"
)
_SAME_PLACE = 4.0  # Å; two strands never lie this close atom for atom, but two frames do


class _Block(NamedTuple):
    """The atoms between two END, ENDMDL or MODEL records."""

    atoms: Atoms
    model: int | None
    box: Floats | None
    preamble: bytes
    terminators: list[int]  # the lines of its TER records


def read_pdb(content: bytes, first_only: bool) -> tuple[dict[int, Frame], Annotation]:
    _check_complete(content)
    models: dict[int, tuple[Gathered, Floats | None]] = {}
    current, terminators = None, set[int]()
    for block in _blocks(content):
        numbered = block.model is not None and block.model not in models
        adds = current and not numbered and not current.is_repeated_by(block.atoms)
        if current and first_only and not adds:
            break
        of_first_model = len(models) == bool(adds)
        annotation = _annotation(block.preamble) if of_first_model else Annotation()
        if current and adds:
            current.add(block.atoms, annotation)
        else:
            number = block.model if numbered else max(models, default=0) + 1
            models[number or 0] = (current := Gathered(block.atoms, annotation)), block.box
        terminators.update(block.terminators)
    if not models:
        return {}, Annotation()
    frames = {number: Frame(Atoms.joined(own.blocks), box) for number, (own, box) in models.items()}
    annotation = next(iter(models.values()))[0].annotation
    if _ends_like_a_cut_entry(content) and _lacks_its_end(frames[max(frames)].atoms, annotation):
        raise InputError(TRUNCATED)
    return frames, replace(annotation, terminators=sorted(terminators))


def _check_complete(content: bytes) -> None:
    if content.startswith(b"<<<<<<< ") or content.find(b"\n<<<<<<< ", 0, 1 << 24) >= 0:
        raise InputError("the file holds an unresolved merge conflict (<<<<<<<); keep one side")
    *before, last = content[-400:].split(b"\n")
    if before and before[-1].startswith(_ATOM_RECORDS) and last:
        shorter = len(last) < len(before[-1][:78].rstrip()) - 1
        if any(r.startswith(last) or (last.startswith(r) and shorter) for r in _ATOM_RECORDS):
            raise InputError(TRUNCATED)


def _ends_like_a_cut_entry(content: bytes) -> bool:
    """wwPDB closes its files with END."""
    on_atom = content[-400:].rstrip().rpartition(b"\n")[2].startswith(_ATOM_RECORDS)
    return on_atom and content.startswith(b"HEADER") and b"\nEND" not in content


def _lacks_its_end(atoms: Atoms, annotation: Annotation) -> bool:
    """Whether a listed chain is absent, or the atoms stop within one."""
    listed = {name: own.sequence for name, own in annotation.entities.items() if own.sequence}
    (chain,), (name,) = text(atoms.chain[-1:]), text(atoms.residue_name[-1:])
    own = atoms[atoms.chain == atoms.chain[-1]]
    count = len(set(zip(own.number.tolist(), own.insertion.tolist())))
    in_polymer = chain in listed and (name in listed[chain] or not atoms.hetero[-1])
    unfinished = in_polymer and count != len(listed[chain])
    return unfinished or not listed.keys() <= set(text(np.unique(atoms.chain)))


def _blocks(content: bytes) -> Iterator[_Block]:
    start, line, model, box, header = 0, 1, None, None, b""
    while start < len(content):
        divider = _DIVIDER.search(content, start)
        stop = divider.start() if divider else len(content)
        part = content[start:stop]
        table = line_table(part, 80)
        records = field(table, 0, 4)
        rows = np.flatnonzero((records == b"ATOM") | (records == b"HETA"))
        preamble = b"\n" + b"\n".join(part.split(b"\n", rows[0])[:-1] if len(rows) else [part])
        if opening := re.match(rb"MODEL\s*(\d{1,9})?", part):
            model = int(opening[1] or 1)
        if cell := _CELL.search(preamble):
            with suppress(RuntimeError, ValueError):
                box = periodic_box(gemmi.read_pdb_string(cell[0]))
        header += preamble
        if len(rows):
            terminators = (np.flatnonzero(records == b"TER ") + line).tolist()
            for atoms in _unmarked_frames(table[rows], _atoms(table[rows], rows + line)):
                yield _Block(atoms, model, box, header, terminators)
            model, header = None, b""
        start, line = stop + 1, line + len(table)


def _atoms(table: Table, lines: Any) -> Atoms:
    # Column 21 is the start of a two-letter chain id, or else the end of a four-letter name.
    names, chains = table[:, 17:21].copy(), table[:, 20:22].copy()
    in_name = (table[:, 21] == BLANK) & (table[:, 19] != BLANK)
    names[~in_name, 3] = chains[in_name, 0] = BLANK
    numbers, insertions = table[:, 22:27].copy(), table[:, 26:27].copy()
    in_number = (table[:, 26] >= ord("0")) & (table[:, 26] <= ord("9"))
    numbers[~in_number, 4] = insertions[in_number, 0] = BLANK
    # PQR has a charge and a radius here.
    usual = (table[:, 57] == ord(".")) & (table[:, 63] == ord("."))
    occupancy, b_factor = np.ones(len(table)), np.zeros(len(table))
    occupancy[usual] = by_runs(field(table, 54, 60)[usual], lambda values: floats(values, 1))
    b_factor[usual] = floats(field(table, 60, 66)[usual], 0)
    in_place = (table[:, [34, 42, 50]] == ord(".")).all(axis=1)
    in_place &= (table[:, 22] == BLANK) | (table[:, 23] != BLANK)  # else a chain id has slid there
    position = np.full((len(table), 3), np.nan)
    position[in_place] = floats(field(table, 30, 54)[in_place].view("S8")).reshape(-1, 3)
    columns: dict[str, Any] = {
        "name": word(table, 12, 16).astype(NAME),
        "residue_name": word(names, 0, 4).astype(NAME),
        "chain": word(chains, 0, 2).astype(NAME),
        "number": integers(field(numbers, 0, 5), _hybrid36),
        "insertion": field(insertions, 0, 1),
        "occupancy": occupancy,
        "b_factor": b_factor,
        "altloc": field(table, 16, 17),
        "segment": word(table, 72, 76),
        "element": word(table, 76, 78),
    }
    for row in np.flatnonzero(~in_place).tolist():
        if free := _FREE_RECORD.match(table[row].tobytes()):
            position[row] = list(map(float, free.groups()[5:8]))
            values = (free[1], free[2], free[3] or b"", int(free[4]), free[5])
            rest = (float(free[9] or 1), float(free[10] or 0), b"", b"", b"")
            for column, value in zip(columns.values(), values + rest):
                column[row] = value
        else:
            position[row] = floats(field(table[row : row + 1], 30, 54).view("S8"))
    return Atoms.of(**columns, position=position, hetero=table[:, 0] == ord("H"), serial=lines)


def _hybrid36(value: bytes) -> int:
    """Numbers past 9999, as cctbx and gemmi write them."""
    return int(value, 36) - 10 * 36**3 + 10_000 if value.strip().isalnum() else 0


def _unmarked_frames(table: Table, atoms: Atoms) -> list[Atoms]:
    """The same atoms again are another frame if they count anew or lie in the same place."""
    identity = field(table, 12, 27)
    starts = np.flatnonzero((identity == identity[0]) & (atoms.segment == atoms.segment[0]))
    size = int(starts[1]) if len(starts) > 1 else 0
    if size < 3 or not np.array_equal(identity[:size], identity[size : 2 * size]):
        return [atoms]
    serials = field(table, 6, 11)
    moved = np.linalg.norm(atoms.position[:size] - atoms.position[size : 2 * size], axis=1)
    if serials[size] == serials[0] != serials[1] or np.median(moved) < _SAME_PLACE:
        return [atoms[start:stop] for start, stop in pairwise([*starts.tolist(), len(atoms)])]
    return [atoms]


def _header_lines(preamble: bytes) -> list[bytes]:
    """Copies under one chain id each bring the sequence, in lines that are numbered anew."""
    lines = enumerate(_HEADER_LINE.findall(preamble))
    return list({own if own.startswith(b"SEQRES") else at: own for at, own in lines}.values())


def _annotation(preamble: bytes) -> Annotation:
    compounds = " ".join(
        line[11:].strip().decode("latin-1")
        for line in re.findall(rb"\nCOMPND[^\n]{0,66}", preamble)
    )
    names = {
        chain.strip(): name
        for name, chains in re.findall(r"MOLECULE: ([^;]*);[^;]*?CHAIN: ([^;:]*)", compounds)
        for chain in chains.split(",")
    }
    try:
        header = gemmi.read_pdb_string(b"\n".join(_header_lines(preamble)) + b"\n")
        chains = {*names, *(entity.name for entity in header.entities)}
        annotation = annotation_of(header, {chain: chain for chain in chains}, {}, names)
    except (RuntimeError, ValueError):  # the coordinates do without a flawed header
        annotation = Annotation()
    return replace(annotation, serials_are_lines=True)
