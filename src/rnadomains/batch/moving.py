"""`motion`: the parts that move as rigid bodies between conformations."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..ensembles.conformations import (
    Frames,
    first_conformation,
    frames_from,
    frames_in,
    frames_of,
    motion_along,
    motion_among,
)
from ..ensembles.copies import Finder, Outline
from ..ensembles.movement import check_size
from ..errors import InputError, ParameterError, about
from ..records import Failure
from ..segmentation import Segmentation
from ..structure import Chain, Selection, load
from ..structure.trajectory import is_trajectory
from .inputs import Source, expand, file_of
from .run import over_inputs

Conformations = Source | Chain | Iterable[Source | Chain]
Gathering = tuple[Chain, list[Frames], list[Failure]]
_STRAYS = 2  # other molecules that may stand before the one that is meant


def motion(
    conformations: Conformations | Floats,
    domains: int | None = None,
    *,
    trajectory: Source | Iterable[Source] = (),
    stride: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    **selection: Any,
) -> Segmentation:
    """The rigid parts of a molecule, as an ordinary result on its first conformation.

    conformations: files, folders, PDB ids or chains; every model and copy in them counts. Or an
        array (conformations, residues, 3) in ångströms. `selection` takes the options of `read`.
    domains: the number of parts. Default: as many as the motion shows, which may be one.
    trajectory: xtc, trr, dcd or NetCDF files of the one structure given, of which every
        `stride`-th frame is taken.

    `details` has each part's RMSD, rotation and axis, the hinges, and the share of the motion
    explained. An input that fails is left out, and named in `notes`.
    """
    return find_motion(
        conformations, domains, trajectory, stride, jobs, scheduler, Selection(**selection)
    )[0]


def find_motion(
    conformations: Any,
    domains: int | None,
    trajectory: Source | Iterable[Source],
    stride: int,
    jobs: int | None,
    scheduler: str | None,
    selection: Selection,
) -> tuple[Segmentation, list[Failure]]:
    for name, value in (("stride", stride), ("domains", 1 if domains is None else domains)):
        if not isinstance(value, int | np.integer) or value < 1:
            raise ParameterError(
                f"{name} must be a whole number of at least 1; got {value!r}", name
            )
    single = isinstance(conformations, str | os.PathLike | Chain)
    given = [conformations] if single else list(conformations)
    files = [trajectory] if isinstance(trajectory, str | os.PathLike) else list(trajectory or ())
    files += [item for item in given if is_trajectory(item)]
    given = [item for item in given if not is_trajectory(item)]
    errors: list[Failure] = []
    if given and not isinstance(given[0], str | os.PathLike | Chain):
        chain, chunks = _of_arrays(given, selection)
        return motion_among(chain, chunks, domains, stride, errors), errors
    if files:
        result = _of_trajectories(given, files, domains, stride, selection)
    else:
        chain, chunks, errors = _of_structures(_in_order(given), selection, jobs, scheduler)
        result = motion_among(chain, chunks, domains, stride, errors)
    inputs = [own.file if isinstance(own, Chain) else os.fspath(own) for own in given + files]
    return replace(result, inputs=tuple(filter(None, inputs))), errors


def _of_arrays(given: list[Any], selection: Selection) -> tuple[Chain, list[Frames]]:
    chain = Chain.from_coordinates(given[0], selection.molecule)
    if any(np.shape(own) != chain.coordinates.shape or not np.isfinite(own).all() for own in given):
        raise InputError("the conformations must be finite arrays of one shape, (residues, 3)")
    check_size(len(given), len(chain))
    return chain, [Frames(np.array(given, np.float32), "", range(1, len(given) + 1))]


def _of_trajectories(
    given: list[Any], files: list[Source], domains: int | None, stride: int, selection: Selection
) -> Segmentation:
    if len(given) != 1 or isinstance(given[0], Chain):
        raise ParameterError(
            "a trajectory needs one structure file, with the same atoms", "trajectory"
        )
    with about(given[0]):
        structure = load(given[0], first_only=True)
        chain = first_conformation(structure, replace(selection, model=None))
    return motion_along(structure, chain, {os.fspath(own): own for own in files}, domains, stride)


def _in_order(given: list[Any]) -> list[Chain | str]:
    chains = [item for item in given if isinstance(item, Chain)]
    sources = expand(item for item in given if not isinstance(item, Chain))
    return [*chains, *sources] if chains and given[0] is chains[0] else [*sources, *chains]


def _of_structures(
    inputs: list[Chain | str], selection: Selection, jobs: int | None, scheduler: str | None
) -> Gathering:
    """The first input says which molecule is meant, unless nothing else is that molecule."""
    tried: list[Gathering] = []
    unread: list[str] = []
    for start, first in enumerate(inputs):
        others = inputs[start + 1 :] + inputs[:start]
        try:
            _, chunks, errors = found = _gathered(first, others, selection, jobs, scheduler)
        except InputError as error:
            unread.append(f"{first}: {error}")
            continue
        if len(errors) < len(tried):  # so what came before was no other molecule
            break
        if sum(len(own.points) for own in chunks) > 1 or not errors:
            return found
        tried.append(found)
        if len(tried) > _STRAYS:
            break
    if not tried:
        raise InputError(unread[0] if unread else "there is no conformation")
    return tried[0]


def _gathered(
    first: Chain | str,
    others: list[Chain | str],
    selection: Selection,
    jobs: int | None,
    scheduler: str | None,
) -> Gathering:
    chunks, errors = [], list[Failure]()
    if isinstance(first, Chain):
        others = [first, *others]
    else:
        structure = load(file_of(first), first)
        first = first_conformation(structure, selection)
        chunks.append(frames_from(first, selection, structure, alone=not others))
    finder = Finder(molecule := Outline.of(first))
    for chain in (item for item in others if isinstance(item, Chain)):
        try:
            chunks.append(frames_of([finder.match(chain)], molecule))
        except InputError as error:
            errors.append({"file": chain.file, "message": str(error)})
    work = partial(_frames_of_file, molecule, replace(selection, molecule=first.molecule))
    sources = [item for item in others if isinstance(item, str)]
    each, failures = over_inputs(work, sources, jobs, scheduler)
    return first, chunks + each, errors + failures


def _frames_of_file(molecule: Outline, selection: Selection, path: Path, name: str) -> Frames:
    return frames_in(molecule, selection, load(path, name))
