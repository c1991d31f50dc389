"""Writing results from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..segmentation import Segmentation
from .bundle import Extras, bundle
from .document import to_record
from .folder import Folder


def save(
    results: Segmentation | Iterable[Segmentation], folder: str | os.PathLike[str], **options: Any
) -> list[Path]:
    """Write into `folder` what `--out` writes for one input, and return the files' paths.

    Options: `silhouette`, `domain_format`, `keep`, `figures` and `report`, as on the command line.
    Raises OutputError rather than replace a file that rnadomains did not write.
    """
    listed = [results] if isinstance(results, Segmentation) else list(results)
    extras = Extras.of(**options)
    files = bundle(listed, [to_record(result, extras.silhouette) for result in listed], extras)
    Folder(Path(folder)).write(files)
    return [Path(folder, name) for name in files]
