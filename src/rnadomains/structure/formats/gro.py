"""GROMACS .gro, at any precision."""

import re

import numpy as np

from ...errors import InputError
from ..annotation import Annotation, usable_box
from ..atoms import Atoms, Frame
from .fields import TRUNCATED, field, floats, integers, line_table, word

# A title, the number of atoms, and the first atom, whose decimal points give the fields' width.
OPENING = re.compile(
    rb"[^\n]*\n *(\d{1,9})\s*\n(?=[ \d-]{5}.{15} *-?\d+(\.\d+ *-?\d+)\.\d+ *-?\d+\.\d)"
)
_BOX_ORDER = [0, 3, 4, 5, 1, 6, 7, 8, 2]


def read_gro(content: bytes, first_only: bool) -> tuple[dict[int, Frame], Annotation]:
    frames: dict[int, Frame] = {}
    start = 0
    while opening := OPENING.match(content, start):
        count, width = int(opening[1]), min(len(opening[2]), 24)
        lines = re.compile(rb"(?:[^\n]*+\n){%d}+" % count).match(content, opening.end())
        box_line = lines and re.compile(rb"([^\n]*\S)\s*?(\n|\Z)").match(content, lines.end())
        if not lines or not box_line:
            raise InputError(TRUNCATED)
        edges = floats(np.array(box_line[1].split()))
        if len(edges) not in (3, 9) or np.isnan(edges).any():
            raise InputError(f"the .gro file says {count} atoms but has more; correct that line")
        table = line_table(lines[0][:-1], 20 + 3 * width)
        atoms = Atoms.of(
            number=integers(field(table, 0, 5)),
            residue_name=word(table, 5, 10),
            name=word(table, 10, 15),
            position=(10 * floats(field(table, 20, 20 + 3 * width).view(f"S{width}"))).round(6),
        )
        box = 10 * np.append(edges, np.zeros(6))[_BOX_ORDER].reshape(3, 3)
        frames[len(frames) + 1] = Frame(atoms, usable_box(box))
        start = len(content) if first_only else box_line.end()
    return frames, Annotation()
