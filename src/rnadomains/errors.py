"""Errors that the user can act on. Each message is one line: the cause, then the way out."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class RnaDomainsError(ValueError):
    """Base of every error that is about the input rather than about this program."""


class InputError(RnaDomainsError):
    """A file, table or range cannot be read, or is past a limit."""


class ParameterError(RnaDomainsError):
    """A method or parameter is unknown or out of range."""

    def __init__(self, message: str, parameter: str | None = None) -> None:
        super().__init__(message)
        self.parameter = parameter


class OutputError(RnaDomainsError):
    """A result cannot be written where it was asked for."""


@contextmanager
def about(source: object) -> Iterator[None]:
    """An InputError from inside says which input it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def explain(error: Exception) -> str:
    """One line on why an input failed, so that the others can go on."""
    if isinstance(error, RnaDomainsError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; choose one chain or model, or a lighter method"
    if isinstance(error, OSError):
        cause = ": ".join(str(part) for part in (error.strerror or error, error.filename) if part)
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return f"{cause}; make room on the disk, then run again"
        return cause + "; check the path and its permissions" * bool(error.filename)
    return " ".join(f"unexpected {type(error).__name__}: {error}; please report this".split())
