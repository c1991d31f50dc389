"""What a folder's manifest notes of each result in it."""

import json
import os
import re
from pathlib import Path, PurePath
from typing import NotRequired, TypedDict

from ..export.bundle import plain, safe_stem
from ..export.tables import Row
from ..ledger import digest
from ..records import Record
from ..segmentation.result import MOTION
from ..structure import Chain

RESULT_FILE = "result.json"


class Identity(TypedDict):
    """Results that agree in all of this are one, and the later replaces the earlier."""

    source: str  # see `source_id`
    model: int
    chain: str
    molecule: str
    assembly: str | None
    name: str
    alternative: int | None
    correction: str | None  # a checksum of corrected labels, so that no other result equals it
    inputs: NotRequired[list[str]]  # of `motion`, which has other sources too


class Entry(TypedDict):
    identity: Identity
    kind: str  # see `kind_of`
    stem: str  # how its files' names start
    files: list[str]
    record: str  # the checksum of its line in result.json
    rows: list[Row]  # of the tables
    input: str | None  # the checksum of the input that it was made from
    run: str | None  # the settings that made it, if they gave no error
    run_size: int
    place: NotRequired[str | None]  # see `place_id`
    ligands: NotRequired[bool]
    keep: NotRequired[str]  # the tests that its domain files had to pass


def source_id(file: str, folder: Path, directory: str = "") -> str:
    """Which input this is, wherever the run starts from, also after both have moved together."""
    path = os.path.join(directory, file)
    if not os.path.exists(path) and not PurePath(file).suffix:
        return digest(os.fsencode(file.lower()))  # a PDB id
    try:
        return digest(os.fsencode(os.path.relpath(path, folder)))
    except ValueError:  # on another drive
        return digest(os.fsencode(os.path.abspath(path)))


def place_id(file: str, directory: str = "") -> str | None:
    """Which input this is after the output alone has moved."""
    path = os.path.join(directory, file)
    return digest(os.fsencode(os.path.abspath(path))) if os.path.isfile(path) else None


def source_of(chain: Chain, folder: Path, directory: str = "") -> str:
    """Arrays have no file, and a pipe's name says too little, so their coordinates are added."""
    source = source_id(chain.file, folder, directory) if chain.file else ""
    path = Path(directory, chain.file)
    if not chain.file or (path.exists() and not path.is_file()):
        return f"{source} {digest(chain.coordinates.tobytes())}"
    return source


def identity_of(record: Record, source: str, name: str | None) -> Identity:
    return {
        "source": source,
        "model": record["model"],
        "chain": record["chain"],
        "molecule": record["molecule"],
        "assembly": record.get("assembly"),
        "name": (name or safe_stem(record["file"])) + "_motion" * (record["method"] == MOTION),
        "alternative": record["alternative"],
        "correction": digest(repr(record["labels"]).encode()) if record["edited"] else None,
    }


def replaced_by(new: Identity, kind: str, entries: list[Entry]) -> list[Entry]:
    """A correction takes the place of the method's result, but nothing takes a correction's.

    Of results that were saved side by side, such as the levels, only one of this kind gives way.
    """
    computed = [own for own in entries if own["identity"] == {**new, "correction": None}]
    if computed[1:]:
        computed = [own for own in computed if own["kind"] == kind][:1]
    return computed + [own for own in entries if new["correction"] and own["identity"] == new]


def kind_of(record: Record) -> str:
    settings = record["method"], record.get("level", 1), record.get("parameters")
    return digest(json.dumps(settings, sort_keys=True).encode())


def chain_in_stem(chain: str) -> str:
    return plain(chain)[:40] or "chain"


def stem_for(identity: Identity, several_models: bool) -> str:
    model = f"model{identity['model']}" if several_models or identity["model"] != 1 else ""
    assembly = f"assembly{identity['assembly']}" if identity["assembly"] else ""
    name = plain(identity["name"])[:90] or "structure"
    return plain(f"{name} {assembly} {model} {chain_in_stem(identity['chain'])}")


def record_lines(folder: Path) -> dict[str, str]:
    """The records in the folder's result.json, by checksum."""
    try:
        lines = (folder / RESULT_FILE).read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return {}
    records = [line.strip(" ,") for line in lines if line.startswith("  {")]
    return {digest(line.encode()): line for line in records}


def entry(
    identity: Identity, kind: str, stem: str, files: list[str], record: str, rows: list[Row]
) -> Entry:
    """The rows get their domain's file; those of a domain that has none are left out."""
    domains = {
        int(match[1]): name
        for name in reversed(files)
        if (match := re.fullmatch(rf"{stem}_domain(\d+)\.(?:cif|pdb)", name))
    }
    if f"{stem}.cif" in files:
        rows = [
            row | {"domain_file": domains.get(row.get("domain", 0))}
            for row in rows
            if "domain" not in row or row["domain"] in domains
        ]
    return {
        "identity": identity,
        "kind": kind,
        "stem": stem,
        "files": files,
        "record": record,
        "rows": rows,
        "input": None,
        "run": None,
        "run_size": 0,
    }
