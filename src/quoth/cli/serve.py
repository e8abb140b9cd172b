"""`quoth serve` and `quoth mcp`."""

import asyncio
import logging
import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from quoth.cli.options import ConfigOption, DocsArgument, IndexOption, NoVectorsOption
from quoth.cli.terminal import notice
from quoth.config import Settings, load_settings
from quoth.core.errors import UsageError

Host = Annotated[str | None, Option(help="The address to listen on. By default 127.0.0.1.")]
Port = Annotated[int | None, Option(help="By default 8000; 0 takes a free one.")]


def run_serve(
    docs: DocsArgument = None,
    index: IndexOption = None,
    host: Host = None,
    port: Port = None,
    origin: Annotated[list[str] | None, Option(metavar="URL", help="A site whose pages may use the widget.")] = None,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Serve the chat page, the widget, the HTTP API and the dashboard."""
    _serve(_settings(config, index, no_vectors, host=host, port=port, origins=origin or None), docs or [])


def run_mcp(
    docs: DocsArgument = None,
    index: IndexOption = None,
    http: Annotated[bool, Option("--http", help="Run the server, with MCP at /mcp.")] = False,
    host: Host = None,
    port: Port = None,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Offer the docs to coding agents, on standard input and output or over HTTP."""
    from quoth.cli.index import index_if_due
    from quoth.server.app import import_mcp
    from quoth.server.maintenance import maintenance
    from quoth.server.service import TurnService

    if not http and (host or port is not None):
        raise UsageError("--host and --port are for MCP over HTTP. Add --http.")
    create_mcp = import_mcp().create_mcp
    settings = _settings(config, index, no_vectors, host=host, port=port, mcp=True)
    if http:
        _serve(settings, docs or [])
        return
    index_if_due(settings, docs or [])

    async def converse(service: TurnService) -> None:
        async with maintenance(service):
            await create_mcp(service).run_stdio_async()

    # An agent starts this in whatever project it works on, where no database is wanted.
    with closing(TurnService(settings, in_memory=True)) as service, suppress(KeyboardInterrupt):
        asyncio.run(converse(service))


def _settings(config: Path | None, index: str | None, no_vectors: bool, **server: Any) -> Settings:
    given = {key: value for key, value in server.items() if value is not None}
    return load_settings(config, index=index, vectors=False if no_vectors else None, server=given)


def _serve(settings: Settings, docs: list[str]) -> None:
    from quoth.cli.index import index_if_due
    from quoth.server.access import require_access_rule
    from quoth.server.run import HttpServer, address, listen
    from quoth.server.service import TurnService

    require_access_rule(settings)
    index_if_due(settings, docs)
    logging.getLogger("quoth.server").setLevel(logging.INFO)
    service = TurnService(settings)
    server = HttpServer(service)
    with listen(settings.server) as listener:
        url = address(listener)
        admin = f"{url}/admin" if settings.server.admin_token else "closed until QUOTH_SERVER_ADMIN_TOKEN is set"
        lines = [
            f"Serving on {url}",
            f'  Widget: <script src="{url}/quoth.js" defer></script>',
            f"  Dashboard: {admin}",
        ]
        # Once it has stopped, uvicorn sends itself the signal again, which would end the process before the log is in.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        notice("\n".join([*lines, f"  MCP: {url}/mcp"] if settings.server.mcp else lines))
        server.run([listener])
