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
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    return np.repeat(convert(values[starts]), np.diff(starts, append=len(values)))


def floats(values: Names, default: float = np.nan) -> Floats:
    """`default` stands for what is no number."""
    if values.itemsize == 8 and len(values) > 400 and (plain := _decimals(values)) is not None:
        return plain
    try:
        return values.astype(float)
    except ValueError:
        return np.array([_number(value, float, default) for value in values.tolist()], float)


def _decimals(values: Names) -> Floats | None:
    """Five times as fast, for a column of numbers such as -12.345 with one number of decimals."""
    unused = 8 * (8 - np.strings.str_len(values)).astype(np.uint64)
    table = (np.ascontiguousarray(values).view("<u8") << unused).view(np.uint8).reshape(-1, 8)
    point = table[0].tobytes().find(b".")
    digits, minus = table - np.uint8(ord("0")), table == ord("-")
    is_digit, leading = digits < 10, minus | (table == BLANK) | (table == 0)
    # Each row of flags is read as one integer.
    figure, sign, lead = (flags.view("<u8")[:, 0] for flags in (is_digit, minus, leading))
    if (
        not 0 <= point < 7
        or (table[:, point] != ord(".")).any()
        or ((figure | lead) != 0x0101010101010101 - (1 << 8 * point)).any()
        or (((figure | sign | np.uint64(1 << 8 * point)) << np.uint64(8)) & lead).any()
    ):
        return None
    powers = 10.0 ** (7 - np.arange(8) - (np.arange(8) < point))
    return ((digits * is_digit) @ powers) / np.where(
        sign, -(10.0 ** (7 - point)), 10.0 ** (7 - point)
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
