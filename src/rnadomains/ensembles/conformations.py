"""The points of one molecule in each of its conformations, from structures and trajectories."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import InputError, ParameterError, about
from ..records import Failure
from ..segmentation import Segmentation
from ..structure import Chain, Selection, Structure, shown_id
from ..structure.trajectory import read_frames
from ..text import file_name
from .copies import Copy, Finder, Outline
from .movement import check_size, moving_parts

_MUCH_LONGER = 1.2


class Frames(NamedTuple):
    """Some conformations from one file."""

    points: Floats  # (conformations, residues, 3), with NaN where one lacks a residue
    file: str
    places: Sequence[str] | range  # each one's model and chain, or its frame's number
    longest: int = 0  # residues, with those that the first conformation lacks


def first_conformation(structure: Structure, selection: Selection) -> Chain:
    """The first copy of the longest chain."""
    chains = structure.chains(
        replace(selection, model=None) if selection.model == "all" else selection
    )
    return Finder(max(chains, key=len)).matching(chains)[0].chain


def frames_from(first: Chain, selection: Selection, structure: Structure, alone: bool) -> Frames:
    """`first`, then the other conformations in its structure.

    Where a lone structure has no other in the selection, that only says which comes first.
    """
    finder, strands = Finder(molecule := Outline.of(first)), set(first.name.split("+"))
    wider = replace(selection, chain=None), replace(selection, model=None)
    for own in (selection, *wider)[: None if alone else 1]:
        others = [
            copy
            for copies in finder.by_model(structure, own)
            for copy in copies
            if copy.chain.model != first.model or strands.isdisjoint(copy.chain.name.split("+"))
        ]
        if others:
            break
    return frames_of([finder.match(first), *others], molecule)


def frames_in(molecule: Outline, selection: Selection, structure: Structure) -> Frames:
    models = Finder(molecule).by_model(structure, selection)
    return frames_of((copy for own in models for copy in own), molecule)


def frames_of(copies: Iterable[Copy], molecule: Outline) -> Frames:
    points, places, longest, file = [], [], 0, ""
    for copy in copies:
        points.append(_points(copy, molecule))
        places.append(f"model {copy.chain.model} chain {shown_id(copy.chain.name)}")
        longest, file = max(longest, len(copy.chain)), copy.chain.file
    return Frames(np.array(points), file, places if places[1:] else [""], longest)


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


def motion_along(
    structure: Structure,
    chain: Chain,
    trajectories: Mapping[str, str | os.PathLike[str]],
    count: int | None,
    stride: int,
) -> Segmentation:
    """`trajectories` are by the names that people know them by."""
    chunks, total = [], 0
    for name, file in trajectories.items():
        with about(name):
            start = 1
            for points in read_frames(file, chain, structure.frames[chain.model].atoms, stride):
                check_size(total := total + len(points), len(chain))
                numbers = range(start, start := start + stride * len(points), stride)
                chunks.append(Frames(points, name, numbers))
    result = _moving(chain, chunks, count, stride, 1)
    assert chain.source is not None
    model = chain.source.model
    names = (
        shown_id(name)
        for name, own in model.chains(chain.molecule).items()
        if len(own) == len(chain)
    )
    others = [name for name in names if name != shown_id(chain.name)]
    note = (
        f"only chain {shown_id(chain.name)} is followed; choose {' or '.join(others)} with --chain"
    )
    return replace(result, notes=(*result.notes, *[note] * bool(others)))


def motion_among(
    chain: Chain, chunks: list[Frames], count: int | None, stride: int, errors: Sequence[Failure]
) -> Segmentation:
    if sum(len(own.points) for own in chunks) < 2 and errors:
        raise InputError(f"{errors[0]['file']}: {errors[0]['message']}")
    notes = [f"left out {file_name(error['file'])}: {error['message']}" for error in errors]
    file, longest = max(((own.file, own.longest) for own in chunks), key=lambda own: own[1])
    if longest > _MUCH_LONGER * len(chain):
        notes.append(
            f"only the {len(chain)} residues of the first conformation are judged, but "
            f"{file_name(file)} has {longest}; give that first"
        )
    result = _moving(chain, chunks, count, stride, stride)
    return replace(result, notes=(*result.notes, *notes))


def _moving(
    chain: Chain, chunks: list[Frames], count: int | None, stride: int, step: int
) -> Segmentation:
    """`step` is what is left to do of the `stride`."""
    origins = [(own.file, own.places) for own in chunks]
    starts = np.cumsum([0, *(len(own.points) for own in chunks)])

    def name_of(conformation: int) -> str:
        chunk = int(starts.searchsorted(conformation * step, "right")) - 1
        file, places = origins[chunk]
        place = places[conformation * step - starts[chunk]]
        return f"{file_name(file)} {'frame ' * isinstance(place, int)}{place}".strip()

    frames = _stacked(chunks)[::step]
    if len(frames) < 2 <= stride:
        raise ParameterError(f"stride {stride} leaves one conformation; lower it", "stride")
    return moving_parts(chain, frames, count, name_of)


def _stacked(chunks: list[Frames]) -> Floats:
    """Each chunk is let go as it is copied, so that the points are held only once."""
    count, length = sum(len(own.points) for own in chunks), chunks[0].points.shape[1]
    check_size(count, length)
    frames = np.empty((count, length, 3), np.float32)
    while chunks:
        chunk = chunks.pop().points
        frames[count - len(chunk) : count], count = chunk, count - len(chunk)
    return frames
