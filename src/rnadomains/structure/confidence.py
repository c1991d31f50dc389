"""pLDDT and PAE of predicted structures, from the files that predictors write beside them."""

import io
import json
import os
import re
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from .atoms import POLYMER, for_each, text
from .chain import Chain
from .chemistry import MOLECULES
from .compression import unpacked, without_ending
from .model import Model
from .residues import Residues

_NAMES = {  # a model's stem, and its companion
    r"(.*)_model_(\d+)": r"\1_full_data_\2.json",  # AlphaFold Server
    r"(.*)model": r"\1confidences.json",  # AlphaFold 3, OpenFold3
    r"(.*_)model": r"\1confidences.npz",  # OpenFold3
    r"(.*)_sample_(\d+)": r"\1_full_data_sample_\2.json",  # Protenix
    r"(.*)_seed_\d+_sample_(\d+)": r"\1_full_data_sample_\2.json",  # its earlier versions
    r"pred\.(rank_\d+)": r"pae.\1.npy",  # Chai-1
}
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


def companions(path: Path) -> list[Path]:
    """The predictor's files that lie beside this model."""
    folder = os.path.dirname(path)
    names = companion_names(path.name)
    return [path.with_name(name) for name in names if os.path.isfile(os.path.join(folder, name))]


def is_companion(name: str) -> bool:
    return without_ending(name).lower().endswith((".json", ".npz", ".npy"))


def companion_names(model_name: str) -> list[str]:
    stem = os.path.splitext(without_ending(model_name))[0]
    names = [f"{a}_{b}.npz" for kind in ("pae", "plddt") for a, b in ((stem, kind), (kind, stem))]
    for model, companion in _NAMES.items():
        if match := re.fullmatch(model, stem):
            names += [match.expand(companion) + ending for ending in ("", ".gz", ".xz", ".zst")]
    return names


def read_confidence(model: Model, files: list[Path], declared: bool) -> Confidence:
    """`declared` is whether the user says that the B-factors are pLDDT."""
    residues, annotation, found = model.residues, model.annotation, Confidence()
    for path in files:
        try:
            with path.open("rb") as stream:
                content = unpacked(stream)
            found = replace(found, **_companion(residues, path.name, content))
            declared |= ".npz" not in path.name  # all but Boltz put pLDDT in the B-factors
        except _DAMAGE:
            note = f"{path.name} is unreadable or made for another model"
            found = replace(found, notes=(*found.notes, note))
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


def _companion(residues: Residues, name: str, content: bytes) -> dict[str, Any]:
    data: Any
    if ".json" in name:
        data = json.loads(content)
    else:
        data = np.load(io.BytesIO(content))
        data = {"pae": data} if isinstance(data, np.ndarray) else data
    if "token_res_ids" in data:
        token = _named_tokens(residues, data["token_chain_ids"], data["token_res_ids"])
        return {"pae": _square(data["pae"], len(data["token_res_ids"])), "token": token}
    found: dict[str, Any] = {}
    if key := next((key for key in ("pae", "token_pair_pae") if key in data), None):
        pae = np.asarray(data[key])
        sizes = _token_counts(residues, pae.shape[-1])
        found = {"pae": _square(pae, pae.shape[-1]), "token": sizes.cumsum() - sizes}
    try:
        plddt = np.asarray_chkfinite(data["plddt"], float).ravel()
        per_atom = len(plddt) == len(residues.atoms)
        sizes = residues.size if per_atom else _token_counts(residues, len(plddt))
        found["plddt"] = _percent(_means(plddt, sizes))
    except (KeyError, ValueError):
        if not found:  # hydrogens that were added since spoil a pLDDT by atom, but not the PAE
            raise
    return found


def _named_tokens(residues: Residues, chains: list[str], numbers: list[int]) -> Ints:
    """By chain id, or by order: AlphaFold 3.0.0 and 3.0.1 call them A, B… whatever their ids."""
    tokens: dict[str, dict[int, int]] = {}
    for index, (chain, number) in enumerate(zip(chains, numbers)):
        tokens.setdefault(chain, {}).setdefault(number, index)
    keys = list(zip(text(residues.first.chain), residues.first.number.tolist()))
    own: dict[str, set[int]] = {}
    for chain, number in keys:
        own.setdefault(chain, set()).add(number)
    by_id, by_order = {chain: chain for chain in own}, dict(zip(own, tokens))
    if len(own) < len(tokens):  # some chains were taken out
        options = [by_id]
    elif all(map(str.__eq__, tokens, ascii_uppercase)):
        options = [by_order, by_id]
    else:
        options = [by_id, by_order]
    for ids in options:
        if all(_fits(own[chain], set(tokens.get(ids.get(chain, ""), ()))) for chain in own):
            return np.array([tokens[ids[chain]][number] for chain, number in keys])
    raise ValueError("the tokens do not match the model")


def _fits(numbers: set[int], predicted: set[int]) -> bool:
    """Residues may have been taken out. But what runs from 1 and stops short may be renumbered."""
    return numbers == predicted or (numbers < predicted and max(numbers) > len(numbers))


def _token_counts(residues: Residues, total: int) -> Ints:
    """A modified residue is one token in Boltz-2, and elsewhere one per atom, like a ligand."""
    plain = for_each(
        residues.first.residue_name, lambda name: any(m.is_plain(name) for m in MOLECULES.values())
    )
    for single in (plain, plain | ~residues.first.hetero | (residues.first.entity == POLYMER)):
        sizes = np.where(single, 1, residues.size)
        if sizes.sum() == total:
            return sizes
    raise ValueError("the tokens do not match the model")


def _square(values: object, size: int) -> Floats:
    return np.asarray_chkfinite(values, np.float32).reshape(size, size)
