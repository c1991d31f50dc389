"""Bytes to atoms: PDB, mmCIF, BinaryCIF and .gro, gzipped or not, told apart by content."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from collections import Counter
from dataclasses import replace
from typing import BinaryIO

import gemmi

from ..errors import InputError
from .atoms import Annotation, Atoms, from_gemmi
from .chain import MAX_RESIDUES, check_length
from .chemistry import is_amino_acid, is_nucleotide
from .objects import from_biotite

MAX_BYTES = 2 << 30
_READ_UNCHECKED = 128 << 20

_MMCIF = re.compile(rb"(?:\s|#[^\n]*\n)*+data_", re.IGNORECASE)
_GRO = re.compile(rb"[^\n]*\n *\d+\s*\n[ \d-]{5}.{15}( *-?\d+\.\d+| *nan){3}")
_ODD_PDB_COORDINATES = re.compile(rb"\n(?:ATOM  |HETATM)(?!.{24}(?:[ \d-]{4}\.\d{3}){3})")
_NUMBER = re.compile(rb" *[+-]?(\d+\.?\d*|\.\d+)\s*")
_ATOM_RECORDS = (b"ATOM", b"HETATM", b"ANISOU")
# gemmi reads no atoms unless these columns exist, though none of them matters here.
_NEEDLESS_COLUMNS = {"id": "0", "type_symbol": "X", "label_alt_id": ".", "label_asym_id": "."}
_TRUNCATED = "the file is truncated; download or copy it again"
_NOT_A_STRUCTURE = "no atoms found; expected a PDB, mmCIF, BinaryCIF or .gro structure file"


def parse(stream: BinaryIO, max_bytes: int = MAX_BYTES) -> tuple[Atoms, Annotation]:
    content = _content(stream, max_bytes).removeprefix(codecs.BOM_UTF8)
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    if not content or content.isspace():
        raise InputError("the file is empty; download or copy it again")
    if 0x80 < content[0] < 0x90 and b"dataBlocks" in content:
        name, reader = "BinaryCIF", _binary_cif
    elif _MMCIF.match(content):
        name, reader = "mmCIF", _mmcif
    elif _GRO.match(content):
        name, reader = ".gro", _gro
    else:
        name, reader = "PDB", _pdb
    try:
        atoms, annotation = reader(content)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the libraries raise all kinds on damaged input
        detail = " ".join(str(error).split())[:160]
        raise InputError(f"truncated or damaged {name} ({detail}); get the file again") from error
    if not len(atoms):
        raise InputError(_NOT_A_STRUCTURE)
    return atoms, annotation


def _content(stream: BinaryIO, max_bytes: int) -> bytes:
    zipped = stream.read(2) == b"\x1f\x8b"
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    source = gzip.GzipFile(fileobj=stream) if zipped else stream
    try:
        if zipped:
            content = source.read(_READ_UNCHECKED)
            size = len(content)
            # What is larger is first measured without being kept.
            while size <= max_bytes and (more := len(source.read(1 << 20))):
                size += more
            if size == len(content) <= max_bytes:
                return content
        if size > max_bytes:
            raise InputError(
                f"the file holds more than {max_bytes / 2**30:g} GiB, the limit after "
                "decompression; keep only the models and chains that you need"
            )
        source.seek(0)
        return source.read(size)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError("truncated or damaged gzip; download or copy the file again") from error


def _pdb(content: bytes) -> tuple[Atoms, Annotation]:
    deposited = content.startswith(b"HEADER") and b"\nSEQRES" in content
    if _stops_mid_record(content) or (deposited and _ends_on_atom(content)):
        raise InputError(_TRUNCATED)
    for odd in _ODD_PDB_COORDINATES.finditer(b"\n" + content):
        fields = (
            content[odd.start() + column : odd.start() + column + 8] for column in (30, 38, 46)
        )
        if not all(map(_NUMBER.fullmatch, fields)):  # gemmi would read such a field as 0
            line = content.count(b"\n", 0, odd.start()) + 1
            raise InputError(
                f"line {line} has missing or non-finite coordinates in columns 31 to 54; "
                "repair or remove that atom"
            )
    # Splitting at TER keeps apart strands that share a chain id and restart their numbers.
    # Columns past 78 hold a charge, or in old files a line number that gemmi would refuse.
    return from_gemmi(gemmi.read_pdb_string(content, max_line_length=78, split_chain_on_ter=True))


def _ends_on_atom(content: bytes) -> bool:
    """wwPDB closes its files with END or #, so one that ends on an atom has lost its rest."""
    return content[-400:].rstrip().rpartition(b"\n")[2].startswith(_ATOM_RECORDS)


