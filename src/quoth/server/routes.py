"""The routes under /v1."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, StrictBool, ValidationError
from pydantic.json_schema import models_json_schema
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.responses import JSONResponse, Response

from quoth import web
from quoth.core.answer import Answer, Status
from quoth.core.turn import AskRequest, Text
from quoth.server.access import client_of, may_ask
from quoth.server.errors import HttpError, Problem
from quoth.server.service import Answered, TurnService

BODY_BYTES = 1 << 20
BODY_SECONDS = 30
COMMENT_CHARS = 4000
NO_STORE = {"Cache-Control": "no-store"}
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
                    raise service.refusal(413, "too_large", limit=f"{BODY_BYTES:,}")
        return model.model_validate(json.loads(body))
    except TimeoutError:
        raise HttpError(408, "invalid_request", f"The body took over {BODY_SECONDS} s to arrive. Try again.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the body"
        raise HttpError(422, "invalid_request", f"{place}: {fault['msg'].removeprefix('Value error, ')}.") from None
    except (ValueError, RecursionError):
        raise HttpError(400, "invalid_request", "The body isn't JSON. Send one JSON object.") from None


@dataclass(frozen=True)
class LoggedAnswer(Answer):
    """An answer, with the id that feedback on it takes."""

    id: str = field(kw_only=True)


def body_schemas() -> dict[str, Any]:
    """Bodies are read by `read_body`, under its limits, so FastAPI has to be told of them."""
    _, schemas = models_json_schema([(AskRequest, "validation"), (Feedback, "validation")], ref_template=SCHEMA)
    return dict(schemas["$defs"])


def _takes(model: type[BaseModel], **more: object) -> dict[str, Any]:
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
        openapi_extra=_takes(AskRequest, parameters=[header]),
    )
    async def ask(request: Request) -> Response:
        await service.admit(request, "ask")
        asked = await read_body(request, AskRequest, service)
        credential = request.headers.get("x-quoth-credential")
        if "text/event-stream" in request.headers.get("accept", "").lower():
            return _streamed(service, asked, credential, client_of(request))
        return await _whole(service, service.ask(asked, credential, client=client_of(request)), request)

    @router.post("/feedback", summary="Say whether an answer helped", openapi_extra=_takes(Feedback))
    async def feedback(request: Request) -> Response:
        await service.admit(request, "feedback")
        given = await read_body(request, Feedback, service)
        await service.feedback(given.id, given.helpful, given.comment or "")
        return JSONResponse({"ok": True})

    @router.get("/config", summary="What the widget shows")
    async def config(request: Request) -> Response:
        prompts = service.assistant.prompts() if may_ask(request.headers, service.settings.server) else {}
        own = {"prompts": prompts, "feedback": service.logs}
        return JSONResponse(web.widget_config(service.settings) | own, headers=NO_STORE)

    return router


async def _whole(service: TurnService, turn: asyncio.Task[Answered], request: Request) -> Response:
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


def _streamed(service: TurnService, ask: AskRequest, credential: str | None, client: str) -> Response:
    statuses: asyncio.Queue[Status | None] = asyncio.Queue()
    turn = service.ask(ask, credential, statuses.put_nowait, client=client)
    turn.add_done_callback(lambda _: statuses.put_nowait(None))

    async def events() -> AsyncIterator[ServerSentEvent]:
        try:
            # Some proxies hold the headers back until the body starts.
            yield ServerSentEvent(comment="open", sep="\n")
            while status := await statuses.get():
                yield _event("status", vars(status))
            yield _event("done", service.result(turn).to_dict())
        except HttpError as refusal:
            service.metrics.errors.labels(refusal.problem.error).inc()
            yield _event("error", refusal.problem.model_dump())
        finally:
            turn.cancel()

    async def left(_: object) -> None:
        turn.cancel()

    return EventSourceResponse(
        events(),
        headers={"Cache-Control": "no-cache, no-transform"},
        sep="\n",
        ping=min(service.settings.server.heartbeat, 20),  # The widget gives up after 25 s of silence.
        send_timeout=BODY_SECONDS,
        client_close_handler_callable=left,
        shutdown_grace_period=service.settings.server.grace + 5,
    )


def _event(name: str, data: dict[str, Any]) -> ServerSentEvent:
    return ServerSentEvent(json.dumps(data), event=name, sep="\n")
