"""The routes under /v1."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, StrictBool, ValidationError
from pydantic.json_schema import models_json_schema
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import JSONResponse, Response

from quoth import web
from quoth.core.answer import Status
from quoth.core.inputs import first_fault
from quoth.core.request import AskRequest, Text
from quoth.server.access import client_of, may_ask
from quoth.server.errors import NO_STORE, HttpError, Problem
from quoth.server.pages import RenderedPage, render_page
from quoth.server.service import LoggedAnswer, TurnService

BODY_BYTES = 1 << 20
BODY_SECONDS = 30
COMMENT_CHARS = 4000
SCHEMA = "#/components/schemas/{model}"
Body = TypeVar("Body", bound=BaseModel)


class Feedback(BaseModel):
    id: str
    helpful: StrictBool
    comment: Annotated[Text, Field(max_length=COMMENT_CHARS)] | None = None


async def read_body(request: Request, model: type[Body], service: TurnService) -> Body:
    # A page on any site can post text or a form without asking first; only JSON has to pass CORS.
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "origin" in request.headers and kind != "application/json":
        raise HttpError(415, "invalid_request", "Send the body with Content-Type: application/json.")
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > BODY_BYTES:
                    raise service.http_error(413, "too_large", limit=f"{BODY_BYTES:,}")
        return model.model_validate(json.loads(body))
    except TimeoutError:
        raise HttpError(408, "invalid_request", f"The body took over {BODY_SECONDS} s to arrive. Try again.") from None
    except ValidationError as error:
        raise HttpError(422, "invalid_request", f"{first_fault(error, 'the body')}.") from None
    except (ValueError, RecursionError):
        raise HttpError(400, "invalid_request", "The body isn't JSON. Send one JSON object.") from None


def body_schemas() -> dict[str, Any]:
    """The request bodies' schemas for OpenAPI, which FastAPI can't find since `read_body` reads the bodies."""
    _, schemas = models_json_schema([(AskRequest, "validation"), (Feedback, "validation")], ref_template=SCHEMA)
    return dict(schemas["$defs"])


def _request_body(model: type[BaseModel], **more: object) -> dict[str, Any]:
    schema = {"$ref": SCHEMA.format(model=model.__name__)}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}, **more}


def api_routes(service: TurnService) -> APIRouter:
    router = APIRouter(prefix="/v1", responses={"default": {"model": Problem, "description": "An error"}})
    events = {"description": "The answer, or `status` events and then `done`", "content": {"text/event-stream": {}}}
    header = {"name": "X-Quoth-Credential", "in": "header", "schema": {"type": "string"}}

    @router.post(
        "/ask",
        summary="Answer a question",
        response_model=LoggedAnswer,
        responses={200: events},
        openapi_extra=_request_body(AskRequest, parameters=[header]),
    )
    async def ask(request: Request) -> Response:
        await service.admit(request, "ask")
        asked = await read_body(request, AskRequest, service)
        credential = request.headers.get("x-quoth-credential")
        if "text/event-stream" in request.headers.get("accept", "").lower():
            return _event_stream(service, asked, credential, client_of(request))
        return await _json_answer(service, service.ask(asked, credential, client=client_of(request)), request)

    @router.post("/feedback", summary="Say whether an answer helped", openapi_extra=_request_body(Feedback))
    async def feedback(request: Request) -> Response:
        await service.admit(request, "feedback")
        given = await read_body(request, Feedback, service)
        await service.feedback(given.id, given.helpful, given.comment or "")
        return JSONResponse({"ok": True})

    @router.get("/page", summary="A page of the docs, from the index", response_model=RenderedPage)
    async def page(request: Request, address: str = "") -> Response:
        await service.admit(request, "ask")
        rendering = service.queue(
            lambda assistant: asyncio.to_thread(render_page, assistant.index, address), client_of(request)
        )
        await asyncio.wait([rendering])
        if not (rendered := service.result(rendering)):
            raise service.http_error(404, "no_page")
        return JSONResponse(rendered.model_dump(), headers=NO_STORE)

    @router.get("/config", summary="What the widget shows")
    async def config(request: Request) -> Response:
        assistant, is_reader = service.assistant, may_ask(request.headers, service.settings.server)
        # Rehearsed questions tell what the docs hold, so they are only for those who may ask.
        starters = await asyncio.to_thread(lambda: assistant.starters) if is_reader else []
        own = {"prompts": assistant.prompts() if is_reader else {}, "feedback": service.logs}
        return JSONResponse(web.widget_config(service.settings, starters) | own, headers=NO_STORE)

    return router


async def _json_answer(service: TurnService, turn: asyncio.Task[LoggedAnswer], request: Request) -> Response:
    # With the body read, the only message left to receive is that the reader has gone.
    gone = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([turn, gone], return_when=asyncio.FIRST_COMPLETED)
        if not turn.done():
            return Response(status_code=499)
        return JSONResponse(service.result(turn).to_dict(), headers=NO_STORE)
    finally:
        turn.cancel()
        gone.cancel()


def _event_stream(service: TurnService, ask: AskRequest, credential: str | None, client: str) -> Response:
    statuses: asyncio.Queue[Status | None] = asyncio.Queue()
    turn = service.ask(ask, credential, statuses.put_nowait, client=client)
    turn.add_done_callback(lambda _: statuses.put_nowait(None))

    async def events() -> AsyncIterator[ServerSentEvent]:
        try:
            # Some proxies hold the headers back until the body starts.
            yield ServerSentEvent(comment="open", sep="\n")
            while status := await statuses.get():
                yield _event("status", status.to_dict())
            yield _event("done", service.result(turn).to_dict())
        except HttpError as failure:
            service.metrics.errors.labels(failure.problem.error).inc()
            yield _event("error", failure.problem.model_dump())
        finally:
            turn.cancel()

    async def on_disconnect(_: object) -> None:
        turn.cancel()

    return EventSourceResponse(
        events(),
        headers={"Cache-Control": "no-cache, no-transform"},
        sep="\n",
        ping=min(service.settings.server.heartbeat, 20),  # The widget gives up after 25 s of silence.
        send_timeout=BODY_SECONDS,
        client_close_handler_callable=on_disconnect,
        shutdown_grace_period=service.settings.server.grace + 5,
    )


def _event(name: str, data: dict[str, Any]) -> ServerSentEvent:
    return ServerSentEvent(json.dumps(data), event=name, sep="\n")
