"""The rows of mmCIF's atom table, split into columns a few thousand rows at a time."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...errors import InputError
from ..atoms import Names
from .fields import BLANK, TRUNCATED

_CHUNK = 1 << 20  # bytes
_WIDEST = 32
_ROW_START = re.compile(rb"\n(?=ATOM|HETATM)")
_VALUE = re.compile(rb"""'(.*?)'(?!\S)|"(.*?)"(?!\S)|(#.*)|(\S+)""")
_KEPT_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Rows:
    """Rows with one value per column, none with a blank in it."""

    def __init__(self, content: bytes, columns: int) -> None:
        self._data = data = np.frombuffer(
            b"".join([b"\n", content, b"\n", bytes(_WIDEST)]), np.uint8
        )
        filled = data > BLANK
        edges = np.flatnonzero(filled[1:] != filled[:-1])
        edges += 1
        count, left = divmod(len(edges), 2 * columns)
        self._edges = edges[: len(edges) - left].reshape(count, columns, 2).transpose(1, 2, 0)
        self._words = np.ndarray(
            (len(data) - 7,), "<u8", data, strides=(1,)
        )  # eight from each byte
        breaks = np.flatnonzero(data == ord("\n"))
        self.are_whole = (
            not left
            and b"#" not in content
            and len(breaks) == count + 1
            and (breaks[:-1] < self._edges[0, 0]).all()
            and (self._edges[-1, 1] <= breaks[1:]).all()
        )

    def column(self, index: int) -> Names:
        starts, stops = self._edges[index]
        words = self._words[starts]
        first = words.view(np.uint8)[::8]
        if b'"' in (openings := first.tobytes()) or b"'" in openings:
            quoted = (first == ord('"')) | (first == ord("'"))
            starts, stops = starts + quoted, np.maximum(stops - quoted, starts + quoted)
            words = self._words[starts]
        lengths = stops - starts
        if (longest := int(lengths.max(initial=0))) <= 8:
            words &= _KEPT_BYTES.take(lengths)
            return words.view("S8")
        width = min(longest, _WIDEST)
        table = sliding_window_view(self._data, width)[starts]
        return (table * (np.arange(width) < lengths[:, None])).view(f"S{width}")[:, 0]


def chunks(content: bytes, start: int, stop: int, columns: int) -> Iterator[Rows]:
    while start < stop:
        following = _ROW_START.search(content, start + _CHUNK, stop)
        end = following.start() if following else stop
        rows = Rows(content[start:end], columns)
        yield rows if rows.are_whole else Rows(_row_per_line(content, start, end, columns), columns)
        start = end + 1


def _row_per_line(content: bytes, start: int, stop: int, columns: int) -> bytes:
    """For rows that span lines, comments and quoted blanks. A ligand's flawed row is left out."""
    rows: list[bytes] = []
    values: list[bytes] = []
    lines = content[start:stop].split(b"\n")

    def give_up(index: int) -> None:
        if values[0] != b"HETATM":
            line = content.count(b"\n", 0, start) + index
            raise InputError(
                f"line {line} does not have the atom table's {columns} values; repair it"
            )
        values.clear()

    for index, line in enumerate(lines):
        if values and line.startswith((b"ATOM", b"HETATM")):
            give_up(index)
        for single, double, comment, bare in _VALUE.findall(line):
            if not comment:
                values.append(bare or b"_".join((single + double).split()) or b'""')
        if values and len(values) % columns == 0:
            rows += [b" ".join(values[i : i + columns]) for i in range(0, len(values), columns)]
            values.clear()
    if values:
        if len(values) < columns and not content[stop : stop + 4096].strip():
            raise InputError(TRUNCATED)
        give_up(len(lines))
    return b"\n".join(rows)
