"""The live APIs' part in a turn: is this question theirs, and if so, its answer.

Nothing here is cached: data moves, and what one reader may see, another may not.
"""

import asyncio
import logging
import threading
from collections.abc import Mapping
from dataclasses import replace

from quoth.answer import Answer, Outcome, Status
from quoth.apis import Operation
from quoth.compose.excerpt import choose_excerpts
from quoth.compose.templates import quoted, retrieved, said
from quoth.config import Settings
from quoth.gate.pins import put_first
from quoth.index.index import Index
from quoth.live.agent import Agent, Bench, NoAnswer
from quoth.live.caller import Caller
from quoth.live.catalog import Catalog
from quoth.live.direct import Direct
from quoth.live.intent import CANDIDATES, Asked, Intent, within
from quoth.live.showing import Showing
from quoth.prompts import Prompts
from quoth.strings import Strings
from quoth.turn import Pending, Turn

log = logging.getLogger(__name__)


class Live:
    def __init__(self, index: Index, settings: Settings, prompts: Prompts, strings: Strings) -> None:
        self._index, self._settings, self._prompts, self._strings = index, settings, prompts, strings
        self._loaded: tuple[Catalog, Intent] | None = None
        self._loading = threading.Lock()

    def load(self) -> tuple[Catalog, Intent]:
        with self._loading:
            if self._loaded is None:
                catalog = Catalog(self._settings)
                self._loaded = catalog, Intent(catalog, self._index, self._settings, self._strings)
            return self._loaded

    async def answer(self, turn: Turn) -> Answer | Pending | None:
        """None if it is a question for the docs."""
        catalog, intent = await asyncio.to_thread(self.load)
        if not (asked := await asyncio.to_thread(intent.read, turn)):
            return None
        if asked.kind == "data":
            return await self._data(turn, asked)
        if asked.kind == "titled":
            return await asyncio.to_thread(self._quote, turn, asked.route.operations[0])
        showing = self._showing(turn, catalog)
        if asked.kind == "change":
            return showing.change(asked.route)
        return showing.closest("live.no_match", asked.route.operations, "no_operation")

    async def resume(self, turn: Turn, pending: Pending, reply: str) -> Answer | Pending:
        """Goes on once the reader has answered a `Pending` that `answer` gave."""
        catalog, intent = await asyncio.to_thread(self.load)
        if "arguments" in pending.data or "options" in pending.data:
            async with Caller(catalog, turn.credential, self._strings) as caller:
                direct = Direct(turn, catalog, caller, self._showing(turn, catalog), self._strings)
                return await direct.resume(pending, reply)
        # The model asked, and starts again with the reply in hand.
        turn = replace(turn, question=f"{pending.data['question']}\n{pending.data['parameter']}: {reply}")
        route = await asyncio.to_thread(catalog.route, turn.question, CANDIDATES, purpose="data")
        route = within(route, frozenset(filter(catalog.can_call, intent.in_scope(turn.scope))))
        answer = await self._data(turn, Asked("data", route)) if route.operations else None
        return answer or said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    async def run(self, turn: Turn, operation: str, arguments: Mapping[str, str]) -> Answer:
        """Calls one read, named as `GET /path` or by its id, and shows it as a table."""
        catalog, _ = await asyncio.to_thread(self.load)
        if not (found := catalog.find(operation)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=operation), "no_operation")
        turn.report(Status("fetch", self._strings("live.fetching")))
        async with Caller(catalog, turn.credential, self._strings) as caller:
            result = await caller.call(found, arguments)
        return await asyncio.to_thread(self._showing(turn, catalog).answer, result)

    def _quote(self, turn: Turn, operation: Operation) -> Answer | None:
        """None if the index was built without the operation, or from a description that had it otherwise."""
        catalog, intent = self.load()
        section = catalog.section(operation)
        number = self._index.find(section.page)
        if number is None or self._index.section(number).title != section.title:
            return None
        judged = intent.lookup.judge(turn)
        found = put_first(judged.found, self._index, number)
        if not (excerpts := choose_excerpts(found, self._index)):
            return None
        return replace(
            quoted(excerpts, turn, self._strings, "operation_title"),
            retrieved=retrieved(found),
            confidence=judged.verdict.evidence.confidence,
            calibrated=judged.verdict.thresholds.calibrated,
        )

    def _showing(self, turn: Turn, catalog: Catalog) -> Showing:
        return Showing(catalog, self._strings, self._settings.live.rows, turn.notices)

    async def _data(self, turn: Turn, asked: Asked) -> Answer | Pending | None:
        catalog, intent = self.load()
        showing, settings = self._showing(turn, catalog), self._settings.live
        async with Caller(catalog, turn.credential, self._strings) as caller:
            if turn.chat and settings.use_model:
                offered = frozenset(filter(catalog.can_call, intent.in_scope(turn.scope)))
                bench = Bench(turn, turn.chat, catalog, offered, caller, settings, self._prompts, self._strings)
                try:
                    return await Agent(bench, showing).answer(asked)
                except NoAnswer as failure:
                    log.warning("The model gave no answer from live data (%s).", failure)
                    turn.notices.append(self._strings("live.no_model"))
            return await Direct(turn, catalog, caller, showing, self._strings).answer(asked)
