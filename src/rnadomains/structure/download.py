"""Entries of the Protein Data Bank, fetched once and then kept."""

import os
import re
from pathlib import Path

from ..atomic import write_whole
from ..errors import InputError

_PDB_ID = re.compile(r"(?:pdb_0000)?([1-9][a-z0-9]{3})|(pdb_[a-z0-9]{8})", re.I | re.A)
_TIMEOUT = 30  # seconds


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
    if not path.exists():
        content = _download(path.name, pdb_id)
        cache.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    return path


def _download(name: str, pdb_id: str) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    server = os.environ.get("RNADOMAINS_PDB_URL", "https://files.rcsb.org/download").rstrip("/")
    try:
        with urlopen(f"{server}/{name}", timeout=_TIMEOUT) as response:
            content: bytes = response.read()
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError) and error.code == 404:
            raise InputError(f"the PDB has no entry {pdb_id}; check the id") from error
        raise InputError(
            f"could not download {pdb_id} ({error}); check the connection, or give a file"
        ) from error
    if not content.startswith(b"\x1f\x8b"):  # a login page must not settle in the cache
        raise InputError(f"the server sent no structure for {pdb_id}; give a file instead")
    return content
