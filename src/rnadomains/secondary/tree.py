"""The tree of a nested secondary structure: helices, and the junctions where they meet."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..arrays import Ints
from .stems import Stem, stems_of


@dataclass(eq=False)
class Branch:
    """A helix, through its bulges and internal loops, and all that it encloses."""

    stems: list[Stem]
    children: list[Branch] = field(default_factory=list)  # none, or a junction's two or more

    @property
    def start(self) -> int:
        return self.stems[0].start

    @property
    def stop(self) -> int:
        return self.stems[0].end + 1

    @property
    def pairs(self) -> int:
        """Of the helix itself."""
        return sum(stem.size for stem in self.stems)

    def __len__(self) -> int:
        return self.stop - self.start


def branches_of(nested_pairs: Ints) -> list[Branch]:
    """The branches of the exterior loop."""
    unclosed: list[Branch] = []
    for stem in reversed(stems_of(nested_pairs)):
        inside = []
        while unclosed and unclosed[-1].start < stem.end:
            inside.append(unclosed.pop())
        if len(inside) == 1:
            inside[0].stems.insert(0, stem)
        unclosed.append(inside[0] if len(inside) == 1 else Branch([stem], inside))
    return unclosed[::-1]


def junctions_of(nested_pairs: Ints) -> list[list[tuple[int, int]]]:
    """Each loop at which three or more helices meet, as the pairs that close it."""
    junctions, pending = [], branches_of(nested_pairs)
    while pending:
        if children := (branch := pending.pop()).children:
            start, end, size = branch.stems[-1]
            closing = [(start + size - 1, end - size + 1)]
            junctions.append(closing + [(child.start, child.stop - 1) for child in children])
            pending += children
    return sorted(junctions)
