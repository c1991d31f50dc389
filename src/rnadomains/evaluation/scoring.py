"""Scoring one partition against another, in whichever form users hand them over."""

import os
import re
from dataclasses import replace
from typing import Any

from ..arrays import renumber
from ..errors import InputError
from ..segmentation import Numbering, Segmentation
from ..structure.chain import MAX_RESIDUES
from ..structure.matching import match_residues
from .documents import Scores
from .metrics import all_scores
from .partitions import Partition, checked, choose, from_record, from_result, read_partitions

_NEARLY_ALL = 0.9
_RANGES = re.compile(r"(?:\w*:)?-?\d+[A-Za-z]?(?:#\d+)?\s*[-–—−+_;,].*|\s*", re.DOTALL)


def is_ranges(value: Any) -> bool:
    return isinstance(value, str) and not os.path.exists(value) and bool(_RANGES.fullmatch(value))


def _as_partition(
    value: Any, chain: str | None, model: int | None, like: Partition | None = None
) -> Partition | str:
    if isinstance(value, Segmentation):
        return from_result(value)
    if isinstance(value, Partition) or is_ranges(value):
        return value
    if isinstance(value, dict):
        return from_record(value)
    if isinstance(value, str | os.PathLike):
        return choose(read_partitions(value), chain, model, like)
    residues = like.residues if like else range(1, len(value) + 1)
    try:
        return checked(residues, value)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"expected {len(residues)} whole-number labels, one per residue"
        ) from error


def _spanned(*ranges: str) -> list[str]:
    """With no structure to go by, every number from the least to the greatest is a residue."""
    each = [list(map(int, re.findall(r"(?<![\d#])-?\d{1,9}", text))) for text in ranges]
    numbers = [number for own in each for number in own]
    if (
        not numbers
        or max(numbers) - min(numbers) >= MAX_RESIDUES
        or re.search("[A-Za-z#]", "".join(ranges))
    ):
        raise InputError("these ranges cannot be scored without their structure; give it too")
    if all(each):
        (low, high), (start, stop) = sorted((min(own), max(own)) for own in each)
        shifted = start - low == stop - high >= 3
        if shifted or 2 * (min(high, stop) - start + 1) < min(high - low, stop - start):
            raise InputError(
                f"one side runs from {low} to {high} and the other from {start} to {stop}; "
                "give both in one numbering, or give the structure too"
            )
    return list(map(str, range(min(numbers), max(numbers) + 1)))


def score(
    prediction: Any,
    reference: Any,
    *,
    chain: str | None = None,
    model: int | None = None,
    level: int | None = None,
) -> Scores:
    """IoU, NDO, CSD, DBD, and whether the domain count is right (`count`, 0 or 1).

    Either side is a Segmentation, a record, an array of labels, ranges ("1-50;51-89"), or the
    path of a result JSON of rnadomains, RNA3DClust or BiHC. `chain` and `model` pick from a file
    that has several. `level` picks one of the prediction's.
    Two results are scored on the residues that both have.
    """
    return score_with_note(prediction, reference, chain, model, level)[0]


def score_with_note(
    prediction: Any,
    reference: Any,
    chain: str | None = None,
    model: int | None = None,
    level: int | None = None,
) -> tuple[Scores, str | None]:
    """The note says if much of either side was left out."""
    predicted, note = _as_partition(prediction, chain, model), None
    if level is not None:
        if not isinstance(predicted, Partition) or not 1 <= level <= len(predicted.levels):
            raise InputError(f"the prediction has no level {level}; split it with arbor")
        predicted = replace(predicted, labels=predicted.levels[level - 1])
    like = predicted if isinstance(predicted, Partition) else None
    if like and like.chain is not None:
        chain = model = None  # the prediction now says which
    true = _as_partition(reference, chain, model, like)
    if isinstance(predicted, Partition) and isinstance(true, Partition):
        shared = match_residues(predicted, true)
        labels = [renumber(side.labels[own]) for side, own in zip((predicted, true), shared)]
        if len(shared[0]) < _NEARLY_ALL * (most := max(len(predicted.labels), len(true.labels))):
            note = f"scored on the {len(shared[0])} residues that both sides have, of {most}"
    else:
        known = [side.residues for side in (predicted, true) if isinstance(side, Partition)]
        numbering = Numbering(known[0] if known else _spanned(str(predicted), str(true)))
        labels = [
            numbering.parse_reference(side) if isinstance(side, str) else side.labels
            for side in (predicted, true)
        ]
    if labels[1].max() < 0:
        raise InputError("the reference has no domain; give ranges such as 1-50;51-89")
    return all_scores(*labels), note
