"""The HTTP application."""

from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from quoth import web
from quoth.server.api import NO_STORE, api_routes
from quoth.server.desk import Desk
from quoth.server.files import File, widget_files
from quoth.server.refusal import Refusal


def create_app(desk: Desk) -> FastAPI:
    # No redirect and no absolute address is ever sent, so the server needn't know the sub-path that it is under.
    app = FastAPI(title="Quoth", version=version("quoth"), docs_url=None, redoc_url=None, redirect_slashes=False)
    app.include_router(api_routes(desk))

    @app.get("/healthz", summary="Whether this replica can answer")
    async def health() -> Response:
        return JSONResponse({"status": "ok", "index": desk.assistant.index.version}, headers=NO_STORE)

    @app.get("/metrics", summary="Prometheus metrics", response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(desk.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def refuse(_: Request, error: Exception) -> Response:
        refusal = _as_refusal(error, desk)
        desk.metrics.errors.labels(refusal.problem.error).inc()
        response = refusal.response()
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (Refusal, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, refuse)
    app.router.routes += [_file_route(path, file) for path, file in widget_files(web.bundle()).items()]
    return app


def _file_route(path: str, file: File) -> Route:
    async def send(request: Request) -> Response:
        return file.response(request)

    return Route(f"/{path}", send)


def _as_refusal(error: Exception, desk: Desk) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        return Refusal(status.value, status.name.lower(), f"{status.phrase}. The routes are listed in openapi.json.")
    if isinstance(error, ClientDisconnect):
        return Refusal(400, "invalid_request", "The body was cut short. Try again.")
    return desk.refusal(500, "internal")
