"""Several results for one RNA, side by side."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from statistics import median_low
from typing import Any

import numpy as np

from ..arrays import LINKER, Ints
from ..errors import InputError
from ..records import Failure
from ..segmentation import Numbering, Segmentation, Splitter
from ..segmentation.splitting import as_chain
from ..structure import Chain, shown_id
from ..structure.matching import match_residues
from ..version import SCHEMA
from .documents import Comparison, Group, SharedBoundary
from .metrics import boundaries, boundary_gaps, iou
from .partitions import Partition, from_result
from .settings import Named, resolve

ABSENT = -2
USUAL_METHODS = ("arbor", "bihc", "unidoc", "leiden", "mean-shift")
LARGEST_TABLE = 200  # rows; past this, only the groups say how they agree
_SAME_BOUNDARY = 5  # positions
_SAME_GROUP = 0.9  # IoU

Compared = tuple[str, str, Partition]  # what a row is called, its method, and its partition


def compare(
    items: Any,
    methods: Named | Iterable[Named] | None = None,
    **parameters: Any,
) -> Comparison:
    """Compare methods on one chain, models or copies of one RNA, or finished results.

    Without `methods`, one chain is split by several methods and several chains by the default.
    Returns the document that `--format json` prints. "rows" have their labels along the longest
    chain's "residues", with −2 where a residue is absent; "agreement" is their pairwise IoU,
    averaged over both directions (empty past 200 rows); "groups" gathers the rows that are alike;
    "boundaries" says which rows have each, within five residues.
    """
    listed = isinstance(items, Sequence) and items and isinstance(items[0], Chain | Segmentation)
    given = (
        list(items) if listed else [items if isinstance(items, Segmentation) else as_chain(items)]
    )
    several = bool(given[1:])
    rows = [
        row for item in given for row in split_for_comparing(item, methods, several, parameters)
    ]
    return compare_partitions(rows)


def split_for_comparing(
    item: Chain | Segmentation,
    methods: Named | Iterable[Named] | None,
    several: bool,
    parameters: dict[str, Any],
) -> list[Compared]:
    if isinstance(item, Segmentation):
        return [(item.origin, item.method, from_result(item))]
    splitter, usual = Splitter(item), None if several else USUAL_METHODS
    return [
        (own.name, own.method, from_result(splitter.split(own.method, own.parameters)))
        for own in resolve(methods or usual, item.molecule, parameters)
    ]


def compare_partitions(rows: list[Compared], errors: list[Failure] | None = None) -> Comparison:
    """With `errors`, a row of another molecule is added to them; without, it raises InputError."""
    if len(rows) < 2:
        raise InputError("there is only one result; compare several methods, chains or models")
    frame = _frame([partition for *_, partition in rows])
    kept, aligned = [], []
    for row in rows:
        try:
            at, own = match_residues(frame, row[2])
        except InputError as error:
            message = f"chain {shown_id(row[2].chain)} and chain {shown_id(frame.chain)}: {error}"
            if errors is None or len(rows) == 2:
                raise InputError(f"{message}; choose one with --chain") from error
            errors.append({"file": row[2].file, "message": message})
            continue
        kept.append(row)
        aligned.append(np.full(len(frame.residues), ABSENT))
        aligned[-1][at] = row[2].labels[own]
    table = np.eye(len(kept) if len(kept) <= LARGEST_TABLE else 0)
    for one, other in zip(*np.triu_indices(len(table), 1)):
        table[one, other] = table[other, one] = _agreement(aligned[one], aligned[other])
    names = _row_names(kept) if kept[1:] else [kept[0][2].file]
    return {
        "schema": SCHEMA,
        "kind": "comparison",
        "residues": frame.residues,
        "rows": [
            {
                "name": name,
                "method": method,
                "ranges": Numbering(own.residues).format(own.labels),
                "labels": labels.tolist(),
            }
            for name, (_, method, own), labels in zip(names, kept, aligned)
        ],
        "agreement": table.round(4).tolist(),
        "groups": _groups(aligned),
        "boundaries": _shared_boundaries(aligned, names, Numbering(frame.residues).names),
        "errors": errors or [],
    }


def _frame(partitions: list[Partition]) -> Partition:
    """The longest copy of the commonest molecule."""
    counts = Counter(own.sequence for own in partitions)
    typical = max(partitions, key=lambda own: (counts[own.sequence], len(own.residues)))
    for own in sorted(partitions, key=lambda own: -len(own.residues)):
        with suppress(InputError):
            match_residues(typical, own)
            return own
    return typical


def _row_names(rows: list[Compared]) -> list[str]:
    """Each row is called by what sets it apart."""
    facts = [
        (p.file, f"model {p.model}", f"chain {shown_id(p.chain)}", name) for name, _, p in rows
    ]
    telling = [len(set(column)) > 1 for column in zip(*facts)]
    names = [" ".join(f for f, tells in zip(fact, telling) if tells) or fact[-1] for fact in facts]
    counts = Counter(names)
    return [f"{name} ({i + 1})" if counts[name] > 1 else name for i, name in enumerate(names)]


def _groups(aligned: list[Ints]) -> list[Group]:
    """Commonest first, each partition joins the first group that it is like."""
    alike: dict[bytes, list[int]] = {}
    for row, labels in enumerate(aligned):
        alike.setdefault(labels.tobytes(), []).append(row)
    groups: list[list[int]] = []
    for rows in sorted(alike.values(), key=len, reverse=True):
        near = (
            group
            for group in groups[:LARGEST_TABLE]
            if _agreement(aligned[group[0]], aligned[rows[0]]) >= _SAME_GROUP
        )
        if group := next(near, None):
            group += rows
        else:
            groups.append(rows)
    groups.sort(key=len, reverse=True)
    return [
        {
            "typical": rows[0],
            "rows": sorted(rows),
            "agreement": round(_agreement(aligned[groups[0][0]], aligned[rows[0]]), 4),
        }
        for rows in groups
    ]


def _agreement(one: Ints, other: Ints) -> float:
    both = (one != ABSENT) & (other != ABSENT)
    return (iou(one[both], other[both]) + iou(other[both], one[both])) / 2 if both.any() else 0.0


def _shared_boundaries(
    aligned: list[Ints], names: list[str], residues: Sequence[str]
) -> list[SharedBoundary]:
    left = []
    for row, labels in enumerate(aligned):
        present = np.flatnonzero(labels != ABSENT)
        for stop, start in boundaries(np.maximum(labels[present], LINKER)).tolist():
            left.append((present[stop - 1] + 1, present[start], row))
    spans = np.array(left, int).reshape(-1, 3)
    shared: list[SharedBoundary] = []
    while len(spans):
        # Take the place that most rows agree on, then set their boundaries aside.
        places = np.unique(spans[:, :2].sum(axis=1) // 2).tolist()
        gaps = np.array([boundary_gaps(spans, place, place) for place in places])
        near = gaps <= _SAME_BOUNDARY
        best = max(
            range(len(places)),
            key=lambda i: (len(np.unique(spans[near[i], 2])), -gaps[i][near[i]].sum()),
        )
        rows = [names[row] for row in sorted(set(spans[near[best], 2]))]
        at = median_low((spans[near[best], :2].sum(axis=1) // 2).tolist())
        shared.append({"position": at, "before": residues[at], "rows": rows})
        spans = spans[~near[best]]
    return sorted(shared, key=lambda boundary: boundary["position"])
