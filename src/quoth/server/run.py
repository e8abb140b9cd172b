"""Listening, and stopping cleanly."""

import asyncio
import socket

import uvicorn

from quoth.config.server import ServerSettings
from quoth.core.errors import QuothError
from quoth.server.app import create_app
from quoth.server.middleware import with_middleware
from quoth.server.service import TurnService

KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep an idle connection, so that they never reuse one as it closes."""


def listen(server: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
    try:
        listener = socket.create_server((server.host, server.port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise QuothError(f"Can't listen on {server.host}:{server.port}: {cause}. Change --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class HttpServer(uvicorn.Server):
    def __init__(self, service: TurnService) -> None:
        self.service = service
        config = uvicorn.Config(
            with_middleware(create_app(service), service.settings.server),
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,  # It would hold readers' addresses.
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=int(service.settings.server.grace) + 3,
        )
        super().__init__(config)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            super().run(sockets)
        finally:
            self.service.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(self.service.settings.server.grace, self.service.abandon)
        await super().shutdown(sockets)
