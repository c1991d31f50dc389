"""Conformations to a result: the rigid parts, and how each moves against the largest."""

from collections.abc import Callable
from statistics import median_low
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask, nearest_marked, renumber, runs
from ..errors import InputError
from ..segmentation import Numbering, Segmentation
from ..segmentation.result import MOTION
from ..structure import Chain
from .rigid import of_one_fold, rigid_parts, telling_frames
from .superposition import Move, best_fit, rotations

MAX_POINTS = 60_000_000  # conformations × residues, twelve bytes each
_SEARCHED, _SHOWN = 48, 12  # conformations in which the parts are found, and kept for viewers
_POINTS_AT_ONCE = 200_000
_NOT_RIGID, _ODD = 5.0, 3  # Å of RMSD within parts; and times what is usual there


def check_size(conformations: int, residues: int) -> None:
    if conformations * residues > MAX_POINTS:
        raise InputError(
            f"motion takes at most {MAX_POINTS // residues:,} conformations of {residues:,} "
            "residues; take fewer, such as with --stride"
        )


def moving_parts(
    chain: Chain, frames: Floats, count: int | None, name_of: Callable[[int], str]
) -> Segmentation:
    """`frames` is (conformations, residues of `chain`, 3), with NaN where one lacks a residue."""
    if len(frames) < 2:
        raise InputError(
            "motion needs two or more conformations of one molecule: several files, models or "
            "copies, or a --trajectory"
        )
    present = ~np.isnan(frames[..., 0])
    shared = present[0] & present[1:].any(axis=0)
    if shared.sum() < 3:
        raise InputError("the conformations share too few residues")
    common = frames if shared.all() else frames[:, shared]
    telling = telling_frames(common, _SEARCHED)
    searched = common[telling]
    alike = of_one_fold(searched)
    parts = rigid_parts(searched, alike, count)
    labels = renumber(parts[nearest_marked(shared)])
    parts, names = labels[shared], Numbering(chain.residues).names
    moves, each_squares, each_counts = _fits(common, parts)
    squares, counts = each_squares[1:].sum(axis=0), each_counts[1:].sum(axis=0)
    largest = int(np.bincount(parts).argmax())
    left = np.sqrt(each_squares[:, :-1].sum(axis=1) / np.maximum(each_counts[:, -1], 1))
    odd = left > max(_NOT_RIGID, _ODD * median_low(left[1:].tolist()))
    refolded = telling[odd[telling] & ~alike]
    for k in set(range(parts.max() + 1)) - {largest}:
        moves[k].rotation[refolded] = np.nan  # so that they give no turn
    # A trajectory starts anywhere, but what is reported and written lies on the structure.
    onto_chain = best_fit(common[0, parts == largest], chain.coordinates[shared][parts == largest])
    turns = {
        k: _turn(moves[k], moves[largest], common[0, parts == k], onto_chain, name_of)
        for k in range(parts.max() + 1)
        if k != largest
    }
    details = {
        "conformations": len(frames),
        "matched": int(shared.sum()),
        "rmsd": round(float(np.sqrt(squares[-1] / counts[-1])), 2),
        "explained": round(float(1 - squares[:-1].sum() / squares[-1]), 3)
        if parts.any() and squares[-1] > 1e-6
        else 0.0,
        "hinges": [
            f"{names[at - 1]}|{names[at]}"
            for at, _ in runs(labels)[1:]
            if chain.strands[at] == chain.strands[at - 1]
        ],
        "parts": [
            {"number": k + 1, "rmsd": round(float(np.sqrt(squares[k] / max(counts[k], 1))), 2)}
            | turns.get(k, {})
            for k in range(parts.max() + 1)
        ],
        "fitted_on": largest + 1,
    }
    shown = telling[telling_frames(searched, _SHOWN)]
    fitted = onto_chain(Move(*(own[shown] for own in moves[largest]))(frames[shown]))
    notes = _doubts(left, odd, name_of)
    return Segmentation(
        chain, labels, MOTION, {"domains": count}, details, notes=notes, conformations=fitted
    )


