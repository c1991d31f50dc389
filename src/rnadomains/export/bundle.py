"""The files of one result, as named contents."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from ..errors import ParameterError
from ..records import Record
from ..segmentation import Domain, Segmentation
from ..structure.compression import without_ending
from .coordinates import CoordinateWriter
from .tables import Condition, kept_domains
from .viewer_scripts import chimerax_script, molviewspec, pymol_script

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
    return plain(PurePath(without_ending(file)).stem)[:80] or "structure"


def plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


def result_files(
    result: Segmentation,
    record: Record,
    name: str,
    options: ExportOptions,
    domain_formats: Sequence[str],
    figure_formats: Sequence[str],
) -> dict[str, bytes]:
    files = {}
    if result.chain.atoms is not None:
        kept = [result.domains[d["number"] - 1] for d in kept_domains(record, options.keep)]
        files = _structure_files(result, kept, name, domain_formats)
    for form in figure_formats:
        from .figures import result_figures

        drawn = result_figures(result, form)
        files |= {f"{name}_{kind}.{form}": image for kind, image in drawn.items()}
    return files


def _structure_files(
    result: Segmentation, kept: list[Domain], name: str, formats: Sequence[str]
) -> dict[str, bytes]:
    writer = CoordinateWriter(result.chain, f"Domains by {result.origin}")
    files = {
        f"{name}.cif": writer.mmcif(name),
        f"{name}.pml": encode(pymol_script(result, name)),
        f"{name}.cxc": encode(chimerax_script(result, name)),
        f"{name}.mvsj": encode(molviewspec(result, name)),
    }
    for form in formats:
        write = writer.mmcif if form == "cif" else writer.pdb
        for domain in kept:
            own = f"{name}_domain{domain.number}"
            files[f"{own}.{form}"] = write(own, domain.positions)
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
