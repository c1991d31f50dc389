"""Files as they are, or packed by gzip, xz, bzip2 or Zstandard."""

import io
import re
import sys
from importlib import import_module
from typing import BinaryIO

from ..errors import InputError

MAX_BYTES = 2 << 30
ENDING = r"(?:\.(?:gz|xz|bz2|zst))"
_READ_UNCHECKED = 64 << 20
_MODULES = {
    b"\x1f\x8b": "isal.igzip",  # three times as fast as zlib
    b"\xfd7zXZ": "lzma",
    b"BZh": "bz2",
    b"\x28\xb5\x2f\xfd": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
}


def without_ending(name: str) -> str:
    return re.sub(f"(?i){ENDING}$", "", name)


def unpacked(stream: BinaryIO, max_bytes: int = MAX_BYTES) -> bytes:
    magic = stream.read(6)
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    module = next((name for start, name in _MODULES.items() if magic.startswith(start)), None)
    if module is None:
        _check_size(size, max_bytes)
        return stream.read()
    library = import_module(module)
    own_errors = [getattr(library, name, EOFError) for name in ("LZMAError", "ZstdError")]
    own_errors.append(import_module("isal.isal_zlib").error)
    try:
        source, pieces, size = library.open(stream), [], 0
        while size <= max_bytes and (piece := source.read(1 << 20)):
            size += len(piece)
            if size <= _READ_UNCHECKED:  # what is larger is first measured without being kept
                pieces.append(piece)
        _check_size(size, max_bytes)
        if size > _READ_UNCHECKED:
            pieces.clear()
            source.seek(0)
            pieces.append(source.read(size))
        return b"".join(pieces)
    except (EOFError, OSError, *own_errors) as error:
        raise InputError(
            "the compressed file is truncated or damaged; download or copy it again"
        ) from error


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(
            f"the file holds more than {max_bytes / 2**30:g} GiB, the limit after "
            "decompression; keep only the models and chains that you need"
        )
