"""From files, folders, lists and PDB ids to the inputs of a run, each with its output folder."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ..errors import InputError
from ..export.bundle import safe_stem
from ..ledger import MANIFEST, Ledger
from ..output.entries import place_id, source_id
from ..output.folder import ResultFolder
from ..structure.compression import ENDING
from ..structure.reading import locate
from ..text import read_text

Source = str | os.PathLike[str]
_STRUCTURE_NAME = re.compile(rf"(?i)[^.].*\.(pdb\d*|ent|pqr|cif|mmcif|bcif|gro){ENDING}?")


def read_list(path: Path) -> list[str]:
    """An input per line; # starts a comment line. Paths may be relative to the list."""
    names = []
    for line in read_text(path).splitlines():
        name = line.strip().strip("\"'")
        if name and os.path.exists(path.parent / name):
            names.append(str(path.parent / name))
        elif name and (name[0] != "#" or os.path.exists(name)):
            names.append(name)
    return names


def expand(inputs: Source | Iterable[Source]) -> list[str]:
    """Folders give their structure files, at any depth. An input named twice counts once."""
    found: dict[str, str] = {}
    for item in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                f"expected a path, not a {type(item).__name__}; rnadomains.read gives the chains "
                "of a loaded structure"
            )
        given = os.fspath(item)
        files = dict(_walk(given, set())) if os.path.isdir(given) else {}
        # What we wrote is no input, unless the folder holds nothing else.
        # A folder with no structure at all stays as it is, to be reported.
        for source in [file for file, ours in files.items() if not ours] or files or [given]:
            found.setdefault(os.path.abspath(source), source)
    return list(found.values())


def _walk(folder: str, seen: set[str]) -> Iterator[tuple[str, bool]]:
    """Each structure file, and whether an earlier run wrote it. Links are followed, once."""
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder, False  # to be reported
        return
    ours = set(Ledger(Path(folder)).names) if any(e.name == MANIFEST for e in entries) else set()
    folders = [e for e in entries if os.path.isdir(e) and not e.name.startswith(".")]
    for entry in entries:
        if _STRUCTURE_NAME.fullmatch(entry.name) and not os.path.isdir(entry):
            yield entry.path, entry.name in ours
    for entry in sorted(folders, key=os.path.islink):
        yield from _walk(entry.path, seen)


def file_of(source: str, directory: str = "") -> Path:
    """The file behind one of `expand`'s inputs."""
    path = locate(source, directory)
    if path.is_dir():
        os.listdir(path)  # says so if it cannot be read
        raise InputError("the folder has no .pdb, .cif, .bcif or .gro file; name the files")
    return path


def folder_names(sources: list[str], out: Path) -> list[str]:
    """Each input's folder: its stem, with a suffix where another input has or had that name."""
    existing = {name.lower(): name for name in os.listdir(out)}
    taken: set[str] = set()
    names = []

    @cache
    def by_place() -> dict[str | None, str]:
        folders = ((name, ResultFolder(out / name)) for name in existing.values())
        return {e["place"]: name for name, own in folders for e in own.entries if e.get("place")}

    for source in sources:
        name, own = safe_stem(source), source_id(source, out)
        suffixed, there = f"{name}-{own[:8]}", existing.get(name.lower())
        if suffixed.lower() in existing:
            name = suffixed
        elif name.lower() in taken or (
            there and not ((out / there).is_dir() and ResultFolder(out / there).is_for(own))
        ):
            moved = by_place().get(place_id(source), suffixed)
            name = suffixed if moved.lower() in taken else moved
        taken.add(name.lower())
        names.append(name)
    return names
