"""The routes."""

import asyncio
import json
import shutil
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, FastAPI, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ..errors import ParameterError
from ..export.bundle import safe_stem
from ..export.method_reference import catalogue
from ..export.pages import FRONTEND, app_page, help_page
from ..methods import DEFAULT, METHODS, get_method, make_parameters
from ..parallel import core_count
from ..segmentation.palette import colour
from ..structure import EXAMPLE, Selection
from ..version import VERSION
from . import tasks
from .guard import Guard
from .limits import Limits, Refusal
from .requests import Comparing, Download, ResultRequest, Scoring
from .uploads import Upload, Uploads
from .workers import Workers

T = TypeVar("T")
Optional = Annotated[str | None, Form()]
api = APIRouter(prefix="/api")


@api.get("/methods")
async def methods(request: Request) -> dict[str, Any]:
    """The methods with their parameters' declarations, the palette and the upload limit."""
    return {
        "default": DEFAULT,
        "methods": catalogue(METHODS.values()),
        "palette": [colour(label) for label in range(1000)],
        "upload_bytes": request.app.state.uploads.limits.upload_bytes,
    }


@api.post("/split")
async def split(
    request: Request,
    file: UploadFile,
    method: Optional = None,
    chain: Optional = None,
    model: Optional = None,
    molecule: Annotated[str, Form()] = "rna",
    atom: Optional = None,
    parameters: Annotated[str, Form(description="A JSON object.")] = "{}",
) -> Response:
    """Split a file in one call. The answer is the document of `rnadomains split --format json`."""
    selection, chosen = Selection(chain, model, molecule, atom), get_method(method)
    try:
        given = {**json.loads(parameters)}
    except (ValueError, TypeError, RecursionError):
        raise ParameterError(
            'parameters must be a JSON object, such as {"seed": 1}', "parameters"
        ) from None
    checked = make_parameters(chosen, molecule, given).as_dict()
    upload = request.app.state.uploads.new(_shown_name(file))
    try:
        await _store(file, upload)
        return _json(
            await _work(request, tasks.split_file, upload, selection, chosen.name, checked)
        )
    finally:
        request.app.state.uploads.discard(upload)


@api.post("/uploads")
async def upload(
    request: Request,
    file: UploadFile | None = None,
    pdb_id: Optional = None,
    example: Annotated[bool, Form()] = False,
) -> Response:
    """Keep a file, a PDB entry or the example for further questions. Gives its id and chains."""
    if [bool(file), bool(pdb_id), example].count(True) != 1:
        raise Refusal(400, "send one of a file, a pdb_id or example=true")
    entry = (pdb_id or "").strip()
    new = request.app.state.uploads.new(_shown_name(file) if file else entry or tasks.EXAMPLE_NAME)
    try:
        if file:
            await _store(file, new)
        answer = await _work(
            request, tasks.open_upload, new, new.original if file else EXAMPLE if example else entry
        )
    except BaseException:
        request.app.state.uploads.discard(new)
        raise
    request.app.state.uploads.keep(new)
    return _json(answer)


@api.delete("/uploads/{key}", status_code=204)
async def forget(request: Request, key: str) -> None:
    """Delete an upload before it expires."""
    request.app.state.uploads.discard(request.app.state.uploads.get(key))


@api.post("/uploads/{key}/result")
async def result(request: Request, key: str, question: ResultRequest) -> Response:
    """The result's record, and the command that repeats the run."""
    return _json(await _ask(request, key, tasks.result, question))


@api.post("/uploads/{key}/view")
async def view(request: Request, key: str, question: ResultRequest) -> Response:
    """The chain for drawing: coordinates, sequence, contact map and principal components."""
    return _json(await _ask(request, key, tasks.view, question))


@api.post("/uploads/{key}/silhouettes")
async def silhouettes(request: Request, key: str, question: ResultRequest) -> Response:
    """The mean and per-residue silhouette."""
    return _json(await _ask(request, key, tasks.silhouettes, question))


@api.post("/uploads/{key}/scores")
async def scores(request: Request, key: str, question: Scoring) -> Response:
    """IoU, NDO, CSD, DBD and count against a reference."""
    return _json(await _ask(request, key, tasks.scores, question))


@api.post("/uploads/{key}/comparison")
async def comparison(request: Request, key: str, question: Comparing) -> Response:
    """The result beside other methods', as `rnadomains compare --format json` gives it."""
    return _json(await _ask(request, key, tasks.comparison, question))


@api.post("/uploads/{key}/download", response_class=Response)
async def download(request: Request, key: str, question: Download) -> Response:
    """A zip archive of what `--out` writes."""
    name = safe_stem(request.app.state.uploads.get(key).name) + "_edited" * bool(question.edits)
    headers = {"Content-Disposition": f'attachment; filename="{name}_domains.zip"'}
    return Response(
        await _ask(request, key, tasks.download, question), 200, headers, "application/zip"
    )


def _shown_name(file: UploadFile) -> str:
    return (file.filename or "structure")[-255:]


async def _store(file: UploadFile, upload: Upload) -> None:
    with upload.original.open("wb") as target:
        await asyncio.to_thread(shutil.copyfileobj, file.file, target)


async def _work(request: Request, function: Callable[..., T], *args: Any) -> T:
    """Closing the connection cancels the work."""

    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    return await request.app.state.workers.run(disconnected(), function, *args)


async def _ask(
    request: Request, key: str, function: Callable[..., T], question: ResultRequest
) -> T:
    return await _work(request, function, request.app.state.uploads.get(key), question)


def _json(text: str) -> Response:
    return Response(text, media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    """Every refusal has one form: {"message", "parameter"}."""
    if isinstance(error, ParameterError):
        error = Refusal(400, str(error), error.parameter)
    elif isinstance(error, HTTPException):
        error = Refusal(error.status_code, error.detail)
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = Refusal(422, f"{first['loc'][-1]}: {first['msg']}", str(first["loc"][-1]))
    assert isinstance(error, Refusal)
    return Response(json.dumps(error.body()), error.status, media_type="application/json")


def create_app(
    limits: Limits, workers: int | None = None, hosts: Iterable[str] = (), exposed: bool = False
) -> FastAPI:
    """`hosts` are further names to answer to; if `exposed`, any numeric address is fine too."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async def sweep() -> None:
            while True:
                await asyncio.sleep(min(60, limits.upload_seconds))
                app.state.uploads.expire()

        # One more than the cores, so that long jobs leave room for quick ones.
        app.state.workers = Workers(workers or min(core_count(), 7) + 1, limits)
        app.state.uploads = Uploads(limits)
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        app.state.workers.close()
        app.state.uploads.close()

    # FastAPI's own docs pages load their scripts from the internet; /openapi.json remains.
    app = FastAPI(
        title="rnadomains", version=VERSION, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.include_router(api)
    for path, page in (("/", app_page()), ("/help", help_page())):
        app.add_route(path, _serving(page), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=FRONTEND))
    for kind in (Refusal, ParameterError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, limits=limits, hosts=hosts, exposed=exposed)
    return app


def _serving(page: str) -> Callable[[Request], Any]:
    async def serve(request: Request) -> Response:
        return HTMLResponse(page)

    return serve
