"""What the page draws of a chain, whatever its domains."""

from typing import Any

import numpy as np

from ..arrays import Ints
from ..geometry import principal_components
from ..segmentation import Numbering
from ..segmentation.result import contacts_of
from ..structure import Chain
from .coordinates import CoordinateWriter
from .traces import as_trace
from .viewer_scripts import is_trace

_MAP_CELLS = 600
_MOST_ATOMS = 120_000  # beyond this a browser is kept waiting


def contact_cells(chain: Chain) -> tuple[int, Ints, Ints]:
    """The contact map on a grid of at most 600 a side: its size and its filled (row, column)."""
    size, graph = min(len(chain), _MAP_CELLS), contacts_of(chain)
    filled = np.zeros((size, size), bool)
    filled[graph.first * size // len(chain), graph.second * size // len(chain)] = True
    rows, columns = np.nonzero(filled)
    return size, rows, columns


def chain_view(chain: Chain) -> dict[str, Any]:
    size, rows, columns = contact_cells(chain)
    return {
        "names": Numbering(chain.residues).names,
        "sequence": chain.sequence,
        "plane": principal_components(chain.coordinates).round(1).tolist(),
        "contacts": {"size": size, "cells": (rows * size + columns).tolist()},
        "structure": CoordinateWriter(_drawable(chain)).mmcif("chain").decode()
        if chain.atoms
        else None,
    }


def _drawable(chain: Chain) -> Chain:
    assert chain.atoms is not None
    return chain if not is_trace(chain) and len(chain.atoms) <= _MOST_ATOMS else as_trace(chain)
