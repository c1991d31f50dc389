"""What the workers do. They encode their answers too, which keeps the server's loop free."""

import json
import pickle
import shlex
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation.comparison import compare
from ..evaluation.partitions import Partition, choose, from_result, parse_partitions
from ..evaluation.scoring import score
from ..export.bundle import zipped
from ..export.chain_view import chain_view
from ..export.document import json_parts, to_record
from ..methods import DEFAULT, get_method, make_parameters
from ..output.saving import save
from ..segmentation import Recipe, Segmentation, Splitter, editing
from ..structure import EXAMPLE, MOLECULES, Chain, Selection, Structure, load
from ..structure.download import fetch, is_pdb_id
from .requests import Comparing, Download, Edit, Merge, Move, ResultRequest, Scoring, Split
from .uploads import Upload

EXAMPLE_NAME = EXAMPLE.name


def warm_up() -> None:
    """Importing this module is the work."""


def split_file(
    upload: Upload, selection: Selection, method: str, parameters: dict[str, Any]
) -> str:
    chains = load(upload.original, upload.name).chains(selection)
    results, errors = Recipe(method, parameters).split_each(chains)
    if not results:
        raise InputError(errors[0])
    failures = [{"file": upload.name, "message": message} for message in errors]
    return "".join(json_parts((json.dumps(to_record(r)) for r in results), failures))


def open_upload(upload: Upload, source: Path | str) -> str:
    """Parse a file, or the entry with this PDB id, and say what it holds."""
    structure = load(fetch(source) if isinstance(source, str) else source, upload.name)
    chains: dict[str, list[dict[str, Any]]] = {}
    problems = []
    for molecule in MOLECULES:
        try:
            found = structure.chains(Selection(molecule=molecule))
            chains[molecule] = [{"name": chain.name, "length": len(chain)} for chain in found]
        except InputError as error:
            problems.append(error)
    if not chains:
        raise problems[0]
    upload.parsed.write_bytes(pickle.dumps(structure, pickle.HIGHEST_PROTOCOL))
    upload.original.unlink(missing_ok=True)
    return json.dumps(
        {"id": upload.id, "name": upload.name, "models": structure.models, "chains": chains}
    )


@lru_cache(2)
def _structure(upload: Upload) -> Structure:
    with suppress(FileNotFoundError):
        return pickle.loads(upload.parsed.read_bytes())
    raise InputError("this upload has expired; load the structure again")


@lru_cache(8)
def _chain(upload: Upload, selection: Selection) -> Chain:
    chains = _structure(upload).chains(selection)
    if chains[1:]:
        raise InputError("choose one chain, or several as one molecule (A+B)")
    return chains[0]


@lru_cache(16)
def _unedited(chain: Chain, method: str, parameters: tuple[tuple[str, Any], ...]) -> Segmentation:
    return Splitter(chain).split(method, dict(parameters))


def _chosen(upload: Upload, asked: ResultRequest) -> Chain:
    return _chain(upload, Selection(asked.chain, asked.model, asked.molecule, asked.atom or None))


def _result(upload: Upload, asked: ResultRequest) -> Segmentation:
    chain, method = _chosen(upload, asked), get_method(asked.method)
    parameters = make_parameters(method, chain.molecule, asked.parameters).as_dict()
    result = _unedited(chain, method.name, tuple(parameters.items()))
    if asked.alternative > len(result.alternatives):
        raise InputError(f"this result has {len(result.alternatives)} alternatives")
    result = [result, *result.alternatives][asked.alternative]
    for edit in asked.edits:
        result = _edited(result, edit)
    return result


def _edited(result: Segmentation, edit: Edit) -> Segmentation:
    if isinstance(edit, Move):
        return editing.move_boundary(result, edit.start, edit.to)
    if isinstance(edit, Merge):
        return editing.merge_domains(result, edit.one, edit.other)
    if isinstance(edit, Split):
        return editing.split_domain(result, edit.start)
    return editing.set_ranges(result, edit.ranges)


def result(upload: Upload, asked: ResultRequest) -> str:
    found = _result(upload, asked)
    return json.dumps({"result": to_record(found), "command": _command(found)})


def view(upload: Upload, asked: ResultRequest) -> str:
    return json.dumps(chain_view(_chosen(upload, asked)))


def silhouettes(upload: Upload, asked: ResultRequest) -> str:
    record = to_record(_result(upload, asked), silhouette=True)
    return json.dumps({key: record[key] for key in ("silhouette", "silhouettes")})


def scores(upload: Upload, asked: Scoring) -> str:
    """The reference is parsed here as text: the library would also take it for a path."""
    found = _result(upload, asked)
    if asked.reference.lstrip().startswith("{"):
        listed = parse_partitions(asked.reference, "the reference")
        reference = choose(listed, None, like=from_result(found))
    else:
        reference = Partition(found.chain.residues, found.numbering.parse(asked.reference))
    return json.dumps(score(found, reference))


def comparison(upload: Upload, asked: Comparing) -> str:
    """The result on view, then each other method with its defaults."""
    shown = _result(upload, asked)
    others = [_result(upload, asked.model_copy(update=_fresh(name))) for name in asked.methods]
    document = compare([shown, *(other for other in others if other is not shown)])
    return json.dumps(document)


def _fresh(method: str) -> dict[str, Any]:
    return {"method": method, "parameters": {}, "alternative": 0, "edits": []}


def download(upload: Upload, asked: Download) -> bytes:
    found = _result(upload, asked)
    options = asked.model_dump(include={"domain_format", "figures", "report"})
    with tempfile.TemporaryDirectory(dir=upload.folder) as folder:
        return zipped({path.name: path.read_bytes() for path in save(found, folder, **options)})


def _command(found: Segmentation) -> str:
    """The call that gives this method's result, with only what differs from the defaults."""
    chain = found.chain
    source = "--example" if chain.file == EXAMPLE_NAME else f"./{chain.file}"
    words = ["rnadomains", "split", chain.file if is_pdb_id(chain.file) else source]
    words += ["--chain", chain.name or "_"]
    for flag, value, default in (
        ("--model", chain.model, 1),
        ("--molecule", chain.molecule, "rna"),
        ("--atom", chain.atom, None),
        ("--method", found.method, DEFAULT),
    ):
        words += [flag, str(value)] * (value != default)
    for name, declared in get_method(found.method).parameters.declared().items():
        if (value := found.parameters[name]) != declared.default_for(chain.molecule):
            negated = f"--no-{declared.flag[2:]}"
            words += (
                [declared.flag if value else negated]
                if declared.kind is bool
                else [declared.flag, str(value)]
            )
    return shlex.join([*words, "--out", "domains"])
