"""Errors that the user can act on. Each message is one line: the cause, then the way out."""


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


def explain(error: Exception) -> str:
    """One line on why an input failed, so that the others can go on."""
    if isinstance(error, RnaDomainsError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; choose one chain or model, or a lighter method"
    if isinstance(error, OSError):
        return f"{error.strerror or error}: {error.filename}; check the path and its permissions"
    return " ".join(f"unexpected {type(error).__name__}: {error}; please report this".split())
