"""summary.tsv, which describes what an output folder holds at every moment."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..atomic import locked, remove_partial, uninterrupted
from ..export.bundle import encode
from ..export.tables import SUMMARY_COLUMNS, Row, tsv_lines
from ..ledger import Change, Ledger
from ..records import Failure
from .folder import ResultFolder, unfinished

SUMMARY_FILE = "summary.tsv"
_WORK_PER_WRITE = 50  # so that rewriting the table takes a fiftieth of a run at most
_OPEN: dict[Path, "Summary"] = {}


class Summary:
    """Changes to the folder go through here, and only while it is locked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        Ledger(path).check([SUMMARY_FILE])
        remove_partial(path, os.listdir(path))
        self._texts: dict[str, str] = {}  # by subfolder
        self._failures: list[Failure] = []  # of this run's inputs that have no folder
        self.due = 0.0
        for name in ["", *sorted(e.name for e in os.scandir(path) if e.is_dir())]:
            with suppress(PermissionError):
                remove_partial(path / name, self._describe(name).listing)

    def _describe(self, name: str) -> ResultFolder:
        folder = ResultFolder(self.path / name)
        self._texts[name] = _lines(folder.summary_rows(name and f"{name}/"))
        return folder

    @uninterrupted()
    def commit(self, changes: Sequence[Change], failures: Iterable[Failure] = ()) -> None:
        self._failures += failures
        names = [
            "" if c.target.absolute() == self.path.absolute() else c.target.name for c in changes
        ]
        try:
            if losing := [name for name, change in zip(names, changes) if change.dropped]:
                self._texts |= {name: _lines([unfinished(name and f"{name}/")]) for name in losing}
                self._write()  # so that it never names a file that is gone
            for change in changes:
                change.commit()
        finally:
            for name in names:
                self._describe(name)
            self._write()

    def _write(self) -> None:
        started = time.monotonic()
        failed = _lines({"file": own["file"], "error": own["message"]} for own in self._failures)
        table = "".join([tsv_lines([], SUMMARY_COLUMNS), *self._texts.values(), failed])
        Ledger(self.path).write({SUMMARY_FILE: encode(table)})
        self.due = started + _WORK_PER_WRITE * (time.monotonic() - started)


def _lines(rows: Iterable[Row]) -> str:
    return tsv_lines(rows, SUMMARY_COLUMNS, header=False)


@contextmanager
def own_summary(path: Path) -> Iterator[Summary]:
    """Raises OutputError if another run has the folder."""
    with locked(path):
        summary = _OPEN[path.resolve()] = Summary(path.resolve())
        try:
            yield summary
        finally:
            del _OPEN[summary.path]
            remove_partial(summary.path, os.listdir(summary.path))


@contextmanager
def summary_over(folder: Path) -> Iterator[Summary | None]:
    """The summary that describes this folder, if any. A loop over a batch may save into it."""
    for path in (folder, folder.parent):
        if path in _OPEN:
            yield _OPEN[path]
            return
        if SUMMARY_FILE in Ledger(path).names and (path / SUMMARY_FILE).exists():
            with own_summary(path) as summary:
                yield summary
            return
    with locked(folder):
        yield None
