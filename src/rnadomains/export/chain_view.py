"""What a page draws of a chain, whatever its domains."""

from dataclasses import replace

import numpy as np
from typing_extensions import TypedDict

from ..arrays import Ints
from ..geometry import principal_components
from ..segmentation import Numbering, Segmentation
from ..segmentation.result import contacts_of
from ..structure import Chain
from ..structure.atoms import NAME
from .coordinates import CoordinateWriter
from .secondary import Drawing, is_drawable
from .traces import as_trace, conformations_file
from .viewer_scripts import is_trace

_MAP_CELLS = 600
_MOST_ATOMS = 120_000  # beyond this a browser is kept waiting


class ContactMap(TypedDict):
    size: int
    cells: list[int]  # row × size + column


class Secondary(TypedDict):
    places: list[list[float]]
    pairs: list[list[int]]
    nested: list[bool]
    numbered: list[int]
    number_places: list[list[float]]


class ChainView(TypedDict):
    names: list[str]
    sequence: str
    breaks: list[int]
    plane: list[list[float]]
    contacts: ContactMap
    secondary: Secondary | None
    structure: str | None  # mmCIF, in which label_seq_id is the position + 1


class Overlay(TypedDict):
    """Other coordinates of the molecule, laid on the chain."""

    caption: str
    structure: str
    labels: list[int]


def contact_cells(chain: Chain) -> tuple[int, Ints, Ints]:
    """The contact map on a grid of at most 600 a side: its size and its filled (row, column)."""
    size, graph = min(len(chain), _MAP_CELLS), contacts_of(chain)
    filled = np.zeros((size, size), bool)
    filled[graph.first * size // len(chain), graph.second * size // len(chain)] = True
    rows, columns = np.nonzero(filled)
    return size, rows, columns


def chain_view(chain: Chain) -> ChainView:
    size, rows, columns = contact_cells(chain)
    drawable = is_drawable(chain)
    return {
        "names": list(Numbering(chain.residues).names),
        "sequence": chain.sequence,
        "breaks": chain.breaks,
        "plane": principal_components(chain.coordinates).round(1).tolist(),
        "contacts": {"size": size, "cells": (rows * size + columns).tolist()},
        "secondary": _secondary(Drawing.of(chain)) if drawable else None,
        "structure": _for_viewer(chain) if chain.atoms else None,
    }


def _secondary(drawing: Drawing) -> Secondary:
    places, spots = (
        own.view(float).reshape(-1, 2).round(2).tolist()
        for own in (drawing.places, drawing.number_places)
    )
    return {
        "places": places,
        "pairs": drawing.pairs.tolist(),
        "nested": drawing.is_nested.tolist(),
        "numbered": drawing.numbered.tolist(),
        "number_places": spots,
    }


def overlay_of(domains: Segmentation, caption: str) -> Overlay:
    return {
        "caption": caption,
        "structure": _for_viewer(domains.chain),
        "labels": domains.labels.tolist(),
    }


def conformations_overlay(result: Segmentation) -> Overlay | None:
    if result.conformations is None or result.chain.atoms is None:
        return None
    text = conformations_file(_standard(result.chain), result.conformations, "moved", "")
    caption = f"{len(result.conformations)} conformations, fitted on the largest part"
    return {"caption": caption, "structure": text.decode(), "labels": result.labels.tolist()}


def _for_viewer(chain: Chain) -> str:
    assert chain.atoms is not None
    chain = _standard(chain)
    whole = not is_trace(chain) and len(chain.atoms or ()) <= _MOST_ATOMS
    return CoordinateWriter(chain if whole else as_trace(chain)).mmcif("chain").decode()


def _standard(chain: Chain) -> Chain:
    """As one chain of standard nucleotides, since Mol* draws a cartoon only through those."""
    assert chain.atoms is not None and chain.residue_of_atom is not None
    names = chain.atoms.residue_name
    if chain.molecule == "rna":
        letters = [own if own in "ACGU" else "U" for own in chain.parent_sequence]
        names = np.array(letters, NAME)[chain.residue_of_atom]
    atoms = replace(
        chain.atoms,
        residue_name=names,
        chain=np.full(len(names), b"A", NAME),
        number=chain.residue_of_atom + 1,
        insertion=np.zeros(len(names), "S1"),
        hetero=np.zeros(len(names), bool),
    )
    return replace(chain, atoms=atoms)
