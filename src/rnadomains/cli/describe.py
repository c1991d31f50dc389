"""One result as readable text."""

import textwrap
from typing import Any

from ..records import Record
from ..segmentation.notebook import SHOWN_MEASURES
from ..structure import shown_id
from .terminal import bold, printable, strip, strip_width, swatch, table

_LISTED = 8


def describe(record: Record, name: str) -> str:
    residues, domains = record["residues"], record["domains"]
    unit = "nt" if record["molecule"] == "rna" else "residues"
    title = (
        f"{printable(name)}  chain {printable(shown_id(record['chain']))}  "
        f"model {record['model']}  {len(residues)} {unit}  "
        f"{len(domains)} domain{'s' * (len(domains) != 1)} by {record['method']}"
    )
    first, last = printable(residues[0]), printable(residues[-1])
    bar = strip(record["labels"], strip_width(len(residues), len(first) + len(last) + 4))
    body = [f"{first} {bar} {last}", _domain_table(record), *_facts(record)]
    if record["alternatives"]:
        rows = [
            (
                rank,
                printable(other["ranges"]),
                f"{other['probability']:.2f}".replace("0.00", "<0.01"),
            )
            for rank, other in enumerate(record["alternatives"], start=1)
        ]
        body.append(table(["Alternative", "Residues", "Probability"], rows, left=(0, 1)))
    return bold(title) + "\n" + textwrap.indent("\n".join(body), "  ") + "\n"


def _domain_table(record: Record) -> str:
    domains = record["domains"]
    shown = {k: v for k, v in SHOWN_MEASURES.items() if any(d[k] is not None for d in domains)}
    touching: dict[int, list[str]] = {domain["number"]: [] for domain in domains}
    for contact in record["contacts"]:
        for one, other in (contact["domains"], contact["domains"][::-1]):
            touching[one].append(f"{contact['count']} with {other}")
    rows = [
        [
            swatch(domain["number"] - 1) + str(domain["number"]),
            printable(domain["ranges"]),
            *(
                "-" if domain[k] is None else format(domain[k], form)
                for k, (_, form) in shown.items()
            ),
            ", ".join(touching[domain["number"]]) or "-",
        ]
        for domain in domains
    ]
    header = ["Domain", "Residues", *(title for title, _ in shown.values()), "Contacts"]
    return table(header, rows, left=(0, 1, len(header) - 1))


def _facts(record: Record) -> list[str]:
    atoms = [f"{atom} ({count})" for atom, count in record["atoms"].items()]
    details = {**record["details"], "silhouette": record.get("silhouette")}
    boundaries = [b for b in record["boundaries"] if b["uncertainty"] is not None]
    facts = {
        "Boundaries": _some(
            [f"{b['before']}|{b['after']} ±{b['uncertainty']:.0f}" for b in boundaries]
        ),
        "Linkers": record["linkers"],
        "Breaks": _some(["|".join(pair) for pair in record["breaks"]]),
        "Atoms": ", ".join(atoms) if atoms[1:] else next(iter(record["atoms"])),
        "Figures": ", ".join(
            f"{k.replace('_', ' ')} {_figure(v)}" for k, v in details.items() if v is not None
        ),
        "Note": "; ".join(record["notes"]),
    }
    return [f"{name}: {printable(text)}" for name, text in facts.items() if text]


def _some(items: list[str]) -> str:
    rest = f" and {len(items) - _LISTED} more" if items[_LISTED:] else ""
    return ", ".join(items[:_LISTED]) + rest


def _figure(value: Any) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key}: {_figure(item)}" for key, item in value.items()) + ")"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
