"""Partitions in the result JSON of this or another program."""

import codecs
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Ints, renumber
from ..errors import InputError
from ..segmentation import Numbering, Segmentation
from ..structure import shown_id
from ..text import read_text
from ..version import SCHEMA


@dataclass(frozen=True)
class Partition:
    residues: list[str]
    labels: Ints
    chain: str | None = None
    model: int | None = None
    file: str = ""
    sequence: str = ""
    levels: Sequence[Ints] = ()
    breaks: Sequence[int] = ()
    edited: bool = False


def is_json(path: str) -> bool:
    """Zero bytes and byte-order marks are what UTF-16 adds to the brace."""
    with suppress(OSError), open(path, "rb") as stream:
        return stream.read(64).lstrip(codecs.BOM_UTF8 + b"\xff\xfe\0 \t\r\n").startswith(b"{")
    return path.lower().endswith(".json")


def read_partitions(path: str | os.PathLike[str]) -> list[Partition]:
    """Every partition in a result JSON of rnadomains, RNA3DClust or BiHC."""
    if not os.path.exists(path):
        raise InputError(f"{path} is neither ranges such as 1-50;51-89 nor a file; check the path")
    return parse_partitions(read_text(path), str(path))


def parse_partitions(text: str, name: str) -> list[Partition]:
    try:
        document = json.loads(text)
        if "schema" not in document:
            found = [
                _published(entry, chain, file)
                for file, chains in document.items()
                for chain, entry in chains.items()
                if isinstance(entry, dict) and entry.get("res")
            ]
        elif document["schema"] > SCHEMA:
            raise InputError(f"{name} comes from a later rnadomains; upgrade to read it")
        else:
            found = [from_record(record) for record in document["results"]]
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON ({error}); give a result JSON") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        found = []
    if not found:
        raise InputError(
            f"{name} holds no result of rnadomains, RNA3DClust or BiHC; give one that does"
        )
    return found


def from_result(result: Segmentation) -> Partition:
    chain, levels = result.chain, [level.labels for level in result.all_levels]
    origin = chain.name, chain.model, chain.file
    return Partition(chain.residues, result.labels, *origin, chain.sequence, levels, chain.breaks)


def from_record(record: Mapping[str, Any]) -> Partition:
    facts = (record[key] for key in ("residues", "labels", "chain", "model", "file"))
    partition = checked(*facts)
    sequence = str(record.get("sequence", ""))
    levels = [checked(partition.residues, own["labels"]).labels for own in record.get("levels", [])]
    fits = len(sequence) == len(partition.residues)
    following = {after for _, after in record.get("breaks", [])}
    breaks = [
        at for at, name in enumerate(Numbering(partition.residues).names) if name in following
    ]
    return replace(
        partition,
        sequence=sequence * fits,
        levels=levels or [partition.labels],
        breaks=breaks,
        edited=bool(record.get("edited")),
    )


def _published(entry: dict[str, Any], key: str, file: str) -> Partition:
    codes = [
        str(code or "").strip() for code in entry.get("res_labels") or [""] * len(entry["res"])
    ]
    residues = [
        code if re.match(r"-?\d", code) else f"{number}{code}"
        for number, code in zip(entry["res"], codes, strict=True)
    ]
    model = re.search(r"model_?(\d+)", key, re.IGNORECASE)
    chain = re.sub(r"(?i)model_?\d+|chain", "", key).strip("_ ")
    return checked(residues, entry["cluster"], chain, int(model[1]) if model else None, file)


def checked(residues: Any, labels: Any, *origin: Any) -> Partition:
    values = np.array(labels, int)
    if values.shape != (len(residues),) or not len(values):
        raise ValueError("one label per residue is needed")
    return Partition(list(map(str, residues)), renumber(values), *origin)


def choose(
    found: list[Partition],
    chain: str | None,
    model: int | None = None,
    like: Partition | None = None,
) -> Partition:
    """The partition of this chain and model; among several that fit, the one that is `like`."""
    fits = [p for p in found if model is None or p.model in (None, model)]
    if chain == "longest":
        fits = [p for p in fits if len(p.labels) == max(len(other.labels) for other in fits)]
    elif chain is not None:
        fits = [p for p in fits if shown_id(p.chain) == shown_id(chain)]
    if like:
        for key in (
            lambda p: p.chain,
            lambda p: p.model,
            lambda p: Path(p.file).name.partition(".")[0],
        ):
            fits = [p for p in fits if key(p) == key(like)] or fits
    if len({(p.file, p.model, p.chain) for p in fits}) != 1:
        listing = ", ".join(
            f"{p.file} model {p.model or 1} chain {shown_id(p.chain)}" for p in found[:8]
        )
        raise InputError(
            f"cannot tell which result is meant among {listing}; choose with --chain and --model"
        )
    # An output folder adds a chain's results up: a correction is meant, or else the latest.
    return ([own for own in fits if own.edited] or fits)[-1]
