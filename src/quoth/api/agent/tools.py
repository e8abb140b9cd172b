"""The model's tools. It names operations and values; it never writes an address."""

import asyncio
import json
from dataclasses import replace
from itertools import islice, product
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from quoth.api.agent.calculate import Calculation, Misuse, calculate
from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import Dataset, Fetch, distinct_fetches, noun
from quoth.api.query.binding import read_arguments
from quoth.api.query.direct import ask_for, fields_of
from quoth.api.query.rows import NAMES, stems
from quoth.api.routing.question import read_question
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.models.chat import Tool, ToolCall
from quoth.sources.api import Operation

MOST_AT_ONCE = 50
FOUND = 5
FOUND_TOKENS = 700
_MISUSED = frozenset({"unknown_argument", "missing_argument", "bad_argument"})


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class FindOperation(_Arguments):
    query: str


class GetData(_Arguments):
    operation: str
    arguments: dict[str, Any] = {}
    for_each: dict[str, list[Any]] = {}
    for_rows_of: int = 0
    from_fields: dict[str, str] = {}
    first: int = Field(0, ge=0)
    fields: list[str] = Field([], max_length=12)


class AskReader(_Arguments):
    operation: str
    parameter: str


_SHAPES: dict[str, type[BaseModel]] = {
    "fetch": GetData,
    "calculate": Calculation,
    "find": FindOperation,
    "ask": AskReader,
}


def _schema(kind: Any) -> dict[str, Any]:
    """A bare JSON schema. Pydantic's cost several times the tokens, and use keywords that some servers refuse."""
    if get_origin(kind) is list:
        return {"type": "array", "items": _schema(get_args(kind)[0])}
    if get_origin(kind) is dict:
        return {"type": "object", "additionalProperties": True}
    if not (fields := getattr(kind, "model_fields", None)):
        return {"type": {int: "integer", bool: "boolean"}.get(kind, "string")}
    properties = {name: _schema(field.annotation) for name, field in fields.items()}
    required = [name for name, field in fields.items() if field.is_required() or field.default is None]
    return {"type": "object", "properties": properties, "required": required}


def live_tools(prompts: Prompts) -> list[Tool]:
    return [Tool(name, prompts(f"live_{name}_tool"), _schema(shape)) for name, shape in _SHAPES.items()]


class Tools:
    """Runs the model's tool calls, and keeps their results, for one question or one part of a briefing."""

    def __init__(self, context: AgentContext) -> None:
        self._context = context
        self._asked = stems(context.turn.question)
        self.datasets: list[Dataset] = []
        self.offered = live_tools(context.prompts)

    async def run(self, calls: list[ToolCall]) -> list[Dataset | Pending | str]:
        """Runs the calls at once. Results are numbered in the order of the calls; a string is said to the model."""
        outputs: list[Dataset | Pending | str] = []
        for done in await asyncio.gather(*map(self._run, calls)):
            output = await asyncio.to_thread(self._calculate, done) if isinstance(done, Calculation) else done
            if isinstance(output, Dataset):
                output = replace(output, number=len(self.datasets) + 1, asked=self._asked)
                self.datasets.append(output)
            outputs.append(output)
        return outputs

    async def _run(self, call: ToolCall) -> Dataset | Calculation | Pending | str:
        if call.name not in _SHAPES:
            return self._refused(f"The tools are {', '.join(_SHAPES)}.")
        try:
            asked = _SHAPES[call.name].model_validate({k: v for k, v in call.arguments.items() if v is not None})
            if isinstance(asked, FindOperation):
                found = await self._context.search(asked.query, FOUND)
                return self._context.listed(found, FOUND_TOKENS, detailed=FOUND)
            if isinstance(asked, GetData):
                return await self._fetch(asked)
            return self._ask(asked) if isinstance(asked, AskReader) else Calculation.model_validate(asked)
        except ValidationError as error:
            return self._refused("; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3]))
        except Misuse as misuse:
            return self._refused(str(misuse))

    def _refused(self, why: str) -> str:
        return self._context.prompts("live_refused", why=why[:1000].replace("<", "‹"))

    def _operation(self, name: str) -> Operation:
        if not (operation := self._context.find(name)):
            raise Misuse("That is no operation on offer. Only reads can be called. Copy a listed name, or use find.")
        return operation

    def _dataset(self, number: int) -> Dataset:
        if not 0 < number <= len(self.datasets):
            raise Misuse(f"There is no result {number} yet.")
        return self.datasets[number - 1]

    async def _fetch(self, asked: GetData) -> Dataset:
        operation = self._operation(asked.operation)
        per_row: list[tuple[dict[str, Any], str]] = [({}, "")]
        if asked.for_rows_of:
            per_row = self._row_arguments(self._dataset(asked.for_rows_of), asked.from_fields)
        cells = (dict(zip(asked.for_each, values, strict=True)) for values in product(*asked.for_each.values()))
        every = ((asked.arguments | own | cell, name) for cell in cells for own, name in per_row)
        wanted = list(islice(every, MOST_AT_ONCE + 1))
        if not 0 < len(wanted) <= MOST_AT_ONCE:
            raise Misuse(f"One fetch makes from 1 to {MOST_AT_ONCE} requests.")
        distinct = list({json.dumps(given, sort_keys=True): (given, name) for given, name in wanted}.values())
        self._context.turn.report.status("fetch", self._context.strings("live.fetching"))
        calls = (self._context.call(operation, given, asked.first or None) for given, _ in distinct)
        results = await asyncio.gather(*calls)
        if all(result.reason in _MISUSED for result in results):
            raise Misuse(results[0].message)
        fetches = [Fetch(given, result, name) for (given, name), result in zip(distinct, results, strict=True)]
        return Dataset(operation, fetches, wanted=asked.fields)

    def _row_arguments(self, dataset: Dataset, from_fields: dict[str, str]) -> list[tuple[dict[str, Any], str]]:
        """The arguments and name from each row. Code passes ids on, so that none is dropped or miscopied."""
        if not from_fields or not all(any(name in row for row in dataset.rows) for name in from_fields.values()):
            raise Misuse(
                f"from_fields must map parameters to fields of result {dataset.number}, and it must have rows."
            )
        return [
            (
                {parameter: row.get(name) for parameter, name in from_fields.items()},
                next((str(row[key])[:80] for key in NAMES if row.get(key)), ""),
            )
            for row in dataset.rows[: MOST_AT_ONCE + 1]
        ]

    def _calculate(self, asked: Calculation) -> Dataset | str:
        try:
            datasets = [self._dataset(number) for number in asked.results]
            if any(dataset.computed for dataset in datasets):
                raise Misuse("Calculate from fetched results, not from a calculation.")
            operation = datasets[0].operation
            if any(dataset.operation != operation for dataset in datasets):
                raise Misuse("One table comes from one operation. Calculate each operation's results apart.")
            fetches = distinct_fetches(datasets)
            computed = calculate(asked, fetches, noun(operation))
        except Misuse as misuse:
            return self._refused(str(misuse))
        wanted = list(filter(None, [*asked.fields, asked.sort_by])) if asked.measure == "rows" else []
        return Dataset(operation, fetches, computed=computed, wanted=wanted)

    def _ask(self, asked: AskReader) -> Pending:
        """Asks the reader, in Quoth's words, and only for what is required and can't be found."""
        context, operation = self._context, self._operation(asked.operation)
        fields, question = fields_of(context.catalog, operation), context.turn.question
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
