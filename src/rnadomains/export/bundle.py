"""The files of one result, as named contents."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from ..errors import ParameterError
from ..records import Record
from ..segmentation import Domain, Segmentation
from ..segmentation.constructs import Construct
from ..structure.compression import without_ending
from ..structure.ligands import bound_ligands
from .coordinates import CoordinateWriter
from .frontend import check_viewer
from .secondary import MAX_DRAWN, Drawing, secondary_svg
from .sequences import dot_bracket_file, fasta
from .tables import Condition, kept_domains
from .traces import conformations_file
from .viewer_scripts import Scripts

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
    ligands: bool = False
    name: str | None = None  # what the files are called, in place of the input's name

    @classmethod
    def of(cls, keep: str | Sequence[str] = (), **options: Any) -> "ExportOptions":
        conditions = tuple(map(Condition.parse, [keep] if isinstance(keep, str) else keep))
        exports = cls(keep=conditions, **options)
        if exports.domain_format not in DOMAIN_FORMATS:
            raise ParameterError(f"domain_format must be cif or pdb; got {exports.domain_format!r}")
        if exports.figures not in (None, *FIGURE_FORMATS):
            raise ParameterError(f"figures must be svg, png or pdf; got {exports.figures!r}")
        if exports.report:
            check_viewer()
        return exports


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
        files = _structure_files(result, kept, name, domain_formats, options.ligands)
        files |= {file: encode(text) for file, text in _sequence_files(result, kept, name)}
    for form in figure_formats:
        from .figures import result_figures

        drawn = result_figures(result, form)
        files = {f"{name}_{kind}.{form}": image for kind, image in drawn.items()} | files
    return files


def _structure_files(
    result: Segmentation, kept: list[Domain], name: str, formats: Sequence[str], ligands: bool
) -> dict[str, bytes]:
    writer, scripts = (
        CoordinateWriter(result.chain, f"Domains by {result.origin}"),
        Scripts(result, name),
    )
    files = {
        f"{name}.cif": writer.mmcif(name),
        f"{name}.pml": encode(scripts.pymol()),
        f"{name}.cxc": encode(scripts.chimerax()),
        f"{name}.mvsj": encode(scripts.molviewspec()),
    }
    if result.conformations is not None:
        own, title = f"{name}_conformations", f"Fitted conformations; domains by {result.origin}"
        files[f"{own}.cif"] = conformations_file(result.chain, result.conformations, own, title)
    bound = bound_ligands(result.chain, np.flatnonzero(result.labels >= 0)) if ligands else None
    for domain in kept:
        own = f"{name}_domain{domain.number}"
        carried = bound and bound[0][result.labels[bound[1]] == domain.label]
        for form in formats:
            write = writer.mmcif if form == "cif" else writer.pdb
            files[f"{own}.{form}"] = write(own, domain.positions, carried)
    # Mol* in a browser cannot follow a link to a file on disk, but opens this archive.
    # Deflating it would take a third as long as the split.
    packed = {
        "index.mvsj": encode(scripts.molviewspec(scenes=True)),
        f"{name}.cif": files[f"{name}.cif"],
    }
    return files | {f"{name}.mvsx": zipped(packed, zipfile.ZIP_STORED)}


def _sequence_files(
    result: Segmentation, kept: list[Domain], name: str
) -> Iterator[tuple[str, str]]:
    chain, domains = result.chain, {f"{name}_domain{domain.number}": domain for domain in kept}
    constructs = {name: Construct.of(chain)} | {own: d.construct for own, d in domains.items()}
    yield f"{name}.fasta", fasta(result, constructs)
    if chain.molecule != "rna":
        return
    for own, construct in constructs.items():
        yield f"{own}.dbn", dot_bracket_file(result, own, construct)
    # A domain that is the whole chain needs no picture of its own.
    parts = {name: None} | {own: d.positions for own, d in domains.items() if len(d) < len(chain)}
    for own, positions in parts.items():
        if len(chain if positions is None else positions) <= MAX_DRAWN:
            title = f"{own}, by {result.origin}"
            yield f"{own}_secondary.svg", secondary_svg(result, Drawing.of(chain, positions), title)


def encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def zipped(files: Mapping[str, bytes], packing: int = zipfile.ZIP_DEFLATED) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as target:
        for name, content in files.items():  # a fixed date, so that reruns give the same bytes
            target.writestr(zipfile.ZipInfo(name), content, packing, compresslevel=1)
    return archive.getvalue()
