"""pLDDT and PAE of predicted structures, from AlphaFold 3 and Boltz output."""

import json
import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from .atoms import Annotation, text
from .chain import Chain
from .chemistry import MOLECULES
from .residues import Residues

_DAMAGE = (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Confidence:
    """What is known of one model. PAE has a row per token, and ligands take one per atom."""

    plddt: Floats | None = None  # per residue
    pae: Floats | None = None
    token: Ints | None = None  # each residue's first token
    notes: tuple[str, ...] = ()

    def attach(self, chain: Chain, members: Ints) -> Chain:
        pae = None
        if self.pae is not None and self.token is not None:
            pae = self.pae[np.ix_(self.token[members], self.token[members])]
        plddt = None
        if self.plddt is not None and np.isfinite(self.plddt[members]).all():
            plddt = self.plddt[members]
        return replace(chain, plddt=plddt, pae=pae, notes=self.notes)


def companions(path: Path) -> dict[str, Path]:
    """The predictor's files that lie beside this model, by what they hold."""
    stem = Path(path.name.removesuffix(".gz")).stem
    names = [
        (kind, name)
        for kind in ("pae", "plddt")
        for name in (f"{stem}_{kind}.npz", f"{kind}_{stem}.npz")
    ]
    if server := re.fullmatch(r"(.*)_model_(\d+)", stem):
        names.append(("alphafold", f"{server[1]}_full_data_{server[2]}.json"))
    if stem.endswith("model"):
        names.append(("alphafold", stem.removesuffix("model") + "confidences.json"))
    return {kind: path.with_name(name) for kind, name in names if path.with_name(name).is_file()}


def read_confidence(
    residues: Residues, annotation: Annotation, files: dict[str, Path], declared: bool
) -> Confidence:
    """`declared` is whether the user says that the B-factors are pLDDT."""
    found = Confidence()
    for kind, path in files.items():
        try:
            part = (
                _alphafold(residues, path) if kind == "alphafold" else _boltz(residues, path, kind)
            )
        except _DAMAGE:
            part = {"notes": (*found.notes, f"{path.name} is unreadable or made for another model")}
        found = replace(found, **part)
    declared = declared or ("alphafold" in files and found.pae is not None)
    if found.plddt is not None or not (declared or annotation.b_factors_are_plddt):
        return found
    plddt = _means(residues.atoms.b_factor.astype(float), residues.size)
    if np.ptp(plddt) == 0 and plddt[0] in (0, 1):  # Boltz-1 fills the column with a placeholder
        keys = zip(text(residues.first.chain), map(str, residues.first.number.tolist()))
        plddt = np.array([annotation.plddt.get(key, np.nan) for key in keys])
    if np.isnan(plddt).all() or np.nanmin(plddt) < 0 or np.nanmax(plddt) > 100:
        return replace(
            found,
            notes=(
                *found.notes,
                "the B-factors are blank or outside 0 to 100, so they are no pLDDT",
            ),
        )
    return replace(found, plddt=_percent(plddt))


def _means(values: Floats, sizes: Ints) -> Floats:
    return np.add.reduceat(values, sizes.cumsum() - sizes) / sizes


def _percent(plddt: Floats) -> Floats:
    return plddt * 100 if np.nanmax(plddt) <= 1 else plddt


def _alphafold(residues: Residues, path: Path) -> dict[str, Any]:
    data = json.loads(path.read_bytes())
    tokens = list(zip(data["token_chain_ids"], data["token_res_ids"]))
    first = {key: index for index, key in reversed(list(enumerate(tokens)))}
    keys = zip(text(residues.first.chain), residues.first.number.tolist())
    token = np.array([first[key] for key in keys])
    return {"pae": _square(data["pae"], len(tokens)), "token": token}


def _boltz(residues: Residues, path: Path, kind: str) -> dict[str, Any]:
    with np.load(path) as archive:
        values = archive[kind]
    names = text(residues.first.residue_name)
    plain = np.array([any(m.is_plain(name) for m in MOLECULES.values()) for name in names])
    # A modified residue is one token per atom in Boltz-1, and one in all in Boltz-2.
    for single in (plain, plain | ~residues.first.hetero | (residues.first.entity == 1)):
        sizes = np.where(single, 1, residues.size)
        if sizes.sum() == len(values):
            if kind == "plddt":
                return {"plddt": _percent(_means(values.reshape(len(values)).astype(float), sizes))}
            return {"pae": _square(values, len(values)), "token": sizes.cumsum() - sizes}
    raise ValueError("the tokens do not match the model")


def _square(values: object, size: int) -> Floats:
    return np.asarray_chkfinite(values, np.float32).reshape(size, size)
