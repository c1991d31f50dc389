"""Worker processes, each on its own, so that stopping one job disturbs no other."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ..errors import ParameterError, RnaDomainsError, explain
from ..parallel import Crash, Pool
from .limits import Limits, Refusal
from .tasks import warm_up

T = TypeVar("T")
_GRACE = 1.0  # seconds for a cancelled job to end by itself; a new worker takes about as long


class Workers:
    def __init__(self, count: int, limits: Limits) -> None:
        self.limits = limits
        self._all = [Pool(1) for _ in range(count)]
        # Last in, first out: the worker that served the last request has its structure at hand.
        self._idle: asyncio.LifoQueue[Pool] = asyncio.LifoQueue()
        self._jobs: set[asyncio.Task[Any]] = set()
        for pool in self._all:
            pool.submit(warm_up)
            self._idle.put_nowait(pool)

    async def run(self, cancelled: Awaitable[Any], function: Callable[..., T], *args: Any) -> T:
        """`function(*args)` in a worker, unless `cancelled` completes first."""
        stop = asyncio.ensure_future(cancelled)
        try:
            if len(self._jobs) >= self.limits.queue_length + len(self._all):
                raise Refusal(503, "the server is busy and its queue is full; try again shortly")
            job = asyncio.create_task(self._job(stop, function, args))
            self._jobs.add(job)
            job.add_done_callback(self._jobs.discard)
            job.add_done_callback(_dismiss)
            return await asyncio.shield(job)
        except asyncio.CancelledError:
            raise Refusal(503, "the server is shutting down") from None
        finally:
            stop.cancel()

    async def _job(self, stop: asyncio.Future[Any], function: Callable[..., T], args: Any) -> T:
        pool = await self._idle.get()
        try:
            # A worker may have died while idle. Only a job that kills a new one too is to blame.
            for _ in range(2):
                try:
                    return await self._attempt(pool, stop, function, args)
                except pool.crashes:
                    await self._replace(pool)
            raise Refusal(422, Crash().message)
        finally:
            self._idle.put_nowait(pool)

    async def _attempt(
        self, pool: Pool, stop: asyncio.Future[Any], function: Callable[..., T], args: Any
    ) -> T:
        if stop.done():
            raise Refusal(499, "cancelled")
        work = asyncio.wrap_future(pool.submit(_refusing, function, *args))
        work.add_done_callback(_dismiss)
        seconds = self.limits.job_seconds
        await asyncio.wait([work, stop], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        if stop.done():
            await asyncio.wait([work], timeout=_GRACE)
        if work.done():
            return work.result()
        await self._replace(pool)
        raise Refusal(
            422, f"stopped at the limit of {seconds:g} s; try another method or the command line"
        )

    async def _replace(self, pool: Pool) -> None:
        await asyncio.to_thread(pool.reset)
        pool.submit(warm_up)

    def close(self) -> None:
        for job in self._jobs:
            job.cancel()
        for pool in self._all:
            pool.close()


def _dismiss(ended: asyncio.Future[Any]) -> None:
    """Nobody waits for a job that was stopped, and asyncio would log how it ended."""
    if not ended.cancelled():
        ended.exception()


def _refusing(function: Callable[..., T], *args: Any) -> T:
    try:
        return function(*args)
    except ParameterError as error:
        raise Refusal(400, str(error), error.parameter) from None
    except (RnaDomainsError, MemoryError) as error:
        raise Refusal(400, explain(error)) from None
