"""A chain's points through a trajectory, made whole across the box."""

import os
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from .atoms import NAME, Atoms
from .chain import Chain
from .periodic import frames_made_whole

_READERS = {
    ".xtc": "xtc.XTCFile",
    ".trr": "trr.TRRFile",
    ".dcd": "dcd.DCDFile",
    **dict.fromkeys((".nc", ".ncdf", ".netcdf"), "netcdf.NetCDFFile"),
}
ENDINGS = tuple(_READERS)
_POINTS_AT_ONCE = 200_000


def read_frames(
    path: str | os.PathLike[str], chain: Chain, topology: Atoms, stride: int
) -> Iterator[Floats]:
    """(frames, residues, 3), some frames at a time. `topology` has every atom of the system."""
    if (reader := _READERS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"a trajectory's name must end in {', '.join(ENDINGS)}")
    if not os.path.isfile(path):
        raise InputError("cannot read the file; check the path")
    module, _, name = reader.partition(".")
    kind = getattr(import_module(f"biotite.structure.io.{module}"), name)
    wanted, order = np.unique(_point_indices(chain, topology), return_inverse=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            first = next(kind.read_iter(os.fspath(path)))[0]
        if len(first) != len(topology):
            raise InputError(
                f"it has {len(first):,} atoms and the structure {len(topology):,}; "
                "give the structure that it was written for"
            )
        size = max(1, _POINTS_AT_ONCE // len(chain))
        # biotite's TRR reader crashes when it both skips frames and picks atoms.
        skipped, kept = (1, stride) if module == "trr" else (stride, 1)
        size = -(-size // kept) * kept
        for xyz, boxes, _ in kind.read_iter(
            os.fspath(path), step=skipped, atom_i=wanted, stack_size=size
        ):
            xyz, boxes = xyz[::kept], None if boxes is None else boxes[::kept]
            if not np.array_equal(order, np.arange(len(order))):
                xyz = xyz[:, order]
            if not np.isfinite(xyz.sum()):
                raise InputError("a frame has non-finite coordinates; cut the trajectory before it")
            yield (
                xyz
                if boxes is None
                else frames_made_whole(xyz, boxes, chain.coordinates, chain.breaks)
            )
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the readers raise all kinds
        raise InputError(f"it is truncated, damaged or no {module} trajectory") from error


def _point_indices(chain: Chain, topology: Atoms) -> Ints:
    """Which atom of the file each residue's point is; without a point, its first."""
    assert chain.atoms is not None and chain.residue_of_atom is not None
    used = np.array(chain.atoms_used, NAME)[chain.residue_of_atom]
    rows, found = chain.first_atoms.copy(), np.flatnonzero(chain.atoms.name == used)[::-1]
    rows[chain.residue_of_atom[found]] = found
    return np.sort(topology.serial).searchsorted(chain.atoms.serial[rows])
