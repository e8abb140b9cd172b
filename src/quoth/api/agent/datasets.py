"""The results of the model's queries as numbered rows: for it to read and refer to, and as evidence."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from quoth.api.client.result import CallResult
from quoth.api.query.model import Aggregate, Query, QueryResult
from quoth.api.query.rows import Row, best_fields, field_names, needed_fields
from quoth.api.query.values import holds, text_of
from quoth.api.query.wording import describe, word_result
from quoth.core.strings import Strings
from quoth.sources.api import Operation

FOR = "for"
"""The column that names the earlier row which a query was run for."""
SAMPLE_FIELDS = 8
RECORD_FIELDS = 40
LISTED_FIELDS = 50
VALUE_CHARS = 160
MEANING_CHARS = 400


@dataclass(frozen=True, eq=False)
class QueryRun:
    """One query's result, and the values that set it apart from the others of its dataset."""

    result: QueryResult
    tags: Row

    def described(self, strings: Strings) -> str:
        return self._named(describe(self.result.query, strings, self.result.defaults))

    def worded(self, strings: Strings) -> str:
        said = word_result(self.result, strings)
        if self.result.is_record or not self.result.ok:
            return f"{strings('live.record', query=self.described(strings))} {said}".strip()
        return self._named(said)

    def _named(self, text: str) -> str:
        return f"{self.tags[FOR]}: {text}" if FOR in self.tags else text

    @property
    def evidence(self) -> list[dict[str, Any]]:
        """The API's own replies, for `check_figures`, but for one whose rows belie a filter in its request."""
        found: list[dict[str, Any]] = []
        for call in filterfalse(self._ignores_a_filter, self.result.calls):
            # A request by id is known to the reader by the name of the row that had the id.
            named = f"{'&' if '?' in call.request else '?'}name={quote(self.tags[FOR])}" if FOR in self.tags else ""
            outcome = {"data": call.data, "complete": call.complete} if call.ok else {"error": call.message}
            found.append({"request": call.request + named, **outcome})
        return found

    def _ignores_a_filter(self, call: CallResult) -> bool:
        sent, rows = {text_of(value) for _, value in parse_qsl(urlsplit(call.url).query)}, call.rows or []
        filters = (each for each in self.result.query.conditions if each.comparison in ("=", "in"))
        return self.result.matched < len(rows) and any(
            not all(holds(row, each) for row in rows) for each in filters if sent & set(map(text_of, each.values))
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """What one call of the query tool gave: one query, or the same query for each of some values."""

    number: int
    operation: Operation
    query: Query
    """Without the values that vary."""
    runs: Sequence[QueryRun]
    strings: Strings
    asked: Collection[str] = field(default=(), repr=False)
    meanings: Mapping[str, str] = field(default_factory=dict, repr=False)
    """What the API's description says of each field and parameter."""

    @property
    def column(self) -> str:
        """The name of its figure. Empty if its rows are the API's own."""
        return (self.query.aggregate or Aggregate()).column if self.query.aggregate or self.query.group_by else ""

    @cached_property
    def entries(self) -> list[tuple[QueryRun, int, Row]]:
        """Each row, after its run and its place in that run, from 1."""
        return [(run, at, run.tags | row) for run in self.runs for at, row in enumerate(self._rows_of(run.result), 1)]

    def _rows_of(self, result: QueryResult) -> list[Row]:
        if self.query.group_by:
            return result.groups
        return [{self.column: result.figure}] if self.column else result.rows

    @cached_property
    def rows(self) -> list[Row]:
        return [row for _, _, row in self.entries]

    @cached_property
    def fields(self) -> list[str]:
        """The fields whose values the model reads. It hears only the names of the others, and may ask for them."""
        known = field_names(self.rows)
        if self.column:
            return known
        own, query = [row for run in self.runs for row in run.result.rows][:200], self.query
        wanted = [*query.fields, *(part.field for part in (query.order, *query.conditions) if part)]
        needed = needed_fields(own, self.asked)
        best = [name for name in best_fields(own, self.asked) if name in needed]
        most = RECORD_FIELDS if len(own) == 1 else SAMPLE_FIELDS
        return [name for name in dict.fromkeys([*self.runs[0].tags, *best[:most], *wanted]) if name in known]

    @property
    def worded(self) -> str:
        """What it is, in code's words."""
        if len(self.runs) == 1:
            return self.runs[0].worded(self.strings)
        varied = ", ".join(name for name in self.runs[0].tags if name != FOR)
        return self.strings("live.for_each", query=describe(self.query, self.strings), names=varied)

    def describe(self, most: int) -> str:
        """The dataset as the model reads it, with about this many rows."""
        rows = self.rows[: max(most, 1) * (3 if self.column else 1)]
        head = [run.worded(self.strings) for run in self.runs] if len(self.runs) > 1 else []
        body = ([at, *(row.get(name) for name in self.fields)] for at, row in enumerate(rows, 1))
        table = [_line(["row", *self.fields]), *map(_line, body)] if rows else []
        rest = [f"({len(self.rows) - len(rows)} more rows)"] if len(self.rows) > len(rows) else []
        others = [name for name in field_names(self.rows[:200]) if name not in self.fields and not name.endswith("url")]
        listed = [f"other fields: {' '.join(others[:LISTED_FIELDS])}"] if others and most else []
        return "\n".join(
            [f"Result {self.number}: {self.worded}", *head[:most], *table, *rest, *listed, *self._legend(most)]
        )

    def _legend(self, most: int) -> list[str]:
        """What the fields of the query and of the rows mean. Without it, a judge can't tell a code or a unit."""
        query = self.query
        parts = (*query.conditions, query.order, query.aggregate)
        used = [*(part.field for part in parts if part), *self.runs[0].result.defaults, *query.group_by]
        names = dict.fromkeys(str(name).partition(":")[0] for name in (*used, *(self.fields if most else ())))
        return [f"{name} means: {self.meanings[name][:MEANING_CHARS]}" for name in names if name in self.meanings]


def runs_of(datasets: Iterable[Dataset]) -> list[QueryRun]:
    return [run for dataset in datasets for run in dataset.runs]


def distinct_calls(runs: Iterable[QueryRun]) -> list[CallResult]:
    return list({id(call): call for run in runs for call in run.result.calls}.values())


def _line(values: Sequence[Any]) -> str:
    def short(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(short, value[:10]), *(["…"] if len(value) > 10 else [])]
        return f"{value[:VALUE_CHARS]}…" if isinstance(value, str) and len(value) > VALUE_CHARS else value

    return json.dumps([short(value) for value in values], ensure_ascii=False, separators=(",", ":"))
