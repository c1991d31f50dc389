"""A labelled set: a table of files, chains and reference domains, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..arrays import Ints
from ..errors import InputError
from ..segmentation import Numbering
from ..structure import Chain, Selection, load
from ..structure.reading import locate

_REQUIRED = ("file", "chain", "domains")
_OPTIONAL = ("kind", "family")
# What spreadsheets make of a range: Feb-03, 1/2/2903, 01.02.24, 2903-01-01, or the day's number.
_DATE = re.compile(r"[^:]*[^\W\d_]{3}.*|\d+[/.]\d+.*|\d+-\d+-\d+([ T].*)?|\d+")


@dataclass(frozen=True)
class Example:
    file: str
    chain: str
    domains: str
    kind: str
    family: str
    folder: Path
    row: int

    def load(self, molecule: str) -> tuple[Chain, Ints]:
        """The chain and its reference labels."""
        structure = load(locate(self.file, self.folder), name=self.file)
        try:
            (chain,) = structure.chains(Selection(self.chain, molecule=molecule))
        except InputError:
            # An empty cell, or a letter in the other case, is clear enough if just one chain fits.
            every = structure.chains(Selection(molecule=molecule))
            fits = [c for c in every if self.chain.lower() in ("", c.name.lower())]
            if len(fits) != 1:
                raise
            (chain,) = fits
        return chain, Numbering(chain.residues).parse(self.domains)


def read_labels(path: str | os.PathLike[str]) -> list[Example]:
    """Files are relative to the table. Without a family, each file is its own."""
    try:
        text = Path(path).read_text("utf-8-sig", errors="replace")
        rows, header = _table(text)
    except (OSError, csv.Error) as error:
        raise InputError(f"cannot read {path} ({error}); check the file") from error
    names = [_plain(cell).lower() for cell in rows[header]]
    for name in (*_REQUIRED, *_OPTIONAL):
        if names.count(name) > 1:
            raise InputError(f"the table has two columns named {name}; rename one")
    examples = []
    first_rows: dict[tuple[str, str], tuple[int, str]] = {}
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        cells = [_plain(cell) for cell in row]
        values = dict.fromkeys((*_REQUIRED, *_OPTIONAL), "") | dict(zip(names, cells))
        if not any(cells) or cells[0].startswith("#") or [c.lower() for c in cells] == names:
            continue
        spilled = cells[names.index("domains") + 1 :][:1] if names[-1] != "domains" else []
        if any(cells[len(names) :]) or (len(cells) != len(names) and _is_range(spilled)):
            raise InputError(
                f"row {number} has more cells than it should; put quotes around its domains"
            )
        for name in ("file", "domains"):
            if not values[name]:
                raise InputError(f"cell {_address(names, name, number)} ({name}) is empty; fill it")
        if _DATE.fullmatch(values["domains"]):
            raise InputError(
                f"cell {_address(names, 'domains', number)} (row {number}, domains) holds "
                f"{values['domains']!r}, which is no range and may have been turned into a date; "
                "format the column as text and type the range again"
            )
        file, chain, domains = (values[name] for name in _REQUIRED)
        kind, family = _group(values["kind"]), _group(values["family"]) or file
        if first_rows.setdefault((file, chain), (number, domains))[1] != domains:
            raise InputError(
                f"rows {first_rows[file, chain][0]} and {number} give different domains for one "
                "chain; put all its domains in one cell, like 1-50;51-89"
            )
        examples.append(
            Example(file, chain, domains, kind, family, Path(path).absolute().parent, number)
        )
    if not examples:
        raise InputError(f"{path} has no rows below its header; add a row per chain")
    return examples


def _table(text: str) -> tuple[list[list[str]], int]:
    """The rows, split at whichever delimiter reveals the header, and the header's index."""
    missing = set(_REQUIRED)
    for delimiter in "\t,;":
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
        for index, row in enumerate(rows):
            missing = min(missing, set(_REQUIRED) - {_plain(cell).lower() for cell in row}, key=len)
            if not missing:
                return rows, index
    raise InputError(
        f"found no column named {' or '.join(sorted(missing))}; the table needs a header with "
        "file, chain and domains, and must be CSV or tab-separated text in UTF-8"
    )


def _plain(cell: str) -> str:
    """A leading apostrophe is how people keep a range from becoming a date."""
    return cell.strip().removeprefix("'")


def _is_range(cells: list[str]) -> bool:
    return any(re.fullmatch(r"\d+-\d[\d+-]*", cell) for cell in cells)


def _group(cell: str) -> str:
    """One spelling per group: a family that is typed in two ways would leak between folds."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")


def _address(names: list[str], name: str, row: int) -> str:
    high, low = divmod(names.index(name), 26)
    return f"{chr(64 + high) if high else ''}{chr(65 + low)}{row}"
