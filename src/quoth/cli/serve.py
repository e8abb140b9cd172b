"""`quoth serve` and `quoth mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from quoth.cli.options import ConfigOption, IndexOption, NoVectorsOption
from quoth.cli.terminal import notice
from quoth.config import load_settings


def run_serve(
    docs: Annotated[list[Path] | None, Argument(help="Build or refresh the index from these docs first.")] = None,
    index: IndexOption = None,
    host: Annotated[str | None, Option(help="The address to listen on. By default 127.0.0.1.")] = None,
    port: Annotated[int | None, Option(help="By default 8000; 0 takes a free one.")] = None,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Serve the chat page, the widget, the HTTP API and the dashboard."""
    from quoth.cli.index import index_docs
    from quoth.server.desk import Desk
    from quoth.server.run import HttpServer, address, listen

    server = {key: value for key, value in {"host": host, "port": port}.items() if value is not None}
    settings = load_settings(config, index=index, vectors=False if no_vectors else None, server=server)
    if docs:
        index_docs(settings, docs, quiet=True)
    with listen(settings.server) as listener:
        http = HttpServer(Desk(settings))
        notice(f"Serving on {address(listener)}")
        http.run([listener])
