"""From a path, PDB id or loaded structure to the chains that were asked for."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, ParameterError
from .annotation import Annotation
from .atoms import Frame
from .chain import BLANK_ID, Chain, build_chain, shown_id
from .chemistry import MOLECULES
from .confidence import companions, read_confidence
from .download import fetch, is_pdb_id
from .formats import parse
from .formats.objects import from_object
from .model import Model
from .trajectory import is_trajectory

EXAMPLE = Path(__file__).parent.parent / "example" / "3jbv_16S.cif.gz"


@dataclass(frozen=True)
class Selection:
    """Which part of a structure to read; see `read`."""

    chain: str | None = None
    model: int | str | None = None
    molecule: str = "rna"
    atom: str | None = None
    plddt: bool = False
    assembly: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.chain, str | int | None):
            raise ParameterError(f"chain must be text, like 'A+B'; got {self.chain!r}", "chain")
        if self.assembly is not None:
            object.__setattr__(self, "assembly", str(self.assembly).strip())
        if self.molecule not in MOLECULES:
            raise ParameterError(
                f"molecule must be rna or protein; got {self.molecule!r}", "molecule"
            )
        if self.model not in (None, "all") and not str(self.model).isdecimal():
            raise ParameterError(f"model must be a number or all; got {self.model!r}", "model")


@dataclass(frozen=True)
class Structure:
    """A parsed file, from which any selection can be taken."""

    file: str
    frames: dict[int, Frame]
    annotation: Annotation
    companions: list[Path] = field(default_factory=list)

    @property
    def models(self) -> list[int]:
        return list(self.frames)

    def chosen_models(self, selection: Selection) -> list[int]:
        if selection.model in (None, "all"):
            return self.models[: None if selection.model else 1]
        if int(str(selection.model)) not in self.frames:
            models = self.models
            span = f"models {models[0]} to {models[-1]}" if models[1:] else f"model {models[0]}"
            raise InputError(f"there is no model {selection.model}; the file has {span}")
        return [int(str(selection.model))]

    def chains(self, selection: Selection) -> list[Chain]:
        numbers = self.chosen_models(selection)
        return [chain for number in numbers for chain in self._model_chains(number, selection)]

    def _model_chains(self, number: int, selection: Selection) -> list[Chain]:
        model = Model(number, self.frames[number], self.annotation, selection.assembly)
        found = model.chains(selection.molecule)
        if not found:
            raise InputError(_nothing_found(model, selection.molecule))
        atom = selection.atom and selection.atom.upper().translate(str.maketrans("*′’", "'''"))
        confidence = read_confidence(model, self.companions, selection.plddt)
        return [
            confidence.attach(
                build_chain(model, parts, selection.molecule, atom, self.file),
                np.concatenate(list(parts.values())),
            )
            for parts in _choose(model, selection)
        ]


def _nothing_found(model: Model, molecule: str) -> str:
    other = next(name for name in MOLECULES if name != molecule)
    way_out = "DNA and ligands are not split, so check that this is the right file"
    if model.chains(other):
        way_out = f"for its {MOLECULES[other].label} chains use --molecule {other}"
    return f"the file has no {MOLECULES[molecule].label} chain; {way_out}"


def _choose(model: Model, selection: Selection) -> list[dict[str, Ints]]:
    wanted, found = selection.chain, model.chains(selection.molecule)
    if wanted == "paired" and selection.molecule == "rna":
        return [{name: found[name] for name in names} for names in model.paired_sets()]
    if wanted in (None, "all", "paired") and wanted not in found:
        return [{name: members} for name, members in found.items()]
    if wanted == "longest":
        wanted = max(found, key=lambda name: len(found[name]))
    names = [str(wanted)] if wanted in found else [n.strip() for n in str(wanted).split("+")]
    names = ["" if name == BLANK_ID and name not in found else name for name in names]
    for name in names:
        if name not in found:
            label, listing = MOLECULES[selection.molecule].label, map(shown_id, found)
            raise InputError(
                f"there is no {label} chain {name!r}; the {label} chains are {', '.join(listing)}"
            )
    return [{name: found[name] for name in names}]


def locate(source: str | os.PathLike[str], directory: str | Path = "") -> Path:
    """The file that a path or PDB id stands for. A file of that name comes first."""
    path = Path(directory, source)
    return fetch(str(source)) if is_pdb_id(str(source)) and not path.is_file() else path


def load(source: Any, name: str | None = None, first_only: bool = False) -> Structure:
    """Parse a path, PDB id or loaded structure. Results call it `name`, or as it was given."""
    if not isinstance(source, str | os.PathLike):
        frames, annotation = from_object(source)
        if not frames:
            raise InputError("the structure has no atoms")
        return Structure("", frames, annotation)
    if is_trajectory(source):
        raise InputError("this is a trajectory; give it to `rnadomains motion`, with its structure")
    try:
        path = locate(source)
        with path.open("rb") as stream:
            seekable = stream if stream.seekable() else io.BytesIO(stream.read())
            parsed = parse(seekable, first_only=first_only)
        return Structure(name or os.fspath(source), *parsed, companions(path))
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}); check the path") from error


def read_chains(source: Any, selection: Selection, name: str | None = None) -> list[Chain]:
    return load(source, name, first_only=selection.model is None).chains(selection)


def one_chain(chains: list[Chain]) -> Chain:
    if chains[1:]:
        names = ", ".join(dict.fromkeys(shown_id(chain.name) for chain in chains))
        raise InputError(f"it has several chains or models ({names}); choose one with --chain")
    return chains[0]


def read(
    source: Any,
    *,
    chain: str | None = None,
    model: int | str | None = None,
    molecule: str = "rna",
    atom: str | None = None,
    plddt: bool = False,
    assembly: str | int | None = None,
) -> list[Chain]:
    """The RNA (or protein) chains of a structure, in file order.

    source: a path, a PDB id, or a structure from gemmi, Biopython or biotite.
    chain: an id, "A+B" for several as one molecule, "paired" for each set of base-paired
        strands as one, or "longest". Default: every chain.
    model: a model's number, or "all". Default: the first.
    atom: the atom that stands for a residue. Default: C3′, or Cα for protein.
    plddt: take the B-factors as pLDDT even though the file does not say so.
    assembly: the id of a biological assembly to build first.

    Raises InputError if the file cannot be read or has no such chain.
    """
    return read_chains(
        source,
        Selection(chain, model, molecule, atom, plddt, None if assembly is None else str(assembly)),
    )
