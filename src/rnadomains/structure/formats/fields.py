"""Fields of many lines at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...arrays import Floats, Ints
from ..atoms import Names

Table = NDArray[np.uint8]  # a row per line, a column per character
TRUNCATED = "the file is truncated; download or copy it again"
BLANK = ord(" ")
_POWERS = 10.0 ** np.arange(7, -1, -1)


def line_table(content: bytes, width: int) -> Table:
    """The lines, cut or padded with blanks to this width."""
    data = np.frombuffer(content + b"\n" + bytes(width), np.uint8)
    stops = np.flatnonzero(data == ord("\n"))
    starts = np.append(0, stops[:-1] + 1)
    table = sliding_window_view(data, width)[starts]
    lengths = np.minimum(stops - starts, width).astype(np.uint8)
    table *= np.arange(width, dtype=np.uint8) < lengths[:, None]
    return np.maximum(table, BLANK, out=table)


def field(table: Table, start: int, stop: int) -> Names:
    return np.ascontiguousarray(table[:, start:stop]).view(f"S{stop - start}")[:, 0]


def word(table: Table, start: int, stop: int) -> Names:
    return np.strings.strip(field(table, start, stop))


def by_runs(values: Names, convert: Callable[[Names], NDArray[Any]]) -> NDArray[Any]:
    """`convert(values)` for a column in which most values repeat the one above."""
    keys = values.view(np.uint64) if values.itemsize == 8 else values
    changes = np.ones(len(keys) + 1, bool)
    changes[1:-1] = keys[1:] != keys[:-1]
    edges = changes.nonzero()[0]
    return convert(values[edges[:-1]]).repeat(edges[1:] - edges[:-1])


def floats(values: Names, default: float = np.nan) -> Floats:
    """`default` stands for what is no number."""
    if values.itemsize == 8 and len(values) > 400 and (plain := _decimals(values)) is not None:
        return plain
    try:
        return values.astype(float)
    except ValueError:
        return np.array([_number(value, float, default) for value in values.tolist()], float)


def _decimals(values: Names) -> Floats | None:
    """Several times as fast, for a column that has only numbers such as -12.345."""
    unused = 8 * (8 - np.strings.str_len(values)).astype(np.uint64)
    table = (np.ascontiguousarray(values).view("<u8") << unused).view(np.uint8).reshape(-1, 8)
    digits, minus = table - np.uint8(ord("0")), table == ord("-")
    is_digit, leading = digits < 10, minus | (table == BLANK) | (table == 0)
    # Each row is read as one integer, in which << 8 moves a character to the right.
    figure, sign, lead, point, number = (
        own.view("<u8")[:, 0]
        for own in (is_digit, minus, leading, table == ord("."), digits * is_digit)
    )
    if (
        not is_digit[:, 7].all()
        or ((figure | lead | point) != 0x0101010101010101).any()
        or (((figure | sign | point) << 8) & lead | point & (point - 1)).any()
    ):
        return None
    before = point - (point > 0)
    number = (number & before) << 8 | number & ~before
    whole = number.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8) @ _POWERS
    return whole / np.copysign(
        _POWERS.take(np.bitwise_count(point - 1) >> 3, mode="clip"), 0.5 - sign
    )


def integers(values: Names, otherwise: Callable[[bytes], int] = lambda value: 0) -> Ints:
    def convert(distinct: Names) -> Ints:
        try:
            return distinct.astype(np.int64)
        except (ValueError, OverflowError):
            numbers = [_number(value[:18], int, None) for value in distinct.tolist()]
            return np.array([otherwise(v) if n is None else n for v, n in zip(distinct, numbers)])

    return by_runs(values, convert)


def _number(value: bytes, kind: type, default: Any) -> Any:
    try:
        return kind(value)
    except ValueError:
        return default
