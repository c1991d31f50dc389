"""An output folder, in which only files that we wrote, and that nobody changed, are replaced."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .atomic import PARTIAL, write_whole
from .errors import OutputError

MANIFEST = ".rnadomains.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def folder_of(file: Path) -> "Folder":
    """For a file that stands alone, such as a figure: no run's pruning ever touches it."""
    return Folder(file.parent, ".rnadomains-files.json")


class Folder:
    """The manifest lists our files by checksum, and notes what they were made from."""

    def __init__(self, path: Path, manifest: str = MANIFEST) -> None:
        self.path, self._manifest = path, path / manifest
        try:
            stored = json.loads(self._manifest.read_bytes())
            self._ours: dict[str, list[str]] = dict(stored["files"])
            self.notes: dict[str, Any] = dict(stored["notes"])
        except (OSError, ValueError, LookupError, TypeError):
            self._ours, self.notes = {}, {}

    @property
    def names(self) -> set[str]:
        return set(self._ours)

    def is_ours(self, name: str) -> bool:
        file = self.path / name
        return (
            name in self._ours
            and file.parent == self.path
            and file.is_file()
            and not file.is_symlink()
            and digest(file.read_bytes()) in self._ours[name]
        )

    def is_intact(self) -> bool:
        return all(map(self.is_ours, self._ours))

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            file = self.path / name
            if (file.exists() or file.is_symlink()) and not self.is_ours(name):
                raise OutputError(
                    f"{file} was not written by rnadomains, or has been changed since; "
                    "move it, or choose another folder"
                )

    def write(self, files: Mapping[str, bytes], *, prune: bool = False, **notes: Any) -> None:
        """Write these files. With `prune`, our other files here are outdated and go."""
        self.check(files)
        self.path.mkdir(parents=True, exist_ok=True)
        new = {name: [digest(content)] for name, content in files.items()}
        old = self._ours
        # Old and new both count as ours meanwhile, so that a rerun after a kill can go on.
        both = old | {name: old.get(name, []) + sums for name, sums in new.items()}
        self._save(both, notes | {"complete": False})
        for name, content in files.items():
            write_whole(self.path / name, content)
        if prune:
            outdated = [self.path / name for name in old if name not in new and self.is_ours(name)]
            for file in [*outdated, *self.path.glob(f"{PARTIAL}*")]:
                file.unlink(missing_ok=True)
        self._save(new if prune else old | new, notes | {"complete": True})

    def _save(self, files: dict[str, list[str]], notes: dict[str, Any]) -> None:
        self._ours, self.notes = files, notes
        write_whole(self._manifest, json.dumps({"files": files, "notes": notes}).encode())
