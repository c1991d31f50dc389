"""Everything that is written for one input, as named contents."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from ..errors import ParameterError
from ..segmentation import Segmentation
from .coordinates import CoordinateWriter
from .document import Record, to_json
from .tables import (
    ALTERNATIVE_COLUMNS,
    COLUMNS,
    Condition,
    alternative_rows,
    kept_domains,
    piece_rows,
    tsv_lines,
)
from .viewer_scripts import chimerax_script, molviewspec, pymol_script

RESULT_FILE = "result.json"
DOMAIN_FORMATS = ("cif", "pdb")
FIGURE_FORMATS = ("svg", "png", "pdf")


@dataclass(frozen=True)
class ExportOptions:
    """What to write beside the usual, and for which domains."""

    silhouette: bool = False
    domain_format: str = "cif"
    keep: tuple[Condition, ...] = ()
    figures: str | None = None  # their format
    report: bool = False
    name: str | None = None  # what the files are called, in place of the input's name

    @classmethod
    def of(cls, keep: str | Sequence[str] = (), **options: Any) -> "ExportOptions":
        conditions = tuple(map(Condition.parse, [keep] if isinstance(keep, str) else keep))
        extras = cls(keep=conditions, **options)
        if extras.domain_format not in DOMAIN_FORMATS:
            raise ParameterError(f"domain_format must be cif or pdb; got {extras.domain_format!r}")
        if extras.figures not in (None, *FIGURE_FORMATS):
            raise ParameterError(f"figures must be svg, png or pdf; got {extras.figures!r}")
        return extras


def safe_stem(file: str) -> str:
    """The file's name without its endings, fit for any file system and viewer script."""
    name = PurePath(re.sub(r"(?i)\.gz$", "", file)).stem
    return _plain(name)[:80] or "structure"


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


def result_names(records: Sequence[Record], extras: ExportOptions) -> list[str]:
    """A name for each result's files. They differ in more than case, as chains A and a must."""
    several_models = len({record["model"] for record in records}) > 1
    names: dict[str, str] = {}
    for record in records:
        model = f"model{record['model']}" if several_models or record["model"] != 1 else ""
        chain = _plain(record["chain"])[:40] or "chain"
        name = _plain(f"{safe_stem(extras.name or record['file'])} {model} {chain}")
        while name.lower() in names:
            name += "_2"
        names[name.lower()] = name
    return list(names.values())


def domain_file(name: str, number: int, extras: ExportOptions) -> str:
    return f"{name}_domain{number}.{extras.domain_format}"


def bundle(
    results: Sequence[Segmentation], records: Sequence[Record], extras: ExportOptions
) -> dict[str, bytes]:
    rows = [row for record in records for row in piece_rows(record, extras.keep)]
    files = {"domains.tsv": encode(tsv_lines(rows, COLUMNS))}
    if others := [row for result in results for row in alternative_rows(result)]:
        files["alternatives.tsv"] = encode(tsv_lines(others, ALTERNATIVE_COLUMNS))
    for result, record, name in zip(results, records, result_names(records, extras)):
        if result.chain.atoms is not None:
            files |= _structure_files(result, record, name, extras)
        if extras.figures:
            from .figures import result_figures

            drawn = result_figures(result, extras.figures)
            files |= {f"{name}_{kind}.{extras.figures}": image for kind, image in drawn.items()}
    if extras.report:
        from .pages import report_page

        files["report.html"] = encode(report_page(results))
    return files | {RESULT_FILE: encode(to_json(records))}


def _structure_files(
    result: Segmentation, record: Record, name: str, extras: ExportOptions
) -> dict[str, bytes]:
    writer = CoordinateWriter(result.chain)
    write = writer.mmcif if extras.domain_format == "cif" else writer.pdb
    texts = {
        f"{name}.cif": writer.mmcif(name),
        f"{name}.pml": pymol_script(result, name),
        f"{name}.cxc": chimerax_script(result, name),
        f"{name}.mvsj": molviewspec(result, name),
    }
    for domain in kept_domains(record, extras.keep):
        file = domain_file(name, domain["number"], extras)
        texts[file] = write(PurePath(file).stem, result.domains[domain["number"] - 1].positions)
    files = {file: encode(content) for file, content in texts.items()}
    # Mol* in a browser cannot follow a link to a file on disk, but opens this archive.
    packed = {"index.mvsj": files[f"{name}.mvsj"], f"{name}.cif": files[f"{name}.cif"]}
    return files | {f"{name}.mvsx": zipped(packed)}


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def zipped(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as target:
        for name, content in files.items():  # a fixed date, so that reruns give the same bytes
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()
