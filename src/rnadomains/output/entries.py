"""What a folder's manifest notes of each result in it."""

import json
import os
import re
from pathlib import Path, PurePath
from typing import Any, NotRequired, TypedDict

from ..export.bundle import plain, safe_stem
from ..export.tables import Row, piece_rows
from ..ledger import Ledger, digest
from ..records import Record
from ..segmentation.result import MOTION

RESULT_FILE = "result.json"


class Identity(TypedDict):
    """Results that agree in all of this are one, and the later replaces the earlier."""

    source: str  # see `source_id`; blank where 0.1.0 did not note it
    model: int
    chain: str
    molecule: str
    assembly: str | None
    name: str
    alternative: int | None
    correction: str | None  # a checksum of corrected labels, so that no other result equals it


class Entry(TypedDict):
    identity: Identity
    stem: str  # how its files' names start
    files: list[str]
    record: str  # the checksum of its line in result.json
    rows: list[Row]  # of the tables
    input: str | None  # the checksum of the input that it was made from
    run: str | None  # the settings that made it, if they gave no error
    run_size: int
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


def replaces(new: Identity, old: Identity) -> bool:
    """A correction takes the place of the method's result, but nothing takes a correction's."""
    unknown: dict[str, Any] = {key: None for key in ("source", "correction") if not old.get(key)}
    return {**new, **unknown} == {**old, **unknown}


def stem_for(identity: Identity, several_models: bool) -> str:
    model = f"model{identity['model']}" if several_models or identity["model"] != 1 else ""
    assembly = f"assembly{identity['assembly']}" if identity["assembly"] else ""
    name = plain(identity["name"])[:90] or "structure"
    return plain(f"{name} {assembly} {model} {plain(identity['chain'])[:40] or 'chain'}")


def record_lines(folder: Path) -> dict[str, str]:
    """The records in the folder's result.json, by checksum."""
    try:
        lines = (folder / RESULT_FILE).read_text("utf-8", "replace").splitlines()
    except FileNotFoundError:
        return {}
    records = [line.strip(" ,") for line in lines if line.startswith("  {")]
    return {digest(line.encode()): line for line in records}


def entries_of(ledger: Ledger) -> list[Entry]:
    if "results" in ledger.notes:
        return list(ledger.notes["results"])
    return _entries_of_version_1(ledger) if RESULT_FILE in ledger.names else []


def _entries_of_version_1(ledger: Ledger) -> list[Entry]:
    """0.1.0 noted only the files. Each result's script says which result they belong to."""
    lines = record_lines(ledger.path) if ledger.is_ours(RESULT_FILE) else {}
    records: dict[str, Record] = {key: json.loads(line) for key, line in lines.items()}
    source = ledger.notes.get("source", "")
    stems = [
        name.removesuffix(".mvsj") for name in reversed(ledger.names) if name.endswith(".mvsj")
    ]
    entries: list[Entry] = []
    for stem in stems:
        record, chain = _scripted(ledger.path / f"{stem}.mvsj"), stem.rpartition("_")[2]
        key = next((k for k, own in records.items() if _is_scripted(own, record, stem)), "")
        record = records.pop(key) if key else record | {"chain": chain, "labels": stem}
        name = re.sub(rf"(_model\d+)?_{plain(record['chain']) or 'chain'}(_2)*$", "", stem)
        own = re.compile(rf"{stem}(_domain\d+|_[a-z]+)?\.\w+")
        files = [file for file in ledger.names if own.fullmatch(file) or file == "report.html"]
        rows = list(piece_rows(record)) if key else _rows_of_ranges(record)
        entries.append(entry(identity_of(record, source, name), stem, files, key, rows))
    for key, record in records.items():  # of bare coordinates, which have no script
        identity = identity_of(record, source, None)
        entries.append(
            entry(identity, stem_for(identity, False), [], key, list(piece_rows(record)))
        )
    return entries[::-1]


def _scripted(path: Path) -> Any:
    """What a MolViewSpec file of 0.1.0 tells of its result."""
    try:
        about = json.loads(path.read_bytes())["metadata"]
        title, ranges = about["title"], about["description"].partition("\n")[0].rpartition(": ")[2]
        found = re.search(r": model (\d+), .* by ([\w-]+)(?:, alternative (\d+))?", title)
    except (OSError, ValueError, LookupError, TypeError):
        found = None
    if not found:  # gone or changed, so its files are kept as a correction's are
        title, ranges = "edited", ""
    return {
        "file": "",
        "molecule": "rna",
        "model": int(found[1]) if found else 1,
        "method": found[2] if found else "",
        "alternative": int(found[3]) if found and found[3] else None,
        "edited": title.endswith("edited"),
        "ranges": ranges,
    }


def _is_scripted(record: Record, scripted: Any, stem: str) -> bool:
    keys = ("model", "method", "alternative", "edited", "ranges")
    chain = re.search(rf"_{plain(record['chain'])[:40] or 'chain'}(_2)*$", stem)
    return bool(chain) and all(record.get(key) == scripted[key] for key in keys)


def _rows_of_ranges(scripted: Any) -> list[Row]:
    """For a result whose record a later `save` of 0.1.0 overwrote."""
    shared = {key: scripted[key] for key in ("model", "chain", "method", "alternative")}
    return [
        shared
        | {"domain": number, "start": start, "end": end, "edited": "yes" * scripted["edited"]}
        for number, domain in enumerate(scripted["ranges"].split(";"), start=1)
        for start, end in re.findall(r"(-?[^-+]+)-(-?[^-+]+)", domain)
    ]


def entry(identity: Identity, stem: str, files: list[str], record: str, rows: list[Row]) -> Entry:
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
        "stem": stem,
        "files": files,
        "record": record,
        "rows": rows,
        "input": None,
        "run": None,
        "run_size": 0,
    }
