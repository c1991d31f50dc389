"""The app: its pages, its API and what every request passes through."""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from string import Template
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ..errors import ParameterError
from ..export.frontend import FRONTEND
from ..export.pages import app_page, help_page, prose_page
from ..parallel import core_count
from ..version import VERSION
from .guard import Guard
from .limits import Limits, Refusal
from .routes import api
from .uploads import Uploads
from .workers import Workers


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
    app.add_route("/api", _api_page, include_in_schema=False)
    # Windows takes these from its registry, where other programs leave wrong ones.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=FRONTEND))
    for kind in (Refusal, ParameterError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Guard, limits=limits, hosts=hosts, exposed=exposed)
    return app


async def _api_page(request: Request) -> Response:
    routes = "\n".join(
        f"| `{verb.upper()} {path}` | {about['description']} |"
        for path, verbs in request.app.openapi()["paths"].items()
        for verb, about in verbs.items()
    )
    text = Template((FRONTEND / "api.md").read_text("utf-8"))
    address = str(request.base_url).rstrip("/")
    return HTMLResponse(
        prose_page("rnadomains API", text.substitute(address=address, routes=routes))
    )


def _serving(page: str) -> Callable[[Request], Any]:
    async def serve(request: Request) -> Response:
        return HTMLResponse(page)

    return serve
