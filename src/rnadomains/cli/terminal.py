"""Tables, strips, messages and progress on a terminal."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TextIO, cast

import click

from ..records import Failure
from ..segmentation.palette import rgb

_SYMBOLS = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_WIDEST_STRIP = 100


@cache
def _coloured() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def printable(text: Any) -> str:
    """A name from a file must not steer the terminal or break a line."""
    text = str(text)
    return text if text.isprintable() else repr(text)[1:-1]


def bold(text: str) -> str:
    return click.style(text, bold=True) if _coloured() else text


def swatch(label: int) -> str:
    return click.style("■ ", fg=rgb(label)) if _coloured() else ""


def strip_width(length: int, margin: int) -> int:
    return min(length, _WIDEST_STRIP, max(20, shutil.get_terminal_size().columns - margin))


def strip(labels: Sequence[int], width: int) -> str:
    """The labels along the chain: a domain's number, · for a linker, a blank where absent."""
    cells = [labels[(2 * i + 1) * len(labels) // (2 * width)] for i in range(width)]
    if _coloured():
        return "".join(
            " " if cell < -1 else click.style("█─"[cell < 0], fg=rgb(cell)) for cell in cells
        )
    return "".join(" ·"[cell + 2] if cell < 0 else _SYMBOLS[cell % len(_SYMBOLS)] for cell in cells)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], left: Sequence[int] = (0,)) -> str:
    """Columns are right-aligned, but for those in `left`."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    lengths = [[len(click.unstyle(cell)) for cell in row] for row in cells]
    widths = [max(column) for column in zip(*lengths)]
    lines = [
        "  ".join(
            cell + " " * (width - length) if index in left else " " * (width - length) + cell
            for index, (cell, length, width) in enumerate(zip(row, own, widths))
        ).rstrip()
        for row, own in zip(cells, lengths)
    ]
    return "\n".join([bold(lines[0]), *lines[1:]])


def say(message: str) -> None:
    clear = "\r\033[K" if sys.stderr.isatty() else ""  # over the progress bar
    click.echo(clear + printable(message), err=True)


class _Unread:
    """A stream that goes on taking text after its reader has left."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._stream, name)
        if name not in ("write", "flush"):
            return member

        def tolerant(*text: str) -> Any:
            try:
                return member(*text)
            except BrokenPipeError:
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
                return member(*text)

        return tolerant


@contextmanager
def outliving_readers(needed: bool) -> Iterator[None]:
    """With `needed`, `| head` does not stop the work, because there are files to write."""
    streams = sys.stdout, sys.stderr
    if needed:
        sys.stdout, sys.stderr = (cast(TextIO, _Unread(stream)) for stream in streams)
    try:
        yield
        sys.stdout.flush()
    finally:
        sys.stdout, sys.stderr = streams


def report_errors(errors: Sequence[Failure]) -> int:
    """Print them, and return the exit status."""
    for error in errors:
        say(f"error: {error['file']}: {error['message']}")
    return int(bool(errors))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. The bar shows only on a terminal, for several inputs."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def advance(done: int, total: int) -> None:
            if total > 1 and sys.stderr.isatty():
                if not bars:
                    bar = click.progressbar(
                        length=total, label=label, file=sys.stderr, show_pos=True
                    )
                    bars.append(stack.enter_context(bar))
                bars[0].update(done - bars[0].pos)

        yield advance
