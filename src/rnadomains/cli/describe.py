"""One result as readable text."""

import textwrap
from typing import Any

from ..export.wording import counted, facts, subject
from ..records import Record
from ..segmentation.measures import COLUMNS
from .terminal import bold, printable, strip, strip_width, swatch, table

_LONGEST_RANGES = 88


def describe(record: Record, name: str) -> str:
    count = f"{counted(len(record['domains']), 'domain')} by {record['method']}"
    title = "  ".join(
        [name, *subject(record), count + f", level {record['level']}" * (record["level"] > 1)]
    )
    body = [*strips(record), _domain_table(record)]
    body += [f"{name}: {printable(text)}" for name, text in facts(record).items()]
    if others := [(k, own) for k, own in enumerate(record["levels"], 1) if k != record["level"]]:
        rows = [(k, len(own["confidences"]), _shortened(own["ranges"], k)) for k, own in others]
        body.append(table(["Level", "Domains", "Residues"], rows, left=(0, 2)))
    if record["alternatives"]:
        offers = [
            (rank, printable(own["ranges"]), f"{own['probability']:.2f}".replace("0.00", "<0.01"))
            for rank, own in enumerate(record["alternatives"], start=1)
        ]
        body.append(table(["Alternative", "Residues", "Probability"], offers, left=(0, 1)))
    return bold(printable(title)) + "\n" + textwrap.indent("\n".join(body), "  ") + "\n"


def _shortened(ranges: str, level: int) -> str:
    return printable(ranges) if len(ranges) <= _LONGEST_RANGES else f"see --level {level}"


def strips(record: Record) -> list[str]:
    residues, levels = record["residues"], record["levels"]
    first, last = printable(residues[0]), printable(residues[-1])
    names = [f"Level {k}  " * bool(levels[1:]) for k in range(1, len(levels) + 1)]
    width = strip_width(len(residues), len(names[0] + first + last) + 4)
    return [
        f"{name}{first} {strip(own['labels'], width)} {last}" for name, own in zip(names, levels)
    ]


def _domain_table(record: Record) -> str:
    domains: list[Any] = record["domains"]
    shown = [column for column in COLUMNS if any(d[column.key] is not None for d in domains)]
    touching: dict[int, list[str]] = {domain["number"]: [] for domain in domains}
    for contact in record["contacts"]:
        for one, other in (contact["domains"], contact["domains"][::-1]):
            touching[one].append(f"{contact['count']} with {other}")
    rows = [
        [
            swatch(domain["number"] - 1) + str(domain["number"]),
            printable(domain["ranges"]),
            *(column.text(domain[column.key]) for column in shown),
            ", ".join(touching[domain["number"]]) or "-",
        ]
        for domain in domains
    ]
    header = ["Domain", "Residues", *(column.title for column in shown), "Contacts"]
    return table(header, rows, left=(0, 1, len(header) - 1))
