"""The results in one folder. A new result replaces only the earlier files of the same result."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from ..export.bundle import ExportOptions, encode, result_files
from ..export.document import json_parts
from ..export.tables import (
    ALTERNATIVE_COLUMNS,
    COLUMNS,
    Row,
    alternative_rows,
    piece_rows,
    tsv_lines,
)
from ..ledger import Change, Ledger, digest
from ..records import Failure, Record
from ..segmentation import Segmentation
from .entries import (
    RESULT_FILE,
    Entry,
    Identity,
    entry,
    identity_of,
    kind_of,
    place_id,
    record_lines,
    replaced_by,
    source_id,
    source_of,
    stem_for,
)
from .migration import entries_of_version_1

_REPORT, _ALTERNATIVES, _WARNING = "report.html", "alternatives.tsv", "errors.txt"
_STALE = "made from an earlier version of the input"
_EARLIER = "kept from an earlier run"


@dataclass(frozen=True)
class Run:
    """What a batch knows of the input whose results these are."""

    input: str | None = None  # its checksum
    stamp: str | None = None  # its size and times: while they stay, so does the checksum
    settings: str | None = None
    errors: Sequence[Failure] = ()


class ResultFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.ledger = path, Ledger(path)
        self.entries: list[Entry] = self.ledger.notes.get("results", [])
        if "results" not in self.ledger.notes and RESULT_FILE in self.ledger.names:
            self.entries = entries_of_version_1(self.ledger)
        self.errors: list[Failure] = self.ledger.notes.get("errors", [])
        self.listing = os.listdir(path) if self.ledger.names else []
        self._present = set(self.listing)

    def is_for(self, source: str) -> bool:
        sources = {entry["identity"]["source"].partition(" ")[0] for entry in self.entries}
        return source in sources or not sources

    def checksum_at(self, stamp: str) -> str | None:
        notes = self.ledger.notes
        return notes.get("input") if notes.get("stamp") == stamp else None

    def finished(self, run: Run, options: ExportOptions) -> list[Record] | None:
        """The records of an earlier run that left nothing for this one to do."""
        own = [e for e in self.entries if (e["run"], e["input"]) == (run.settings, run.input)]
        if not own or len(own) != own[0]["run_size"] or self.errors or not self.ledger.is_complete:
            return None
        needed = {"domains.tsv", *(name for entry in own for name in entry["files"])}
        if not needed <= self._present or any(self._lacks(entry, options) for entry in own):
            return None
        lines = record_lines(self.path)
        if any(entry["record"] not in lines for entry in own):
            return None
        return [json.loads(lines[entry["record"]]) for entry in own]

    def _lacks(self, entry: Entry, options: ExportOptions) -> bool:
        formats, figures, report = self._kinds([entry])
        return (
            (bool(formats) and options.domain_format not in formats)
            or (options.figures is not None and options.figures not in figures)
            or options.report > report
        )

    def _kinds(self, entries: Sequence[Entry]) -> tuple[list[str], list[str], bool]:
        """The formats of their domain files and figures, and whether they have a report."""
        names = "\n".join(n for entry in entries for n in entry["files"] if n in self._present)
        formats, figures = (
            sorted(set(re.findall(rf"(?m)_{kind}\.({forms})$", names)))
            for kind, forms in ((r"domain\d+", "cif|pdb"), ("strip", r"\w+"))
        )
        return formats, figures, _REPORT in names

    def stage(
        self,
        results: Sequence[Segmentation],
        records: Sequence[Record],
        options: ExportOptions,
        run: Run | None = None,
        directory: str = "",
    ) -> tuple[Change, list[str]]:
        """The change that adds these results, and the names of their files.

        `directory` is what the inputs' paths are relative to.
        """
        identities = [
            self._identity(*pair, options.name, directory) for pair in zip(results, records)
        ]
        places = [place_id(record["file"], directory) for record in records]
        sources = {place: own["source"] for place, own in zip(places, identities)}
        kept, earlier = self._as_seen_from(sources), []
        for identity, record in zip(identities, records):
            earlier.append(replaced_by(identity, kind_of(record), kept))
            kept = [entry for entry in kept if entry not in earlier[-1]]
        replaced = [entry for own in earlier for entry in own]
        several_models = len({record["model"] for record in records}) > 1
        lines = record_lines(self.path) if kept else {}
        files, added = dict[str, bytes](), list[Entry]()
        taken = {entry["stem"].lower() for entry in kept}
        for result, record, identity, old, place in zip(
            results, records, identities, earlier, places
        ):
            stem = next(
                s for s in _stems(identity, result, several_models) if s.lower() not in taken
            )
            taken.add(stem.lower())
            # What was asked for once is kept up to date, not dropped.
            formats, figures, _ = self._kinds(old)
            formats = list(dict.fromkeys([options.domain_format, *formats]))
            figures = list(filter(None, dict.fromkeys([options.figures, *figures])))
            asked = _with_earlier(options, old)
            own = result_files(result, record, stem, asked, formats, figures)
            line = json.dumps(record)
            lines[key := digest(line.encode())] = line
            notes = {"note": "; ".join(record["notes"])} if record["notes"] else {}
            # A chain that --keep leaves nothing of still shows why, if that is known.
            rows = list(piece_rows(record, asked.keep)) or [{"file": record["file"]}] * len(notes)
            added.append(
                entry(
                    identity, kind_of(record), stem, list(own), key, [row | notes for row in rows]
                )
            )
            added[-1].update({"ligands": asked.ligands, "keep": repr(asked.keep), "place": place})
            files |= own
        if results and (options.report or self._kinds(replaced)[2]):
            from ..export.pages import report_page

            used = {name for entry in kept for name in entry["files"]}
            names = (_REPORT, *(f"{added[0]['stem']}{n}_{_REPORT}" for n in ("", *range(2, 999))))
            name = next(name for name in names if name not in used)
            files[name] = encode(report_page(results, run.errors if run else ()))
            for own_entry in added:
                own_entry["files"].append(name)

        notes_of_folder = {key: self.ledger.notes.get(key) for key in ("input", "stamp", "sets")}
        errors = self.errors
        if run:
            notes_of_folder |= {"input": run.input, "stamp": run.stamp}
            errors = list(run.errors)
            settings = None if errors else run.settings
            for own_entry in added:
                own_entry.update({"input": run.input, "run": settings, "run_size": len(added)})
        entries = self._marked(kept, run) + added
        fresh = {entry["record"]: record for entry, record in zip(added, records)}
        files |= _shared_files(entries, lines, fresh, errors)
        outdated = {
            _ALTERNATIVES,
            _WARNING,
            *(name for entry in replaced for name in entry["files"]),
        }
        outdated -= {name for entry in kept for name in entry["files"]}
        notes_of_folder |= {"results": entries, "errors": errors}
        return self.ledger.stage(files, outdated, notes_of_folder), list(files)

    def _identity(
        self, result: Segmentation, record: Record, name: str | None, directory: str
    ) -> Identity:
        out = self.path.parent
        identity = identity_of(record, source_of(result.chain, out, directory), name)
        if result.inputs:
            identity["inputs"] = sorted(source_id(own, out, directory) for own in result.inputs)
        return identity

    def _as_seen_from(self, sources: dict[str | None, str]) -> list[Entry]:
        """Where this folder has moved and its input has not, the way between them is another."""
        entries = []
        for own in self.entries:
            entries.append(own := own.copy())
            if (place := own.get("place")) and place in sources:
                own["identity"] = {**own["identity"], "source": sources[place]}
        return entries

    @staticmethod
    def _marked(kept: list[Entry], run: Run | None) -> list[Entry]:
        """Results that a run leaves in place say so if its input has changed or failed."""
        if not run:
            return kept
        marked = []
        for own in kept:
            stale = own["input"] not in (None, run.input)
            mark = _STALE if stale else _EARLIER if run.errors else None
            marked.append(own.copy())
            marked[-1]["rows"] = [row | {"error": mark} for row in own["rows"]]
        return marked

    def summary_rows(self, prefix: str) -> Iterator[Row]:
        for own in self.entries if self.ledger.is_complete else []:
            for row in own["rows"]:
                there = row.get("domain_file") in self._present
                yield row | {"domain_file": prefix + row["domain_file"] if there else None}
        if not self.ledger.is_complete and self.entries:
            yield unfinished(prefix)
        yield from ({"file": error["file"], "error": error["message"]} for error in self.errors)


def unfinished(prefix: str) -> Row:
    return {"error": f"a run stopped while writing {prefix}; run it again"}


def _with_earlier(options: ExportOptions, old: list[Entry]) -> ExportOptions:
    """A rerun takes no ligand from a domain, and no domain from a correction."""
    ligands = options.ligands or any(entry.get("ligands") for entry in old)
    corrections = [entry for entry in old if entry["identity"]["correction"]]
    narrows = any(entry.get("keep") != repr(options.keep) for entry in corrections)
    return replace(options, ligands=ligands, keep=() if narrows else options.keep)


def _stems(identity: Identity, result: Segmentation, several_models: bool) -> Iterator[str]:
    """The usual start of a result's file names, then others for when that is taken."""
    stem = stem_for(identity, several_models)
    yield stem
    if result.edited or result.rank:
        stem += "_edited" if result.edited else f"_alternative{result.rank}"
        yield stem
    yield from (f"{stem}_{number}" for number in count(2))


def _shared_files(
    entries: list[Entry], lines: dict[str, str], fresh: dict[str, Record], errors: list[Failure]
) -> dict[str, bytes]:
    """The files that describe every result in the folder."""
    keys = [entry["record"] for entry in entries if entry["record"] in lines]
    rows = [row for entry in entries for row in entry["rows"] if "chain" in row]
    texts = {
        "domains.tsv": tsv_lines(rows, COLUMNS),
        RESULT_FILE: "".join(json_parts((lines[key] for key in keys), errors)),
    }
    records = [fresh.get(key) or json.loads(lines[key]) for key in keys]
    if others := [row for record in records for row in alternative_rows(record)]:
        texts[_ALTERNATIVES] = tsv_lines(others, ALTERNATIVE_COLUMNS)
    warnings = [f"{error['file']} failed: {error['message']}" for error in errors] + [
        f"{entry['stem']}: {mark}"
        for entry in entries
        for mark in {row.get("error") for row in entry["rows"]} - {None}
    ]
    if warnings:
        texts[_WARNING] = "\n".join([*warnings, ""])
    return {name: encode(text) for name, text in texts.items()}
