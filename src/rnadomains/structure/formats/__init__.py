"""Bytes to atoms: PDB, PQR, mmCIF, BinaryCIF and .gro, compressed or not, told apart by content."""

import codecs
import re
from typing import BinaryIO

from ...errors import InputError
from ...text import decode
from ..annotation import Annotation
from ..atoms import Frame
from ..compression import MAX_BYTES, unpacked
from .binary_cif import read_binary_cif
from .gro import OPENING as GRO
from .gro import read_gro
from .mmcif import read_mmcif
from .pdb import read_pdb

_MMCIF = re.compile(rb"(?:\s|#[^\n]*\n)*+data_", re.IGNORECASE)
_HOLE = bytes(16)
_NOT_A_STRUCTURE = "no atoms found; expected a PDB, mmCIF, BinaryCIF or .gro structure file"


def parse(
    stream: BinaryIO, max_bytes: int = MAX_BYTES, first_only: bool = False
) -> tuple[dict[int, Frame], Annotation]:
    """The frames by model number, and what else the file says."""
    content = unpacked(stream, max_bytes)
    if content and 0x80 < content[0] < 0x90 and b"dataBlocks" in content:
        reader = read_binary_cif
    else:
        content = _as_lines(content)
        reader = (
            read_mmcif if _MMCIF.match(content) else read_gro if GRO.match(content) else read_pdb
        )
    frames, annotation = reader(content, first_only)
    if not frames:
        raise InputError(_NOT_A_STRUCTURE)
    return frames, annotation


def _as_lines(content: bytes) -> bytes:
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = decode(content).encode()
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    if b"\0" in content:
        written = content.rstrip(b"\0")
        if b"\0" in written[:200] and _HOLE not in written[:16]:
            raise InputError(_NOT_A_STRUCTURE)
        if _HOLE in written or (written != content and not written.rstrip().endswith(b"END")):
            raise InputError(
                "the file is incomplete: zero bytes stand where text should; "
                "download or copy it again"
            )
        content = written
    if not content or content.isspace():
        raise InputError("the file is empty; download or copy it again")
    return content
