"""A file's atoms as arrays: what every format is read into."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import gemmi
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, distinct

Names = NDArray[np.bytes_]
NAME = "S8"  # eight bytes, so that names compare as integers
UNSTATED, POLYMER, NO_POLYMER = range(3)


@lru_cache(256)
def code(name: str) -> np.uint64:
    """A name as the integer that `names.view(np.uint64)` holds for it."""
    return np.array([name.encode()], NAME).view(np.uint64)[0]


def text(names: Names) -> list[str]:
    return [name.decode("latin-1") for name in names.tolist()]


def for_each(names: Names, function: Callable[[str], Any], kind: Any = None) -> NDArray[Any]:
    """`function` of every name, called once for each distinct one."""
    keys, index = distinct(names.view(f"u{names.itemsize}"))
    return np.array([function(name) for name in text(keys.view(names.dtype))], kind)[index]


@dataclass(frozen=True)
class Atoms:
    """One row per atom."""

    chain: Names
    segment: Names  # what else tells molecules apart, such as CHARMM's segment id
    number: Ints
    insertion: Names
    residue_name: Names
    name: Names
    element: Names  # as the file has it; see `elements`
    altloc: Names
    hetero: Mask
    entity: Ints  # UNSTATED, POLYMER or NO_POLYMER
    serial: Ints  # rises in file order
    position: Floats
    occupancy: Floats
    b_factor: Floats

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, rows: Any) -> Atoms:
        return Atoms(*(column[rows] for column in vars(self).values()))

    @classmethod
    def of(cls, **columns: Any) -> Atoms:
        """Atoms from any sequences. Names are cleaned, and absent columns get neutral values."""
        count = len(columns["name"])
        neutral = dict.fromkeys(("chain", "segment", "insertion", "element", "altloc"), b"")
        absent = neutral | {
            "entity": np.uint8(0),
            "occupancy": 1.0,
            "b_factor": 0.0,
            "hetero": False,
        }
        arrays: dict[str, Any] = {"serial": np.arange(count)}
        arrays |= {key: np.full(count, absent[key]) for key in absent.keys() - columns.keys()}
        arrays |= {key: np.asarray(values) for key, values in columns.items()}
        for key in ("chain", "segment", "residue_name", "name", "element"):
            arrays[key] = arrays[key].astype(NAME, copy=key == "name")
        for key in ("insertion", "altloc"):
            letters = arrays[key] = arrays[key].astype("S1")
            letters[letters.view(np.uint8) == ord(" ")] = b""
        letters = arrays["name"].view(np.uint8)
        letters[letters == ord("*")] = ord("'")  # the sugar's atoms, as named before 2007
        arrays["position"] = arrays["position"].astype(float, copy=False).reshape(count, 3)
        return cls(**arrays)

    @classmethod
    def joined(cls, parts: Sequence[Atoms]) -> Atoms:
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))

    def elements(self) -> Names:
        """Where the file gives no element, the atom's name tells it."""
        given = for_each(self.element, _element, NAME)
        if (blank := given == b"").any():
            names = self.name[blank]
            first = for_each(names, lambda name: _element(name.lstrip("0123456789")[:1]), NAME)
            ions = for_each(names, lambda name: _element(name[:2].strip("+-")), NAME)
            given[blank] = np.where(names == self.residue_name[blank], ions, first)
        return given


def _element(symbol: str) -> str:
    known = symbol.isascii() and symbol.isalpha() and gemmi.Element(symbol).atomic_number
    return symbol.upper() if known else ""


class Frame(NamedTuple):
    """One model of a file."""

    atoms: Atoms
    box: Floats | None = None  # a simulation's periodic box: its three edges as rows


def by_model(atoms: Atoms, numbers: Ints, box: Floats | None = None) -> dict[int, Frame]:
    """The frames, in order of their first atom."""
    if (numbers == numbers[:1]).all():
        return {int(number): Frame(atoms, box) for number in numbers[:1]}
    order = np.argsort(numbers, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)
    return {int(numbers[rows[0]]): Frame(atoms[rows], box) for rows in sorted(groups, key=np.min)}
