"""The one way from a chain to its domains."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import LINKER, Ints, Mask, nearest_marked, renumber
from ..errors import InputError, ParameterError, RnaDomainsError
from ..methods import (
    DEFAULT,
    Method,
    Outcome,
    Parameters,
    Points,
    Reliability,
    Tidied,
    get_method,
    make_parameters,
)
from ..structure import Chain, Selection, shown_id
from .ranges import Numbering
from .result import GIVEN, Segmentation
from .tidy import tidy


def split(
    chain: Chain | Any,
    method: str | None = None,
    *,
    molecule: str | None = None,
    level: int | None = None,
    **parameters: Any,
) -> Segmentation:
    """Split a chain, or an (n, 3) array of coordinates in ångströms, into domains.

    method: a name from `rnadomains.METHODS`. Keyword arguments are its parameters.
    molecule: "rna" or "protein", for an array's defaults; a chain knows its own.
    level: which of the nested levels to give, from 1; see `Segmentation.levels`.

    Raises ParameterError for an unknown method or a value out of range, and InputError for
    unusable coordinates or a chain past the method's limit.
    """
    chain = as_chain(chain, molecule)
    return Recipe.of(method, chain.molecule, level=level, **parameters).split(chain)


@dataclass(frozen=True)
class Recipe:
    """How to split each of many chains."""

    method: str
    parameters: dict[str, Any]
    level: int = 1
    ranges: str | None = None  # the user's own partition, in place of the method's

    @classmethod
    def of(
        cls,
        method: str | None,
        molecule: str,
        level: int | None = None,
        ranges: str | None = None,
        **given: Any,
    ) -> "Recipe":
        """Raises ParameterError for what no chain would accept."""
        chosen = get_method(method)
        if ranges is not None and (method or level or given):
            raise ParameterError(
                "ranges take the place of a method and its level; give one or the other", "ranges"
            )
        if not isinstance(ranges, str | None):
            raise ParameterError("ranges must be text, like '1-50;51-89' or str(result)", "ranges")
        check_level(level, chosen)
        return cls(
            chosen.name, make_parameters(chosen, molecule, given).as_dict(), level or 1, ranges
        )

    def split(self, chain: Chain) -> Segmentation:
        if self.ranges is None:
            return Splitter(chain).split(self.method, self.parameters).at_level(self.level)
        labels = renumber(Numbering(chain.residues).parse(self.ranges))
        if labels.max() < 0:
            raise InputError("the ranges name no domain; write them like 1-50+90-120;51-89")
        return Segmentation(chain, labels, GIVEN, notes=chain.notes, edited=True)

    def split_each(self, chains: list[Chain]) -> tuple[list[Segmentation], list[str]]:
        """The results, and a message for each chain that is refused."""
        results, errors = [], []
        for chain in chains:
            try:
                results.append(self.split(chain))
            except RnaDomainsError as error:
                errors.append(f"chain {shown_id(chain.name)}: {error}")
        return results, errors


def check_level(level: Any, method: Method) -> None:
    if level is not None and (not isinstance(level, int | np.integer) or level < 1):
        raise ParameterError(f"level must be a whole number of at least 1; got {level!r}", "level")
    if level not in (None, 1) and not method.has_levels:
        raise ParameterError(f"{method.name} has one level; use {DEFAULT} for finer ones", "level")


def as_chain(chain: Chain | Any, molecule: str | None = None) -> Chain:
    if isinstance(chain, Chain):
        return chain
    if isinstance(chain, str | os.PathLike) or (
        isinstance(chain, list) and chain and isinstance(chain[0], Chain)
    ):
        raise InputError("split takes one chain, such as rnadomains.read(path)[0], or an array")
    return Chain.from_coordinates(chain, Selection(molecule=molecule or "rna").molecule)


class Splitter:
    """Splits one chain many times, keeping what the runs share (contacts, trees, modes)."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self._views: dict[tuple[Any, ...], _View] = {}

    def split(self, name: str | None, given: dict[str, Any]) -> Segmentation:
        method = get_method(name)
        parameters = make_parameters(method, self.chain.molecule, given)
        view = self._view(parameters)
        count = len(view.points)
        if (limit := method.limit(parameters)) and count > limit:
            raise InputError(
                f"with these settings {method.name} takes at most {limit:,} residues, "
                f"and the chain has {count:,}; use {DEFAULT} or leiden"
            )
        if len(self.chain) < parameters.min_length or count < 2:
            outcome = Outcome(np.zeros(count, int))
        else:
            outcome = method.run(view.points, parameters)
        labels = outcome.labels
        if isinstance(parameters, Tidied) and parameters.tidy and count:
            labels = tidy(
                labels, parameters.min_domain, parameters.min_piece, parameters.min_linker
            )
        chain = self.chain.with_atom(outcome.atom) if outcome.atom else self.chain
        steps = [
            s._replace(one=view.cover(s.one), other=view.cover(s.other)) for s in outcome.steps
        ]
        result = Segmentation(
            chain,
            renumber(view.labels_of_chain(labels)),
            method.name,
            parameters.as_dict(),
            outcome.details,
            steps,
            self._notes(parameters, outcome, labels),
            view.reliability_of_chain(outcome.reliability),
        )
        finer = [
            (view.labels_of_chain(own.labels), view.reliability_of_chain(own.reliability))
            for own in outcome.finer
        ]
        return replace(
            result, hierarchy=[(result.labels, result.reliability), *finer] * bool(finer)
        )

    def _view(self, parameters: Parameters) -> "_View":
        key = (parameters.min_plddt, parameters.max_pae)
        if key not in self._views:
            self._views[key] = _View(self.chain, *key)
        return self._views[key]

    def _notes(self, parameters: Parameters, outcome: Outcome, labels: Ints) -> tuple[str, ...]:
        notes = list(self.chain.notes)
        if parameters.min_plddt is not None and self.chain.plddt is None:
            notes.append("no pLDDT was found, so min_plddt had no effect")
        if parameters.max_pae is not None and self.chain.pae is None:
            notes.append("no PAE was found, so max_pae had no effect")
        asked = getattr(parameters, "domains", getattr(parameters, "clusters", None))
        if isinstance(asked, int) and asked > 1 and len(self.chain) < parameters.min_length:
            notes.append(f"chains under min_length ({parameters.min_length}) stay one domain")
        elif (left := len(set(labels.tolist()) - {LINKER})) < outcome.details.get("clusters", 0):
            notes.append(
                f"tidying left {left} of the {outcome.details['clusters']} clusters, as the others "
                "were slivers along the chain; turn tidy off to keep them"
            )
        return tuple(notes)


