"""What a worker does with one input."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import explain
from ..export.bundle import ExportOptions
from ..export.document import to_record
from ..ledger import Change, digest
from ..output.folder import ResultFolder, Run
from ..records import Failure, Record
from ..segmentation import Recipe, Segmentation
from ..structure import Selection, read_chains
from ..structure.confidence import companions
from ..version import VERSION
from .inputs import file_of


@dataclass(frozen=True)
class FileResult:
    """One input's results, as the records of the JSON document, and what failed."""

    file: str
    results: list[Record] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    folder: Path | None = None
    reused: bool = False  # read back from an earlier run's output
    written: list[str] = field(default_factory=list)  # the names of the files, in `folder`

    @property
    def failures(self) -> list[Failure]:
        return [{"file": self.file, "message": message} for message in self.errors]


@dataclass(frozen=True)
class Job:
    selection: Selection
    recipe: Recipe
    options: ExportOptions
    directory: str  # what paths are relative to; a cluster's workers start elsewhere

    def __call__(self, task: tuple[str, Path | None]) -> tuple[FileResult, Change | None]:
        """The files are only got ready: the run that holds the folder's lock moves them in."""
        source, target = task
        try:
            return self._write(source, target) if target else (self._split(source)[0], None)
        except Exception as error:
            return FileResult(source, errors=[explain(error)]), None

    def _split(self, source: str) -> tuple[FileResult, list[Segmentation]]:
        try:
            chains = read_chains(file_of(source, self.directory), self.selection, source)
            results, errors = self.recipe.split_each(chains)
            records = [to_record(result, self.options.silhouette) for result in results]
        except Exception as error:
            return FileResult(source, errors=[explain(error)]), []
        return FileResult(source, records, errors), results

    def _write(self, source: str, target: Path) -> tuple[FileResult, Change | None]:
        folder = ResultFolder(Path(self.directory, target).resolve())
        run = self._run(source, folder)
        if run.input and (stored := folder.finished(run, self.options)):
            for record in stored:
                record["file"] = source
            return FileResult(source, stored, folder=target, reused=True), None
        item, results = self._split(source)
        if not results and not folder.entries:
            return item, None
        run = replace(run, errors=item.failures)
        change, names = folder.stage(results, item.results, self.options, run, self.directory)
        return replace(item, folder=target if results else None, written=names), change

    def _run(self, source: str, folder: ResultFolder) -> Run:
        """Which kinds of file are wanted is left out: those are looked for in the folder."""
        options = replace(self.options, domain_format="cif", figures=None, report=False)
        about: list[Any] = [VERSION, os.path.basename(source), self.selection, self.recipe, options]
        settings = digest(os.fsencode(repr(about)))
        try:
            path = file_of(source, self.directory)
            files = [path, *companions(path)]
            if not path.is_file():  # a pipe can be read only once
                return Run()
            stats = [(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(os.stat, files)]
            checksum = folder.checksum_at(repr(stats)) or digest(b"".join(map(_checksum, files)))
        except (OSError, ValueError):  # reading it will say why
            return Run()
        return Run(checksum, repr(stats), settings)


def _checksum(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
