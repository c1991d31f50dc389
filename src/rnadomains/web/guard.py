"""Checks on every request, before any of it is read."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .limits import Limits, Refusal

_FORM_OVERHEAD = 65_536
_HEADERS = {
    # Mol* compiles code at run time and styles its elements inline.
    "Content-Security-Policy": "default-src 'self' data: blob:; script-src 'self' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard:
    """Refuses foreign hosts and origins, which is how another site would reach a local server."""

    def __init__(self, app: ASGIApp, limits: Limits, hosts: Iterable[str], exposed: bool) -> None:
        self.app, self.limits, self.exposed = app, limits, exposed
        self.named = {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        is_form = headers.get("content-type", "").startswith("multipart/")
        limit = self.limits.upload_bytes if is_form else self.limits.request_bytes
        too_large = (
            f"the upload is larger than {limit / 1e6:g} MB; gzip the file, or use the command line"
        )
        left = limit + _FORM_OVERHEAD * is_form

        async def counted() -> Message:
            nonlocal left
            message = await receive()
            left -= len(message.get("body", b""))
            if left < 0:
                raise HTTPException(413, too_large)
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._foreign(headers)
        if not refusal and int(headers.get("content-length", 0)) > left:
            refusal = Refusal(413, too_large)
        answer = JSONResponse(refusal.body(), refusal.status) if refusal else self.app
        await answer(scope, counted, secured)

    def _foreign(self, headers: Headers) -> Refusal | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(_hostname(f"//{host}")):
            return Refusal(403, "this server does not answer to that host name; see --allow-host")
        own_page = origin is None or origin.lower().partition("://")[2] == host
        if not own_page and _hostname(str(origin)) not in self.named:
            return Refusal(403, "requests from other sites are refused")
        return None

    def _is_ours(self, name: str) -> bool:
        try:
            # Unlike a name, an address cannot be made to point here by someone else.
            return ipaddress.ip_address(name).is_loopback or self.exposed
        except ValueError:
            return name == "localhost" or name in self.named


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
