"""From files, folders, lists and PDB ids to the inputs of a run, each with its output folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..export.bundle import safe_stem
from ..ledger import MANIFEST, Folder, digest

_STRUCTURE_NAME = re.compile(r"[^.].*\.(pdb\d*|ent|cif|mmcif|bcif|gro)(\.gz)?", re.IGNORECASE)


def read_list(path: Path) -> list[str]:
    """An input per line; # starts a comment line. Paths may be relative to the list."""
    lines = path.read_text("utf-8-sig", errors="surrogateescape").splitlines()
    names = [name for line in lines if (name := line.strip().strip('"')) and name[0] != "#"]
    return [str(path.parent / n) if os.path.exists(path.parent / n) else n for n in names]


def expand(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Folders give their structure files, at any depth. An input named twice counts once."""
    found: dict[str, str] = {}
    for given in [os.fspath(item) for item in inputs]:
        files = dict(_walk(given))
        # What we wrote is no input, unless the folder holds nothing else.
        # A folder with no structure at all stays as it is, to be reported.
        for source in [file for file, ours in files.items() if not ours] or files or [given]:
            found.setdefault(os.path.abspath(source), source)
    return list(found.values())


def _walk(top: str) -> Iterator[tuple[str, bool]]:
    """Each structure file, and whether an earlier run wrote it."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        ours = Folder(Path(folder)).names if MANIFEST in names else set()
        for name in filter(_STRUCTURE_NAME.fullmatch, sorted(names)):
            yield os.path.join(folder, name), name in ours


def identity(source: str, out: Path, directory: str = "") -> str:
    """Which input this is, wherever the run starts from, also after both have moved together."""
    path = os.path.join(directory, source)
    return digest(
        os.fsencode(os.path.relpath(path, out) if os.path.exists(path) else source.lower())
    )


def folder_names(sources: list[str], out: Path) -> list[str]:
    """Each input's folder: its stem, with a suffix where another input has or had that name."""
    existing = {entry.name.lower(): entry.name for entry in out.iterdir()}
    taken: set[str] = set()
    names = []
    for source in sources:
        name, own = safe_stem(source), identity(source, out)
        suffixed = f"{name}-{own[:8]}"
        if suffixed.lower() in existing or name.lower() in taken:
            name = suffixed
        elif name.lower() in existing:
            there = out / existing[name.lower()]
            if not there.is_dir() or Folder(there).notes.get("source", own) != own:
                name = suffixed
        taken.add(name.lower())
        names.append(name)
    return names
