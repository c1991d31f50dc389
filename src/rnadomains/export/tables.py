"""Tab-separated tables that a spreadsheet leaves as they are."""

import csv
import io
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import ParameterError
from ..records import DomainRecord, Record
from ..segmentation import Numbering
from ..segmentation.ranges import pieces_of

Row = dict[str, Any]  # cells by column
MEASURES = ("size", "confidence", "radius_of_gyration", "spread", "plddt", "pae", "paired")
# A row per piece, with start and end apart: a spreadsheet would read 1-2903 as a date.
_FIRST_COLUMNS = (
    *("file", "model", "chain", "method", "domain", "start", "end", "piece_size"),
    *("size", "confidence", "radius_of_gyration", "spread", "plddt", "pae"),
    *("start_uncertainty", "end_uncertainty", "edited"),
)
_LAST_COLUMNS = (
    "alternative",
    "level",
    "molecule_name",
    "paired",
    "severed_pairs",
)  # new ones go here, because scripts count columns
COLUMNS = (*_FIRST_COLUMNS, *_LAST_COLUMNS)
SUMMARY_COLUMNS = (*_FIRST_COLUMNS, "domain_file", "note", "error", *_LAST_COLUMNS)
ALTERNATIVE_COLUMNS = (*COLUMNS[:4], "alternative", "probability", "domain", "start", "end")

_NOT_KEPT_AS_TEXT = re.compile(r"\s*(?!-\d+[A-Za-z]?(#\d+)?\Z)[=+@-]|\d+[eE]\d+\Z")
_CONDITION = re.compile(r"\s*(\w+)\s*(<=|>=|<|>)\s*(\d+\.?\d*|\.\d+)\s*")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    """A test on a domain's measures, such as plddt>=70. A missing measure fails it."""

    measure: str
    relation: str
    value: float

    @classmethod
    def parse(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(text)
        if not match or match[1].lower() not in MEASURES:
            raise ParameterError(
                f"keep must look like 'plddt>=70', with one of {', '.join(MEASURES)}; got {text!r}",
                "keep",
            )
        return cls(match[1].lower(), match[2], float(match[3]))

    def holds(self, domain: DomainRecord) -> bool:
        measured: Any = domain.get(self.measure)
        return measured is not None and _OPERATORS[self.relation](measured, self.value)


def kept_domains(record: Record, keep: Sequence[Condition]) -> list[DomainRecord]:
    return [domain for domain in record["domains"] if all(test.holds(domain) for test in keep)]


def piece_rows(record: Record, keep: Sequence[Condition] = ()) -> Iterator[Row]:
    shared: Row = {key: record.get(key) for key in (*COLUMNS[:4], *_LAST_COLUMNS)}
    severed = Counter(
        record["labels"][end] + 1 for pair in record.get("severed_pairs", []) for end in pair
    )
    shared["severed_pairs"] = None
    shared["edited"] = "yes" if record["edited"] else None
    before = {b["after"]: b["uncertainty"] for b in record["boundaries"]}
    after = {b["before"]: b["uncertainty"] for b in record["boundaries"]}
    if not record["domains"] and not keep:
        yield shared
    for domain in kept_domains(record, keep):
        for piece in domain["pieces"]:
            yield {
                **shared,
                **{key: domain.get(key) for key in MEASURES},
                **_ends(piece["start"], piece["end"]),
                "domain": domain["number"],
                "severed_pairs": severed[domain["number"]] if "severed_pairs" in record else None,
                "piece_size": piece["size"],
                "start_uncertainty": before.get(piece["start"]),
                "end_uncertainty": after.get(piece["end"]),
            }


def alternative_rows(record: Record) -> Iterator[Row]:
    names = Numbering(record["residues"]).names if record["alternatives"] else []
    shared: Row = {key: record.get(key) for key in ALTERNATIVE_COLUMNS[:4]}
    for rank, other in enumerate(record["alternatives"], start=1):
        about = shared | {"alternative": rank, "probability": other["probability"]}
        for label, pieces in enumerate(pieces_of(np.array(other["labels"]), record["residues"])):
            for start, stop in pieces:
                yield about | {"domain": label + 1} | _ends(names[start], names[stop - 1])


def _ends(start: str, end: str) -> Row:
    """Where residues carry their chain, it moves to its own column: 1:12 would become a time."""
    chain, joined, number = start.rpartition(":")
    return {"start": number, "end": end.rpartition(":")[2]} | ({"chain": chain} if joined else {})


def tsv_lines(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], header: bool = True
) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    if header:
        writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    """An apostrophe keeps text from being read as a formula, or the id 1e95 as a number."""
    if not isinstance(value, str):
        return round(value, 4) if isinstance(value, float) else value
    value = re.sub(r"[\t\r\n]", " ", value)
    return f"'{value}" if _NOT_KEPT_AS_TEXT.match(value) else value
