"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".rnadomains-partial-"


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` once it is closed without an error."""
    partial = path.with_name(PARTIAL + os.urandom(6).hex())
    try:
        with partial.open("xb") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as stream:
        stream.write(content)
