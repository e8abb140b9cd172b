"""The model's tools. It names operations and values; it never writes an address."""

import asyncio
import json
from itertools import islice, product
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import FOR, Dataset, QueryRun
from quoth.api.query.asking import ask_for
from quoth.api.query.binding import read_arguments
from quoth.api.query.model import Condition, Query, QueryError
from quoth.api.query.rows import NAMES, Row, stems
from quoth.api.query.runner import run_query
from quoth.api.routing.question import read_question
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.core.resources import load_json
from quoth.models.chat import Tool, ToolCall
from quoth.sources.api import Operation

MOST_AT_ONCE = 50
FOUND = 5
FOUND_TOKENS = 1200
_MISUSED = frozenset({"unknown_argument", "missing_argument", "bad_argument"})


class Misuse(Exception):
    """A tool call that can't be carried out. The message is for the model."""


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class FindOperation(_Arguments):
    query: str


class RunQuery(Query):
    """A query, and the values for each of which it is run."""

    for_each: dict[str, list[Any]] = Field({})
    for_rows_of: int = 0
    from_fields: dict[str, str] = Field({})

    @model_validator(mode="before")
    @classmethod
    def _as_models_write_it(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Takes an empty value as none, and a condition's `values` as its list: a tool's schema has no unions."""
        given = {name: value for name, value in given.items() if value}
        if isinstance(conditions := given.get("conditions"), list):
            given["conditions"] = [_with_values(each) if isinstance(each, dict) else each for each in conditions]
        return given


def _with_values(condition: dict[str, Any]) -> dict[str, Any]:
    rest = {name: value for name, value in condition.items() if name != "values" and value is not None}
    return rest | {"value": condition["values"]} if condition.get("values") else rest


class AskReader(_Arguments):
    operation: str
    parameter: str


def live_tools(prompts: Prompts) -> list[Tool]:
    """The schemas are bare. Pydantic's cost several times the tokens, and use keywords that some servers refuse."""
    return [Tool(name, prompts(f"live_{name}_tool"), schema) for name, schema in load_json("live_tools.json").items()]


class Tools:
    """Runs the model's tool calls, and keeps their results, for one question or one part of a briefing."""

    def __init__(self, context: AgentContext) -> None:
        self._context = context
        self._asked = stems(context.turn.question)
        self._queries: list[asyncio.Task[Dataset | Pending | str]] = []
        self.datasets: list[Dataset] = []
        self.offered = live_tools(context.prompts)

    async def run(self, calls: list[ToolCall]) -> list[Dataset | Pending | str]:
        """Runs the calls at once. A string is said to the model.

        Queries are numbered as they are made, refused ones too, so that one can build on another of its own round.
        """
        tasks = []
        for call in calls:
            tasks.append(asyncio.create_task(self._run(call, len(self._queries) + 1)))
            self._queries += tasks[-1:] if call.name == "query" else []
        outputs = await asyncio.gather(*tasks)
        self.datasets += [each for each in outputs if isinstance(each, Dataset)]
        return outputs

    async def _run(self, call: ToolCall, number: int) -> Dataset | Pending | str:
        try:
            if call.name == "query":
                return await self._query(RunQuery.model_validate(dict(call.arguments)), number)
            if call.name == "ask":
                return self._ask(AskReader.model_validate(call.arguments))
            if call.name != "find":
                raise Misuse(f"The tools are {', '.join(tool.name for tool in self.offered)}.")
            found = await self._context.search(FindOperation.model_validate(call.arguments).query, FOUND)
            return self._context.listed(found, FOUND_TOKENS, detailed=FOUND)
        except ValidationError as error:
            return self._refused("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3]))
        except (Misuse, QueryError) as error:
            return self._refused(str(error))

    def _refused(self, why: str) -> str:
        return self._context.prompts("live_refused", why=why[:1000].replace("<", "‹"))

    def _operation(self, name: str) -> Operation:
        if not (operation := self._context.find(name)):
            raise Misuse("That is no operation on offer. Only reads can be called. Copy a listed name, or use find.")
        return operation

    async def _query(self, asked: RunQuery, number: int) -> Dataset:
        context, operation = self._context, self._operation(asked.operation)
        given = {name: getattr(asked, name) for name in Query.model_fields}
        base = Query.model_validate(given | {"operation": operation.key, "api": operation.api})
        per_row = await self._row_values(asked, number) if asked.for_rows_of else [{}]
        cells = (dict(zip(asked.for_each, values, strict=True)) for values in product(*asked.for_each.values()))
        wanted = list(islice((own | cell for cell in cells for own in per_row), MOST_AT_ONCE + 1))
        if not 0 < len(wanted) <= MOST_AT_ONCE:
            raise Misuse(f"One call runs from 1 to {MOST_AT_ONCE} queries.")
        distinct = list({json.dumps(tags, sort_keys=True): tags for tags in wanted}.values())
        queries = [_with(base, tags) for tags in distinct]
        context.turn.report.status("fetch", context.strings("live.fetching"))
        runs = (run_query(query, context.catalog, context.caller) for query in queries)
        results = []
        for result in await asyncio.gather(*runs, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            results.append(result)
        if all(call.reason in _MISUSED for result in results for call in result.calls):
            raise Misuse(results[0].calls[0].message)
        done = list(map(QueryRun, results, distinct))
        return Dataset(number, operation, base, done, context.strings, self._asked, context.meanings(operation))

    async def _row_values(self, asked: RunQuery, number: int) -> list[Row]:
        """The name and values from each row. Code passes ids on, so that none is dropped or miscopied."""
        source = await self._queries[asked.for_rows_of - 1] if 0 < asked.for_rows_of < number else None
        if not isinstance(source, Dataset):
            raise Misuse(f"There is no result {asked.for_rows_of}.")
        fields = asked.from_fields
        if not fields or not all(any(name in row for row in source.rows) for name in fields.values()):
            raise Misuse(f"from_fields must name fields of result {source.number}, and it must have rows.")
        return [
            _name_of(row) | {target: row.get(name) for target, name in fields.items()}
            for row in source.rows[: MOST_AT_ONCE + 1]
        ]

    def _ask(self, asked: AskReader) -> Pending:
        """Asks the reader, in Quoth's words, and only for what is required and can't be found."""
        context, operation = self._context, self._operation(asked.operation)
        fields, question = context.catalog.parameters(operation), context.turn.question
        if asked.parameter not in fields or not fields[asked.parameter].required:
            raise Misuse("That is not a required parameter. Go on without it.")
        if value := read_arguments(question, operation, fields).arguments.get(asked.parameter):
            raise Misuse(f"The question gives it: {value}")
        read = read_question(question, lambda _: False)
        needs = [need for need in context.catalog.needs(operation) if need.parameter == asked.parameter]
        suppliers = [each for need in needs for each in need.suppliers if each in context.offered]
        if suppliers and (read.names or read.is_personal) and not self.datasets:
            simplest = sorted(suppliers, key=lambda each: each.path.count("{"))[:3]
            raise Misuse(f"Look it up first, with one of: {', '.join(map(context.name, simplest))}")
        return ask_for(operation, asked.parameter, fields[asked.parameter], context.strings, question=question)


def _name_of(row: Row) -> Row:
    return next(({FOR: str(row[key])[:80]} for key in NAMES if row.get(key)), {})


def _with(query: Query, values: Row) -> Query:
    """The query with more values: each in the path if that has a place for it, or else as a condition."""
    path = {name: value for name, value in values.items() if f"{{{name}}}" in query.operation}
    added = [Condition(field=name, value=value) for name, value in values.items() if name not in (*path, FOR)]
    return Query.model_validate(dict(query) | {"path": query.path | path, "conditions": (*query.conditions, *added)})
