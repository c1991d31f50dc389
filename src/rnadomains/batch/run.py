"""A run over many inputs."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import explain
from ..export.bundle import ExportOptions
from ..ledger import Change
from ..output.summary import Summary, own_summary
from ..parallel import Crash, map_in_order
from ..records import Failure
from ..segmentation import Recipe
from ..structure import Selection
from .inputs import Source, expand, file_of, folder_names
from .job import FileResult, Job

T = TypeVar("T")
Finished = tuple[FileResult, Change | None]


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
            yield from (item for item, _ in self._finished([None] * len(self)))
            return
        with own_summary(self.out) as summary:
            folders = [self.out / name for name in folder_names(self.sources, summary.path)]
            waiting: list[Finished] = []
            try:
                with closing(self._finished(folders)) as finished:
                    for item, change in finished:
                        waiting.append((item, change))
                        if item.reused and not waiting[1:]:
                            yield waiting.pop()[0]
                        elif time.monotonic() >= summary.due:
                            yield from _commit(summary, waiting)
            finally:
                last = _commit(summary, waiting)
        yield from last

    def _finished(self, folders: Iterable[Path | None]) -> Generator[Finished, None, None]:
        tasks = list(zip(self.sources, folders))
        with closing(map_in_order(self.job, tasks, self.jobs, self.scheduler)) as outcomes:
            for source, outcome in zip(self.sources, outcomes):
                if isinstance(outcome, Crash):
                    outcome = FileResult(source, errors=[outcome.message]), None
                yield outcome


def _commit(summary: Summary, waiting: list[Finished]) -> list[FileResult]:
    finished, waiting[:] = waiting[:], []
    summary.commit(
        [change for _, change in finished if change],
        [failure for item, change in finished if not change for failure in item.failures],
    )
    return [item for item, _ in finished]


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
    options: those of `read` and `save`, `level` or `ranges`, and the method's parameters.

    A wrong option raises ParameterError at once. A bad input only fills its FileResult's `errors`.
    """

    def take(kind: Any) -> dict[str, Any]:
        return {f.name: options.pop(f.name) for f in fields(kind) if f.name in options}

    selection, exports = Selection(**take(Selection)), ExportOptions.of(**take(ExportOptions))
    job = Job(selection, Recipe.of(method, selection.molecule, **options), exports, os.getcwd())
    return Batch(expand(inputs), job, None if out is None else Path(out), jobs, scheduler)


def over_inputs(
    work: Callable[[Path, str], T], sources: list[str], jobs: int | None, scheduler: str | None
) -> tuple[list[T], list[Failure]]:
    """`work(path, name)` for each input. One that fails does so alone."""
    done: list[T] = []
    errors: list[Failure] = []
    attempts = map_in_order(partial(_attempt, work, os.getcwd()), sources, jobs, scheduler)
    for source, outcome in zip(sources, attempts):
        if isinstance(outcome, Crash):
            errors.append({"file": source, "message": outcome.message})
        else:
            done.append(outcome)
    return done, errors


def _attempt(work: Callable[[Path, str], T], directory: str, source: str) -> T | Crash:
    try:
        return work(file_of(source, directory), source)
    except Exception as error:
        return Crash(explain(error))
