"""`assess`: a reference's domains, taken to every model."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..ensembles.assessment import AssessedModel, Assessment, Reference, check_reference
from ..ensembles.copies import Copy, Finder
from ..errors import InputError, about
from ..export.superposed import assessment_files, assessment_name
from ..output.saving import save_assessment
from ..records import Failure
from ..segmentation import Recipe, Segmentation
from ..structure import Chain, Selection, Structure, load, read_chains
from ..structure.reading import one_chain
from ..version import SCHEMA
from .inputs import Source, expand, file_of
from .run import over_inputs


def assess(
    reference: Source | Chain | Segmentation,
    models: Source | Chain | Iterable[Source | Chain],
    ranges: str | None = None,
    *,
    level: int | None = None,
    out: Source | None = None,
    report: bool = False,
    name: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **selection: Any,
) -> Assessment:
    """Score models against a reference, as a whole and by domain. Returns `--format json`'s data.

    reference: a file, PDB id or chain, with its default domains, a `level` of them or these
        `ranges`; or a result. `selection` takes the options of `read`. Default: the longest chain.
    models: files, folders, PDB ids or chains. Every model of a file is scored. One that cannot
        be read, or is another molecule, only adds to "errors".
    out: a folder for the tables, a figure and the best models, superposed. `report` adds a page,
        and `name` starts the files' names. The result's "written" then says how they start.
    """
    judge = Reference(reference_domains(reference, ranges, level, Selection(**selection)))
    given = [models] if isinstance(models, str | os.PathLike | Chain) else list(models)
    found, errors, copies = [], list[Failure](), {}
    finder = Finder(judge.chain)
    for chain in (item for item in given if isinstance(item, Chain)):
        try:
            found.append(judge.assess(copy := finder.match(chain)))
            copies[id(found[-1])] = copy
        except InputError as error:
            errors.append({"file": chain.file, "message": str(error)})
    sources = expand(item for item in given if not isinstance(item, Chain))
    if len(sources) > 1:  # a folder may hold the reference too
        named = {os.fspath(item) for item in given if not isinstance(item, Chain)}
        own = os.path.abspath(judge.chain.file)
        sources = [
            source for source in sources if source in named or os.path.abspath(source) != own
        ]
    each, failures = over_inputs(partial(_assessed, judge), sources, jobs, scheduler)
    document = ranked(judge, found + [model for own in each for model in own], errors + failures)
    if out is not None and document["models"]:

        def copy_of(model: AssessedModel) -> Copy:
            return copies.get(id(model)) or _read_again(judge, model)

        def files_named(start: str) -> dict[str, bytes]:
            page = report or Path(out, f"{start}_report.html").exists()
            return assessment_files(judge, document, copy_of, page, start)

        inputs = [own.file for own in given if isinstance(own, Chain)] + sources
        stem = assessment_name(judge, name)
        start = save_assessment(stem, judge.chain, inputs, files_named, Path(out))
        document["written"] = os.path.join(out, start)
    return document


def reference_domains(
    reference: Any, ranges: str | None, level: int | None, selection: Selection
) -> Segmentation:
    recipe = Recipe.of(None, getattr(reference, "molecule", selection.molecule), level, ranges)
    if isinstance(reference, Segmentation):
        if ranges is None:
            return reference.at_level(level or reference.level)
        reference = reference.chain
    if not isinstance(reference, Chain):
        with about(reference):
            longest = replace(selection, chain=selection.chain or "longest")
            reference = one_chain(read_chains(reference, longest))
    check_reference(reference)
    result = recipe.split(reference)
    # Unlike a split's, given domains keep the order in which they were given.
    return result if ranges is None else replace(result, labels=result.numbering.parse(ranges))


def ranked(judge: Reference, models: list[AssessedModel], errors: list[Failure]) -> Assessment:
    """By TM-score, which a model cannot raise by leaving residues out. The order stays as given."""
    best_first = sorted(models, key=lambda own: (-(own["tm_score"] or 0), own["rmsd"]))
    for rank, model in enumerate(best_first, start=1):
        model["rank"] = rank
    return {
        "schema": SCHEMA,
        "kind": "assessment",
        "reference": judge.describe(),
        "models": models,
        "errors": errors,
    }


def best_copies(judge: Reference, structure: Structure) -> Iterator[Copy]:
    finder = Finder(judge.chain)
    alike = Selection(molecule=judge.chain.molecule, assembly=judge.chain.assembly)
    return map(finder.closest, finder.by_model(structure, alike))


def _assessed(judge: Reference, path: Path, name: str) -> list[AssessedModel]:
    return [judge.assess(copy) for copy in best_copies(judge, load(path, name))]


def _read_again(judge: Reference, model: AssessedModel) -> Copy:
    """Of thousands of models only the scores are kept."""
    structure = load(file_of(model["file"]), model["file"])
    return next(c for c in best_copies(judge, structure) if c.chain.model == model["model"])
