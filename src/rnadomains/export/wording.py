"""A record in words, the same on a terminal and on a page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from ..records import Record
from ..segmentation import Numbering
from ..segmentation.measures import Column
from ..structure import shown_id

if TYPE_CHECKING:
    from ..ensembles.assessment import AssessedModel

_LISTED = 8
SCORE_COLUMNS = (
    Column("rmsd", "RMSD", 1, "Of the heavy atoms after the best fit, in Å."),
    Column("tm_score", "TM", 2, "From 0 to 1. From 0.45 up (protein: 0.5) it is the same fold."),
    Column("lddt", "lDDT", 2, "The share of local distances that are kept. It needs no fit."),
    Column("pairs_kept", "Pairs", 2, "The share of the reference's base pairs that are kept."),
)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def subject(record: Record) -> list[str]:
    """What was split, but for the file."""
    unit = "nt" if record["molecule"] == "rna" else "residues"
    return [
        *[f"assembly {record['assembly']}"] * bool(record["assembly"]),
        f"chain {shown_id(record['chain'])}",
        f"model {record['model']}",
        f"{len(record['residues'])} {unit}",
    ]


def facts(record: Record) -> dict[str, str]:
    atoms = [f"{atom} ({count})" for atom, count in record["atoms"].items()]
    moved = record["details"] if "hinges" in record["details"] else {}
    details = {**({} if moved else record["details"]), "silhouette": record.get("silhouette")}
    boundaries = [b for b in record["boundaries"] if b["uncertainty"] is not None]
    found = {
        "Molecule": record["molecule_name"],
        "Conformations": _conformations(moved, len(record["residues"])) if moved else "",
        "Greatest turns": _some(
            [
                f"part {p['number']} in {p['conformation_name']}"
                for p in moved.get("parts", [])
                if "angle" in p
            ]
        ),
        "Hinges": _some(moved.get("hinges", [])),
        "Boundaries": _some(
            [f"{b['before']}|{b['after']} ±{b['uncertainty']:.0f}" for b in boundaries]
        ),
        "Linkers": record["linkers"],
        "Base pairs": _pairs(record),
        "Paired with": _some(
            [f"chain {shown_id(own['chain'])} ({own['ranges']})" for own in record["paired_chains"]]
        ),
        "Breaks": _some(["|".join(pair) for pair in record["breaks"]]),
        "Atoms": ", ".join(atoms) if atoms[1:] else next(iter(record["atoms"])),
        "Figures": ", ".join(
            f"{k.replace('_', ' ')} {_figure(v)}" for k, v in details.items() if v is not None
        ),
        "Note": "; ".join(record["notes"]),
    }
    return {name: text for name, text in found.items() if text}


def _conformations(moved: dict[str, Any], length: int) -> str:
    share = f", of which the parts' moves explain {moved['explained']:.0%}" * bool(
        moved["parts"][1:]
    )
    return (
        f"{moved['conformations']}, matched in {moved['matched']} of {length} residues; "
        f"RMSD from the first {moved['rmsd']:.1f} Å{share}"
    )


def motion_rows(record: Record) -> list[list[str]]:
    """A header, and each part's motion against the largest; nothing once the result is edited."""
    rows = [
        [
            str(domain["number"]),
            domain["ranges"],
            f"{part['rmsd']:.1f}",
            *(
                [
                    f"{part['angle']:.0f}°",
                    f"{part['shift']:.1f}",
                    "{:.2f} {:.2f} {:.2f}".format(*part["axis"]),
                ]
                if "angle" in part
                else ["held", "-", "-"]
            ),
        ]
        for domain, part in zip(record["domains"], record["details"].get("parts", []))
    ]
    return [["Part", "Residues", "Own RMSD (Å)", "Turn", "Shift (Å)", "Axis"], *rows] * bool(rows)


def score_cells(scores: Mapping[str, Any]) -> list[str]:
    return [column.text(scores[column.key]) for column in SCORE_COLUMNS]


def placement(model: AssessedModel, number: int) -> str:
    """Of a domain, against the larger neighbour that it is turned most from."""
    own = [p for p in model["placements"] if p["moved"] == number]
    if not own:
        return "-"
    worst = max(own, key=lambda placement: placement["angle"])
    return f"{worst['angle']:.0f}°, {worst['shift']:.1f} Å from {worst['fitted']}"


def model_names(models: Sequence[AssessedModel]) -> list[str]:
    """Without the folders that all share, and with a model's number where its file has several."""
    folders = zip(*(PurePath(model["file"]).parts[:-1] for model in models))
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    counts = Counter(model["file"] for model in models)
    return [
        (PurePath(*PurePath(model["file"]).parts[shared:]).as_posix() if model["file"] else "chain")
        + f" #{model['model']}" * (counts[model["file"]] > 1)
        for model in models
    ]


def _pairs(record: Record) -> str:
    if not record["base_pairs"]:
        return ""
    names, severed = Numbering(record["residues"]).names, record["severed_pairs"]
    listed = f" ({_some([f'{names[i]}:{names[j]}' for i, j in severed])})" * bool(severed)
    return f"{len(record['base_pairs'])}, of which {len(severed) or 'none'} severed{listed}"


def _some(items: Sequence[str]) -> str:
    rest = f" and {len(items) - _LISTED} more" if items[_LISTED:] else ""
    return ", ".join(items[:_LISTED]) + rest


def _figure(value: Any) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key}: {_figure(item)}" for key, item in value.items()) + ")"
    return f"{value:.3f}" if isinstance(value, float) else str(value)
