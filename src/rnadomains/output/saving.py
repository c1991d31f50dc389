"""Writing results from Python."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import ParameterError
from ..export.bundle import FIGURE_FORMATS, ExportOptions
from ..export.document import to_record
from ..ledger import Ledger, ledger_of
from ..segmentation import Segmentation
from .entries import source_of
from .folder import ResultFolder
from .summary import summary_over


def save(
    results: Segmentation | Iterable[Segmentation], folder: str | os.PathLike[str], **options: Any
) -> list[Path]:
    """Write into `folder` what `--out` writes for one input, and return the files' paths.

    Options: silhouette, domain_format, keep, name, figures, report, ligands.
    A result replaces only the earlier files of the same input, model, chain and name, and never
    those of a corrected one. Raises OutputError rather than replace a file that is not ours.
    """
    listed = [results] if isinstance(results, Segmentation) else list(results)
    exports, path = ExportOptions.of(**options), Path(folder).resolve()
    records = [to_record(result, exports.silhouette) for result in listed]
    sources = [source_of(result.chain, path.parent) for result in listed]
    with summary_over(path) as summary:
        change, names = ResultFolder(path).stage(listed, records, sources, exports)
        if summary:
            summary.commit([change])
        else:
            change.commit()
    return [Path(folder, name) for name in names]


def save_files(start: str, files: dict[str, bytes], folder: Path) -> None:
    """Files that belong to no result. They replace our earlier ones whose names start alike."""
    with summary_over(folder.resolve()):
        ledger = Ledger(folder)
        own = re.compile(rf"{start}(_best_\w+\.cif|_report\.html)")
        ledger.stage(files, filter(own.fullmatch, ledger.names), ledger.notes).commit()


def save_figure(subject: Any, path: str | os.PathLike[str], kind: str | None = None) -> None:
    """Write `figure(subject, kind)` as SVG, PNG or PDF, by the path's ending."""
    from ..export.figures import figure, render

    file = Path(path)
    image = render(figure(subject, kind), figure_format(file))
    ledger_of(file).write({file.name: image})


def figure_format(file: Path) -> str:
    form = file.suffix[1:].lower()
    if form not in FIGURE_FORMATS:
        raise ParameterError(f"a figure's name must end in .svg, .png or .pdf; got {file.name}")
    return form
