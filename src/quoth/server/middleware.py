"""What every request passes before a route: forwarded addresses, CORS and the Host check."""

import logging
from functools import lru_cache
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from quoth.config.server import ServerSettings
from quoth.server.access import is_listed_origin, is_own_host
from quoth.server.errors import HttpError

log = logging.getLogger(__name__)

REQUEST_HEADERS = ("authorization", "x-quoth-credential", "mcp-protocol-version", "mcp-method", "mcp-name")


def with_middleware(app: ASGIApp, server: ServerSettings) -> Any:
    """Wraps the app. CORS goes outside all that can refuse, or a browser would report a refusal as an outage."""
    cors: Any = _Cors(_HostCheck(app, server), server)
    return ProxyHeadersMiddleware(cors, list(server.proxies))


class _Cors(CORSMiddleware):
    def __init__(self, app: ASGIApp, server: ServerSettings) -> None:
        super().__init__(
            app, allow_methods=("GET", "POST"), allow_headers=REQUEST_HEADERS, expose_headers=("Retry-After",)
        )
        self._server = server

    def is_allowed_origin(self, origin: str) -> bool:
        return is_listed_origin(origin, self._server)

    def preflight_response(self, request_headers: Headers) -> Any:
        if self.is_allowed_origin(request_headers["origin"]):
            return super().preflight_response(request_headers)
        _warn_once(
            f"A page at {request_headers['origin'][:100]!r} was refused. If it's yours, add it to server.origins."
        )
        return unlisted_origin().response()


def unlisted_origin() -> HttpError:
    return HttpError(403, "origin_not_allowed", "This site may not call the assistant. Add it to server.origins.")


@lru_cache(maxsize=256)
def _warn_once(message: str) -> None:
    """Logs a warning the first time that it comes up."""
    log.warning("%s", message)


class _HostCheck:
    def __init__(self, app: ASGIApp, server: ServerSettings) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        app = self._app
        # A load balancer's probe comes under whatever name the balancer has for this machine.
        checked = scope["type"] == "http" and scope["path"] != "/healthz"
        headers = Headers(scope=scope) if checked else Headers()
        if "x-forwarded-for" in headers and self._server.rate and not self._server.proxies:
            _warn_once("A request came through a proxy, whose readers share one rate limit. Set server.proxies.")
        if checked and not is_own_host(headers.get("host", ""), self._server):
            message = "This server doesn't answer to that host name. Add the name to server.hosts."
            app = HttpError(400, "host_not_allowed", message).response()
        await app(scope, receive, marked)
