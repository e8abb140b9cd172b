"""Runs a typed query: sends what the API can filter by, walks the pages, then tests the rows itself."""

import asyncio
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.client.result import CallResult
from quoth.api.query.compute import compute
from quoth.api.query.model import Aggregate, Condition, Join, Query, QueryError, QueryResult
from quoth.api.query.parameters import Planner, RequestPlan, is_everything, is_search
from quoth.api.query.values import has_field, holds, text_of, values_of
from quoth.sources.api import Operation

_REFUSED = (400, 404, 422)


@dataclass(frozen=True)
class _Reading:
    """The replies to a plan, and their rows with none twice."""

    plan: RequestPlan
    calls: tuple[CallResult, ...]
    rows: list[Any]

    @property
    def ok(self) -> bool:
        return any(call.ok for call in self.calls)

    @property
    def complete(self) -> bool:
        return all(call.complete for call in self.calls)


async def run_query(query: Query, catalog: Catalog, caller: Caller, joins: Sequence[Join] = ()) -> QueryResult:
    """Answers a query within the caller's budgets. A failed request is a result that is not `ok`.

    Raises QueryError if a condition can be neither tested on the rows nor trusted to the API, or if a field is
    unknown, withheld or of the wrong kind.
    """
    if not (operation := catalog.find(query.operation, query.api)):
        raise QueryError("no_operation", name=query.operation)
    planner = Planner(operation, catalog.access[operation.api].api)
    result = await _Run(query, operation, planner, caller, joins).result()
    return replace(result, calls=(*(call for each in joins if result.ok for call in each.calls), *result.calls))


