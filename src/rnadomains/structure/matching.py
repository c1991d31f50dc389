"""Which residues of two chains correspond, whatever their numbering and gaps."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import gemmi
import numpy as np

from ..arrays import Ints
from ..errors import InputError

_GAP = 4  # what opening one costs, where a match gains 1 and a mismatch loses 1
_SAME_MOLECULE = 0.3  # score per residue: 0.5 for two bacteria's 16S rRNAs, under 0.2 by chance
_MOST_CELLS = 10**9  # of the alignment's table, a byte each
_MOST_STRETCHES = 10_000  # chaining them takes time in n²

Breaks = tuple[Sequence[int], Sequence[int]]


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
    breaks = one.breaks, other.breaks
    options = _alignments(one, other)
    merits = [score(own) - _gap_cost(own, breaks) for own in options]
    aligned, merit = options[int(np.argmax(merits))], max(merits)
    # A break gives a chance match room too, though less than a gap that may lie anywhere.
    room = (_gap_cost(aligned, ((), ())) - _gap_cost(aligned, breaks)) / 4
    # Beside an unresolved stretch an alignment has equal choices, which the numbering settles.
    numbers = [_numbers(side.residues) for side in (one, other)]
    shifts = Counter((numbers[0][aligned[0]] - numbers[1][aligned[1]]).tolist()).most_common(1)
    shifted = _by_names(
        numbers[0].tolist(), (numbers[1] + (shifts[0][0] if shifts else 0)).tolist()
    )
    in_order = (np.diff(shifted[1]) > 0).all()
    if in_order and score(shifted) >= merit:
        aligned, merit, room = shifted, score(shifted), 0
    chance = min(0.8 * shorter, np.log2(len(ours) * len(theirs)))
    if merit - room < max(_SAME_MOLECULE * shorter, chance):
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


def _gap_cost(pairs: tuple[Ints, Ints], breaks: Breaks) -> float:
    """A gap costs nothing at one of these breaks of the side that lacks the residues."""
    skipped = np.concatenate(
        [
            (np.diff(own) - 1) * (np.diff(np.searchsorted(free, lacking, "right")) == 0)
            for own, lacking, free in zip(pairs, pairs[::-1], breaks[::-1])
        ]
    )
    return float((_GAP + 2 * np.log2(skipped[skipped > 0])).sum())


def _alignments(one: Numbered, other: Numbered) -> list[tuple[Ints, Ints]]:
    """Residues go missing at breaks, but the aligner heeds those of one side only."""
    options, breaks = [_aligned(one.sequence, other, _GAP)], (one.breaks, other.breaks)
    if one.breaks:
        options.append(_aligned(other.sequence, one, _GAP)[::-1])
    offsets = {offset for own in options for offset in (own[0] - own[1]).tolist()}
    if 0 < len(offsets) * sum(map(len, breaks)) <= _MOST_STRETCHES:
        letters = _letters(one.sequence), _letters(other.sequence)
        options.insert(0, _stretch_by_stretch(*letters, breaks, offsets))
    return options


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


def _stretch_by_stretch(
    ours: Ints, theirs: Ints, breaks: Breaks, offsets: set[int]
) -> tuple[Ints, Ints]:
    """The best match at these offsets in which residues go missing only at breaks and ends."""
    edges = [np.array([0, *own, len(side)]) for own, side in zip(breaks, (ours, theirs))]
    stretches = []
    for offset in offsets:
        cuts = np.union1d(edges[0], edges[1] + offset)
        cuts = cuts[(max(0, offset) <= cuts) & (cuts <= min(len(ours), len(theirs) + offset))]
        for start, stop in pairwise(cuts.tolist()):
            differing = (ours[start:stop] != theirs[start - offset : stop - offset]).sum()
            if (gain := stop - start - 3 * differing) > 0:
                stretches.append((start, start - offset, stop, stop - offset, 2 * gain - 1))
    chained = _best_chain(np.array(sorted(stretches), int).reshape(-1, 5))
    pairs = [pair for a, b, c, d, _ in chained for pair in zip(range(a, c), range(b, d))]
    places, matched = np.array(pairs, int).reshape(-1, 2).T
    return places, matched


def _best_chain(stretches: Ints) -> list[list[int]]:
    """Of rows (two starts, two stops, gain), those that gain most and follow each other."""
    starts, stops, total = stretches[:, :2], stretches[:, 2:4], stretches[:, 4].copy()
    before = np.full(len(total), -1)
    for row in range(1, len(total)):
        earlier = total[:row] * (stops[:row] <= starts[row]).all(axis=1)
        if earlier.any():
            total[row], before[row] = total[row] + earlier.max(), earlier.argmax()
    chain, row = [], int(total.argmax()) if len(total) else -1
    while row >= 0:
        chain.append(stretches[row].tolist())
        row = before[row]
    return chain[::-1]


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
