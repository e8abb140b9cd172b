"""The live APIs' part in a turn: is this question theirs, and if so, its answer.

Nothing here is cached: data moves, and what one reader may see, another may not.
"""

import asyncio
import logging
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

from quoth.answers.lookup import Lookup
from quoth.answers.loop import DraftLoop, Withdrawn
from quoth.answers.templates import said
from quoth.api.agent.answering import Agent
from quoth.api.agent.context import AgentContext, CachingCaller
from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.dispatch import ApiQuestion, Dispatcher
from quoth.api.query.direct import DirectQuery
from quoth.api.query.reading.changes import writes_for
from quoth.api.query.tables import ResultRenderer
from quoth.checks.judges import Reviewer
from quoth.checks.protocol import Check
from quoth.config import Settings
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import FieldChoice, MissingArgument, ModelQuestion, OperationChoice, Pending
from quoth.core.prompts import Prompts
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.models.chat import ModelError
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)


class LiveApis:
    """The fetch step of a turn. It answers with the model if there is one, and else by a direct query."""

    def __init__(
        self, lookup: Lookup, settings: Settings, prompts: Prompts, strings: Strings, plugins: Mapping[str, Check]
    ) -> None:
        self._plugins = plugins
        self._lookup, self._settings, self._prompts, self._strings = lookup, settings, prompts, strings
        self._dispatcher: Dispatcher | None = None
        self._loading = threading.Lock()

    def load(self) -> Dispatcher:
        """Reads the API descriptions, once."""
        with self._loading:
            if self._dispatcher is None:
                catalog = Catalog(self._settings, self._lookup.searcher.index)
                self._dispatcher = Dispatcher(catalog, self._lookup, self._settings)
            return self._dispatcher

    async def answer(self, turn: Turn) -> Answer | Pending | None:
        """Answers a question that is for an API. None if it is for the docs."""
        dispatcher = await asyncio.to_thread(self.load)
        if not (asked := await asyncio.to_thread(dispatcher.read, turn)):
            return await self._second_look(turn, dispatcher)
        if isinstance(asked, Section):
            return await asyncio.to_thread(self._lookup.quote_operation, turn, asked)
        if asked.kind == "data":
            return await self._data(turn, asked)
        renderer = self._renderer(turn, dispatcher.catalog)
        if asked.kind == "change":
            route = writes_for(turn.question, asked.route, dispatcher.catalog.operations)
            data = None if route.matched else await self._second_look(turn, dispatcher)
            return data or renderer.change(route)
        return renderer.closest("live.no_match", asked.route.operations, "no_operation")

    async def resume(
        self,
        turn: Turn,
        asked: OperationChoice | MissingArgument | ModelQuestion | FieldChoice,
        choices: Sequence[str],
        reply: str,
    ) -> Answer | Pending:
        """Goes on once the reader has answered a question that `answer` asked."""
        dispatcher = await asyncio.to_thread(self.load)
        if not isinstance(asked, ModelQuestion):
            catalog = dispatcher.catalog
            async with CachingCaller(catalog, turn.credential, self._strings) as caller:
                offered = dispatcher.callable_in(turn.scope)
                direct = DirectQuery(turn, catalog, caller, self._renderer(turn, catalog), self._strings, offered)
                return await direct.resume(asked, choices, reply)
        # The model starts again with the reply in hand.
        turn = replace(turn, question=f"{asked.question}\n{asked.parameter}: {reply}")
        route = await asyncio.to_thread(dispatcher.route_data, turn.question, turn.scope)
        answer = await self._data(turn, ApiQuestion("data", route)) if route.operations else None
        return answer or said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    async def run(self, turn: Turn, operation: str, arguments: Mapping[str, str]) -> Answer:
        """Calls one read, named as `GET /path` or by its id, and shows it as a table."""
        catalog = (await asyncio.to_thread(self.load)).catalog
        if not (found := catalog.find(operation)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=operation), "no_operation")
        turn.report.status("fetch", self._strings("live.fetching"))
        async with Caller(catalog, turn.credential, self._strings) as caller:
            result = await caller.call(found, arguments)
        return await asyncio.to_thread(self._renderer(turn, catalog).answer, result)

    async def _second_look(self, turn: Turn, dispatcher: Dispatcher) -> Answer | Pending | None:
        if not (asked := await asyncio.to_thread(dispatcher.second_look, turn)):
            return None
        catalog, offered = dispatcher.catalog, dispatcher.callable_in(turn.scope)
        async with CachingCaller(catalog, turn.credential, self._strings) as caller:
            direct = DirectQuery(turn, catalog, caller, self._renderer(turn, catalog), self._strings, offered)
            return await direct.answer_if_whole(asked)

    def _renderer(self, turn: Turn, catalog: Catalog) -> ResultRenderer:
        return ResultRenderer(catalog, self._strings, self._settings.live.rows, turn.report)

    async def _data(self, turn: Turn, asked: ApiQuestion) -> Answer | Pending | None:
        catalog = self.load().catalog
        renderer, settings = self._renderer(turn, catalog), self._settings.live
        offered = self.load().callable_in(turn.scope)
        async with CachingCaller(catalog, turn.credential, self._strings) as caller:
            if turn.chat and settings.use_model:
                context = AgentContext(
                    turn, turn.chat, catalog, offered, caller, settings, self._prompts, self._strings
                )
                reviewer = Reviewer(turn.chat, settings, self._prompts, self._strings, is_live=True)
                loop = DraftLoop(turn, turn.chat, reviewer, self._plugins, self._settings, self._strings)
                try:
                    return await Agent(context, renderer, loop).answer(asked)
                except (ModelError, Withdrawn) as failure:
                    log.warning("The model gave no answer from live data (%s).", failure.reason)
                    turn.report.notice(self._strings("live.without_model"))
            return await DirectQuery(turn, catalog, caller, renderer, self._strings, offered).answer(asked)
