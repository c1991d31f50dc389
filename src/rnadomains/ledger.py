"""Which files in a folder are ours. Only those are replaced, and only while they are unchanged."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .atomic import partial_name, uninterrupted, write_whole
from .errors import OutputError

MANIFEST = ".rnadomains.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def ledger_of(file: Path) -> "Ledger":
    """For a file that stands alone, such as a figure, and belongs to no result."""
    return Ledger(file.parent, ".rnadomains-files.json")


@dataclass(frozen=True)
class Change:
    """Files that lie ready in a hidden folder, to be moved into `target` in a moment."""

    target: Path
    staged: Path
    names: list[str]  # the manifest is the last
    dropped: list[str]
    meanwhile: bytes  # the manifest while old and new files lie together

    @uninterrupted()
    def commit(self) -> None:
        if not self.target.exists():
            self.staged.rename(self.target)
            return
        try:
            write_whole(self.target / self.names[-1], self.meanwhile)
            for name in self.dropped:
                (self.target / name).unlink(missing_ok=True)
            for name in self.names:
                os.replace(self.staged / name, self.target / name)
        finally:
            shutil.rmtree(self.staged, ignore_errors=True)


class Ledger:
    """A manifest lists our files by checksum, with notes on what they were made from."""

    def __init__(self, path: Path, manifest: str = MANIFEST) -> None:
        self.path, self._manifest = path, manifest
        try:
            with open(os.path.join(path, manifest), "rb") as stream:
                stored = json.load(stream)
            self._ours: dict[str, list[str]] = dict(stored["files"])
            self.notes: dict[str, Any] = dict(stored["notes"])
        except (OSError, ValueError, LookupError, TypeError):
            self._ours, self.notes = {}, {}

    @property
    def names(self) -> list[str]:
        return list(self._ours)

    @property
    def is_complete(self) -> bool:
        """False if the last change was cut off."""
        return bool(self.notes.get("complete", True))

    def is_ours(self, name: str) -> bool:
        file = self.path / name
        return (
            name in self._ours
            and file.parent == self.path
            and file.is_file()
            and not file.is_symlink()
            and digest(file.read_bytes()) in self._ours[name]
        )

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            if os.path.lexists(self.path / name) and not self.is_ours(name):
                raise OutputError(
                    f"{self.path / name} was not written by rnadomains, or has been changed "
                    "since; move it, or choose another folder"
                )

    def write(self, files: Mapping[str, bytes]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self.stage(files, (), self.notes).commit()

    def stage(
        self, files: Mapping[str, bytes], outdated: Iterable[str], notes: Mapping[str, Any]
    ) -> Change:
        """Get these files ready to go in, and the outdated ones to go out."""
        if exists := self.path.exists():
            self.check(files)
        old, new = self._ours, {name: [digest(content)] for name, content in files.items()}
        gone = {*outdated, *self.notes.get("dropping", ())} - new.keys()
        dropped = [name for name in gone if self.is_ours(name)]
        final = {name: sums for name, sums in old.items() if name not in gone} | new
        both = old | {name: old.get(name, []) + sums for name, sums in new.items()}

        def manifest(ours: dict[str, list[str]], **state: Any) -> bytes:
            return json.dumps({"files": ours, "notes": {**notes, **state}}).encode()

        staged = (self.path if exists else self.path.parent) / partial_name()
        contents = {**files, self._manifest: manifest(final, complete=True, dropping=[])}
        staged.mkdir()
        try:
            for name, content in contents.items():
                with open(os.path.join(staged, name), "xb", buffering=1 << 10) as stream:
                    stream.write(content)
        except BaseException:
            shutil.rmtree(staged, ignore_errors=True)
            raise
        meanwhile = manifest(both, complete=False, dropping=dropped)
        return Change(self.path, staged, list(contents), dropped, meanwhile)
