"""The dashboard's routes that change something: labels, mends and dismissals."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from sqlalchemy import Connection
from starlette.responses import JSONResponse, Response

from quoth.core.request import QUESTION_CHARS, Text
from quoth.language.wording import wording_key
from quoth.server.errors import NO_STORE, HttpError
from quoth.server.gaps import MOST_WORDINGS, REPORT_SECONDS
from quoth.server.mending import naming
from quoth.server.recheck import Budget
from quoth.server.regressions import progress, review
from quoth.server.routes import read_body
from quoth.server.section_search import find_sections
from quoth.server.service import TurnService
from quoth.server.turn_log import is_follow_up
from quoth.store import cases, labels
from quoth.store.labels import Label

MOST_IDS = 20
MOST_SECTIONS = 10
QUICK_SECONDS, PATIENT_SECONDS = 0.1, 3
"""For embedding and asking again: in a request that the owner waits for, and in those that follow it."""


class SectionName(BaseModel):
    page: Text
    url: Text
    heading: Text
    digest: Annotated[str, Field(pattern="^[0-9a-f]{12}$")]


class LabelBody(BaseModel):
    ids: Annotated[list[Annotated[str, Field(pattern="^[0-9a-f]{32}$")]], Field(min_length=1, max_length=MOST_IDS)]
    verdict: labels.Verdict | None
    """None takes the label off."""
    sections: Annotated[list[SectionName], Field(max_length=MOST_SECTIONS)] = []


class DismissBody(BaseModel):
    shelf: labels.Shelf
    wordings: Annotated[
        list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]], Field(min_length=1, max_length=MOST_WORDINGS)
    ]
    dismissed: bool


def budget_for(patient: bool) -> Budget:
    return Budget(PATIENT_SECONDS if patient else QUICK_SECONDS)


def uncached(value: dict[str, Any]) -> Response:
    return JSONResponse(value, headers=NO_STORE)


def label_routes(service: TurnService) -> APIRouter:
    router, reviewing = APIRouter(), asyncio.Lock()

    @router.get("/sections")
    async def sections(text: Annotated[str, Query(max_length=QUESTION_CHARS)] = "") -> Response:
        return uncached({"sections": await asyncio.to_thread(find_sections, service.assistant.lookup, text)})

    @router.post("/label")
    async def label(request: Request) -> Response:
        given = await read_body(request, LabelBody, service)
        return uncached({"labels": await asyncio.to_thread(_label, service, given)})

    @router.get("/labels")
    async def every_label(patient: bool = False) -> Response:
        async with reviewing:  # One at a time, since readers' turns need the same threads.
            return uncached(await asyncio.to_thread(_every_label, service, budget_for(patient)))

    @router.post("/dismiss")
    async def dismiss(request: Request) -> Response:
        await service.database.run_async(
            partial(labels.dismiss, **dict(await read_body(request, DismissBody, service)))
        )
        return uncached({"ok": True})

    @router.get("/cases.jsonl")
    async def labelled() -> Response:
        found = await service.database.run_async(cases.labelled, REPORT_SECONDS)
        return Response(cases.as_lines(found), headers=NO_STORE, media_type="application/jsonl")

    return router


def _label(service: TurnService, given: LabelBody) -> list[Label]:
    """Labels the questions, puts the labels in force here, and notes what readers now get."""
    sections = _current_sections(service, given) if given.verdict == "answer" else []

    def write(log: Connection) -> list[Label]:
        turns = labels.questions_of(log, given.ids)
        if len(turns) < len(set(given.ids)):
            raise HttpError(404, "not_found", "The log has no question by that id. Reload the page.")
        if given.verdict is None:
            for turn in turns:
                labels.unlabel(log, wording_key(turn["question"]))
            return []
        if any(map(is_follow_up, turns)):
            raise HttpError(422, "follow_up", "A follow-up can't be labelled: the log doesn't keep what it followed.")
        labels.drop_cached_answers(log, [turn["question"] for turn in turns])
        distinct = {wording_key(turn["question"]): turn for turn in turns}
        return [labels.label(log, turn, given.verdict, sections) for turn in distinct.values()]

    written = service.database.run(write, REPORT_SECONDS)
    service.follow_labels()
    return _reviewed(service, written, Budget())


def _current_sections(service: TurnService, given: LabelBody) -> list[dict[str, str]]:
    finder = service.rechecker.finder
    found = [finder.find(section.model_dump()) for section in given.sections]
    if not found:
        raise HttpError(422, "invalid_request", "Name the section that answers it.")
    if any(each.state != "current" for each in found):
        raise HttpError(409, "section_changed", "That section has changed since it was listed. Search for it again.")
    numbers = dict.fromkeys(each.number for each in found if each.number is not None)
    return [naming(finder.index.section(number)) for number in numbers]


def _reviewed(service: TurnService, some: list[Label], budget: Budget) -> list[Label]:
    reviewed, risen = review(some, service.rechecker, budget)
    if risen:
        service.database.run(partial(labels.record_best, labels=risen), REPORT_SECONDS)
    return reviewed


def _every_label(service: TurnService, budget: Budget) -> dict[str, Any]:
    service.follow_labels()
    every = list(service.database.run(labels.current_labels, REPORT_SECONDS).values())[::-1]
    return {
        "labels": _reviewed(service, every, budget),
        "progress": progress(every, service.assistant.lookup),
        "unfinished": budget.ran_out,
    }
