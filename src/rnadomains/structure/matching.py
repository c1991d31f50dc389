"""Which residues of two chains correspond, whatever their numbering and gaps."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

import gemmi
import numpy as np

from ..arrays import Ints
from ..errors import InputError

_GAP = 4  # what opening one costs, where a match gains 1 and a mismatch loses 1
_SAME_MOLECULE = 0.3  # score per residue: 0.5 for two bacteria's 16S rRNAs, under 0.2 by chance
_MOST_CELLS = 10**9  # of the alignment's table, a byte each


class Numbered(Protocol):
    @property
    def residues(self) -> list[str]: ...

    @property
    def sequence(self) -> str: ...

    @property
    def breaks(self) -> Sequence[int]: ...


def match_residues(one: Numbered, other: Numbered) -> tuple[Ints, Ints]:
    """The positions that correspond, on either side. Raises InputError for another molecule."""
    if not one.sequence.strip("N") or not other.sequence.strip("N"):
        return _by_numbers_alone(one, other)
    ours, theirs = (_letters(side.sequence) for side in (one, other))
    if np.array_equal(ours, theirs):
        return np.arange(len(ours)), np.arange(len(ours))

    def score(pairs: tuple[Ints, Ints]) -> int:
        return int(2 * (ours[pairs[0]] == theirs[pairs[1]]).sum() - len(pairs[0]))

    shorter, named = min(len(ours), len(theirs)), _by_names(one.residues, other.residues)
    if score(named) == shorter or (len(ours) * len(theirs) > _MOST_CELLS and score(named) > 0):
        return named
    if len(ours) * len(theirs) > _MOST_CELLS:
        raise InputError("chains this long must have the same sequence or the same numbering")
    # Residues go missing at breaks, but the aligner heeds those of one side only.
    options = [_aligned(one.sequence, other, _GAP)]
    if one.breaks:
        options.append(_aligned(other.sequence, one, _GAP)[::-1])
    merits = [score(own) - _gap_cost(own, (one.breaks, other.breaks)) for own in options]
    aligned = options[int(np.argmax(merits))]
    gaps = _gap_cost(aligned, ((), ()))
    # Beside an unresolved stretch an alignment has equal choices, which the numbering settles.
    numbers = [_numbers(side.residues) for side in (one, other)]
    shifts = Counter((numbers[0][aligned[0]] - numbers[1][aligned[1]]).tolist()).most_common(1)
    shifted = _by_names(
        numbers[0].tolist(), (numbers[1] + (shifts[0][0] if shifts else 0)).tolist()
    )
    in_order = (np.diff(shifted[1]) > 0).all()
    if in_order and score(shifted) >= max(merits):
        aligned, gaps = shifted, 0
    chance = min(0.8 * shorter, np.log2(len(ours) * len(theirs)))
    if score(aligned) - gaps < max(_SAME_MOLECULE * shorter, chance):
        raise InputError(
            f"these are different molecules: {_both(one, other)}, and the sequences differ"
        )
    return aligned


def place_in_entity(chain: Numbered, entity: str) -> Ints | None:
    """Where each residue lies in the full sequence, which has to hold them all; else None."""
    ours, theirs, numbers = _letters(chain.sequence), _letters(entity), _numbers(chain.residues)
    if len(ours) >= len(theirs) or len(ours) * len(theirs) > _MOST_CELLS:
        return None
    places, matched = _aligned(entity, chain, 4 * _GAP)
    if len(matched) < len(ours) or (theirs[places] == ours).mean() < 0.9:
        return None
    by_number = numbers + Counter((places - numbers).tolist()).most_common(1)[0][0]
    fits = (np.diff(by_number) > 0).all() and by_number[0] >= 0 and by_number[-1] < len(theirs)
    better = fits and (theirs[by_number] == ours).sum() >= (theirs[places] == ours).sum()
    return by_number if better else places


def _letters(sequence: str) -> Ints:
    return np.frombuffer(sequence.upper().encode("ascii", "replace"), np.uint8)


def _numbers(residues: list[str]) -> Ints:
    found = (re.search(r"-?\d{1,12}", name.rpartition(":")[2]) for name in residues)
    return np.array([int(match[0]) if match else 0 for match in found])


def _by_names(one: Sequence[object], other: Sequence[object]) -> tuple[Ints, Ints]:
    """A name that repeats is matched in turn."""
    places: dict[object, list[int]] = {}
    for place in reversed(range(len(other))):
        places.setdefault(other[place], []).append(place)
    pairs = [(own, places[name].pop()) for own, name in enumerate(one) if places.get(name)]
    ours, theirs = np.array(pairs, int).reshape(-1, 2).T
    return ours, theirs


def _gap_cost(pairs: tuple[Ints, Ints], breaks: tuple[Sequence[int], Sequence[int]]) -> float:
    """A gap costs nothing at one of these breaks of the side that lacks the residues."""
    skipped = np.concatenate(
        [
            (np.diff(own) - 1) * ~np.isin(lacking[1:], free)
            for own, lacking, free in zip(pairs, pairs[::-1], breaks[::-1])
        ]
    )
    return float((_GAP + 2 * np.log2(skipped[skipped > 0])).sum())


def _aligned(sequence: str, chain: Numbered, gap: int) -> tuple[Ints, Ints]:
    """A gap in the chain is free at its ends and breaks, and costs `gap` anywhere else."""
    openings = np.full(len(chain.sequence) + 1, -2 * gap)
    openings[[0, *chain.breaks, -1]] = 0
    scoring = gemmi.AlignmentScoring()
    scoring.match, scoring.mismatch, scoring.gapo, scoring.gape = 2, -2, -2 * _GAP, -1
    letters = (list(side.upper()) for side in (sequence, chain.sequence))
    cigar = gemmi.align_string_sequences(*letters, openings.tolist(), scoring).cigar_str()
    steps = np.array(list("".join(k * int(n) for n, k in re.findall(r"(\d+)(\D)", cigar))))
    return np.flatnonzero(steps[steps != "D"] == "M"), np.flatnonzero(steps[steps != "I"] == "M")


def _by_numbers_alone(one: Numbered, other: Numbered) -> tuple[Ints, Ints]:
    """One side may omit residues here and there, as BiHC does modified ones, but no long end."""
    pairs = _by_names(one.residues, other.residues)
    sizes = len(one.residues), len(other.residues)
    if len(pairs[0]) < max(0.9 * min(sizes), 0.6 * max(sizes)) or any(
        np.ptp(own) + 1 < 0.9 * size for own, size in zip(pairs, sizes)
    ):
        raise InputError(f"these are different molecules or numberings: {_both(one, other)}")
    return pairs


def _both(one: Numbered, other: Numbered) -> str:
    ours, theirs = (
        f"{len(own)} residues from {own[0]} to {own[-1]}" for own in (one.residues, other.residues)
    )
    return f"one has {ours}, the other {theirs}"
