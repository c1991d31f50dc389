"""A labelled set: a table of files, chains and reference domains."""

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
from ..text import read_text
from .sheet import Sheet, SheetRow

_OPTIONAL = ("kind", "family", "model")
# What spreadsheets make of a range: Feb-03, 1/2/2903, 01.02.24, 2903-01-01, or the day's number.
_DATE = re.compile(r"[^:]*[^\W\d_]{3}.*|\d+[/.]\d+.*|\d+-\d+-\d+([ T].*)?|\d+")
_PIECE = re.compile(r"(\w+:)?(-?\d{1,9})[A-Za-z]?\s*[-–—−]\s*(?:\w+:)?(-?\d{1,9})[A-Za-z]?")


@dataclass(frozen=True)
class Example:
    file: str
    chain: str
    domains: str
    kind: str
    family: str
    model: int | None
    folder: Path
    row: int

    def load(self, molecule: str) -> tuple[Chain, Ints]:
        """The chain and its reference labels."""
        structure = load(locate(self.file, self.folder), self.file, first_only=self.model is None)
        try:
            chains = structure.chains(Selection(self.chain, self.model, molecule))
        except InputError:
            # An empty cell, or a letter in the other case, is clear enough if just one chain fits.
            every = structure.chains(Selection(None, self.model, molecule))
            chains = [c for c in every if self.chain.lower() in ("", c.name.lower())]
            if len(chains) != 1:
                raise
        if chains[1:]:
            raise InputError(f"{self.chain} gives several chains; name one")
        return chains[0], Numbering(chains[0].residues).parse_reference(self.domains)


def read_labels(path: str | os.PathLike[str], column: str = "domains") -> list[Example]:
    """Files are relative to the table. Without a family, each file is its own."""
    column, folder = column.strip().lower(), Path(path).absolute().parent
    sheet = Sheet.of(read_text(path), ("file", "chain", column))
    for name in ("file", "chain", column, *_OPTIONAL):
        if sheet.names.count(name) > 1:
            raise InputError(f"the table has two columns named {name}; rename one")
    examples: dict[tuple[str, str, int], Example] = {}
    for row in sheet.rows:
        values = dict.fromkeys(("file", "chain", column, *_OPTIONAL), "")
        values |= zip(sheet.names, row.cells)
        if _is_comment(row, values["file"], values[column], folder):
            continue
        _check_cells(sheet, row, values, column)
        file, model = values["file"], int(float(values["model"])) if values["model"] else None
        kind, family = _group(values["kind"]), _group(values["family"]) or file
        new = Example(
            file, values["chain"], values[column], kind, family, model, folder, row.number
        )
        key = (os.path.normpath(folder / file), new.chain, 1 if model is None else model)
        if (first := examples.setdefault(key, new)).domains.split() != new.domains.split():
            raise InputError(
                f"rows {first.row} and {row.number} give different domains for one "
                "chain; put all its domains in one cell, like 1-50;51-89"
            )
    if not examples:
        raise InputError(f"{path} has no rows below its header; add a row per chain")
    # An empty chain cell stands for the one chain that fits, so it may repeat a row that names it.
    named = {(key[::2], own.domains) for key, own in examples.items() if own.chain}
    return [
        own for key, own in examples.items() if own.chain or (key[::2], own.domains) not in named
    ]


def _is_comment(row: SheetRow, file: str, domains: str, folder: Path) -> bool:
    """ "#1" in a column of ids, or a file of such a name, starts no comment."""
    if not row.cells[0].startswith("#"):
        return False
    if not _PIECE.search(domains):
        return True
    if row.cells[0] == file:
        return not os.path.exists(folder / file) and not re.match(r"#\d+\b(?!\.)", file)
    return not re.match(r"#\s*\d|#\S", row.cells[0])


def _check_cells(sheet: Sheet, row: SheetRow, values: dict[str, str], column: str) -> None:
    domains, after = values[column], sheet.names.index(column) + 1
    following, heading = "".join(row.cells[after:][:1]), "".join(sheet.names[after:][:1])
    # A column of another name may hold ranges of its own, unless only quotes would show that.
    may_spill = heading in ("", *_OPTIONAL) or (
        sheet.delimiter != "\t" and f'{domains}"' not in row.text
    )
    if (may_spill and _continues(domains, following)) or any(row.cells[len(sheet.names) :]):
        raise InputError(
            f"row {row.number} has more cells than it should, as if its domains were split at "
            f"{sheet.delimiter!r}; put them all in one cell, with quotes around them"
        )
    for name in ("file", column):
        if not values[name]:
            raise InputError(f"cell {sheet.address(name, row)} ({name}) is empty; fill it")
    if _DATE.fullmatch(domains):
        raise InputError(
            f"cell {sheet.address(column, row)} (row {row.number}, {column}) holds {domains!r}, "
            "which is no range and may have been turned into a date; "
            "format the column as text and type the range again"
        )
    if not re.fullmatch(r"(\d{1,9}(\.0*)?)?", values["model"]):
        raise InputError(
            f"cell {sheet.address('model', row)} (model) holds {values['model']!r}; give the "
            "number of a model in the file, or rename the column"
        )


def _continues(domains: str, cell: str) -> bool:
    """Whether the cell is one more domain. Another partition would overlap the first."""
    if not cell or _PIECE.sub("", cell).strip("+_ "):
        return False
    ours, theirs = (
        [(chain, *sorted(map(int, ends))) for chain, *ends in _PIECE.findall(text)]
        for text in (domains, cell)
    )
    shared = sum(
        max(0, min(b, d) - max(a, c) + 1)
        for one, a, b in ours
        for other, c, d in theirs
        if one == other or not (one and other)
    )
    return 2 * shared < min(sum(b - a + 1 for _, a, b in own) for own in (ours, theirs))


def _group(cell: str) -> str:
    """One spelling per group: a family that is typed in two ways would leak between folds."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")
