"""Several results for one RNA, side by side."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np

from ..arrays import LINKER, Ints
from ..errors import InputError
from ..segmentation import Numbering, Segmentation, Splitter
from ..segmentation.splitting import as_chain
from ..structure import Chain
from ..version import SCHEMA
from .metrics import boundaries, boundary_gaps, iou
from .settings import Named, resolve

ABSENT = -2
USUAL_METHODS = ("arbor", "bihc", "unidoc", "leiden", "mean-shift")
_SAME_BOUNDARY = 5  # positions
_SAME_RNA = 0.5  # share of the shorter chain that must align


def compare(
    items: Any,
    methods: Named | Iterable[Named] | None = None,
    **parameters: Any,
) -> dict[str, Any]:
    """Compare methods on one chain, models or copies of one RNA, or finished results.

    Without `methods`, one chain is split by several methods and several chains by the default.
    Returns the document that `--format json` prints. "rows" have their labels along the longest
    chain's "residues", with −2 where a residue is absent; "agreement" is their pairwise IoU,
    averaged over both directions; "boundaries" says which rows have each, within five residues.
    """
    listed = isinstance(items, Sequence) and items and isinstance(items[0], Chain | Segmentation)
    given = (
        list(items) if listed else [items if isinstance(items, Segmentation) else as_chain(items)]
    )
    named: list[tuple[str, Segmentation]] = []
    for item in given:
        if isinstance(item, Segmentation):
            named.append((item.method, item))
            continue
        splitter = Splitter(item)
        for setting in resolve(
            methods or (None if given[1:] else USUAL_METHODS), item.molecule, parameters
        ):
            named.append((setting.name, splitter.split(setting.method, setting.parameters)))
    if len(named) < 2:
        raise InputError("there is only one result; compare several methods, chains or models")

    frame = max((result.chain for _, result in named), key=len)
    aligned = [_aligned(result, frame) for _, result in named]
    agreement = np.eye(len(named))
    for one, other in zip(*np.triu_indices(len(named), 1)):
        agreement[one, other] = agreement[other, one] = _agreement(aligned[one], aligned[other])
    names = _row_names(named)
    return {
        "schema": SCHEMA,
        "residues": frame.residues,
        "rows": [
            {
                "name": name,
                "method": result.method,
                "ranges": str(result),
                "labels": labels.tolist(),
            }
            for name, (_, result), labels in zip(names, named, aligned)
        ],
        "agreement": agreement.round(4).tolist(),
        "boundaries": _shared_boundaries(aligned, names, Numbering(frame.residues).names),
    }


def _row_names(named: list[tuple[str, Segmentation]]) -> list[str]:
    """Each row is called by what sets it apart."""
    facts = [
        (r.chain.file, f"model {r.chain.model}", f"chain {r.chain.name or '_'}", name)
        for name, r in named
    ]
    telling = [len(set(column)) > 1 for column in zip(*facts)]
    names = [" ".join(f for f, tells in zip(fact, telling) if tells) or fact[-1] for fact in facts]
    return [f"{name} ({i + 1})" if names.count(name) > 1 else name for i, name in enumerate(names)]


def _aligned(result: Segmentation, frame: Chain) -> Ints:
    """The labels along the frame: by residue number where the bases agree, else by sequence."""
    chain = result.chain
    where = {name: position for position, name in enumerate(Numbering(frame.residues).names)}
    pairs = [(where[name], own) for own, name in enumerate(result.numbering.names) if name in where]
    ours, theirs = chain.sequence.upper(), frame.sequence.upper()
    agreeing = sum(theirs[at] == ours[own] or "N" in (theirs[at], ours[own]) for at, own in pairs)
    if agreeing < max(0.9 * len(pairs), _SAME_RNA * len(chain)):
        blocks = SequenceMatcher(None, theirs, ours, autojunk=False).get_matching_blocks()
        # Short matches arise by chance in an alphabet of four.
        pairs = [(at + i, own + i) for at, own, size in blocks if size >= 8 for i in range(size)]
    if len(pairs) < _SAME_RNA * len(chain):
        raise InputError(
            f"chains {chain.name or '_'} and {frame.name or '_'} are different molecules; "
            "choose one with --chain"
        )
    labels = np.full(len(frame), ABSENT)
    at, own = np.array(pairs).T
    labels[at] = result.labels[own]
    return labels


def _agreement(one: Ints, other: Ints) -> float:
    both = (one != ABSENT) & (other != ABSENT)
    return (iou(one[both], other[both]) + iou(other[both], one[both])) / 2 if both.any() else 0.0


def _shared_boundaries(
    aligned: list[Ints], names: list[str], residues: Sequence[str]
) -> list[dict[str, Any]]:
    left = []
    for row, labels in enumerate(aligned):
        present = np.flatnonzero(labels != ABSENT)
        for stop, start in boundaries(np.maximum(labels[present], LINKER)).tolist():
            left.append((present[stop - 1] + 1, present[start], row))
    spans = np.array(left, int).reshape(-1, 3)
    shared = []
    while len(spans):
        # Take the place that most rows agree on, then set their boundaries aside.
        places = np.sort(spans[:, :2].sum(axis=1) // 2).tolist()
        gaps = np.array([boundary_gaps(spans, place, place) for place in places])
        near = gaps <= _SAME_BOUNDARY
        best = max(
            range(len(places)), key=lambda i: (len(set(spans[near[i], 2])), -gaps[i][near[i]].sum())
        )
        rows = [names[row] for row in sorted(set(spans[near[best], 2]))]
        shared.append({"position": places[best], "before": residues[places[best]], "rows": rows})
        spans = spans[~near[best]]
    return sorted(shared, key=lambda boundary: boundary["position"])
