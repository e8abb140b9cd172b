"""What the steps of one turn share, and how operations are put to the model."""

import asyncio
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.client.paging import paging_parameters
from quoth.api.client.result import CallResult
from quoth.api.query.direct import fields_of, whoami
from quoth.config.live import LiveSettings
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.models.chat import Chat, estimate_tokens
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn

MOST_PARAMETERS = 16
MOST_CHOICES = 8
MOST_RETURNED = 30
EARLIER_MESSAGES = 4
EARLIER_CHARS = 300


@dataclass
class AgentContext:
    """The model, the operations and the caller of one turn."""

    turn: Turn
    chat: Chat
    catalog: Catalog
    offered: frozenset[Operation]
    """The reads that the owner allows, within the scope. The model hears of no others."""
    caller: Caller
    settings: LiveSettings
    prompts: Prompts
    strings: Strings
    _results: dict[str, CallResult] = field(default_factory=dict)
    _locks: dict[str, asyncio.Lock] = field(default_factory=dict)

    async def call(self, operation: Operation, arguments: Mapping[str, Any], first: int | None = None) -> CallResult:
        """Calls an operation. The same call is sent once a turn, however many parts of a briefing want it."""
        key = json.dumps([operation.api, operation.key, arguments, first], sort_keys=True)
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key not in self._results:
                self._results[key] = await self.caller.call(operation, arguments, max_rows=first)
            return self._results[key]

    @cached_property
    def _is_one_api(self) -> bool:
        return len({each.api for each in self.offered}) == 1

    def name(self, operation: Operation) -> str:
        return operation.key if self._is_one_api else f"{operation.api}: {operation.key}"

    def find(self, name: str) -> Operation | None:
        name = name.strip()
        named = (each for each in self.catalog.operations if name in (self.name(each), each.path, each.operation_id))
        return next((each for each in named if name and each in self.offered), None)

    async def search(self, words: str, most: int) -> list[Operation]:
        route = await asyncio.to_thread(self.catalog.route, words, 4 * most, purpose="data")
        return [each for each in route.operations if each in self.offered][:most]

    @cached_property
    def whoami_reads(self) -> list[Operation]:
        """The reads that say who "my" is."""
        found = (whoami(self.catalog, api) for api in sorted({each.api for each in self.offered}))
        return [each for each in found if each in self.offered and each]

    def question(self) -> str:
        earlier = [f"{each.role}: {each.content[:EARLIER_CHARS]}" for each in self.turn.history[-EARLIER_MESSAGES:]]
        before = [as_data("conversation", "\n".join(earlier))] if earlier else []
        return "\n".join([*before, as_data("question", self.turn.question)])

    def listed(self, operations: Iterable[Operation], tokens: int, *, detailed: int) -> str:
        """Lists as many operations as fit. The first `detailed` come with their parameters and fields."""
        lines = []
        for at, operation in enumerate(dict.fromkeys(operations)):
            short = f"{self.name(operation)} - {' '.join(operation.summary.split())[:120]}"
            forms = [short + self._details(operation), short] if at < detailed else [short]
            if line := next((form for form in forms if estimate_tokens(form) < tokens), ""):
                tokens -= estimate_tokens(line) + 1
                lines.append(line)
        return as_data("passage operations", "\n".join(lines))

    def _details(self, operation: Operation) -> str:
        fields = fields_of(self.catalog, operation)
        paging = paging_parameters(fields).values()
        names = sorted((name for name in fields if name not in paging), key=lambda name: not fields[name].required)
        parameters = "; ".join(_parameter(name, fields[name]) for name in names[:MOST_PARAMETERS])
        returned = [each for each in operation.response if each.name and each.name.count(".") <= 1]
        returned.sort(key=lambda each: not each.type.startswith(("integer", "number")))
        shown = [each.name.removeprefix("[].") for each in returned if not each.name.lower().endswith("url")]
        return f"\n  takes: {parameters or 'nothing'}\n  gives: {' '.join(shown[:MOST_RETURNED])}"


def _parameter(name: str, parameter: Field) -> str:
    choices = "|".join(map(str, parameter.schema.get("enum", [])[:MOST_CHOICES]))
    default = f", default {parameter.schema['default']}" if "default" in parameter.schema else ""
    about = choices or " ".join(parameter.description.split())[:60] or parameter.type
    return f"{name}{'*' if parameter.required else ''} ({about}{default})"
