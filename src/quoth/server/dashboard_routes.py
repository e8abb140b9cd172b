"""The owner's dashboard: a page that holds no data, and the routes that it reads with the owner's token."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from quoth.core.answer import Outcome
from quoth.core.request import Text
from quoth.server.access import has_bearer_token
from quoth.server.errors import NO_STORE, HttpError
from quoth.server.gaps import REPORT_SECONDS, Gaps, as_csv, find_gaps
from quoth.server.routes import read_body
from quoth.server.service import TurnService
from quoth.server.static_files import REVALIDATE, File
from quoth.store import cases, reports, tables
from quoth.store.database import Unavailable

FOLDER = Path(__file__).parent / "dashboard"
PAGE_SIZE = 20
GAPS_SHOWN = 200
POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


class PeriodQuery(BaseModel):
    days: int = Field(7, ge=1, le=366)
    zone: int = Field(0, ge=-840, le=840)
    """The owner's minutes east of UTC, so that a day starts at their midnight."""

    def steps(self) -> tuple[int, int, int]:
        """The start, the length of a step, and the number of steps. The last one is under way."""
        step, count = (tables.HOUR, 24) if self.days == 1 else (tables.DAY, self.days)
        now = tables.now()
        return now - (now + self.zone * 60_000) % step - (count - 1) * step, step, count


class TurnsQuery(PeriodQuery):
    outcome: Outcome | None = None
    helpful: bool | None = None
    text: str = Field("", max_length=200)
    after_at: int | None = Field(None, ge=0, lt=1 << 62)
    after_id: str = ""


class LabelBody(BaseModel):
    id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    verdict: cases.Verdict | None
    """None takes the label off."""
    pages: Annotated[list[Text], Field(max_length=20)] = []


def dashboard_routes(service: TurnService) -> APIRouter:
    router = APIRouter(prefix="/admin", include_in_schema=False)
    files = {path.name: File(path.name, path.read_bytes(), POLICY | REVALIDATE) for path in FOLDER.glob("*.*")}

    @router.get("")
    async def page(request: Request) -> Response:
        if not service.settings.server.admin_token:
            return HTMLResponse(files["closed.html"].content, 403, POLICY | NO_STORE)
        return await files["index.html"].response(request)

    @router.get("/")
    async def without_slash() -> Response:
        return RedirectResponse("../admin")

    @router.get("/{name}")
    async def asset(name: str, request: Request) -> Response:
        if name not in files or name.endswith(".html"):
            raise HttpError(404, "not_found", "The dashboard has no such file.")
        return await files[name].response(request)

    async def owner_only(request: Request) -> AsyncIterator[None]:
        if not (token := service.settings.server.admin_token):
            raise HttpError(403, "dashboard_closed", "The dashboard is closed. Set QUOTH_SERVER_ADMIN_TOKEN.")
        await service.limit(request, "admin")
        if not has_bearer_token(request.headers, [token]):
            raise HttpError(401, "unauthorized", "That isn't the dashboard's token. Use server.admin_token.")
        if not service.uses_database:
            raise HttpError(404, "log_off", "This server keeps no log. Set log.enabled = true.")
        try:
            yield
        except Unavailable as error:
            raise HttpError(503, "database", str(error)) from None

    for routes in (_reports(service), _labels(service)):
        router.include_router(routes, prefix="/api", dependencies=[Depends(owner_only)])
    return router


def _reports(service: TurnService) -> APIRouter:
    router, grouping = APIRouter(), asyncio.Lock()

    async def grouped(period: PeriodQuery) -> Gaps:
        # One at a time, since readers' turns need the same threads.
        async with grouping:
            index, since = service.assistant.index, period.steps()[0]
            return await asyncio.to_thread(find_gaps, service.database, index, service.settings, since)

    @router.get("/overview")
    async def overview(period: Annotated[PeriodQuery, Query()]) -> Response:
        steps = period.steps()
        found = await service.database.run_async(lambda log: reports.overview(log, *steps), REPORT_SECONDS)
        own = {"logs": service.logs, "lost": service.log_writer.lost, "docs_url": service.settings.widget.docs_url}
        return _json(found | own)

    @router.get("/turns")
    async def turns(search: Annotated[TurnsQuery, Query()]) -> Response:
        after = None if search.after_at is None else (search.after_at, search.after_id)
        wanted = reports.Filter(search.steps()[0], search.outcome, search.helpful, search.text.strip(), after)
        read = partial(reports.logged_turns, wanted=wanted, limit=PAGE_SIZE + 1)
        found = await service.database.run_async(read, REPORT_SECONDS)
        return _json({"turns": found[:PAGE_SIZE], "more": len(found) > PAGE_SIZE})

    @router.get("/gaps")
    async def gaps(period: Annotated[PeriodQuery, Query()]) -> Response:
        found = await grouped(period)
        if len(found.gaps) > GAPS_SHOWN:
            found.notices.append(f"The first {GAPS_SHOWN} of {len(found.gaps):,} gaps are listed. The CSV has all.")
        return _json({"gaps": list(map(asdict, found.gaps[:GAPS_SHOWN])), "notices": found.notices})

    @router.get("/gaps.csv")
    async def gaps_csv(period: Annotated[PeriodQuery, Query()]) -> Response:
        return Response(as_csv((await grouped(period)).gaps), headers=NO_STORE, media_type="text/csv")

    return router


def _labels(service: TurnService) -> APIRouter:
    router = APIRouter()

    @router.get("/pages")
    async def pages(text: Annotated[str, Query(max_length=200)] = "") -> Response:
        names = (name for name, *_ in service.assistant.index.pages if text.casefold() in name.casefold())
        return _json({"pages": list(islice(names, PAGE_SIZE))})

    @router.post("/label")
    async def label(request: Request) -> Response:
        given = await read_body(request, LabelBody, service)
        if given.verdict is None:
            await service.database.run_async(partial(cases.unlabel, turn=given.id))
            return _json({"expect": None, "kind": None, "pages": None})
        has_pages = given.pages and all(map(service.assistant.index.page_sections, given.pages))
        if given.verdict == "answer" and not has_pages:
            raise HttpError(422, "invalid_request", "The docs have no such page. Pick one from the list.")
        write = partial(cases.label, turn=given.id, verdict=given.verdict, pages=given.pages)
        if not (stored := await service.database.run_async(write)):
            raise HttpError(404, "not_found", "The log has no question by that id. Reload the page.")
        return _json(stored)

    @router.get("/cases.jsonl")
    async def labelled() -> Response:
        found = await service.database.run_async(cases.labelled, REPORT_SECONDS)
        return Response(cases.as_lines(found), headers=NO_STORE, media_type="application/jsonl")

    return router


def _json(value: dict[str, Any]) -> Response:
    return JSONResponse(value, headers=NO_STORE)
