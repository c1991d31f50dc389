"""A run over many inputs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..export.bundle import ExportOptions, domain_file, encode, result_names
from ..export.document import Record
from ..export.tables import COLUMNS, piece_rows, tsv_lines
from ..ledger import Folder
from ..methods import get_method, make_parameters
from ..parallel import Crash, map_in_order
from ..structure import Selection
from .inputs import expand, folder_names
from .job import FileResult, Job

SUMMARY_FILE = "summary.tsv"
_SUMMARY_COLUMNS = (*COLUMNS, "domain_file", "note", "error")
Source = str | os.PathLike[str]


@dataclass(frozen=True)
class Batch:
    """Iterate over it to do the work: one FileResult per input, in order."""

    sources: list[str]
    job: Job
    out: Path | None
    jobs: int | None
    scheduler: str | None

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[FileResult]:
        if self.out is None:
            yield from self._results([None] * len(self))
            return
        self.out.mkdir(parents=True, exist_ok=True)
        top = Folder(self.out)
        top.check([SUMMARY_FILE])
        summary = [tsv_lines([], _SUMMARY_COLUMNS)]
        try:
            for item in self._results([self.out / n for n in folder_names(self.sources, self.out)]):
                summary.append(tsv_lines(self._summary_rows(item), _SUMMARY_COLUMNS, header=False))
                yield item
        finally:
            if summary[1:]:
                top.write({SUMMARY_FILE: encode("".join(summary))})

    def _results(self, folders: Iterable[Path | None]) -> Iterator[FileResult]:
        tasks = list(zip(self.sources, folders))
        with closing(map_in_order(self.job, tasks, self.jobs, self.scheduler)) as outcomes:
            for source, item in zip(self.sources, outcomes):
                yield FileResult(source, errors=[item.message]) if isinstance(item, Crash) else item

    def _summary_rows(self, item: FileResult) -> Iterator[Record]:
        extras = self.job.extras
        for record, name in zip(item.results, result_names(item.results, extras)):
            rows = list(piece_rows(record, extras.keep))
            # A chain that --keep leaves nothing of still shows why, if that is known.
            for row in rows or [{"file": item.file}] * bool(record["notes"]):
                row["note"] = "; ".join(record["notes"])
                if item.folder and "domain" in row:
                    file = domain_file(name, row["domain"], extras)
                    row["domain_file"] = f"{item.folder.name}/{file}"
                yield row
        yield from ({"file": item.file, "error": message} for message in item.errors)


def split_many(
    inputs: Source | Iterable[Source],
    method: str | None = None,
    *,
    out: Source | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Batch:
    """Split files, folders and PDB ids, as `rnadomains split` does. Iterate over the result.

    out: write each input's files there, and summary.tsv. A rerun does only what is missing.
    jobs: processes to use. Default: all cores, once the work is large enough to gain.
    scheduler: the address of a Dask scheduler whose workers see the same files.
    options: those of `read` and `save`, and the method's parameters.

    A wrong option raises ParameterError at once. A bad input only fills its FileResult's `errors`.
    """

    def take(kind: Any) -> dict[str, Any]:
        return {f.name: options.pop(f.name) for f in fields(kind) if f.name in options}

    selection, extras = Selection(**take(Selection)), ExportOptions.of(**take(ExportOptions))
    chosen = get_method(method)
    parameters = make_parameters(chosen, selection.molecule, options).as_dict()
    folder = None if out is None else Path(out)
    sources = expand([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    job = Job(selection, chosen.name, parameters, extras, os.getcwd())
    return Batch(sources, job, folder, jobs, scheduler)
