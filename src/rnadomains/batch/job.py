"""What a worker does with one input."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError, explain
from ..export.bundle import RESULT_FILE, ExportOptions, bundle
from ..export.document import Record, to_record
from ..ledger import Folder, digest
from ..segmentation import split_each
from ..structure import Selection, load
from ..structure.confidence import companions
from ..structure.reading import locate
from ..version import VERSION
from .inputs import identity


@dataclass(frozen=True)
class FileResult:
    """One input's results, as the records of the JSON document, and what failed."""

    file: str
    results: list[Record] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    folder: Path | None = None
    reused: bool = False  # read back from an earlier run's output


@dataclass(frozen=True)
class Job:
    selection: Selection
    method: str
    parameters: dict[str, Any]
    extras: ExportOptions
    directory: str  # what paths are relative to; a cluster's workers start elsewhere

    def __call__(self, task: tuple[str, Path | None]) -> FileResult:
        source, folder = task
        try:
            return self._run(source, folder)
        except Exception as error:
            return FileResult(source, errors=[explain(error)])

    def _run(self, source: str, target: Path | None) -> FileResult:
        path = locate(source, self.directory)
        if path.is_dir():
            raise InputError("the folder has no .pdb, .cif, .bcif or .gro file; name the files")
        folder = Folder(Path(self.directory, target)) if target else None
        key = self._key(path) if folder and path.is_file() else None
        if key and folder and folder.notes.get("key") == key and self._is_done(folder):
            stored = json.loads((folder.path / RESULT_FILE).read_bytes())
            records = [record | {"file": source} for record in stored["results"]]
            return FileResult(source, records, folder=target, reused=True)

        chains = load(path, name=source).chains(self.selection)
        results, errors = split_each(chains, self.method, self.parameters)
        records = [to_record(result, self.extras.silhouette) for result in results]
        if folder and results:
            folder.write(
                bundle(results, records, self.extras),
                prune=True,
                source=identity(source, folder.path.parent, self.directory),
                key=None if errors else key,
            )
        return FileResult(source, records, errors, target if results else None)

    @staticmethod
    def _is_done(folder: Folder) -> bool:
        return bool(folder.notes.get("complete")) and folder.is_intact()

    def _key(self, path: Path) -> str:
        """Changes whenever the input, its companions or the settings do."""
        settings = (VERSION, path.name, self.selection, self.method, self.parameters, self.extras)
        parts = [os.fsencode(repr(settings))]
        for file in (path, *companions(path).values()):
            with file.open("rb") as stream:
                parts.append(hashlib.file_digest(stream, "sha256").digest())
        return digest(b"".join(parts))
