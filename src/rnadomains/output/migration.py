"""The entries of a folder that 0.1.0 wrote. It noted only the files."""

import json
import re
from pathlib import Path
from typing import Any

from ..export.bundle import safe_stem
from ..export.tables import Row, piece_rows
from ..ledger import Ledger
from ..records import Record
from .entries import (
    RESULT_FILE,
    Entry,
    chain_in_stem,
    entry,
    identity_of,
    kind_of,
    record_lines,
    source_id,
    stem_for,
)

_NOTE = {"note": "made by rnadomains 0.1.0"}


def entries_of_version_1(ledger: Ledger) -> list[Entry]:
    """Each result's script says which result its files belong to."""
    lines = record_lines(ledger.path) if ledger.is_ours(RESULT_FILE) else {}
    records: dict[str, Record] = {key: json.loads(line) for key, line in lines.items()}
    inputs = {safe_stem(own["file"]): own["file"] for own in records.values()}

    def described(record: Record, name: str | None, stem: str, files: list[str], key: str) -> Entry:
        # Only a batch noted its input. Where the path no longer tells, nothing is replaced.
        file = record["file"] or inputs.get(name or "", "")
        identity = identity_of(
            record, ledger.notes.get("source") or source_id(file, ledger.path.parent), name
        )
        rows = [row | _NOTE for row in (piece_rows(record) if key else _rows_of_ranges(record))]
        return entry(identity, kind_of(record), stem or stem_for(identity, False), files, key, rows)

    entries = []
    for stem in (name[:-5] for name in reversed(ledger.names) if name.endswith(".mvsj")):
        scripted = _scripted(ledger.path / f"{stem}.mvsj")
        key = next((k for k, own in records.items() if _is_scripted(own, scripted, stem)), "")
        record = (
            records.pop(key)
            if key
            else scripted | {"chain": stem.rpartition("_")[2], "labels": stem}
        )
        own = re.compile(rf"{stem}(_domain\d+|_[a-z]+)?\.\w+")
        files = [file for file in ledger.names if own.fullmatch(file) or file == "report.html"]
        entries.append(described(record, _name_in(stem, record), stem, files, key))
    # Results of bare coordinates have no script.
    entries += [described(record, None, "", [], key) for key, record in records.items()]
    return entries[::-1]


def _ending(record: Record) -> str:
    """A pattern for how its stem ends: the chain, and _2 for each time that the name was taken."""
    return rf"_{chain_in_stem(record['chain'])}(_2)*$"


def _name_in(stem: str, record: Record) -> str:
    """The input's own name comes first, since it may itself end as a chain or model does."""
    ending = f"(_model{record['model']})?{_ending(record)}"
    usual = safe_stem(record["file"])
    return usual if re.match(usual + ending, stem) else re.sub(ending, "", stem)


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
    if not scripted["method"]:  # without its script, only the usual name ties files to a result
        return stem == stem_for(identity_of(record, "", None), False)
    keys = ("model", "method", "alternative", "edited", "ranges")
    chain = re.search(_ending(record), stem)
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
