"""The assistant as tools for coding agents, by the Model Context Protocol."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from pydantic import Field
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from quoth.core.errors import UsageError
from quoth.core.request import QUESTION_CHARS, HistoryMessage, parse_request
from quoth.server import docs_tools
from quoth.server.access import client_of, is_listed_origin
from quoth.server.errors import HttpError
from quoth.server.middleware import unlisted_origin
from quoth.server.routes import BODY_BYTES
from quoth.server.service import TurnService
from quoth.understand.admission import why_blocked

T = TypeVar("T")

READ_ONLY = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
FOR_AGENTS = ("outcome", "reason", "text", "suggestions", "choices", "state", "partial", "confidence", "notices")
SOURCE_FIELDS = ("page", "url", "title", "heading", "quote", "match")


def create_mcp(service: TurnService) -> MCPServer:
    def text_of(key: str) -> str:
        return service.strings(f"mcp.{key}")

    server: MCPServer = MCPServer(
        "quoth", instructions=text_of("instructions"), version=version("quoth"), log_level=None
    )

    async def finished(task: asyncio.Task[T]) -> T:
        try:
            await asyncio.wait([task])
            return service.result(task)
        finally:
            task.cancel()

    @server.tool(description=text_of("ask"), annotations=READ_ONLY)
    async def ask(
        question: str,
        context: Context[Any, Any],
        scope: list[str] | None = None,
        history: list[HistoryMessage] | None = None,
        state: str | None = None,
        escalate: bool = False,
        page: str | None = None,
    ) -> dict[str, Any]:
        with _as_tool_error():
            fields = {"question": question, "scope": scope, "page": page, "history": history, "state": state}
            asked = parse_request(fields | {"escalate": escalate})
            credential = (context.headers or {}).get("x-quoth-credential")
            answered = await finished(service.ask(asked, credential, channel="mcp", client=_client(context)))
        whole = answered.to_dict()
        sources = [{key: source[key] for key in SOURCE_FIELDS} for source in whole["sources"]]
        return {key: whole[key] for key in ("id", *FOR_AGENTS, "calibrated")} | {"sources": sources}

    @server.tool(description=text_of("search"), annotations=READ_ONLY)
    async def search(
        query: str,
        context: Context[Any, Any],
        scope: list[str] | None = None,
        limit: Annotated[int, Field(ge=1, le=8)] = 5,
        page: str | None = None,
    ) -> docs_tools.SearchHits:
        with _as_tool_error():
            asked = parse_request({"question": query, "scope": scope, "page": page})
            if reason := why_blocked(asked):
                raise UsageError(service.strings(f"answer.{reason}", limit=QUESTION_CHARS))
            if not query.strip():
                raise UsageError("The query is empty. Write one.")
            run = partial(docs_tools.search, ask=asked, limit=limit)
            return await finished(service.queue(lambda assistant: asyncio.to_thread(run, assistant), _client(context)))

    @server.tool(description=text_of("read_section"), annotations=READ_ONLY)
    async def read_section(address: str, offset: Annotated[int, Field(ge=0)] = 0) -> docs_tools.PageText:
        with _as_tool_error():
            return await asyncio.to_thread(docs_tools.read, service.assistant.index, address, offset)

    return server


def _client(context: Context[Any, Any]) -> str:
    """Who is asking. Over stdio there is only one client, which has no name."""
    request = context.request_context.request
    return client_of(request) if isinstance(request, Request) else ""


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except (HttpError, UsageError) as error:
        raise ToolError(str(error)) from None


class McpEndpoint:
    """The ASGI app at /mcp. It keeps no session, so any replica can take any request."""

    def __init__(self, service: TurnService) -> None:
        self._service = service
        server = create_mcp(service)
        self._app = server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            max_request_body_size=BODY_BYTES,
            # Host and Origin are checked by the server's own settings.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self.running: Callable[[], Any] = server.session_manager.run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        origin = request.headers.get("origin")
        if origin is not None and not is_listed_origin(origin, self._service.settings.server):
            raise unlisted_origin()
        await self._service.admit(request, "ask")
        await self._app(scope, receive, send)
