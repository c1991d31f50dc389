"""What the workers do. They encode their answers too, which keeps the server's loop free."""

import json
import tempfile
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..batch.assessing import best_copies, ranked
from ..ensembles.assessment import Assessment, Reference
from ..ensembles.conformations import frames_from, frames_in, motion_along, motion_among
from ..ensembles.copies import Copy, Outline
from ..errors import InputError, ParameterError, RnaDomainsError
from ..evaluation.comparison import compare
from ..evaluation.partitions import Partition, choose, from_result, parse_partitions
from ..evaluation.scoring import score
from ..export.bundle import zipped
from ..export.chain_view import chain_view, overlay_of
from ..export.command import assess_command, motion_command, split_command
from ..export.document import json_parts, to_record
from ..export.presentation import presented, presented_assessment
from ..export.superposed import assessment_files, assessment_name, superposed
from ..output.saving import save
from ..records import Failure
from ..segmentation import Recipe, Segmentation, editing
from ..segmentation.result import MOTION
from ..structure import Chain, Selection, read_chains
from .contents import describe, index_of, structure_of, unpack
from .requests import (
    Comparing,
    Download,
    Edit,
    Join,
    Merge,
    Move,
    Moving,
    Place,
    ResultRequest,
    Scoring,
    Split,
    Superposing,
    method_parameters,
)
from .uploads import Upload


def warm_up() -> None:
    """Importing this module is the work."""


def split_file(path: Path, name: str, selection: Selection, recipe: Recipe) -> str:
    results, errors = recipe.split_each(read_chains(path, selection, name))
    if not results:
        raise InputError(errors[0])
    failures: list[Failure] = [{"file": name, "message": message} for message in errors]
    return "".join(json_parts((json.dumps(to_record(own)) for own in results), failures))


def open_upload(upload: Upload, sources: list[tuple[str, Path | str]]) -> str:
    unpack(upload, sources)
    return contents(upload, Place())


def contents(upload: Upload, asked: Place) -> str:
    return json.dumps(describe(upload, asked.file, asked.model, asked.assembly))


@lru_cache(8)
def _chain(upload: Upload, file: int, selection: Selection) -> Chain:
    chains = structure_of(upload, file).chains(selection)
    if chains[1:]:
        raise ParameterError("choose one chain, or several as one molecule (A+B)", "chain")
    return chains[0]


def _selection(asked: ResultRequest) -> Selection:
    return Selection(
        asked.chain, asked.model, asked.molecule, asked.atom or None, assembly=asked.assembly
    )


@lru_cache(16)
def _split(chain: Chain, method: str, parameters: tuple[tuple[str, Any], ...]) -> Segmentation:
    return Recipe(method, dict(parameters)).split(chain)


@lru_cache(4)
def _moved(
    upload: Upload, file: int, selection: Selection, count: int | None, stride: int
) -> Segmentation:
    index, chain = index_of(upload), _chain(upload, file, selection)
    structure = structure_of(upload, file)
    if index.trajectories:
        return motion_along(structure, chain, index.trajectories, count, stride)
    if selection.model == structure.models[0]:  # as when none is chosen
        selection = replace(selection, model=None)
    chunks = [frames_from(chain, selection, structure, len(index.files) == 1)]
    errors: list[Failure] = []
    for number in (own for own in range(len(index.files)) if own != file):
        try:
            chunks.append(frames_in(Outline.of(chain), selection, structure_of(upload, number)))
        except InputError as error:
            errors.append({"file": index.files[number], "message": str(error)})
    return motion_among(chain, chunks, count, stride, errors)


def _unedited(upload: Upload, asked: ResultRequest) -> Segmentation:
    if asked.method == MOTION:
        settings = Moving.checked(asked.parameters)
        return _moved(upload, asked.file, _selection(asked), settings.domains, settings.stride)
    chain = _chain(upload, asked.file, _selection(asked))
    recipe = Recipe.of(asked.method, chain.molecule, **method_parameters(asked.parameters))
    return _split(chain, recipe.method, tuple(recipe.parameters.items()))


def _result(upload: Upload, asked: ResultRequest) -> Segmentation:
    result = _unedited(upload, asked)
    if asked.alternative > len(result.alternatives):
        raise InputError(f"this result has {len(result.alternatives)} alternatives")
    result = [result.at_level(asked.level), *result.alternatives][asked.alternative]
    for index, edit in enumerate(asked.edits):
        try:
            result = _edited(result, edit)
        except InputError as error:
            raise ParameterError(str(error), f"edits.{index}") from error
    return result


def _edited(result: Segmentation, edit: Edit) -> Segmentation:
    if isinstance(edit, Move):
        return editing.move_boundary(result, edit.start, edit.to)
    if isinstance(edit, Merge):
        return editing.merge_domains(result, edit.one, edit.other)
    if isinstance(edit, Join):
        one, other = result.labels[list(map(result.numbering.position, (edit.one, edit.other)))]
        return editing.merge_domains(result, one + 1, other + 1)
    if isinstance(edit, Split):
        return editing.split_domain(result, edit.start)
    return editing.set_ranges(result, edit.ranges)


