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
