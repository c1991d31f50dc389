"""Corrections by hand. Each returns a new result that says it was edited."""

from dataclasses import replace

import numpy as np

from ..arrays import LINKER, Ints, renumber, runs
from ..errors import InputError
from .result import Segmentation


def with_labels(result: Segmentation, labels: Ints) -> Segmentation:
    """The method's figures and confidences no longer hold, so they go."""
    labels = renumber(labels)
    if np.array_equal(labels, result.labels):
        return result
    return replace(
        result,
        labels=labels,
        details={},
        steps=[],
        reliability=None,
        probability=None,
        rank=0,
        level=1,
        hierarchy=(),
        edited=True,
    )


def set_ranges(result: Segmentation, ranges: str) -> Segmentation:
    """Replace the partition by these ranges."""
    return with_labels(result, result.numbering.parse(ranges))


def move_boundary(result: Segmentation, start: str | int, new_start: str | int) -> Segmentation:
    """Let the run that begins at residue `start` begin at residue `new_start`."""
    old, new = (result.numbering.position(str(name)) for name in (start, new_start))
    spans = runs(result.labels)
    index = next((i for i, span in enumerate(spans) if i and span[0] == old), None)
    if index is None:
        raise InputError(f"no boundary lies just before residue {start}")
    low, high = spans[index - 1][0], spans[index][1]
    if not low <= new < high:
        names = result.numbering.names
        raise InputError(
            f"this boundary can move from {names[low]} to {names[high - 1]}; got {new_start}"
        )
    labels = result.labels.copy()
    labels[low:new], labels[new:high] = result.labels[old - 1], result.labels[old]
    return with_labels(result, labels)


def merge_domains(result: Segmentation, one: int, other: int) -> Segmentation:
    """Join the two domains with these numbers, counted from 1."""
    count = len(result.domains)
    if one == other or not {one, other} <= set(range(1, count + 1)):
        raise InputError(f"choose two different domains from 1 to {count}")
    return with_labels(result, np.where(result.labels == other - 1, one - 1, result.labels))


def split_domain(result: Segmentation, start: str | int) -> Segmentation:
    """Begin a new domain at residue `start`. It takes the rest of that residue's domain."""
    position = result.numbering.position(str(start))
    label = result.labels[position]
    if label == LINKER or label not in result.labels[:position]:
        raise InputError(
            f"residue {start} is a linker or begins its domain; choose one inside a domain"
        )
    labels = result.labels.copy()
    labels[position:][labels[position:] == label] = labels.max() + 1
    return with_labels(result, labels)