def result(upload: Upload, asked: ResultRequest) -> str:
    found = _result(upload, asked)
    command = _command(upload, asked, found)
    return json.dumps({**presented(found, _unedited(upload, asked)), "command": command})


def _command(
    upload: Upload, asked: ResultRequest, found: Segmentation, assess: bool = False
) -> str:
    index, first_model = index_of(upload), structure_of(upload, asked.file).models[0]
    others = [name for k, name in enumerate(index.files) if k != asked.file]
    if assess:
        return assess_command(found, first_model, others)
    if found.method == MOTION and not found.edited:
        stride = Moving.checked(asked.parameters).stride
        return motion_command(
            found, first_model, [*index.trajectories] or others, asked.chain, stride
        )
    return split_command(found, first_model)


def view(upload: Upload, asked: ResultRequest) -> str:
    return json.dumps(chain_view(_chain(upload, asked.file, _selection(asked))))


def silhouettes(upload: Upload, asked: ResultRequest) -> str:
    record = to_record(_result(upload, asked), silhouette=True)
    return json.dumps({"silhouette": record["silhouette"], "silhouettes": record["silhouettes"]})


def scores(upload: Upload, asked: Scoring) -> str:
    """The reference is parsed here as text: the library would also take it for a path."""
    found = _result(upload, asked)
    if asked.reference.lstrip().startswith("{"):
        listed = parse_partitions(asked.reference, "the reference")
        reference = choose(listed, None, like=from_result(found))
    else:
        reference = Partition(
            found.chain.residues, found.numbering.parse_reference(asked.reference)
        )
    return json.dumps(score(found, reference))


def comparison(upload: Upload, asked: Comparing) -> str:
    """The result on view, then each other method with its defaults."""
    fresh = {"parameters": {}, "alternative": 0, "level": 1, "edits": []}
    others = [
        _result(upload, asked.model_copy(update=fresh | {"method": own})) for own in asked.methods
    ]
    return json.dumps(compare([_result(upload, asked), *others]))


def _assessed(upload: Upload, asked: ResultRequest) -> tuple[Reference, Assessment, list[Copy]]:
    """The upload's other structures against the domains on view."""
    judge, index = Reference(_result(upload, asked)), index_of(upload)
    models, copies, errors = [], [], list[Failure]()
    for number, name in enumerate(index.files):
        try:
            own = (
                list(best_copies(judge, structure_of(upload, number)))
                if number != asked.file
                else []
            )
            models += [judge.assess(copy) for copy in own]
            copies += own
        except RnaDomainsError as error:
            errors.append({"file": name, "message": str(error)})
    if not models:
        cause = f"; {errors[0]['file']}: {errors[0]['message']}" if errors else ""
        raise InputError(f"there is no model to assess: add files of this molecule{cause}")
    return judge, ranked(judge, models, errors), copies


def assessment(upload: Upload, asked: ResultRequest) -> str:
    judge, document, _ = _assessed(upload, asked)
    command = _command(upload, asked, judge.domains, assess=True)
    return json.dumps({**presented_assessment(document), "command": command})


def superposition(upload: Upload, asked: Superposing) -> str:
    judge, files = Reference(_result(upload, asked)), index_of(upload).files
    if asked.other not in files or (asked.domain or 0) > len(judge.domains.domains):
        raise InputError("there is no such model or domain")
    copies = best_copies(judge, structure_of(upload, files.index(asked.other)))
    copy = next((own for own in copies if asked.other_model in (None, own.chain.model)), None)
    if not copy or not (
        fitted := superposed(judge, copy, asked.domain - 1 if asked.domain else None)
    ):
        raise InputError("the model has too little of that domain to be fitted on it")
    part = f"domain {asked.domain}" if asked.domain else "the whole chain"
    return json.dumps(overlay_of(fitted, f"{asked.other}, fitted on {part}"))


def download(upload: Upload, asked: Download) -> tuple[str, bytes]:
    """The name of the structure that it is about, and the archive."""
    file = structure_of(upload, asked.file).file
    if asked.assessment:
        judge, document, copies = _assessed(upload, asked)
        behind = dict(zip(map(id, document["models"]), copies))
        name = assessment_name(judge)
        files = assessment_files(judge, document, lambda own: behind[id(own)], asked.report, name)
        return file, zipped(files)
    options = asked.model_dump(include={"domain_format", "figures", "report", "ligands"})
    with tempfile.TemporaryDirectory(dir=upload.folder) as folder:
        paths = save(_result(upload, asked), folder, **options)
        return file, zipped({path.name: path.read_bytes() for path in paths})
