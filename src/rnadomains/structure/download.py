"""Entries of the Protein Data Bank, fetched once and then kept."""

import io
import os
import re
import time
from pathlib import Path

from ..atomic import write_whole
from ..errors import InputError
from .compression import unpacked

_PDB_ID = re.compile(r"(?:pdb_0000)?([1-9][a-z0-9]{3})|(pdb_[a-z0-9]{8})", re.I | re.A)
_TIMEOUT = 30  # seconds
_PAUSES = (0.5, 2, 6)
_BUSY = (429, 502, 503, 504)
_GZIP = b"\x1f\x8b"


def is_pdb_id(name: str) -> bool:
    return bool(_PDB_ID.fullmatch(name))


def fetch(pdb_id: str) -> Path:
    """The entry's mmCIF file in the cache, downloaded if it is not there yet."""
    match = _PDB_ID.fullmatch(pdb_id)
    if not match:
        raise InputError("a PDB id is a digit and three letters or digits, such as 4GXY")
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("RNADOMAINS_CACHE") or home / "rnadomains")
    path = cache / f"{(match[1] or match[2]).lower()}.cif.gz"
    if not path.exists() or not _is_whole(path.read_bytes()):
        content = _download(path.name, pdb_id)
        cache.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return path


def _download(name: str, pdb_id: str) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    server = os.environ.get("RNADOMAINS_PDB_URL", "https://files.rcsb.org/download").rstrip("/")
    for pause in (*_PAUSES, None):
        try:
            with urlopen(f"{server}/{name}", timeout=_TIMEOUT) as response:
                content: bytes = response.read()
            break
        except (OSError, HTTPException) as error:
            status = error.code if isinstance(error, HTTPError) else None
            if status == 404:
                raise InputError(f"the PDB has no entry {pdb_id}; check the id") from error
            if not isinstance(error, HTTPError) or status not in _BUSY or pause is None:
                raise InputError(
                    f"could not download {pdb_id} ({error}); check the connection, or give a file"
                ) from error
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _TIMEOUT) if asked.isdecimal() else pause)
    if not content.startswith(_GZIP):  # a login page must not settle in the cache
        raise InputError(f"the server sent no structure for {pdb_id}; give a file instead")
    if not _is_whole(content):
        raise InputError(f"the download of {pdb_id} was cut short; try again")
    return content


def _is_whole(content: bytes) -> bool:
    try:
        return content.startswith(_GZIP) and bool(unpacked(io.BytesIO(content)))
    except InputError:
        return False
