"""Text files as editors, spreadsheets and shells save them."""

import os
from pathlib import Path, PureWindowsPath

from .errors import InputError

# A few accented letters cannot tell one single-byte code page from another, so one is listed.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp932")
_WORKBOOKS = {b"PK\x03\x04": ".xlsx or .ods", b"\xd0\xcf\x11\xe0": ".xls"}


def decode(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    return content.decode(found["encoding"] or "utf-8", errors="replace")


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check the path") from error
    if kind := _WORKBOOKS.get(content[:4]):
        raise InputError(f"{path} is a workbook ({kind}) or an archive; save it as CSV or text")
    return decode(content)


def file_name(path: str) -> str:
    """For what is passed on to others, which should hold no folders."""
    return PureWindowsPath(path).name
