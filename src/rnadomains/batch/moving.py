"""`motion`: the parts that move as rigid bodies between conformations."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..ensembles.copies import Copy, Finder, Outline
from ..ensembles.movement import check_size, moving_parts
from ..errors import InputError, ParameterError, about
from ..records import Failure
from ..segmentation import Segmentation
from ..structure import Chain, Selection, Structure, load
from ..structure.trajectory import is_trajectory, read_frames
from .inputs import Source, expand, file_of
from .run import over_inputs

Conformations = Source | Chain | Iterable[Source | Chain]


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
        chain, frames = _of_arrays(given, selection)
    elif files:
        chain, frames = _of_trajectories(given, files, stride, selection)
    else:
        chain, frames = _of_structures(given, selection, errors, jobs, scheduler)
    notes = tuple(f"left out {error['file']}: {error['message']}" for error in errors)
    if len(frames) < 2 and errors:
        raise InputError(f"{errors[0]['file']}: {errors[0]['message']}")
    frames = frames if files else frames[::stride]
    if len(frames) < 2 <= stride:
        raise ParameterError(f"stride {stride} leaves one conformation; lower it", "stride")
    return moving_parts(chain, frames, domains, notes), errors


def _of_arrays(given: list[Any], selection: Selection) -> tuple[Chain, Floats]:
    chain = Chain.from_coordinates(given[0], selection.molecule)
    if any(np.shape(own) != chain.coordinates.shape or not np.isfinite(own).all() for own in given):
        raise InputError("the conformations must be finite arrays of one shape, (residues, 3)")
    check_size(len(given), len(chain))
    return chain, np.array(given, np.float32)


def _of_trajectories(
    given: list[Any], files: list[Source], stride: int, selection: Selection
) -> tuple[Chain, Floats]:
    if len(given) != 1 or isinstance(given[0], Chain):
        raise ParameterError(
            "a trajectory needs one structure file, with the same atoms", "trajectory"
        )
    with about(given[0]):
        structure = load(given[0], first_only=True)
        chain = first_conformation(structure, replace(selection, model=None))
    return chain, trajectory_frames(
        structure, chain, {os.fspath(own): own for own in files}, stride
    )


def trajectory_frames(
    structure: Structure, chain: Chain, files: Mapping[str, Source], stride: int
) -> Floats:
    """`files` are by the names that errors call them."""
    chunks, count = [], 0
    for name, file in files.items():
        with about(name):
            for chunk in read_frames(file, chain, structure.frames[chain.model].atoms, stride):
                check_size(count := count + len(chunk), len(chain))
                chunks.append(chunk)
    return stacked(chunks)


def _of_structures(
    given: list[Any],
    selection: Selection,
    errors: list[Failure],
    jobs: int | None,
    scheduler: str | None,
) -> tuple[Chain, Floats]:
    chains = [item for item in given if isinstance(item, Chain)]
    sources = expand(item for item in given if not isinstance(item, Chain))
    first, chunks = chains[0] if chains else None, []
    while first is None and sources:
        source = sources.pop(0)
        try:
            structure = load(file_of(source), source)
            first = first_conformation(structure, selection)
            chunks.append(frames_from(first, selection, structure, alone=not sources))
        except InputError as error:
            first = None
            errors.append({"file": source, "message": str(error)})
    if first is None:
        cause = (
            f"{errors[0]['file']}: {errors[0]['message']}" if errors else "there is no conformation"
        )
        raise InputError(cause)
    molecule = Outline.of(first)
    finder = Finder(molecule)
    for chain in chains:
        try:
            chunks.append(_points(finder.match(chain), molecule)[None])
        except InputError as error:
            errors.append({"file": chain.file, "message": str(error)})
    work = partial(_frames_of_file, molecule, replace(selection, molecule=first.molecule))
    each, failures = over_inputs(work, sources, jobs, scheduler)
    errors += failures
    return first, stacked(chunks + each)


def first_conformation(structure: Structure, selection: Selection) -> Chain:
    """The first copy of the longest chain."""
    chains = structure.chains(
        replace(selection, model=None) if selection.model == "all" else selection
    )
    return Finder(max(chains, key=len)).matching(chains)[0].chain


def frames_from(first: Chain, selection: Selection, structure: Structure, alone: bool) -> Floats:
    """`first`, then the other conformations in its structure."""
    if alone and (len(structure.models) == 1 or selection.model not in (None, "all")):
        selection = replace(selection, chain=None)  # its copies are all there is
    finder, strands = Finder(molecule := Outline.of(first)), set(first.name.split("+"))
    others = [
        copy
        for copies in finder.by_model(structure, selection)
        for copy in copies
        if copy.chain.model != first.model or strands.isdisjoint(copy.chain.name.split("+"))
    ]
    return np.array([_points(copy, molecule) for copy in (finder.match(first), *others)])


def frames_in(molecule: Outline, selection: Selection, structure: Structure) -> Floats:
    models = Finder(molecule).by_model(structure, selection)
    return np.array([_points(copy, molecule) for own in models for copy in own])


def _frames_of_file(molecule: Outline, selection: Selection, path: Path, name: str) -> Floats:
    return frames_in(molecule, selection, load(path, name))


def _points(copy: Copy, molecule: Outline) -> Floats:
    """Only the same atom is compared: the step from one atom to another would pass for motion."""
    chain, atom = copy.chain, molecule.atom
    if 2 * chain.atoms_used.count(atom) < len(chain):
        chain = chain.with_atom(atom)
    placed = (np.array(chain.atoms_used) == atom)[copy.own]
    if placed.sum() < 3:
        own = Outline.of(chain).atom
        raise InputError(f'it has no {atom} atoms; compare all by its own with --atom "{own}"')
    xyz = np.full((len(molecule.residues), 3), np.nan, np.float32)
    xyz[copy.theirs[placed]] = chain.coordinates[copy.own[placed]]
    return xyz


def stacked(chunks: list[Floats]) -> Floats:
    """Each chunk is let go as it is copied, so that the points are held only once."""
    count, length = sum(map(len, chunks)), chunks[0].shape[1]
    check_size(count, length)
    frames = np.empty((count, length, 3), np.float32)
    while chunks:
        chunk = chunks.pop()
        frames[count - len(chunk) : count], count = chunk, count - len(chunk)
    return frames
