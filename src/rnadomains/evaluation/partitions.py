"""Partitions as users hand them over: results, ranges, or the JSON of this or another program."""

import codecs
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import LINKER, Ints, renumber
from ..errors import InputError
from ..segmentation import Numbering, Segmentation
from ..structure.chain import MAX_RESIDUES
from ..version import SCHEMA
from .scores import all_scores

_RANGES = re.compile(r"(?:\w*:)?-?\d+[A-Za-z]?(?:#\d+)?\s*[-–—−+_;,].*|\s*", re.DOTALL)


@dataclass(frozen=True)
class Partition:
    residues: list[str]
    labels: Ints
    chain: str | None = None
    model: int | None = None
    file: str = ""

    def onto(self, residues: list[str]) -> Ints:
        """The labels of these residues; those that it does not list are linkers."""
        own = dict(zip(Numbering(self.residues).names, self.labels.tolist()))
        names = Numbering(residues).names
        if 2 * len(own.keys() & names) < min(len(own), len(names)):
            raise InputError(
                f"the two partitions share too few residues: one runs from {self.residues[0]} to "
                f"{self.residues[-1]}, the other from {names[0]} to {names[-1]}; check the chain"
            )
        return np.array([own.get(name, LINKER) for name in names])


def is_ranges(value: Any) -> bool:
    return isinstance(value, str) and not os.path.exists(value) and bool(_RANGES.fullmatch(value))


def is_json(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as stream:
        return stream.read(64).lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"{")
    return path.lower().endswith(".json")


def read_partitions(path: str | os.PathLike[str]) -> list[Partition]:
    """Every partition in a result JSON of rnadomains, RNA3DClust or BiHC."""
    try:
        text = Path(path).read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(
            f"{path} is neither ranges such as 1-50;51-89 nor a readable file ({error.strerror})"
        ) from error
    return parse_partitions(text, str(path))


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


def from_record(record: dict[str, Any]) -> Partition:
    return _checked(*(record[key] for key in ("residues", "labels", "chain", "model", "file")))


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
    return _checked(residues, entry["cluster"], chain, int(model[1]) if model else None, file)


def _checked(residues: Any, labels: Any, *origin: Any) -> Partition:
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
        fits = [p for p in fits if (p.chain or "_") == (chain or "_")]
    if like:
        for key in (
            lambda p: p.chain,
            lambda p: p.model,
            lambda p: Path(p.file).name.partition(".")[0],
        ):
            fits = [p for p in fits if key(p) == key(like)] or fits
    if len(fits) != 1:
        listing = ", ".join(
            f"{p.file} model {p.model or 1} chain {p.chain or '_'}" for p in found[:8]
        )
        raise InputError(
            f"cannot tell which result is meant among {listing}; choose with --chain and --model"
        )
    return fits[0]


def _as_partition(
    value: Any, chain: str | None, model: int | None, like: Partition | None = None
) -> Partition | str:
    if isinstance(value, Segmentation):
        source = value.chain
        return Partition(source.residues, value.labels, source.name, source.model, source.file)
    if isinstance(value, Partition) or is_ranges(value):
        return value
    if isinstance(value, dict):
        return from_record(value)
    if isinstance(value, str | os.PathLike):
        return choose(read_partitions(value), chain, model, like)
    residues = like.residues if like else range(1, len(value) + 1)
    try:
        return _checked(residues, value)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"expected {len(residues)} whole-number labels, one per residue"
        ) from error


def _spanned(*ranges: str) -> list[str]:
    """With no structure to go by, every number from the least to the greatest is a residue."""
    numbers = [int(n) for text in ranges for n in re.findall(r"(?<![\d#])-?\d{1,9}", text)]
    if (
        not numbers
        or max(numbers) - min(numbers) >= MAX_RESIDUES
        or re.search("[A-Za-z#]", "".join(ranges))
    ):
        raise InputError("these ranges cannot be scored without their structure; give it too")
    return list(map(str, range(min(numbers), max(numbers) + 1)))


def score(
    prediction: Any, reference: Any, *, chain: str | None = None, model: int | None = None
) -> dict[str, float]:
    """IoU, NDO, CSD, DBD, and whether the domain count is right (`count`, 0 or 1).

    Either side is a Segmentation, a record, an array of labels, ranges ("1-50;51-89"), or the
    path of a result JSON of rnadomains, RNA3DClust or BiHC.
    `chain` and `model` pick from a file that has several.
    """
    predicted = _as_partition(prediction, chain, model)
    like = predicted if isinstance(predicted, Partition) else None
    if like and like.chain is not None:
        chain = model = None  # the prediction now says which
    true = _as_partition(reference, chain, model, like)
    known = [side.residues for side in (predicted, true) if isinstance(side, Partition)]
    residues = max(known, key=len) if known else _spanned(str(predicted), str(true))
    labels = [
        Numbering(residues).parse(side) if isinstance(side, str) else side.onto(residues)
        for side in (predicted, true)
    ]
    if labels[1].max() < 0:
        raise InputError("the reference has no domain; give ranges such as 1-50;51-89")
    return all_scores(*labels)
