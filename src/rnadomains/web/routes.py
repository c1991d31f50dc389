"""The API's routes."""

import asyncio
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile

from ..errors import ParameterError
from ..evaluation.documents import Comparison, Scores
from ..export.bundle import safe_stem
from ..export.chain_view import ChainView, Overlay
from ..export.method_reference import catalogue
from ..methods import DEFAULT, METHODS
from ..records import Document
from ..segmentation import Recipe
from ..segmentation.palette import colour
from ..structure import EXAMPLE, Selection
from . import tasks
from .answers import Answer, AssessmentAnswer, Catalogue, Contents, Refused, Silhouettes
from .limits import Refusal
from .requests import (
    Comparing,
    Download,
    Place,
    ResultRequest,
    Scoring,
    Superposing,
    method_parameters,
)
from .uploads import Upload

T = TypeVar("T")
Optional = Annotated[str | None, Form()]


async def _nothing_ignored(request: Request) -> None:
    """A field that no one reads would leave its sender with a result that they did not ask for."""
    known = {field.name for field in request.scope["route"].dependant.body_params}
    is_form = "form" in request.headers.get("content-type", "")
    names = [name for name, _ in (await request.form()).multi_items()] if is_form else []
    for name in [*request.query_params, *names]:
        if name not in known or name not in names:
            listed = ", ".join(sorted(known)) if is_form else "none in its address"
            hint = "; a method's go in `parameters`, as JSON" * ("parameters" in known)
            raise Refusal(422, f"there is no field {name!r}; this route takes {listed}{hint}", name)
        if names.count(name) > 1 and (name != "file" or "parameters" in known):
            raise Refusal(422, f"{name} is given twice; send one at a time", name)


api = APIRouter(
    prefix="/api",
    dependencies=[Depends(_nothing_ignored)],
    responses={status: {"model": Refused} for status in (400, 404, 413, 422, 503)},
)


@api.get("/methods")
async def methods(request: Request) -> Catalogue:
    """The methods with their parameters' declarations, the palette and the upload limit."""
    return {
        "default": DEFAULT,
        "methods": catalogue(METHODS.values()),
        "palette": [colour(label) for label in range(1000)],
        "upload_bytes": request.app.state.uploads.limits.upload_bytes,
    }


@api.get("/example", response_class=Response)
async def example_file() -> Response:
    """The 16S rRNA of PDB entry 3JBV, as gzipped mmCIF."""
    return Response(EXAMPLE.read_bytes(), media_type="application/gzip")


@api.post("/split", response_model=Document)
async def split(
    request: Request,
    file: UploadFile,
    method: Optional = None,
    chain: Optional = None,
    model: Optional = None,
    assembly: Optional = None,
    molecule: Annotated[str, Form()] = "rna",
    atom: Optional = None,
    level: Annotated[int | None, Form()] = None,
    ranges: Optional = None,
    parameters: Annotated[str, Form(description="A JSON object.")] = "{}",
) -> Response:
    """Split a file in one call. The answer is the document of `rnadomains split --format json`."""
    selection = Selection(chain, model, molecule, atom, assembly=assembly)
    try:
        given = {**json.loads(parameters)}
    except (ValueError, TypeError, RecursionError):
        raise ParameterError(
            'parameters must be a JSON object, such as {"seed": 1}', "parameters"
        ) from None
    recipe = Recipe.of(method, molecule, level, ranges, **method_parameters(given))
    upload = request.app.state.uploads.new()
    try:
        name, path = await _stored(file, upload, 0)
        return _json(await _work(request, tasks.split_file, path, name, selection, recipe))
    finally:
        request.app.state.uploads.discard(upload)


