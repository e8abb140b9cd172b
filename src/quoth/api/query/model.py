"""A question about live data as a typed query, and what running it gives.

result = await runner.run_query(query, catalog, caller)  # may raise QueryError
wording.describe(query, strings)  # count of orders with status pending
wording.word_result(result, strings)  # 26 orders have status pending.
renderer.query_answer(result)  # that sentence, the table and the request
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from quoth.api.client.result import CallResult
from quoth.core.strings import Strings
from quoth.sources.api import Operation

Comparison = Literal["=", "!=", ">", ">=", "<", "<=", "contains", "not_contains", "in", "not_in"]
Function = Literal["count", "distinct", "sum", "mean", "median", "min", "max"]
Scalar = bool | int | float | Annotated[str, Field(max_length=200)] | None
Name = Annotated[str, Field(max_length=100)]
PERIODS = ("day", "week", "month", "quarter", "year")


class QueryError(Exception):
    """Why a query has no sound answer. The reason is a key of data/strings/query.toml, and the text is plain."""

    def __init__(self, reason: str, **values: object) -> None:
        self.reason, self.values = reason, values
        super().__init__(self.said(Strings()))

    def said(self, strings: Strings) -> str:
        return strings(f"query.{self.reason}", **self.values)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Condition(_Part):
    """A test of a row's field, such as `user.login` or `labels`, or with `=`, the value of a parameter.

    Text is compared without letter case. A list passes if any item does, and an object by its name or id.
    A date is ISO text and stands for its whole period: `= "2026-03"` is all of March, and `> "2026"` is from 2027.
    `= null` is empty. `in` and `not_in` take a list.
    """

    field: Name = Field(min_length=1)
    comparison: Comparison = "="
    value: Scalar | Annotated[tuple[Scalar, ...], Field(min_length=1, max_length=200)] = None

    @field_validator("value", mode="before")
    @classmethod
    def _as_json(cls, value: Any) -> Any:
        return value.isoformat() if isinstance(value, date) else float(value) if isinstance(value, Decimal) else value

    @model_validator(mode="after")
    def _fits_its_comparison(self) -> Self:
        if isinstance(self.value, tuple) and self.comparison not in ("in", "not_in"):
            raise ValueError("only in and not_in take a list")
        if self.value in (None, "") and self.comparison not in ("=", "!="):
            raise ValueError(f"{self.comparison} needs a value")
        return self

    @property
    def values(self) -> tuple[Scalar, ...]:
        return self.value if isinstance(self.value, tuple) else (self.value,)


class Order(_Part):
    """The field to sort by. Groups are sorted by their figure if it is left empty."""

    field: Name = ""
    descending: bool = False


class Aggregate(_Part):
    """A figure over the rows. `count` counts rows, and `distinct` the different values of a field."""

    function: Function = "count"
    field: Name = ""

    @model_validator(mode="after")
    def _has_its_field(self) -> Self:
        if self.function != "count" and not self.field:
            raise ValueError(f"{self.function} needs a field")
        return self

    @property
    def column(self) -> str:
        """The figure's name in a group's row: `count`, or `sum_total`."""
        return "count" if self.function == "count" else f"{self.function}_{self.field}"


class Query(_Part):
    """One read, and what is wanted of its rows. Without groups, the order and limit apply before the aggregate."""

    operation: str = Field(max_length=500, description="As in GET /orders, or an operation id.")
    api: Name = ""
    path: dict[Name, Annotated[str, Field(max_length=2000)] | int] = Field({}, description="The path's values.")
    conditions: tuple[Condition, ...] = Field((), max_length=12, description="All must hold.")
    order: Order | None = None
    limit: int | None = Field(None, ge=1)
    group_by: tuple[Name, ...] = Field((), max_length=3, description="Fields, or periods as in created_at:month.")
    aggregate: Aggregate | None = Field(None, description="Without one, the rows are listed and groups are counted.")
    fields: tuple[Name, ...] = Field((), max_length=12, description="Fields to show.")

    @field_validator("group_by", mode="before")
    @classmethod
    def _as_several(cls, value: Any) -> Any:
        return ((value,) if value else ()) if isinstance(value, str | None) else value

    @property
    def named_fields(self) -> list[str]:
        parts = (self.order, self.aggregate, *self.conditions)
        return [*self.fields, *self.group_by, *(part.field for part in parts if part and part.field)]

    @model_validator(mode="after")
    def _orders_by_something(self) -> Self:
        if self.order and not self.order.field and not self.group_by:
            raise ValueError("order needs a field")
        return self


@dataclass(frozen=True)
class Join:
    """What other requests gave for each id in a field. Each row gets its own, under `name`."""

    field: str
    name: str
    things: Mapping[Any, Any]
    calls: tuple[CallResult, ...]


@dataclass(frozen=True)
class QueryResult:
    """What a query gave. It holds no figure, group or ranking that unread rows could change."""

    query: Query
    operation: Operation
    calls: tuple[CallResult, ...] = ()
    """The requests that the result rests on."""
    ok: bool = True
    """Whether there is data. If not, the last call says why."""
    complete: bool = False
    """Whether every row was read."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    """The flat rows that meet the conditions, in order and up to the limit."""
    matched: int = 0
    """How many of the rows that were read meet the conditions."""
    count: int | None = None
    """How many rows meet them in all, if that is known."""
    figure: int | float | str | None = None
    """The aggregate, if it is known and there are no groups. The extreme of a date is text."""
    groups: list[dict[str, Any]] = field(default_factory=list)
    """For each group, its `group_by` values, and its figure under `Aggregate.column`."""
    tied: int = 0
    """How many rows or groups that the limit left out rank the same as the last one kept."""
    blank: int = 0
    """How many matching rows have no value to aggregate or to sort by."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """The parameters whose default may narrow the rows, and could not be lifted."""
    unmatched: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For a field in which no row has the text that was asked for, the values that it does have."""
    in_cents: frozenset[str] = frozenset()
    """The fields that hold money in hundredths."""

    @property
    def is_record(self) -> bool:
        """Whether the reply is one thing, rather than a list."""
        return self.ok and all(call.rows is None for call in self.calls)

    @property
    def is_known(self) -> bool:
        """Whether this is the whole answer: all rows were read, or the API's own total gave the count."""
        return self.complete or self.figure is not None
