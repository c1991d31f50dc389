"""A table with named columns, as people type it and spreadsheets save it."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import InputError

_LONGEST_HEADER = 200  # lines into the file


@dataclass(frozen=True)
class SheetRow:
    number: int  # as a spreadsheet counts
    cells: list[str]
    text: str


@dataclass(frozen=True)
class Sheet:
    names: list[str]  # in lower case
    delimiter: str
    rows: list[SheetRow]  # below the header, without the empty ones

    @classmethod
    def of(cls, text: str, required: Sequence[str]) -> "Sheet":
        """Split at whichever delimiter reveals the header."""
        lines, missing = re.split(r"\r\n|\r|\n", text), set(required)
        for delimiter in "\t,;":
            for index, line in enumerate(lines[:_LONGEST_HEADER]):
                names = [cell.lower().lstrip("# ") for cell in _cells([line], delimiter)[0]]
                missing = min(missing, set(required) - set(names), key=len)
                if not missing:
                    rows = _rows(lines, index + 1, delimiter, len(required))
                    body = [
                        r for r in rows if any(r.cells) and [c.lower() for c in r.cells] != names
                    ]
                    # R numbers its rows in a first column that has no name.
                    numbered = all(
                        len(r.cells) > len(names) and r.cells[0].isdecimal() for r in body
                    )
                    return cls([""] * numbered + names, delimiter, body)
        raise InputError(
            f"found no column named {' or '.join(sorted(missing))}; the table needs a header with "
            f"{', '.join(required)}, and must be CSV or tab-separated text"
        )

    def address(self, name: str, row: SheetRow) -> str:
        high, low = divmod(self.names.index(name), 26)
        return f"{chr(64 + high) if high else ''}{chr(65 + low)}{row.number}"


def _rows(lines: list[str], start: int, delimiter: str, least: int) -> Iterator[SheetRow]:
    """A quoted cell may hold line breaks, but not what is plainly the next row."""
    number = start
    while start < len(lines):
        cells, used = _cells(lines[start : start + 100], delimiter)
        if any(
            line.count(delimiter) >= least - 1 and re.search(r"\d\s*[-–]\s*\d", line)
            for line in lines[start + 1 : start + used]
            if not _closes_a_cell(line, delimiter)
        ):
            cells, used = _cells(lines[start : start + 1], delimiter)
        number += 1
        yield SheetRow(number, cells, "\n".join(lines[start : start + used]))
        start += used


def _closes_a_cell(line: str, delimiter: str) -> bool:
    return bool(re.match(rf'[^"{delimiter}]*"{delimiter}', line))


def _cells(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The first row of these lines, and how many of them it takes."""
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        cells = next(reader)
    except csv.Error as error:
        raise InputError(f"cannot read the table ({error}); check the file") from error
    # A leading apostrophe is how people keep a range from becoming a date.
    return [cell.strip().removeprefix("'") for cell in cells], reader.line_num
