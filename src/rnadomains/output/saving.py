"""Writing results from Python."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import ParameterError
from ..export.bundle import FIGURE_FORMATS, ExportOptions
from ..export.document import to_record
from ..ledger import Ledger, ledger_of
from ..segmentation import Segmentation
from ..structure import Chain
from .entries import source_id, source_of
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
    with summary_over(path) as summary:
        change, names = ResultFolder(path).stage(listed, records, exports)
        if summary:
            summary.commit([change])
        else:
            change.commit()
    return [Path(folder, name) for name in names]


def save_assessment(
    stem: str,
    reference: Chain,
    models: Iterable[str],
    files_named: Callable[[str], dict[str, bytes]],
    folder: Path,
) -> str:
    """Gives how the files' names start: `stem`, with a number if another assessment has that.

    The earlier files are replaced if they have this reference, and any of these `models`.
    """
    with summary_over(folder := folder.resolve()):
        ledger = Ledger(folder)
        known = ledger.notes.get("sets") or {}
        own = f"{source_of(reference, folder)} {reference.model} {reference.name}"
        sources = {source_id(model, folder) for model in models}

        def is_free(name: str) -> bool:
            if name not in known:
                return True
            earlier, *theirs = known[name]
            return earlier == own and not sources.isdisjoint(theirs)

        name = next(filter(is_free, (f"{stem}{k if k > 1 else ''}" for k in count(1))))
        outdated = filter(re.compile(rf"{name}_best_\w+\.cif").fullmatch, ledger.names)
        notes = ledger.notes | {"sets": known | {name: [own, *sorted(sources)]}}
        ledger.stage(files_named(name), outdated, notes).commit()
    return name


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
