"""A domain as something to order: its sequence and secondary structure, strand by strand."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, runs
from ..secondary.stems import dot_bracket, pairs_within
from ..structure import Chain


class Strand(NamedTuple):
    start: int
    stop: int
    sequence: str  # modified residues as their parents; unresolved ones in lower case
    dot_bracket: str
    unfilled: list[int]  # the residues that follow a gap of which the file gives no sequence


@dataclass(frozen=True)
class Construct:
    strands: list[Strand]

    @property
    def sequence(self) -> str:
        """With & between strands, as ViennaRNA, VARNA and forna read it."""
        return "&".join(strand.sequence for strand in self.strands)

    @property
    def dot_bracket(self) -> str:
        return "&".join(strand.dot_bracket for strand in self.strands)

    @classmethod
    def of(cls, chain: Chain, positions: Ints | None = None) -> "Construct":
        """Of these residues, or of the whole chain with its unresolved ends."""
        whole = positions is None
        positions = np.arange(len(chain)) if positions is None else positions
        if len(positions) == len(chain):
            marks = chain.dot_bracket
        else:
            pairs = pairs_within(chain.base_pairs, positions, len(chain))
            marks = dot_bracket(pairs, len(positions))
        letters, (before, after), strands = chain.parent_sequence, chain.unresolved, []
        for low, high in runs(positions - np.arange(len(positions)) + chain.strands[positions]):
            start, stop = int(positions[low]), int(positions[high - 1]) + 1
            sequence, brackets = list(letters[start:stop]), list(marks[low:high])
            for position, missing in before.items():
                if start < position < stop or (whole and position == start):
                    sequence[position - start] = missing + sequence[position - start]
                    brackets[position - start] = "." * len(missing) + brackets[position - start]
            tail = after.get(stop - 1, "") * whole
            unfilled = [at for at in chain.breaks if start < at < stop and at not in before]
            text = "".join(sequence) + tail, "".join(brackets) + "." * len(tail)
            strands.append(Strand(start, stop, *text, unfilled))
        return cls(strands)
