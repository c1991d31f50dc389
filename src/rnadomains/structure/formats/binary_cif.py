"""BinaryCIF: mmCIF's tables, with each column packed by a chain of encodings."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

import gemmi
import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..annotation import Annotation
from ..atoms import Frame, Names
from .mmcif import TABLES, first_column, read_tables

_TYPES = {1: "<i1", 2: "<i2", 3: "<i4", 4: "<u1", 5: "<u2", 6: "<u4", 32: "<f4", 33: "<f8"}
_MOST_ROWS = 30_000_000  # about what the largest text file allowed would hold
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def read_binary_cif(content: bytes, first_only: bool) -> tuple[dict[int, Frame], Annotation]:
    import msgpack

    block = gemmi.cif.Block("header")
    try:
        categories = msgpack.unpackb(content)["dataBlocks"][0]["categories"]
        tables = {own["name"].lstrip("_").lower(): own["columns"] for own in categories}
        atoms = {own["name"].lower(): _column(own) for own in tables["atom_site"]}
        (_,) = set(map(len, atoms.values()))
    except _DAMAGE as error:
        raise InputError("the BinaryCIF file is truncated, damaged or has no atoms") from error
    for name in tables.keys() & TABLES:
        with suppress(*_DAMAGE, RuntimeError):
            values = {
                own["name"]: [
                    None if v in (b".", b"?") else v.decode() for v in _column(own).tolist()
                ]
                for own in tables[name]
            }
            block.set_mmcif_category(f"_{name}.", values)
    return read_tables(
        block, [first_column(list(atoms), list(atoms.values()).__getitem__)], first_only
    )


def _column(column: dict[str, Any]) -> Names:
    """As the text that mmCIF would have."""
    values = _decoded(**column["data"]).astype(bytes)
    values = values.astype(f"S{max(8, np.strings.str_len(values).max(initial=0))}")
    if column.get("mask"):
        values[_decoded(**column["mask"]) > 0] = b"?"
    return values


def _decoded(data: Any, encoding: list[dict[str, Any]]) -> NDArray[Any]:
    for step in reversed(encoding):
        match step["kind"]:
            case "ByteArray":
                data = np.frombuffer(data, _TYPES[step["type"]])
            case "FixedPoint":
                data = data / float(step["factor"] or np.nan)
            case "IntervalQuantization":
                data = step["min"] + data * ((step["max"] - step["min"]) / (step["numSteps"] - 1))
            case "RunLength":
                if data[1::2].sum(dtype=float) > _MOST_ROWS:
                    raise ValueError("too many rows")
                data = np.repeat(data[::2], data[1::2])
            case "Delta":
                data = step["origin"] + np.cumsum(data, dtype=np.int64)
            case "IntegerPacking":  # a value at its type's limit goes on in the next
                limits = np.iinfo(data.dtype)
                last = (data != limits.max) & ((data != limits.min) | (limits.min == 0))
                data = np.diff(np.cumsum(data, dtype=np.int64)[last], prepend=0)
            case "StringArray":
                ends, text = _decoded(step["offsets"], step["offsetEncoding"]), step["stringData"]
                words = [text[start:stop].encode() for start, stop in pairwise(ends.tolist())]
                data = np.array([*words, b""])[_decoded(data, step["dataEncoding"])]
            case other:
                raise ValueError(other)
    return np.asarray(data).reshape(len(data))
