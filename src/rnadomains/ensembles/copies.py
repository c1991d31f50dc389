"""The copies of one molecule in a structure, whatever their chains are called."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from ..arrays import Ints
from ..errors import InputError
from ..structure import Chain, Selection, Structure
from ..structure.chain import shown_id
from ..structure.matching import Numbered, match_residues

_ENOUGH = 0.9  # of the molecule; with less, its strands may be several chains
_LEAST = 0.25  # and with less than this, a chain is no copy of it
_MOST_STRANDS = 4


class Copy(NamedTuple):
    chain: Chain
    theirs: Ints  # the molecule's positions that it has
    own: Ints


class Finder:
    """Frames repeat their sequence and numbering, so each is aligned once."""

    def __init__(self, molecule: Numbered) -> None:
        self.molecule = molecule
        self._known: dict[tuple[str, ...], tuple[Ints, Ints]] = {}

    def match(self, chain: Chain) -> Copy:
        if (key := (chain.sequence, *chain.residues)) not in self._known:
            self._known[key] = match_residues(self.molecule, chain)
        copy, size = Copy(chain, *self._known[key]), len(self.molecule.residues)
        if len(copy.own) < max(min(3, size), _LEAST * size):
            raise InputError(f"it has only {len(copy.own)} of the molecule's {size} residues")
        return copy

    def by_model(self, structure: Structure, selection: Selection) -> Iterator[list[Copy]]:
        """The selection's chain and assembly are taken where the structure has them."""
        if selection.assembly not in structure.annotation.assemblies:
            selection = replace(selection, assembly=None)
        models = structure.models if selection.model in (None, "all") else [selection.model]
        for model in models:
            own = replace(selection, model=model)
            if selection.chain not in (None, "all", "longest"):
                with suppress(InputError):
                    copies = self.matching(structure.chains(own))
                    yield [self._in_best_order(structure, own, copy) for copy in copies]
                    continue
            yield self._in_any_chains(structure, replace(own, chain=None))

    def _in_best_order(self, structure: Structure, selection: Selection, copy: Copy) -> Copy:
        """Another file may list or name the strands the other way round."""
        if len(copy.own) == len(copy.chain):
            return copy
        sizes = Counter(shown_id(name.rpartition(":")[0]) for name in copy.chain.residues)
        return next(iter(self._joined(structure, selection, sizes)), copy)

    def _in_any_chains(self, structure: Structure, selection: Selection) -> list[Copy]:
        chains, enough = structure.chains(selection), _ENOUGH * len(self.molecule.residues)
        if chains[1:] and max(map(len, chains)) < enough:
            sizes = {shown_id(chain.name): len(chain) for chain in chains}
            for groups in self._groupings(structure, selection, list(sizes)):
                known = [{name: sizes[name] for name in own if name in sizes} for own in groups]
                if copies := [c for own in known for c in self._joined(structure, selection, own)]:
                    return copies
        return self.matching(chains)

    def _groupings(
        self, structure: Structure, selection: Selection, names: list[str]
    ) -> Iterator[list[list[str]]]:
        """Which chains may be the strands of a copy: all, those that pair, or those named alike."""
        yield [names]
        paired = structure.chains(replace(selection, chain="paired"))
        yield [list(map(shown_id, chain.name.split("+"))) for chain in paired]
        yield [[shown_id(name.rpartition(":")[0]) for name in self.molecule.residues]]

    def _joined(
        self, structure: Structure, selection: Selection, sizes: dict[str, int]
    ) -> list[Copy]:
        """These strands in their best order, unless one of them is left over."""
        if 1 < len(sizes) <= _MOST_STRANDS:
            orders = map("+".join, permutations(sizes))
            joined = [structure.chains(replace(selection, chain=order))[0] for order in orders]
            with suppress(InputError):
                best = max(self.matching(joined), key=lambda copy: len(copy.own))
                if len(best.chain) - len(best.own) < min(sizes.values()) / 2:
                    return [best]
        return []

    def matching(self, chains: list[Chain]) -> list[Copy]:
        copies, errors = [], []
        for chain in chains:
            try:
                copies.append(self.match(chain))
            except InputError as error:
                errors.append((len(chain), str(error)))
        if not copies:
            raise InputError(max(errors)[1])
        return copies
