"""Files that appear whole or not at all, and folders that one run has to itself."""

import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import OutputError

PARTIAL = ".rnadomains-partial-"


def partial_name() -> str:
    return PARTIAL + os.urandom(6).hex()


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(partial_name())
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partial(folder: Path, names: list[str]) -> None:
    """What a stopped run left among these entries of the folder."""
    for name in names:
        if name.startswith(PARTIAL):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).unlink(missing_ok=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect when the block has ended."""
    if threading.current_thread() is not threading.main_thread():  # signals never reach it
        yield
        return
    pressed: list[int] = []
    earlier = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier or signal.SIG_DFL)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".rnadomains.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OutputError(
            f"{folder} is busy: another run is writing there; wait for it, or choose another folder"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()