class _Run:
    """One query's requests, and the choice of which conditions to test and which to trust."""

    def __init__(
        self, query: Query, operation: Operation, planner: Planner, caller: Caller, joins: Sequence[Join]
    ) -> None:
        self._operation, self._planner, self._caller, self._joins = operation, planner, caller, joins
        # A filter that came as a path value is tested like any other.
        filters = [name for name in query.path if name in planner.fields and planner.fields[name].location == "query"]
        moved = [Condition(field=name, value=str(query.path[name])[:200]) for name in filters]
        path = {name: value for name, value in query.path.items() if name not in filters}
        self._query = query.model_copy(update={"path": path, "conditions": (*query.conditions, *moved)})

    async def result(self) -> QueryResult:
        query = self._query
        reading = await self._read(query.conditions)
        if doubted := self._doubted(reading):
            reading = await self._read_again(reading, doubted)
        result = QueryResult(query, self._operation, reading.calls, reading.ok, defaults=reading.plan.defaults)
        if not reading.ok:
            return result
        if result.is_record and (query.aggregate or query.group_by or query.order):
            raise QueryError("not_a_list")
        tests = [each for each in query.conditions if await self._needs_test(each, reading)]
        result = await asyncio.to_thread(compute, replace(result, complete=reading.complete), reading.rows, tests)
        return result if result.complete else self._with_total(result, reading, tests)

    async def _read(self, conditions: Sequence[Condition]) -> _Reading:
        plan = self._planner.plan(self._query.path, conditions)
        calls = await asyncio.gather(*(self._caller.call(self._operation, each) for each in plan.requests))
        rows = _merged(calls)
        for join in self._joins:
            rows = [{**row, join.name: _thing_of(row, join)} for row in rows]
        return _Reading(plan, tuple(calls), rows)

    def _doubted(self, reading: _Reading) -> list[Condition]:
        """The conditions to read again without: the API may have refused, or found nothing, for their spelling."""
        is_refused = any(call.status in _REFUSED or call.reason == "bad_argument" for call in reading.calls)
        if not (is_refused or (reading.complete and not reading.rows)):
            return []
        return [each for each in self._query.conditions if each in reading.plan.guessed and not is_search(each.field)]

    async def _read_again(self, first: _Reading, doubted: Sequence[Condition]) -> _Reading:
        """Reads without the doubted conditions, but for those that the rows don't show and the API alone can apply."""
        conditions = self._query.conditions
        wider = await self._read([each for each in conditions if each not in doubted])
        unseen = [each for each in doubted if each in first.plan.sent and not has_field(wider.rows, each.field)]
        if not unseen:
            return wider
        if len(unseen) < len(doubted):
            first = await self._read([each for each in conditions if each in unseen or each not in doubted])
        # With no rows, nothing tells a value that the API doesn't know from one that no row has.
        if first.ok and not first.rows and (free := [each for each in unseen if each not in first.plan.declared]):
            alone = (
                await self._read([*free, *(each for each in conditions if self._is_required(each, first.plan))])
                if len(conditions) > len(free)
                else first
            )
            if not alone.rows or not all([await self._has_effect(alone.plan.sent[each], alone) for each in free]):
                raise QueryError("unverifiable", field=free[0].field)
        return first

    def _is_required(self, condition: Condition, plan: RequestPlan) -> bool:
        return condition in plan.sent and self._planner.fields[plan.sent[condition]].required

    async def _needs_test(self, condition: Condition, reading: _Reading) -> bool:
        """Whether to test a condition on the rows. If not, the API can be trusted with it."""
        plan, rows, field = reading.plan, reading.rows, condition.field
        name = plan.sent.get(condition)
        if name and is_everything(condition.value, self._planner.fields[name]):
            return False
        if has_field(rows, field):
            # A parameter's choices may be other words than those of the field that shares its name.
            choices = set(map(text_of, self._planner.fields[name].enum)) if name else set()
            values = [value for row in rows for value in values_of(row, field)]
            is_text = bool(values) and all(isinstance(value, str) for value in values)
            return not (choices and is_text and choices.isdisjoint(map(text_of, values)))
        if self._planner.is_withheld(field):
            raise QueryError("withheld", field=field)
        if self._planner.is_paging(field):
            raise QueryError("paging", field=field)
        if not name:
            return True
        if condition in plan.declared or is_search(name) or await self._has_effect(name, reading):
            return False
        raise QueryError("unverifiable", field=field)

    async def _has_effect(self, name: str, reading: _Reading) -> bool:
        """Whether a parameter changed the reply. An API may ignore a value that it doesn't know."""
        for arguments, own in zip(reading.plan.requests, reading.calls, strict=True):
            others = {key: value for key, value in arguments.items() if key != name}
            bare = await self._caller.call(self._operation, others, max_rows=len(own.rows or ()) + 1)
            if not (bare.ok and own.ok):
                continue
            if bare.total is not None and own.total is not None:
                differs = bare.total > own.total
            else:
                differs = own.complete and len(bare.rows or ()) > len(own.rows or ())
            if differs or (own.rows is None and bare.data != own.data):
                return True
        return False

    def _with_total(self, result: QueryResult, reading: _Reading, tests: Sequence[Condition]) -> QueryResult:
        """Takes the API's own total for the count, if each condition is a declared value that no row belies."""
        query, plan, (call, *others) = self._query, reading.plan, reading.calls
        is_vouched = all(each in plan.declared and each not in plan.guessed for each in tests)
        is_belied = not all(holds(row, each) for row in reading.rows for each in tests)
        if others or call.total is None or call.total < len(reading.rows) or is_belied or not is_vouched:
            return result
        is_count = query.aggregate == Aggregate() and not (query.group_by or query.limit)
        return replace(result, count=call.total, figure=call.total if is_count else None)


def _thing_of(row: Mapping[str, Any], join: Join) -> Any:
    if (key := row.get(join.field)) not in (None, "") and key not in join.things:
        raise QueryError("unverifiable", field=join.name)
    return join.things.get(key)


def _merged(calls: Sequence[CallResult]) -> list[Any]:
    """The rows of all replies. A row that several gave is kept once, as the first gave it."""
    lists = [[call.data] if call.rows is None else call.rows for call in calls if call.ok]
    if len(lists) == 1:
        return lists[0]
    rows: list[Any] = []
    kept: Counter[str] = Counter()
    for listed in lists:
        own: Counter[str] = Counter()
        for row in listed:
            key = json.dumps(row["id"] if isinstance(row, Mapping) and "id" in row else row, sort_keys=True)
            own[key] += 1
            if own[key] > kept[key]:
                rows.append(row)
        kept |= own
    return rows
