"""One function over many inputs, in order: here, in a pool of processes, or on Dask."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from .errors import InputError, ParameterError

T = TypeVar("T")
R = TypeVar("R")

_WORTH_A_POOL = 1.5  # seconds of work left; a pool takes about half a second to start
_SURELY_LARGE = 200  # inputs
_LARGEST_CHUNK = 8
_CHUNKS_AHEAD = 16  # per worker; this bounds the results held in memory
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Crash:
    """In place of a result, where the input took its worker process down."""

    message: str = "the worker crashed on this input, perhaps out of memory; try it on its own"


def map_in_order(
    function: Callable[[T], R],
    items: Sequence[T],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[R | Crash, None, None]:
    """`function(item)` for each item. Without `jobs`, all cores are used once that pays."""
    if jobs is not None and jobs < 1:
        raise ParameterError(f"jobs must be at least 1; got {jobs}", "jobs")
    if scheduler:
        yield from _distribute(function, items, _Cluster(scheduler))
        return
    done, started = 0, time.perf_counter()
    while done < len(items):
        left = len(items) - done
        slow = done and (time.perf_counter() - started) / done * left > _WORTH_A_POOL
        worthwhile = left > 1 and (jobs or slow or left > _SURELY_LARGE)
        if worthwhile and (workers := min(jobs or core_count(), left)) > 1:
            yield from _distribute(function, items[done:], Pool(workers))
            return
        yield function(items[done])
        done += 1


def core_count() -> int:
    import loky

    return int(loky.cpu_count())


class Pool:
    """Worker processes that can be killed, and that never outlive this one."""

    def __init__(self, workers: int) -> None:
        from loky.process_executor import BrokenProcessPool

        self.workers = workers
        self.crashes: tuple[type[BaseException], ...] = (BrokenProcessPool,)
        self.losses: tuple[type[BaseException], ...] = ()
        self._executor: Any = None

    def submit(self, function: Callable[..., Any], *args: Any) -> Any:
        import loky

        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                self.workers, env=_ONE_THREAD, initializer=_follow_parent, initargs=(os.getpid(),)
            )
        return self._executor.submit(function, *args)

    def reset(self) -> None:
        """Kill the workers. The next task starts new ones."""
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(kill_workers=True)

    close = reset


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()


class _Cluster:
    def __init__(self, address: str) -> None:
        from concurrent.futures import CancelledError

        try:
            from distributed import Client, KilledWorker
            from distributed.client import ClosedClientError
        except ImportError as error:
            raise InputError('a scheduler needs the dask extra: pip install ".[dask]"') from error
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
            ) from error
        self.crashes: tuple[type[BaseException], ...] = (KilledWorker,)
        self.losses: tuple[type[BaseException], ...] = (CancelledError, ClosedClientError, OSError)
        # Workers of a job queue may still be waiting for their nodes.
        self.workers = max(16, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._client.submit(function, *args, pure=False)

    def reset(self) -> None:
        """Dask drops the tasks whose futures we have dropped."""

    def close(self) -> None:
        self._client.close()


def _apply(function: Callable[[T], R], chunk: Sequence[T]) -> list[R]:
    return [function(item) for item in chunk]


def _distribute(
    function: Callable[[T], R], items: Sequence[T], pool: Pool | _Cluster
) -> Iterator[R | Crash]:
    size = max(1, min(_LARGEST_CHUNK, len(items) // (20 * pool.workers)))
    starts = iter(range(0, len(items), size))
    waiting: deque[int] = deque()
    futures: deque[Any] = deque()
    try:
        while True:
            waiting.extend(islice(starts, _CHUNKS_AHEAD * pool.workers - len(waiting)))
            if not waiting:
                return
            try:
                for start in list(waiting)[len(futures) :]:
                    futures.append(pool.submit(_apply, function, items[start : start + size]))
                results = futures.popleft().result()
            except pool.crashes:
                # A crash fails everything in flight. Alone, only the guilty input crashes again.
                futures.clear()
                pool.reset()
                results = [_alone(function, item, pool) for item in items[waiting[0] :][:size]]
            waiting.popleft()
            yield from results
    except pool.losses as error:
        raise InputError(
            "the Dask scheduler was lost; start it again, and a rerun does what is missing"
        ) from error
    finally:
        pool.close()


def _alone(function: Callable[[T], R], item: T, pool: Pool | _Cluster) -> R | Crash:
    try:
        return pool.submit(function, item).result()
    except pool.crashes:
        pool.reset()
        return Crash()
