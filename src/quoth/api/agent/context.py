"""What the steps of one turn share, and how operations are put to the model."""

import asyncio
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.client.paging import paging_parameters
from quoth.api.client.result import CallResult
from quoth.config.live import LiveSettings
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.models.chat import Chat, estimate_tokens
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn

MOST_CHOICES = 30
MOST_RETURNED = 30
EARLIER_MESSAGES = 4
EARLIER_CHARS = 300


class CachingCaller(Caller):
    """Sends the same call once a turn, however many queries or parts of a briefing want it."""

    def __init__(self, catalog: Catalog, credential: str | None, strings: Strings) -> None:
        super().__init__(catalog, credential, strings)
        self._results: dict[str, CallResult] = {}
        self._locks: dict[str, asyncio.Lock] = {}

    async def call(
        self, operation: Operation, arguments: Mapping[str, Any] | None = None, *, max_rows: int | None = None
    ) -> CallResult:
        key = json.dumps([operation.api, operation.key, arguments, max_rows], sort_keys=True, default=str)
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key not in self._results:
                self._results[key] = await super().call(operation, arguments, max_rows=max_rows)
            return self._results[key]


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
        found = (self.catalog.whoami(api) for api in sorted({each.api for each in self.offered}))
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

    def meanings(self, operation: Operation) -> dict[str, str]:
        """The description of each field of an operation's rows, and of each of its parameters."""
        found: dict[str, dict[str, None]] = {}
        for name, each in (*_row_fields(operation).items(), *self.catalog.parameters(operation).items()):
            if text := " ".join(each.description.split()):
                found.setdefault(name.replace("[]", ""), {})[text] = None
        return {name: " ".join(texts) for name, texts in found.items()}

    def _details(self, operation: Operation) -> str:
        fields = self.catalog.parameters(operation)
        paging = paging_parameters(fields).values()
        names = sorted((name for name in fields if name not in paging), key=lambda name: not fields[name].required)
        parameters = "; ".join(
            _field(f"{name}{'*' if fields[name].required else ''}", fields[name], fields[name].description)
            for name in names
        )
        returned = [(name, each) for name, each in _row_fields(operation).items() if name.count(".") <= 1]
        returned.sort(key=lambda named: not _is_number(named[1]))
        shown = [
            # The description of a number gives its unit, and that of a choice what its codes mean.
            _field(name.replace("[]", ""), each, each.description if _is_number(each) or each.enum else "")
            for name, each in returned
            if not name.lower().endswith("url")
        ]
        return f"\n  takes: {parameters or 'nothing'}\n  gives: {', '.join(shown[:MOST_RETURNED])}"


def _is_number(field: Field) -> bool:
    return field.type.startswith(("integer", "number"))


def _row_fields(operation: Operation) -> dict[str, Field]:
    """The fields of the reply's rows, if it is a list or holds just one, or else of the reply."""
    lists = {each.name.partition("[].")[0] for each in operation.response if "[]." in each.name}
    if len(lists) == 1 and ("" in lists or not operation.path.endswith("}")):
        return operation.row_fields(list(lists))
    return operation.row_fields()


def _field(name: str, field: Field, description: str) -> str:
    choices = "|".join([*map(str, field.enum[:MOST_CHOICES]), *(["…"] if field.enum[MOST_CHOICES:] else [])])
    default = f"default {field.schema['default']}" if "default" in field.schema else ""
    dated = field.format if field.format.startswith("date") else ""
    about = ", ".join(filter(None, [choices, dated, " ".join(description.split()), default]))
    return f"{name} ({about})" if about else name