@api.post("/uploads", response_model=Contents)
async def upload(
    request: Request,
    file: Annotated[
        list[UploadFile] | None, File(description="Structures, companions, trajectories.")
    ] = None,
    pdb_id: Optional = None,
    example: Annotated[bool, Form()] = False,
) -> Response:
    """Keep files, a PDB entry or the example for further questions. Gives their id and chains."""
    if not (file or pdb_id or example) or (pdb_id and example):
        raise Refusal(400, "send files, a pdb_id or example=true")
    sources: list[tuple[str, Path | str]] = [(EXAMPLE.name, EXAMPLE)] * example
    sources += [(pdb_id.strip(), pdb_id.strip())] if pdb_id else []
    new = request.app.state.uploads.new()
    try:
        sources += [await _stored(own, new, number) for number, own in enumerate(file or [])]
        answer = await _work(request, tasks.open_upload, new, _told_apart(sources))
    except BaseException:
        request.app.state.uploads.discard(new)
        raise
    request.app.state.uploads.keep(new)
    return _json(answer)


@api.delete("/uploads/{key}", status_code=204)
async def forget(request: Request, key: str) -> None:
    """Delete an upload before it expires."""
    request.app.state.uploads.discard(request.app.state.uploads.get(key))


def _add_question(
    name: str, task: Callable[..., str], body: type[Place], answer: Any, about: str
) -> None:
    async def route(request: Request, key: str, asked: body) -> Response:  # type: ignore[valid-type]
        return _json(await _work(request, task, request.app.state.uploads.get(key), asked))

    api.post(f"/uploads/{{key}}/{name}", name=name, response_model=answer, description=about)(route)


for _question in (
    (
        "contents",
        tasks.contents,
        Place,
        Contents,
        "The chains of one structure, model and assembly.",
    ),
    ("result", tasks.result, ResultRequest, Answer, "The record, its tables, and its command."),
    ("view", tasks.view, ResultRequest, ChainView, "The chain for drawing, in 3D and flat."),
    ("silhouettes", tasks.silhouettes, ResultRequest, Silhouettes, "The mean and each residue's."),
    ("scores", tasks.scores, Scoring, Scores, "IoU, NDO, CSD, DBD and count against a reference."),
    ("comparison", tasks.comparison, Comparing, Comparison, "The result beside other methods'."),
    (
        "assessment",
        tasks.assessment,
        ResultRequest,
        AssessmentAnswer,
        "The other structures as models of this one.",
    ),
    (
        "superposition",
        tasks.superposition,
        Superposing,
        Overlay,
        "One of those, fitted on a domain.",
    ),
):
    _add_question(*_question)


@api.post("/uploads/{key}/download", response_class=Response)
async def download(request: Request, key: str, asked: Download) -> Response:
    """A zip archive of what `--out` writes."""
    file, content = await _work(request, tasks.download, request.app.state.uploads.get(key), asked)
    tag = "_edited" if asked.edits else f"_alternative{asked.alternative}" * bool(asked.alternative)
    name = f"{safe_stem(file)}{tag}_{'assessment' if asked.assessment else 'domains'}.zip"
    return Response(
        content, 200, {"Content-Disposition": f'attachment; filename="{name}"'}, "application/zip"
    )


async def _stored(file: UploadFile, upload: Upload, number: int) -> tuple[str, Path]:
    name = (file.filename or "structure")[-255:]
    with (path := upload.original(number, name)).open("wb") as target:
        await asyncio.to_thread(shutil.copyfileobj, file.file, target)
    return name, path


def _told_apart(sources: list[tuple[str, Path | str]]) -> list[tuple[str, Path | str]]:
    """Predictions from several folders often share a name."""
    names = [name for name, _ in sources]
    return [
        (f"{k + 1}_{name}" if name in names[:k] else name, own)
        for k, (name, own) in enumerate(sources)
    ]


async def _work(request: Request, function: Callable[..., T], *args: Any) -> T:
    """Closing the connection cancels the work."""

    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    return await request.app.state.workers.run(disconnected(), function, *args)


def _json(text: str) -> Response:
    return Response(text, media_type="application/json")
