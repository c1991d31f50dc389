"""Chains as one atom per residue, which is how reduced models and conformations are drawn."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..structure import Chain
from .coordinates import CoordinateWriter


def as_trace(chain: Chain, xyz: Floats | None = None, model: int = 1) -> Chain:
    """Viewers draw a tube through phosphates or Cα alone, so the points pose as those."""
    assert chain.atoms is not None
    name, count = b"P" if chain.molecule == "rna" else b"CA", len(chain)
    atoms = replace(
        chain.atoms[chain.first_atoms],
        name=np.full(count, name, "S8"),
        element=np.full(count, name[:1], "S8"),
        altloc=np.zeros(count, "S1"),
        position=chain.coordinates if xyz is None else xyz,
    )
    return replace(chain, atoms=atoms, residue_of_atom=np.arange(count), model=model)


def conformations_file(chain: Chain, conformations: Floats, name: str, title: str) -> bytes:
    """A model for each. A residue that one lacks is left out of it."""
    traces = [as_trace(chain, xyz, number) for number, xyz in enumerate(conformations, start=1)]
    header, *_ = CoordinateWriter(traces[0], title).mmcif(name).partition(b"pdbx_PDB_model_num\n")
    rows = [
        row
        for trace, xyz in zip(traces, conformations)
        for row, x in zip(
            CoordinateWriter(trace).mmcif(name).splitlines(True)[-len(xyz) - 1 :], xyz[:, 0]
        )
        if not np.isnan(x)
    ]
    return b"".join([header, b"pdbx_PDB_model_num\n", *rows, b"#\n"])
