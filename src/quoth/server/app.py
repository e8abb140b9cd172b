"""The HTTP application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from http import HTTPStatus
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from types import ModuleType

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from quoth import web
from quoth.core.errors import UsageError
from quoth.core.extras import how_to_add
from quoth.server.access import require_access_rule
from quoth.server.dashboard_routes import dashboard_routes
from quoth.server.errors import NO_STORE, HttpError
from quoth.server.maintenance import maintenance
from quoth.server.routes import api_routes, body_schemas
from quoth.server.service import TurnService
from quoth.server.static_files import widget_files


def create_app(service: TurnService) -> FastAPI:
    require_access_rule(service.settings)
    mcp = import_mcp().McpEndpoint(service) if service.settings.server.mcp else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with maintenance(service), mcp.running() if mcp else nullcontext():
            yield

    # No absolute address is ever sent, so the server needn't know the sub-path that it is under.
    app = FastAPI(
        title="Quoth",
        version=version("quoth"),
        servers=[{"url": "."}],
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    if mcp:
        app.router.routes.append(Route("/mcp", mcp, methods=["POST"]))
    app.include_router(api_routes(service))
    app.include_router(dashboard_routes(service))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", summary="Whether this replica can answer")
    async def health() -> Response:
        return JSONResponse({"status": "ok", "index": service.assistant.index.version}, headers=NO_STORE)

    @app.get("/metrics", summary="Prometheus metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def on_error(_: Request, error: Exception) -> Response:
        failure = _as_http_error(error, service)
        service.metrics.errors.labels(failure.problem.error).inc()
        response = failure.response()
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (HttpError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, on_error)
    for path, file in widget_files(web.bundle(service.settings)).items():
        app.router.routes.append(Route(f"/{path}", file.response))
    app.openapi()["components"]["schemas"] |= body_schemas()
    return app


def import_mcp() -> ModuleType:
    if not find_spec("mcp"):
        raise UsageError(f"MCP needs the mcp extra. Run {how_to_add('mcp')}.")
    return import_module("quoth.server.mcp")


def _as_http_error(error: Exception, service: TurnService) -> HttpError:
    if isinstance(error, HttpError):
        return error
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        return HttpError(status.value, status.name.lower(), f"{status.phrase}. The routes are listed in openapi.json.")
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return HttpError(422, "invalid_request", f"{fault['loc'][-1]}: {fault['msg']}.")
    if isinstance(error, ClientDisconnect):
        return HttpError(400, "invalid_request", "The body was cut short. Try again.")
    return service.http_error(500, "internal")
