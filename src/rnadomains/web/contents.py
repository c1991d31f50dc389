"""An upload's files, parsed once and then read by whichever worker is asked."""

import pickle
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..ledger import digest
from ..structure import MOLECULES, Selection, Structure, load
from ..structure.confidence import companion_names, is_companion
from ..structure.download import fetch
from ..structure.model import Model
from ..structure.trajectory import is_trajectory
from .answers import Contents, ListedChain
from .uploads import Upload


class Index(NamedTuple):
    files: list[str]
    checksums: list[str]
    companions: list[str]
    trajectories: dict[str, Path]
    failures: dict[int, str]  # why a file beside the first could not be read


def unpack(upload: Upload, sources: list[tuple[str, Path | str]]) -> None:
    """`sources` are names with their files, or with their PDB ids."""
    paths = [(name, fetch(own) if isinstance(own, str) else own) for name, own in sources]
    companions = {name: path for name, path in paths if is_companion(name) and paths[1:]}
    trajectories = {name: path for name, path in paths if is_trajectory(name)}
    structures = [pair for pair in paths if pair[0] not in companions.keys() | trajectories.keys()]
    if not structures:
        raise InputError("none of these files is a structure; send it together with them")
    index = Index([name for name, _ in structures], [], list(companions), trajectories, {})
    for number, (name, path) in enumerate(structures):
        index.checksums.append(digest(path.read_bytes()))
        beside = [
            own
            for key, own in companions.items()
            if key in companion_names(name) or not structures[1:]
        ]
        try:
            structure = replace(load(path, name), companions=beside)
            upload.parsed(number).write_bytes(pickle.dumps(structure, pickle.HIGHEST_PROTOCOL))
        except InputError as error:
            index.failures[number] = str(error)
        if path.is_relative_to(upload.folder):
            path.unlink()
    upload.parsed("index").write_bytes(pickle.dumps(index))


def _stored(upload: Upload, name: int | str) -> object:
    with suppress(FileNotFoundError):
        return pickle.loads(upload.parsed(name).read_bytes())
    raise InputError("this upload has expired; load the structure again")


@lru_cache(8)
def index_of(upload: Upload) -> Index:
    index = _stored(upload, "index")
    assert isinstance(index, Index)
    return index


@lru_cache(2)
def structure_of(upload: Upload, file: int) -> Structure:
    index = index_of(upload)
    if file >= len(index.files) or file in index.failures:
        raise InputError(index.failures.get(file, f"the upload has {len(index.files)} structures"))
    structure = _stored(upload, file)
    assert isinstance(structure, Structure)
    return structure


def describe(upload: Upload, file: int, number: int | None, assembly: str | None) -> Contents:
    index, structure = index_of(upload), structure_of(upload, file)
    number = structure.chosen_models(Selection(model=number))[0]
    model = Model(number, structure.frames[number], structure.annotation, assembly)
    chains = {kind: found for kind in MOLECULES if (found := model.chains(kind))}
    if not chains:
        structure.chains(Selection(model=number, assembly=assembly))  # says what is missing

    def listed(names: list[str], kind: str) -> ListedChain:
        return {"name": "+".join(names), "length": sum(len(chains[kind][own]) for own in names)}

    return {
        "id": upload.id,
        "name": structure.file,
        "checksum": index.checksums[file],
        "files": index.files,
        "extras": [*index.companions, *index.trajectories],
        "models": structure.models,
        "assemblies": list(structure.annotation.assemblies),
        "chains": {kind: [listed([name], kind) for name in own] for kind, own in chains.items()},
        "paired": [
            listed(own, "rna")
            for own in (model.paired_sets() if "rna" in chains else [])
            if own[1:]
        ],
    }
