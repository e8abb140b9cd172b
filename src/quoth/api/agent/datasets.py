"""What was fetched or worked out, as rows: for the model to read, for code to compute with, and as evidence."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import quote

from quoth.api.client.result import CallResult
from quoth.api.query.rows import Row, as_text, best_fields, needed_fields, rows_of
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

REQUEST = "request."
"""Each row also has the arguments of its request, under this prefix."""
SAMPLE_FIELDS = 8
RECORD_FIELDS = 40
LISTED_FIELDS = 50
VALUE_CHARS = 160


@dataclass(frozen=True)
class Fetch:
    """One request that the model asked for, and its result."""

    arguments: Mapping[str, Any]
    result: CallResult
    name: str = ""
    """The name of the earlier row that its arguments came from."""

    @property
    def tags(self) -> Row:
        named = {"for": self.name} if self.name else {}
        given = {**self.arguments, **named}.items()
        return {f"{REQUEST}{key}": as_text(value) if isinstance(value, list | dict) else value for key, value in given}

    @cached_property
    def rows(self) -> list[Row]:
        return [self.tags | row for row in rows_of(self.result)] if self.result.ok else []

    @property
    def falls_short(self) -> bool:
        return not self.result.complete and self.result.reason != "enough"

    @property
    def summary(self) -> str:
        result = self.result
        if not result.ok:
            return f"{result.request}: FAILED, so its data is unknown, not zero. {result.message}"
        extent = "one record" if result.rows is None else f"{len(result.rows)} rows"
        return f"{result.request}: {extent}, {'complete' if result.complete else f'INCOMPLETE. {result.message}'}"

    @property
    def subject(self) -> Row:
        """What all of its list is about: its arguments, and its rows' own words for its path, such as acme/site."""
        path = f"{self.result.request.partition('?')[0]}/"
        own = {name: text for row in self.rows[:1] for name, text in row.items() if isinstance(text, str)}
        return self.tags | {name: text for name, text in own.items() if "/" in text and f"/{text}/" in path}

    @property
    def evidence(self) -> list[dict[str, Any]]:
        result = self.result
        # A request by id is known to the reader by the name of the row that had the id.
        joint = "&" if "?" in result.request else "?"
        request = f"{result.request}{joint}name={quote(self.name)}" if self.name else result.request
        if not result.ok:
            return [{"request": request, "error": result.message}]
        fetched = {"request": request, "data": result.data, "complete": result.complete}
        if result.complete or result.total is None:
            return [fetched]
        return [fetched, _computed_evidence([self.subject | {f"{noun(result.operation)}_count": result.total}], False)]


def noun(operation: Operation) -> str:
    """The word for an operation's rows, from its path."""
    parts = [part for part in operation.literals if part.lower() != "search"]
    return "_".join(name_words(parts[-1])) if parts else "row"


def _computed_evidence(rows: Sequence[Row], is_whole: bool) -> dict[str, Any]:
    data = [{name.removeprefix(REQUEST).replace(":", "_"): value for name, value in row.items()} for row in rows]
    return {"request": "calculation", "data": data, "complete": is_whole}


@dataclass(frozen=True)
class Computed:
    """The result of a calculation."""

    rows: list[Row]
    how: str
    exact: list[Row]
    """The rows that no failed or cut request bears on, before any limit. Only these are evidence."""
    filters: Mapping[str, Any]
    conditions: Sequence[set[str]]
    """For each filter, the stems of which a statement needs one in order to have named it."""
    is_whole: bool
    count: int
    """How many rows there were before the limit."""
    is_measured: bool
    """Whether the rows are groups with their figures, and not the API's own."""


@dataclass(frozen=True)
class Dataset:
    """The fetched or computed rows of one operation."""

    operation: Operation
    fetches: Sequence[Fetch]
    computed: Computed | None = None
    wanted: Sequence[str] = ()
    asked: Collection[str] = field(default=(), repr=False)
    number: int = 0

    @cached_property
    def rows(self) -> list[Row]:
        return self.computed.rows if self.computed else [row for each in self.fetches for row in each.rows]

    @cached_property
    def fields(self) -> list[str]:
        """The names of the fields, the most informative first."""
        if self.computed and not self.wanted and all(len(row) <= SAMPLE_FIELDS for row in self.rows):
            return list(dict.fromkeys(name for row in self.rows for name in row))
        varied = [key for key in self.fetches[0].tags if len({str(each.tags.get(key)) for each in self.fetches}) > 1]
        own = [name for name in best_fields(self.rows[:200], self.asked) if not name.startswith(REQUEST)]
        real = [name for name in self.wanted if any(name in row for row in self.rows)]
        return list(dict.fromkeys([*varied, *real, *own]))

    @cached_property
    def needed(self) -> list[str]:
        """The fields whose values the model reads. It hears only the names of the others, and may ask for them."""
        if self.computed and self.computed.is_measured:
            return self.fields
        own = [{name: value for name, value in row.items() if not name.startswith(REQUEST)} for row in self.rows[:200]]
        needed = {*self.wanted, *needed_fields(own, self.asked)}
        return [name for name in self.fields if name in needed or name.startswith(REQUEST)]

    def describe(self, most: int) -> str:
        """The dataset as the model reads it, with at most this many rows."""
        if self.computed:
            head = [
                f"{self.computed.how}: {self.computed.count} rows",
                *(f.summary for f in self.fetches if f.falls_short),
            ]
        else:
            head = [each.summary for each in self.fetches]
        is_record = len(self.rows) == 1 and most > 3
        fields = self.needed[: max(len(self.wanted) + 2, RECORD_FIELDS if is_record else SAMPLE_FIELDS)]
        rows = self.rows[: max(most, 1) * (3 if self.computed else 1)]
        table = [_line(fields), *(_line([row.get(name) for name in fields]) for row in rows)] if rows and fields else []
        rest = [f"({len(self.rows) - len(rows)} more rows: use calculate)"] if len(self.rows) > len(rows) else []
        others = [name for name in self.fields if name not in fields and not name.endswith("url")][:LISTED_FIELDS]
        return "\n".join([*head, *table, *rest, *([f"other fields: {' '.join(others)}"] if others and most else [])])

    @property
    def evidence(self) -> list[dict[str, Any]]:
        if not self.computed:
            return [found for each in self.fetches for found in each.evidence]
        if not self.computed.exact:
            return []
        # The rows say what was filtered, so that a count of some is not taken for a count of all.
        subjects = [each.subject for each in self.fetches]
        shared = {key: value for key, value in subjects[0].items() if all(each.get(key) == value for each in subjects)}
        rows = [{**shared, **self.computed.filters, **row} for row in self.computed.exact]
        return [_computed_evidence(rows, self.computed.is_whole)]


def distinct_fetches(datasets: Sequence[Dataset]) -> list[Fetch]:
    return list({id(each.result): each for dataset in datasets for each in dataset.fetches}.values())


def _line(values: Sequence[Any]) -> str:
    def short(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(short, value[:10]), *(["…"] if len(value) > 10 else [])]
        return f"{value[:VALUE_CHARS]}…" if isinstance(value, str) and len(value) > VALUE_CHARS else value

    return json.dumps([short(value) for value in values], ensure_ascii=False, separators=(",", ":"))
