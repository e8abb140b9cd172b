"""The owner's dashboard: a page that holds no data, and the routes that it reads with the owner's token."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from datetime import timedelta, timezone, tzinfo
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field
from sqlalchemy import Connection
from starlette.responses import HTMLResponse, RedirectResponse, Response

from quoth.core.answer import Outcome
from quoth.language.wording import wording_key
from quoth.markup.html import to_html
from quoth.server.access import has_bearer_token
from quoth.server.errors import NO_STORE, HttpError
from quoth.server.gaps import REPORT_SECONDS, Gap, Gaps, find_gaps
from quoth.server.gaps_csv import as_csv
from quoth.server.label_routes import MOST_IDS, budget_for, label_routes, uncached
from quoth.server.recheck import Budget
from quoth.server.regressions import threshold_state
from quoth.server.section_search import with_state
from quoth.server.service import TurnService
from quoth.server.static_files import REVALIDATE, File
from quoth.server.turn_log import is_follow_up
from quoth.store import labels, reports, tables
from quoth.store.database import Unavailable

FOLDER = Path(__file__).parent / "dashboard"
PAGE_SIZE = 20
GAPS_SHOWN = 200
PRAISE_READ = 500
POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


class PeriodQuery(BaseModel):
    days: int = Field(7, ge=1, le=366)
    zone: int = Field(0, ge=-840, le=840, multiple_of=15)
    """The owner's minutes east of UTC, so that a day starts at their midnight."""

    def steps(self) -> tuple[int, int, int]:
        """The start, the length of a step, and the number of steps. The last one is under way."""
        step, count = (tables.HOUR, 24) if self.days == 1 else (tables.DAY, self.days)
        now = tables.now()
        return now - (now + self.zone * 60_000) % step - (count - 1) * step, step, count


class TurnsQuery(PeriodQuery):
    outcome: Outcome | Literal["silent"] | None = None
    helpful: bool | None = None
    text: str = Field("", max_length=200)
    after_at: int | None = Field(None, ge=0, lt=1 << 62)
    after_id: str = ""


class GapsQuery(PeriodQuery):
    patient: bool = False
    zone_name: str = Field("", max_length=100)

    def time_zone(self) -> tzinfo:
        """The owner's zone, or else its offset of today, which misses a change of the clocks."""
        is_known = self.zone_name in available_timezones()
        return ZoneInfo(self.zone_name) if is_known else timezone(timedelta(minutes=self.zone))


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

    for routes in (_reports(service), _gaps(service), label_routes(service)):
        router.include_router(routes, prefix="/api", dependencies=[Depends(owner_only)])
    return router


def _reports(service: TurnService) -> APIRouter:
    router = APIRouter()

    @router.get("/overview")
    async def overview(period: Annotated[PeriodQuery, Query()]) -> Response:
        steps = period.steps()
        found = await service.database.run_async(lambda log: reports.overview(log, *steps), REPORT_SECONDS)
        thresholds = await asyncio.to_thread(threshold_state, service.assistant.lookup, service.settings)
        own = {"logs": service.logs, "lost": service.log_writer.lost, "docs_url": service.settings.widget.docs_url}
        return uncached(found | own | {"thresholds": thresholds, "replies": service.settings.log.replies})

    @router.get("/turns")
    async def turns(search: Annotated[TurnsQuery, Query()]) -> Response:
        after = None if search.after_at is None else (search.after_at, search.after_id)
        wanted = reports.Filter(search.steps()[0], search.outcome, search.helpful, search.text.strip(), after)
        found, onward = await service.database.run_async(partial(_page_of_turns, wanted=wanted), REPORT_SECONDS)
        shown = [_turn(service, turn, turn["label"]) for turn in found]
        return uncached({"turns": shown, "more": bool(onward), "onward": onward})

    @router.get("/reply")
    async def reply(turn: Annotated[str, Query(max_length=200)]) -> Response:
        shown = await service.database.run_async(partial(reports.reply_to, turn=turn))
        return uncached({"reply": shown and shown | {"html": to_html(shown["text"])}})

    @router.get("/candidates")
    async def candidates(period: Annotated[PeriodQuery, Query()]) -> Response:
        found = await service.database.run_async(partial(_candidates, since=period.steps()[0]), REPORT_SECONDS)
        return uncached({"candidates": [{"count": n, "turn": _turn(service, turn, None)} for turn, n in found]})

    return router


