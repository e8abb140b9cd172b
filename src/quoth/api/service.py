"""The live APIs' part in a turn: is this question theirs, and if so, its answer.

Nothing here is cached: data moves, and what one reader may see, another may not.
"""

import asyncio
import logging
import threading
from collections.abc import Mapping
from dataclasses import replace

from quoth.answers.excerpt import choose_excerpts
from quoth.answers.loop import DraftLoop, Withdrawn
from quoth.answers.templates import quoted, retrieved, said
from quoth.api.agent.answering import Agent
from quoth.api.agent.context import AgentContext
from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.dispatch import CANDIDATES, ApiQuestion, Dispatcher, within
from quoth.api.query.direct import DirectQuery
from quoth.api.query.tables import ResultRenderer
from quoth.checks.judges import Reviewer
from quoth.checks.protocol import Check
from quoth.config import Settings
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.models.chat import ModelError
from quoth.search.index import Index
from quoth.search.pins import put_first
from quoth.sources.api import Operation
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)


class LiveApis:
    def __init__(
        self, index: Index, settings: Settings, prompts: Prompts, strings: Strings, plugins: Mapping[str, Check]
    ) -> None:
        self._plugins = plugins
        self._index, self._settings, self._prompts, self._strings = index, settings, prompts, strings
        self._loaded: tuple[Catalog, Dispatcher] | None = None
        self._loading = threading.Lock()

    def load(self) -> tuple[Catalog, Dispatcher]:
        with self._loading:
            if self._loaded is None:
                catalog = Catalog(self._settings)
                self._loaded = catalog, Dispatcher(catalog, self._index, self._settings, self._strings)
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
        renderer = self._renderer(turn, catalog)
        if asked.kind == "change":
            return renderer.change(asked.route)
        return renderer.closest("live.no_match", asked.route.operations, "no_operation")

    async def resume(self, turn: Turn, pending: Pending, reply: str) -> Answer | Pending:
        """Goes on once the reader has answered a `Pending` that `answer` gave."""
        catalog, intent = await asyncio.to_thread(self.load)
        if "arguments" in pending.data or "options" in pending.data:
            async with Caller(catalog, turn.credential, self._strings) as caller:
                direct = DirectQuery(turn, catalog, caller, self._renderer(turn, catalog), self._strings)
                return await direct.resume(pending, reply)
        # The model asked, and starts again with the reply in hand.
        turn = replace(turn, question=f"{pending.data['question']}\n{pending.data['parameter']}: {reply}")
        route = await asyncio.to_thread(catalog.route, turn.question, CANDIDATES, purpose="data")
        route = within(route, frozenset(filter(catalog.can_call, intent.in_scope(turn.scope))))
        answer = await self._data(turn, ApiQuestion("data", route)) if route.operations else None
        return answer or said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    async def run(self, turn: Turn, operation: str, arguments: Mapping[str, str]) -> Answer:
        """Calls one read, named as `GET /path` or by its id, and shows it as a table."""
        catalog, _ = await asyncio.to_thread(self.load)
        if not (found := catalog.find(operation)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=operation), "no_operation")
        turn.report.status("fetch", self._strings("live.fetching"))
        async with Caller(catalog, turn.credential, self._strings) as caller:
            result = await caller.call(found, arguments)
        return await asyncio.to_thread(self._renderer(turn, catalog).answer, result)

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

    def _renderer(self, turn: Turn, catalog: Catalog) -> ResultRenderer:
        return ResultRenderer(catalog, self._strings, self._settings.live.rows, turn.report.notices)

    async def _data(self, turn: Turn, asked: ApiQuestion) -> Answer | Pending | None:
        catalog, intent = self.load()
        renderer, settings = self._renderer(turn, catalog), self._settings.live
        async with Caller(catalog, turn.credential, self._strings) as caller:
            if turn.chat and settings.use_model:
                offered = frozenset(filter(catalog.can_call, intent.in_scope(turn.scope)))
                context = AgentContext(
                    turn, turn.chat, catalog, offered, caller, settings, self._prompts, self._strings
                )
                reviewer = Reviewer(turn.chat, settings, self._prompts, self._strings)
                loop = DraftLoop(turn, turn.chat, reviewer, self._plugins, self._settings, self._strings)
                try:
                    return await Agent(context, renderer, loop).answer(asked)
                except (ModelError, Withdrawn) as failure:
                    log.warning("The model gave no answer from live data (%s).", failure.reason)
                    turn.report.notice(self._strings("live.no_model"))
            return await DirectQuery(turn, catalog, caller, renderer, self._strings).answer(asked)
