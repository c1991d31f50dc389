"""The copies of one molecule in a structure, whatever their chains are called."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..structure import Chain, Selection, Structure
from ..structure.chain import shown_id
from ..structure.matching import match_residues
from .superposition import best_fit, rmsd

_LEAST = 0.25  # of the molecule; with less, a chain is no copy of it
_SAME_STRAND = 0.7  # of a strand's letters must be the molecule's
_MOST_REORDERED = 4  # strands


class Copy(NamedTuple):
    chain: Chain
    theirs: Ints  # the molecule's positions that it has
    own: Ints


class Outline(NamedTuple):
    """What finding a molecule needs of it: little enough to send to workers."""

    residues: list[str]
    sequence: str
    breaks: list[int]
    coordinates: Floats
    atom: str  # that of most of its points

    @classmethod
    def of(cls, chain: Chain) -> "Outline":
        atom = Counter(filter(None, chain.atoms_used)).most_common(1)[0][0]
        return cls(chain.residues, chain.sequence, chain.breaks, chain.coordinates, atom)


def _chain_ids(molecule: Chain | Outline) -> list[str]:
    """Each residue's, where several strands are joined."""
    return [shown_id(name.rpartition(":")[0]) for name in molecule.residues]


class Finder:
    """Frames repeat their sequence and numbering, so each is aligned once."""

    def __init__(self, molecule: Chain | Outline) -> None:
        self.molecule = molecule
        self._known: dict[tuple[object, ...], tuple[Ints, Ints]] = {}

    def match(self, chain: Chain) -> Copy:
        if (key := (chain.sequence, *chain.residues, *chain.breaks)) not in self._known:
            self._known[key] = match_residues(self.molecule, chain)
        copy, size = Copy(chain, *self._known[key]), len(self.molecule.residues)
        if len(copy.own) < max(min(3, size), _LEAST * size):
            raise InputError(f"it has only {len(copy.own)} of the molecule's {size} residues")
        return copy

    def closest(self, copies: list[Copy]) -> Copy:
        """The copy that fits best, of those that have about the most residues."""

        def misfit(copy: Copy) -> float:
            own, theirs = copy.chain.coordinates[copy.own], self.molecule.coordinates[copy.theirs]
            return rmsd(best_fit(own, theirs)(own), theirs)

        most = max(len(copy.own) for copy in copies)
        return min((copy for copy in copies if len(copy.own) >= 0.9 * most), key=misfit)

    def by_model(self, structure: Structure, selection: Selection) -> Iterator[list[Copy]]:
        """The selection's chain, model and assembly are taken where the structure has them."""
        if selection.assembly not in structure.annotation.assemblies:
            selection = replace(selection, assembly=None)
        chosen = selection.model not in (None, "all") and len(structure.models) > 1
        for model in [selection.model] if chosen else structure.models:
            own = replace(selection, model=model)
            if selection.chain not in (None, "all", "longest"):
                with suppress(InputError):
                    copies = self.matching(structure.chains(own))
                    yield [self._in_best_order(structure, own, copy) for copy in copies]
                    continue
            yield self._in_any_chains(structure, replace(own, chain=None))

    def _in_best_order(self, structure: Structure, selection: Selection, copy: Copy) -> Copy:
        """Another file may list or name the strands the other way round."""
        sizes = Counter(_chain_ids(copy.chain))
        return next(iter(self._joined(structure, selection, sizes)), copy)

    def _in_any_chains(self, structure: Structure, selection: Selection) -> list[Copy]:
        chains = structure.chains(selection)
        if chains[1:] and max(map(len, chains)) < len(self.molecule.residues):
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
        yield [_chain_ids(self.molecule)]

    def _joined(
        self, structure: Structure, selection: Selection, sizes: dict[str, int]
    ) -> list[Copy]:
        """These strands in their best order, unless one of them is left over."""
        spare = sum(sizes.values()) - len(self.molecule.residues)
        if len(sizes) < 2 or spare >= min(sizes.values()) / 2:
            return []
        orders = permutations(sizes) if len(sizes) <= _MOST_REORDERED else [tuple(sizes)]
        joined = [structure.chains(replace(selection, chain="+".join(own)))[0] for own in orders]
        with suppress(InputError):
            if whole := list(filter(self._has_every_strand, self.matching(joined))):
                return [self.closest(whole)]  # in a homodimer only the shape tells the order
        return []

    def _has_every_strand(self, copy: Copy) -> bool:
        ours, theirs = (np.array(list(own.sequence.upper())) for own in (copy.chain, self.molecule))
        same = np.bincount(copy.own, ours[copy.own] == theirs[copy.theirs], len(ours))
        strand = np.unique(_chain_ids(copy.chain), return_inverse=True)[1]
        return bool((np.bincount(strand, same) >= _SAME_STRAND * np.bincount(strand)).all())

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
