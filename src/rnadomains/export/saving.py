"""Writing results from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import ParameterError
from ..ledger import Folder, folder_of
from ..segmentation import Segmentation
from .bundle import FIGURE_FORMATS, ExportOptions, bundle
from .document import to_record


def save(
    results: Segmentation | Iterable[Segmentation], folder: str | os.PathLike[str], **options: Any
) -> list[Path]:
    """Write into `folder` what `--out` writes for one input, and return the files' paths.

    Options, as on the command line: silhouette, domain_format, keep, name, figures, report.
    Raises OutputError rather than replace a file that rnadomains did not write.
    """
    listed = [results] if isinstance(results, Segmentation) else list(results)
    extras = ExportOptions.of(**options)
    files = bundle(listed, [to_record(result, extras.silhouette) for result in listed], extras)
    Folder(Path(folder)).write(files)
    return [Path(folder, name) for name in files]


def save_figure(subject: Any, path: str | os.PathLike[str], kind: str | None = None) -> None:
    """Write `figure(subject, kind)` as SVG, PNG or PDF, by the path's ending."""
    from .figures import figure, render

    file = Path(path)
    image = render(figure(subject, kind), figure_format(file))
    folder_of(file).write({file.name: image})


def figure_format(file: Path) -> str:
    form = file.suffix[1:].lower()
    if form not in FIGURE_FORMATS:
        raise ParameterError(f"a figure's name must end in .svg, .png or .pdf; got {file.name}")
    return form
