"""The live APIs' part in a turn: is this question theirs, and if so, its answer."""

import asyncio
from collections.abc import Mapping
from functools import cached_property

from quoth.answer import Answer, Outcome
from quoth.compose.templates import said
from quoth.config import Settings
from quoth.index.index import Index
from quoth.live.caller import Caller
from quoth.live.catalog import Catalog
from quoth.live.showing import Showing
from quoth.prompts import Prompts
from quoth.strings import Strings
from quoth.turn import Pending, Turn


class Live:
    def __init__(self, index: Index, settings: Settings, prompts: Prompts, strings: Strings) -> None:
        self._index, self._settings, self._prompts, self._strings = index, settings, prompts, strings

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog(self._settings)

    async def answer(self, turn: Turn) -> Answer | Pending | None:
        """None if it is a question for the docs."""
        route = await asyncio.to_thread(lambda: self._catalog.route(turn.question))
        if route.refused and route.matched:
            return Showing(self._catalog, self._strings, 1, turn.notices).change(route.operations[0])
        return None

    async def resume(self, turn: Turn, pending: Pending, reply: str) -> Answer | Pending:
        """Goes on once the reader has answered a `Pending` that `answer` gave."""
        data = pending.data
        return await self.run(turn, data["operation"], {**data["arguments"], data["parameter"]: reply})

    async def run(self, turn: Turn, operation: str, arguments: Mapping[str, str]) -> Answer:
        """Calls one read, named as `GET /path` or by its id, and shows it as a table."""
        catalog = await asyncio.to_thread(lambda: self._catalog)
        if not (found := catalog.find(operation)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=operation), "no_operation")
        async with Caller(catalog, turn.credential, self._strings) as caller:
            result = await caller.call(found, arguments)
        return Showing(catalog, self._strings, self._settings.live.rows, turn.notices).answer(result)