class _View:
    """The residues that a method sees: those with a point of their own and enough confidence."""

    def __init__(self, chain: Chain, min_plddt: float | None, max_pae: float | None) -> None:
        self.chain = chain
        self.confident: Mask = np.ones(len(chain), bool)
        if min_plddt is not None and chain.plddt is not None:
            self.confident = chain.plddt >= min_plddt
        seen = self.seen = chain.placed & self.confident
        self.nearest = nearest_marked(seen)
        trusted = None
        if max_pae is not None and chain.pae is not None:
            pae = chain.pae[np.ix_(seen, seen)]
            trusted = pae + pae.T <= 2 * max_pae
        self.points = Points(chain, seen, trusted)

    def labels_of_chain(self, labels: Ints) -> Ints:
        """Labels for the whole chain, from those of the residues seen."""
        if not len(labels):
            return np.full(len(self.chain), LINKER)
        return np.where(self.confident, labels[self.nearest], LINKER)

    def reliability_of_chain(self, own: Reliability | None) -> Reliability | None:
        if own is None or len(self.points) == len(self.chain):
            return own
        return Reliability(
            own.confidence,
            None if own.uncertainty is None else own.uncertainty[self.nearest],
            [(self.labels_of_chain(labels), chance) for labels, chance in own.alternatives],
        )

    def cover(self, positions: Ints) -> Ints:
        """The chain's positions that these points stand for."""
        if len(self.points) == len(self.chain):
            return positions
        return np.flatnonzero(np.isin(self.nearest, positions) & self.confident)