def _doubts(left: Floats, odd: Mask, name_of: Callable[[int], str]) -> tuple[str, ...]:
    """`left` is each conformation's RMSD from the first, with every part fitted by itself."""
    if (usual := median_low(left[1:].tolist())) > _NOT_RIGID:
        return (
            f"no part is really rigid, with {usual:.1f} Å of RMSD left within them; if these "
            "are different folds, compare them with `assess`",
        )
    worst = np.argsort(-left)[: min(3, odd.sum())].tolist()
    listed = ", ".join(f"{name_of(k)} ({left[k]:.1f} Å)" for k in worst)
    return (f"the rigid parts do not fit {odd.sum()} of the conformations: {listed}",) * bool(worst)


def _fits(frames: Floats, parts: Ints) -> tuple[list[Move], Floats, Floats]:
    """Of every conformation on the first, by each part and last by all. One pass gives them all.

    Also each fit's squared deviations and points, as (conformations, fits).
    """
    origin = frames[0].mean(axis=0, dtype=float)
    member = np.vstack([np.eye(parts.max() + 1)[parts].T, np.ones(len(parts))])
    first = frames[0] - origin
    terms = np.column_stack([first, np.ones(len(first)), (first**2).sum(axis=1)])
    weighted = (member[:, :, None] * terms).transpose(0, 2, 1).reshape(-1, len(first))
    moves, squares, counts = [], [], []
    for chunk in np.array_split(frames, -(-frames[..., 0].size // _POINTS_AT_ONCE)):
        # (conformations × 3, residues), so that one matrix product serves them all.
        xyz = np.subtract(chunk.swapaxes(1, 2), origin[:, None], order="C").reshape(-1, len(first))
        fixed = np.tile(weighted.sum(axis=1), (len(chunk), 1))
        if np.isnan(mixed := xyz @ weighted.T).any():
            fixed = ~np.isnan(xyz[::3]) @ weighted.T
            mixed = np.nan_to_num(xyz, copy=False) @ weighted.T
        fixed = fixed.reshape(len(chunk), -1, 5)
        mixed = mixed.reshape(len(chunk), 3, -1, 5).transpose(0, 2, 3, 1)
        size = np.maximum(fixed[..., 3], 1)
        centre, target = mixed[:, :, 3] / size[..., None], fixed[..., :3] / size[..., None]
        covariance = (
            mixed[:, :, :3].swapaxes(2, 3)
            - size[..., None, None] * centre[..., None] * target[..., None, :]
        )
        turn = rotations(covariance)
        moves.append((turn, target + origin - ((centre + origin)[..., None, :] @ turn)[..., 0, :]))
        own = (np.square(xyz, out=xyz) @ member.T).reshape(len(chunk), 3, -1).sum(1) + fixed[..., 4]
        own -= size * (centre**2 + target**2).sum(axis=2) + 2 * (covariance * turn).sum(axis=(2, 3))
        squares.append(np.maximum(own, 0))
        counts.append(fixed[..., 3])
        turn[fixed[..., 3] < 3] = np.nan
    turns, shifts = (np.concatenate(own).swapaxes(0, 1) for own in zip(*moves))
    return list(map(Move, turns, shifts)), np.concatenate(squares), np.concatenate(counts)


def _turn(
    own: Move, anchor: Move, first: Floats, onto_chain: Move, name_of: Callable[[int], str]
) -> dict[str, Any]:
    """The part's greatest turn from the first conformation, with the largest part held still."""
    rotation = own.rotation.swapaxes(1, 2) @ anchor.rotation
    shift = anchor.shift - (own.shift[:, None] @ rotation)[:, 0]
    angles = np.nan_to_num(Move(rotation, shift).angle)
    frame, centre = int(angles.argmax()), first.mean(axis=0, dtype=float)
    move = Move(rotation[frame], shift[frame])
    direction, point = move.axis(centre)
    return {
        "angle": round(float(angles[frame]), 1),
        "shift": round(float(np.linalg.norm(move(centre[None])[0] - centre)), 1),
        "conformation": frame + 1,
        "conformation_name": name_of(frame),
        "axis": (direction @ onto_chain.rotation).round(3).tolist(),
        "axis_point": onto_chain(point[None])[0].round(1).tolist(),
    }
