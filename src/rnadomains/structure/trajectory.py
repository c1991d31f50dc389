"""A chain's points through a trajectory, made whole across the box."""

import os
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from .atoms import NAME, Atoms
from .chain import Chain
from .periodic import frames_made_whole

_KINDS = {".xtc": "XTC", ".trr": "TRR", ".dcd": "DCD"} | dict.fromkeys(
    (".nc", ".ncdf", ".netcdf"), "NetCDF"
)
ENDINGS = tuple(_KINDS)
_POINTS_AT_ONCE = 200_000


def is_trajectory(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in ENDINGS


def read_frames(
    path: str | os.PathLike[str], chain: Chain, topology: Atoms, stride: int
) -> Iterator[Floats]:
    """(frames, residues, 3), some frames at a time. `topology` has every atom of the system."""
    if (kind := _KINDS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"a trajectory's name must end in {', '.join(ENDINGS)}")
    if not os.path.isfile(path):
        raise InputError("cannot read the file; check the path")
    wanted, order = np.unique(_point_indices(chain, topology), return_inverse=True)
    # The TRR reader crashes when it both skips frames and picks atoms.
    skipped, kept = (1, stride) if kind == "TRR" else (stride, 1)
    size = kept * max(1, _POINTS_AT_ONCE // len(chain) // kept)
    try:
        with _opened(path, kind) as file:
            count = file.read(n_frames=1)[0].shape[1]
        if count != len(topology):
            raise InputError(
                f"it has {count:,} atoms and the structure {len(topology):,}; "
                "give the structure that it was written for"
            )
        with _opened(path, kind) as file:
            picked = None if len(wanted) == count else wanted
            while len((read := file.read(n_frames=size, stride=skipped, atom_indices=picked))[0]):
                xyz, boxes = _in_angstroms(kind, read)
                xyz = xyz[::kept] if (np.diff(order) == 1).all() else xyz[::kept, order]
                if not np.isfinite(xyz.sum()):
                    raise InputError("a frame has non-finite coordinates; cut the file before it")
                if boxes is not None:
                    frames_made_whole(xyz, boxes[::kept], chain.coordinates, chain.breaks)
                yield xyz
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the readers raise all kinds
        raise InputError(f"it is truncated, damaged or no {kind} trajectory") from error


def _opened(path: str | os.PathLike[str], kind: str) -> Any:
    """biotraj is MDTraj's readers on their own, but needs a compiler from Python 3.14 on."""
    library = import_module("biotraj" if find_spec("biotraj") else "mdtraj.formats")
    with warnings.catch_warnings(action="ignore"):
        return getattr(library, f"{kind}TrajectoryFile")(os.fspath(path))


def _in_angstroms(kind: str, read: Any) -> tuple[Floats, Floats | None]:
    """The points, and each frame's box with its edges as rows."""
    xyz = np.require(read[0], np.float32, "W")
    if kind in ("XTC", "TRR"):
        xyz *= 10
        return xyz, None if read[3] is None else 10 * read[3]
    if read[-1] is None:
        return xyz, None
    alpha, beta, gamma = np.cos(np.radians(read[-1].T))
    sine, zero = np.sqrt(np.maximum(1 - gamma**2, 1e-9)), 0 * gamma
    y = (alpha - beta * gamma) / sine
    edges = [
        [zero + 1, zero, zero],
        [gamma, sine, zero],
        [beta, y, np.sqrt(abs(1 - beta**2 - y**2))],
    ]
    return xyz, np.transpose(edges, (2, 0, 1)) * read[-2][:, :, None]


def _point_indices(chain: Chain, topology: Atoms) -> Ints:
    """Which atom of the file each residue's point is; without a point, its first."""
    assert chain.atoms is not None and chain.residue_of_atom is not None
    used = np.array(chain.atoms_used, NAME)[chain.residue_of_atom]
    rows, found = chain.first_atoms.copy(), np.flatnonzero(chain.atoms.name == used)[::-1]
    rows[chain.residue_of_atom[found]] = found
    return np.sort(topology.serial).searchsorted(chain.atoms.serial[rows])