def _stops_mid_record(content: bytes) -> bool:
    *before, last = content[-400:].split(b"\n")
    if not before or not before[-1].startswith(_ATOM_RECORDS) or not last:
        return False
    if last.startswith(_ATOM_RECORDS):
        return len(last) < len(before[-1][:78].rstrip()) - 1
    return any(record.startswith(last) for record in _ATOM_RECORDS)


def _mmcif(content: bytes) -> tuple[Atoms, Annotation]:
    if _ends_on_atom(content) and re.search(rb"\n# \r?\n_audit_conform", content[:4096]):
        raise InputError(_TRUNCATED)
    for block in gemmi.cif.read_string(content):
        if block.find_values("_atom_site.Cartn_x"):
            return _from_block(block)
    raise InputError("this CIF file has no atom_site coordinates; it is truncated or no structure")


def _from_block(block: gemmi.cif.Block) -> tuple[Atoms, Annotation]:
    if loop := block.find_values("_atom_site.Cartn_x").get_loop():
        for column, value in _NEEDLESS_COLUMNS.items():
            if not block.find_values(f"_atom_site.{column}"):
                loop.add_columns([f"_atom_site.{column}"], value)
    _refuse_long_chains(block)
    metrics = [*block.find_values("_ma_qa_metric.type"), *block.find_values("_ma_qa_metric.name")]
    atoms, annotation = from_gemmi(gemmi.make_structure_from_block(block))
    if any("plddt" in metric.lower() for metric in metrics):
        rows = block.find("_ma_qa_metric_local.", ["label_asym_id", "label_seq_id", "metric_value"])
        plddt = {(row[0], row[1]): gemmi.cif.as_number(row[2]) for row in rows}
        annotation = replace(annotation, b_factors_are_plddt=True, plddt=plddt)
    return atoms, annotation


def _refuse_long_chains(block: gemmi.cif.Block) -> None:
    """gemmi takes quadratic time to build a chain, so one past the limit must not reach it."""
    columns = []
    for name in ("asym_id", "comp_id", "seq_id"):
        column = block.find_values(f"_atom_site.auth_{name}")
        columns.append(column or block.find_values(f"_atom_site.label_{name}"))
    numbers = columns[-1]
    sample = [numbers[row] for row in range(0, len(numbers), 500)]
    # Only a file whose numbers run that high can have so many residues.
    if len(numbers) > MAX_RESIDUES and any(
        n.isdigit() and int(n) > 0.99 * MAX_RESIDUES for n in sample
    ):
        residues = set(zip(*columns))
        sizes = Counter(
            chain for chain, name, _ in residues if is_nucleotide(name) or is_amino_acid(name)
        )
        check_length(max(sizes.values(), default=0))


def _binary_cif(content: bytes) -> tuple[Atoms, Annotation]:
    from biotite.structure.io.pdbx import BinaryCIFFile

    source = next(iter(BinaryCIFFile.read(io.BytesIO(content)).values()))
    block = gemmi.cif.Block("structure")
    for name in ("entity", "entity_poly", "ma_qa_metric", "ma_qa_metric_local", "atom_site"):
        if name in source:
            columns = {
                key: [
                    value if value in (".", "?") else gemmi.cif.quote(value)
                    for value in column.as_array(str).tolist()
                ]
                for key, column in source[name].items()
            }
            block.set_mmcif_category(f"_{name}.", columns, raw=True)
    return _from_block(block)


def _gro(content: bytes) -> tuple[Atoms, Annotation]:
    from biotite.structure.io.gro import GROFile

    lines = content.decode("latin-1").rstrip().splitlines()
    if len(lines) < int(lines[1]) + 3:
        raise InputError(_TRUNCATED)
    with warnings.catch_warnings(action="ignore"):  # about elements, which .gro does not hold
        frames = GROFile.read(io.StringIO("\n".join(lines))).get_structure()
    return from_biotite(frames, trust_records=False), Annotation()
