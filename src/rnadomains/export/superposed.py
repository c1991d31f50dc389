"""What `assess --out` writes: tables, a figure, and the best models laid on the reference."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import LINKER
from ..ensembles.assessment import AssessedModel, Assessment, Reference
from ..ensembles.copies import Copy
from ..segmentation import Segmentation
from .bundle import encode, plain, safe_stem
from .coordinates import CoordinateWriter
from .selections import Selector
from .tables import Row, tsv_lines
from .viewer_scripts import is_trace, pymol_colouring, pymol_loading

SCORES = ("rmsd", "tm_score", "lddt", "pairs_kept", "matched")
COLUMNS = ("rank", "file", "model", "chain", "domain", *SCORES, "verdict")
_PLACEMENT_COLUMNS = (*COLUMNS[:4], "fitted", "moved", "angle", "shift")


class Superposed(NamedTuple):
    """The best model of a domain, or of the whole, fitted on it and with the reference's labels."""

    label: int | None
    model: AssessedModel
    domains: Segmentation


def by_rank(document: Assessment, label: int | None = None) -> list[AssessedModel]:
    """Best first, as a whole or in one domain."""

    def demerit(model: AssessedModel) -> tuple[float, int]:
        own = model if label is None else model["domains"][label]
        return -(own["tm_score"] or 0), model["rank"]

    return sorted(document["models"], key=demerit)


def score_rows(document: Assessment) -> list[Row]:
    """For each model a row for the whole, then one for each domain."""
    return [
        {**model, **own, "domain": own.get("number", "all")}
        for model in by_rank(document)
        for own in (model, *model["domains"])
    ]


def superposed(judge: Reference, copy: Copy, label: int | None) -> Segmentation | None:
    chain, move = copy.chain, judge.fit(judge.atoms_of(copy), label)
    if move is None or chain.atoms is None:
        return None
    atoms = replace(chain.atoms, position=move(chain.atoms.position))
    labels = np.full(len(chain), LINKER)
    labels[copy.own] = judge.domains.labels[copy.theirs]
    return Segmentation(
        replace(chain, atoms=atoms, coordinates=move(chain.coordinates)), labels, ""
    )


def best_superposed(
    judge: Reference, document: Assessment, copy_of: Callable[[AssessedModel], Copy]
) -> list[Superposed]:
    count = len(document["reference"]["domains"])
    best = [(label, by_rank(document, label)[0]) for label in (None, *range(count * (count > 1)))]
    fitted = ((label, model, superposed(judge, copy_of(model), label)) for label, model in best)
    return [Superposed(label, model, own) for label, model, own in fitted if own]


def assessment_name(judge: Reference, name: str | None = None) -> str:
    return plain(f"{(name or safe_stem(judge.chain.file))[:90]} {judge.chain.name[:40]} assess")


def assessment_files(
    judge: Reference,
    document: Assessment,
    copy_of: Callable[[AssessedModel], Copy],
    report: bool,
    name: str,
) -> dict[str, bytes]:
    from .figures import figure, render

    best = best_superposed(judge, document, copy_of)
    placements = [{**model, **own} for model in by_rank(document) for own in model["placements"]]
    files = {
        f"{name}.json": encode(json.dumps(document, indent=1) + "\n"),
        f"{name}_scores.tsv": encode(tsv_lines(score_rows(document), COLUMNS)),
        f"{name}_placements.tsv": encode(tsv_lines(placements, _PLACEMENT_COLUMNS)),
        f"{name}_scores.svg": render(figure(document), "svg"),
    }
    if judge.chain.atoms is not None:
        files |= _viewer_files(judge.domains, best, name)
    if report:
        from .pages import assessment_page

        files[f"{name}_report.html"] = encode(assessment_page(judge.domains, document, best))
    return files


def _viewer_files(reference: Segmentation, best: list[Superposed], name: str) -> dict[str, bytes]:
    """In PyMOL the reference is pale, and a scene shows each best model on it."""
    objects = {f"{name}_reference": (reference, "The reference")}
    for label, model, domains in best:
        part = "whole" if label is None else f"domain{label + 1}"
        source = ascii(f"{model['file']} model {model['model']}")
        objects[f"{name}_best_{part}"] = domains, f"Fitted on {part}: {source}"
    files, lines = {}, ["/import os, pymol"]
    for own, (domains, title) in objects.items():
        files[f"{own}.cif"] = CoordinateWriter(domains.chain, title).mmcif(own)
        lines += [
            "",
            *pymol_loading(own),
            f"as {'spheres' if is_trace(domains.chain) else 'cartoon'}, {own}",
        ]
        lines += [f"set cartoon_nucleic_acid_color, default, {own}", f"color grey70, {own}"]
        for label, selection in enumerate(Selector(domains.chain).select(domains.labels)):
            if selection.residues or selection.atoms:
                lines += pymol_colouring(own, "part", selection, label)
    first, *others = objects
    lines += ["", "delete part", f"set cartoon_transparency, 0.6, {first}", f"orient {first}"]
    for own in reversed(others):
        lines += [
            f"disable {name}_best_*",
            f"enable {own}",
            f"scene {own.rpartition('_')[2]}, store, view=0",
        ]
    return files | {f"{name}.pml": encode("\n".join([*lines, ""]))}
