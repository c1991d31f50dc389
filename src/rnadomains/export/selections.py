"""A domain's residues as viewers can name them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from ..arrays import LINKER, Ints, runs
from ..structure import Chain
from ..structure.atoms import text

_PLAIN = re.compile(r"[A-Za-z0-9]*")


@dataclass
class Selection:
    """Residues by author numbering where that is unambiguous, otherwise by atom id."""

    residues: dict[str, list[tuple[int, int, str]]] = field(default_factory=dict)  # by chain
    atoms: list[tuple[int, int]] = field(default_factory=list)


class Selector:
    def __init__(self, chain: Chain) -> None:
        assert chain.atoms is not None
        first = chain.atoms[chain.first_atoms]
        self.ids = list(zip(text(first.chain), first.number.tolist(), text(first.insertion)))
        self._atom_starts = [*chain.first_atoms.tolist(), len(chain.atoms)]
        self._alone = len({key[0] for key in self.ids}) == 1
        # The residues that a name would reach: a bare number also takes its insertions.
        self._reached: dict[tuple[str, int, str], list[int]] = defaultdict(list)
        single = np.ones(len(self.ids), bool)
        if first.insertion.view(np.uint8).any() or len(set(self.ids)) < len(self.ids):
            for position, (name, number, code) in enumerate(self.ids):
                for suffix in {code.upper(), ""}:
                    self._reached[name, number, suffix].append(position)
            single[:] = [not c and len(self._reached[n, k, ""]) == 1 for n, k, c in self.ids]
        follows = single[1:] & single[:-1] & (np.diff(first.number) == 1)
        # Stretches that count up plainly, and so can be judged by their first residue.
        self._stretch = np.append(0, np.cumsum(~follows | (first.chain[1:] != first.chain[:-1])))

    def select(self, labels: Ints) -> list[Selection]:
        """For each domain."""
        found = [Selection() for _ in range(labels.max() + 1)]
        for start, stop in runs(self._stretch * (len(labels) + 2) + labels):
            if labels[start] == LINKER:
                continue
            selection, (chain, number, code) = found[labels[start]], self.ids[start]
            clear = all(
                labels[at] == labels[start] for at in self._reached[chain, number, code.upper()]
            )
            nameable = _PLAIN.fullmatch(chain) and (chain or self._alone)
            if clear and nameable and (not code or (code.isascii() and code.isalpha())):
                spans, last = selection.residues.setdefault(chain, []), self.ids[stop - 1][1]
                if spans and not code and spans[-1][1:] == (number - 1, ""):
                    number = spans.pop()[0]
                spans.append((number, last, code))
            else:
                low, high = self._atom_starts[start] + 1, self._atom_starts[stop]
                if selection.atoms and selection.atoms[-1][1] == low - 1:
                    low = selection.atoms.pop()[0]
                selection.atoms.append((low, high))
        return found