def _gaps(service: TurnService) -> APIRouter:
    router, grouping = APIRouter(), asyncio.Lock()

    async def grouped(period: PeriodQuery, budget: Budget) -> Gaps:
        async with grouping:  # One at a time, since readers' turns need the same threads.
            await asyncio.to_thread(service.follow_labels)
            rechecker, since = service.rechecker, period.steps()[0]
            index = rechecker.assistant.index
            return await asyncio.to_thread(
                find_gaps, service.database, index, service.settings, since, rechecker, budget
            )

    @router.get("/gaps")
    async def gaps(period: Annotated[GapsQuery, Query()]) -> Response:
        found = await grouped(period, budget := budget_for(period.patient))
        if len(found.gaps) > GAPS_SHOWN:
            found.notices.append(f"The first {GAPS_SHOWN} of {len(found.gaps):,} gaps are listed. The CSV has all.")
        totals, listed = Counter[str](), []
        for gap in (*found.gaps, *found.settled):
            totals[gap.state] += 1
            if totals[gap.state] <= GAPS_SHOWN:
                listed.append(_gap(service, gap, found.labels))
        return uncached({"gaps": listed, "totals": totals, "notices": found.notices, "unfinished": budget.ran_out})

    @router.get("/gaps.csv")
    async def gaps_csv(period: Annotated[GapsQuery, Query()]) -> Response:
        text = await asyncio.to_thread(as_csv, (await grouped(period, Budget())).gaps, period.time_zone())
        return Response(text, headers=NO_STORE, media_type="text/csv")

    return router


def _page_of_turns(log: Connection, wanted: reports.Filter) -> tuple[list[reports.LoggedTurn], dict[str, str] | None]:
    """A page of turns, and the query that goes on from it. A search may give a short page, and yet go on."""
    stretch = reports.search_stretch(log, wanted)
    found = reports.logged_turns(log, stretch, PAGE_SIZE + 1)
    if len(found) > PAGE_SIZE:
        last = found[PAGE_SIZE - 1]
        return found[:PAGE_SIZE], {"after_at": str(last["at"]), "after_id": last["id"]}
    return found, None if stretch == wanted else {"after_at": str(stretch.since - 1), "after_id": ""}


def _turn(service: TurnService, turn: reports.LoggedTurn, label: labels.Label | None) -> dict[str, Any]:
    """A turn as the page shows it. A follow-up has no label, since its words alone may ask something else."""
    question = turn["question"]
    follows = question is not None and is_follow_up(turn)
    if label:
        label = label | {"sections": [with_state(each, service.rechecker.finder) for each in label["sections"]]}
    return turn | {
        "wording": question and wording_key(question),
        "follow_up": follows,
        "label": None if follows else label,
    }


def _gap(service: TurnService, gap: Gap, labelled: Mapping[str, labels.Label]) -> dict[str, Any]:
    def said_of(wording: str) -> object:
        return (label := labelled.get(wording)) and (label["kind"], label["sections"])

    lead, *others = gap.wordings
    return vars(gap) | {
        "turn": _turn(service, lead.turn, labelled.get(lead.key)),
        "wordings": [wording.key for wording in gap.wordings],
        "other_wordings": [
            {"id": each.turn["id"], "wording": each.key, "question": each.turn["question"], "count": each.count}
            | {"follow_up": is_follow_up(each.turn), "alike": said_of(each.key) == said_of(lead.key)}
            for each in others[: MOST_IDS - 1]
        ],
    }


def _candidates(log: Connection, since: int) -> list[tuple[reports.LoggedTurn, int]]:
    """Of the questions whose written answer was praised, each one's latest turn and its thumbs, the most first."""
    decided = labels.current_labels(log).keys() | labels.dismissed_from(log, "candidates")
    latest, thumbs = dict[str, reports.LoggedTurn](), Counter[str]()
    for turn in reports.praised_turns(log, since, PRAISE_READ):
        if (key := wording_key(turn["question"])) not in decided and not is_follow_up(turn):
            latest.setdefault(key, turn)
            thumbs[key] += 1
    return [(latest[key], count) for key, count in thumbs.most_common(GAPS_SHOWN)]
