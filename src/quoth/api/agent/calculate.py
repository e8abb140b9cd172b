"""The arithmetic that a model may ask for: filter, group, measure, compare and rank."""

import calendar
import math
import operator
import re
import statistics
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from quoth.api.agent.datasets import REQUEST, Computed, Fetch
from quoth.api.query.rows import Row, as_text, field_names, stems

_NUMERIC = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
_TIMES = f"today yesterday overdue {' '.join([*_PERIODS, *calendar.month_name])}"
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_MEASURES: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": math.fsum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "min": min,
    "max": max,
}


class Misuse(Exception):
    """A tool call that can't be carried out. The message is for the model."""


class Condition(BaseModel):
    field: str
    test: Literal["=", "!=", ">", ">=", "<", "<=", "contains"] = "="
    value: str | int | float | bool | None = None


class Calculation(BaseModel):
    model_config = ConfigDict(extra="forbid")

    results: list[int] = Field(min_length=1)
    where: list[Condition] = Field([], max_length=10)
    group_by: list[str] = Field([], max_length=4)
    measure: Literal["count", "sum", "mean", "median", "min", "max", "rows"] = "count"
    of: str = ""
    change_over: str = ""
    sort_by: str = ""
    ascending: bool = False
    limit: int = Field(0, ge=0)
    fields: list[str] = Field([], max_length=12)


def calculate(asked: Calculation, fetches: Sequence[Fetch], noun: str) -> Computed:
    """Carries out a calculation over the fetched rows. `noun` is what they are, and names a count of them."""
    rows = [row for each in fetches for row in each.rows]
    keys = [*asked.group_by, *filter(None, [asked.change_over])]
    known = [*field_names([each.tags for each in fetches]), *field_names(rows)]
    for name in [*keys, *(each.field for each in asked.where), *filter(None, [asked.of])] if rows else ():
        if _plain(name) not in known:
            raise Misuse(f"No row has the field {name}. There are: {' '.join(known[:80])}")
    is_whole = all(each.result.complete for each in fetches)
    exact: list[Row]
    if asked.measure == "rows":
        found = [row for row in rows if _passes(row, asked)]
        exact, column = [], ""  # The fetched rows are evidence already.
    else:
        column = f"{noun}_count" if asked.measure == "count" else f"{asked.measure}_{asked.of}"
        found, exact = _measured(asked, fetches, keys, column)
        if asked.change_over:
            found = _changes(found, asked, column)
            column = "change"
    ranked = _ranked(found, asked, column)
    filters = {each.field: as_text(each.value) for each in asked.where if each.test in ("=", "contains")}
    filters |= {f"{each.field}_is": f"not {as_text(each.value)}" for each in asked.where if each.test == "!="}
    conditions = [_named_by(each) for each in asked.where]
    kept = ranked[: asked.limit or None]
    return Computed(kept, _how(asked), exact, filters, conditions, is_whole, len(found), asked.measure != "rows")


def _named_by(condition: Condition) -> set[str]:
    value = _shown(condition.value)
    if re.match(r"\d{4}-\d\d", value):
        return stems(f"{value[:4]} {_TIMES}")
    is_a_word = isinstance(condition.value, str) and _number(value) is None and value not in ("true", "false", "empty")
    return (stems(value) if is_a_word else set()) or stems(f"{condition.field} {value} un{condition.field}")


def _plain(name: str) -> str:
    field, _, period = name.rpartition(":")
    return field if period in _PERIODS and field else name


def _read(row: Row, name: str) -> Any:
    """A row's value for a field. `created_at:month` is the month of that date."""
    value = row.get(_plain(name))
    if _plain(name) == name or value is None:
        return value
    try:
        return _PERIODS[name.rpartition(":")[2]](date.fromisoformat(str(value)[:10]))
    except ValueError:
        raise Misuse(f"{_plain(name)} is not a date of the form 2024-01-31.") from None


def _number(value: Any) -> float | None:
    if isinstance(value, str) and _NUMERIC.fullmatch(value):
        return float(value)
    return value if type(value) in (int, float) and abs(value) < 1e100 else None


def _passes(row: Row, asked: Calculation) -> bool:
    return all(_holds(_read(row, each.field), each) for each in asked.where)


def _holds(value: Any, condition: Condition) -> bool:
    wanted = condition.value
    if condition.test == "contains":
        return _folded(wanted) in _folded(value)
    own, other = _number(value), _number(wanted)
    if condition.test in _ORDERS:
        if other is not None and own is not None:
            return bool(_ORDERS[condition.test](own, other))
        # A date stands for all of its day.
        text = as_text(wanted).removesuffix(".0")
        return isinstance(value, str) and bool(value) and bool(_ORDERS[condition.test](value[: len(text)], text))
    items = value if isinstance(value, list) and value else [value]
    is_same = own == other if None not in (own, other) else _folded(wanted) in map(_folded, items)
    return is_same == (condition.test == "=")


def _folded(value: Any) -> str:
    return as_text(value).lower()


def _keys(row: Row, names: Sequence[str]) -> list[tuple[Any, ...]]:
    """The keys of a row's groups. A row with several labels is in the group of each."""
    keys: list[tuple[Any, ...]] = [()]
    for name in names:
        value = _read(row, name)
        items = dict.fromkeys(value or [None]) if isinstance(value, list) else [value]
        keys = [(*key, item) for key in keys for item in items][:1000]
    return keys


def _measured(
    asked: Calculation, fetches: Sequence[Fetch], names: Sequence[str], column: str
) -> tuple[list[Row], list[Row]]:
    """All groups, and those that are exact. An empty reply counts as zero, and a failed one as unknown."""
    if asked.measure != "count" and not asked.of:
        raise Misuse(f'{asked.measure} needs "of", the field to measure.')
    by_request = all(name.startswith(REQUEST) for name in names)
    groups: dict[tuple[Any, ...], list[Row]] = {}
    sources: dict[tuple[Any, ...], list[Fetch]] = {}
    for fetch in fetches:
        for key in _keys(fetch.tags, names) if by_request else ():
            groups.setdefault(key, [])
            sources.setdefault(key, []).append(fetch)
        for row in (row for row in fetch.rows if _passes(row, asked)):
            for key in _keys(row, names):
                groups.setdefault(key, []).append(row)
    found, exact = [], []
    for key, members in groups.items():
        value, gap = _value(asked, members, sources.get(key, fetches), by_request)
        found.append(dict(zip(names, key, strict=True)) | {column: value} | ({"note": gap} if gap else {}))
        if not gap:
            exact.append(found[-1])
    return found, exact


def _value(asked: Calculation, rows: Sequence[Row], sources: Sequence[Fetch], by_request: bool) -> tuple[Any, str]:
    results = [each.result for each in sources]
    if not any(each.ok for each in results):
        return None, "request failed"
    if asked.measure == "count" and by_request and not asked.where and all(each.total is not None for each in results):
        return sum(each.total or 0 for each in results), ""
    gap = "" if all(each.complete for each in results) else "of the rows fetched only"
    if asked.measure == "count":
        return len(rows), gap
    numbers = [number for row in rows if (number := _number(row.get(asked.of))) is not None]
    if not numbers and any(row.get(asked.of) is not None for row in rows):
        raise Misuse(f'{asked.of} holds no numbers. To rank by it, use measure "rows" with sort_by.')
    if not numbers:
        return (0 if asked.measure == "sum" and not rows else None), gap
    return _tidy(_MEASURES[asked.measure](numbers)), gap


def _tidy(value: float) -> float:
    value = round(value, 6)
    return int(value) if value == int(value) else value


def _changes(rows: Sequence[Row], asked: Calculation, column: str) -> list[Row]:
    """For each group, the last value of `change_over` against the one before."""
    steps = sorted({row[asked.change_over] for row in rows} - {None}, key=_order)[-2:]
    if len(steps) < 2:
        raise Misuse(f"{asked.change_over} has fewer than two values, so the data shows no change.")
    groups: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in asked.group_by), {})[row[asked.change_over]] = row[column]
    found = []
    for key, values in groups.items():
        old, new = (values.get(step, 0 if asked.measure in ("count", "sum") else None) for step in steps)
        change = None if old is None or new is None else _tidy(new - old)
        percent = round(100 * change / abs(old), 1) if old and change is not None else None
        measured = {
            f"{column} {steps[0]}": old,
            f"{column} {steps[1]}": new,
            "change": change,
            "change_percent": percent,
        }
        found.append(dict(zip(asked.group_by, key, strict=True)) | measured)
    return found


def _order(value: Any) -> tuple[bool, float, str]:
    number = _number(value)
    return number is None, number or 0, _folded(value)


def _ranked(rows: list[Row], asked: Calculation, column: str) -> list[Row]:
    """Sorts the rows: periods forward, movers by the size of their change, and other groups from the largest."""
    periods = [name for name in asked.group_by if _plain(name) != name]
    name = column if asked.sort_by in (asked.measure, asked.of) and asked.sort_by and column else asked.sort_by
    if name and rows and name not in field_names(rows):
        raise Misuse(f"There is no field {name} to sort by. There are: {' '.join(field_names(rows)[:80])}")
    if not name and periods and not asked.limit:
        return sorted(rows, key=lambda row: _order(row[periods[0]]))
    if not name and asked.change_over:
        return sorted(rows, key=lambda row: -abs(row["change"] or 0))
    name = name or column
    known = [row for row in rows if row.get(name) is not None]
    known.sort(key=lambda row: _order(row[name]), reverse=not asked.ascending)
    return known + [row for row in rows if row.get(name) is None]


def _how(asked: Calculation) -> str:
    """Describes a calculation in field names and filters alone, which leaves a model no room for its own words."""
    tests = " and ".join(f"{each.field} {each.test} {_shown(each.value)}" for each in asked.where)
    parts = {
        "of": asked.of,
        "where": tests,
        "by": ", ".join(asked.group_by),
        "change over": asked.change_over,
        "sorted by": asked.sort_by,
        "first": asked.limit,
    }
    return " ".join([asked.measure, *(f"{word} {value}" for word, value in parts.items() if value)])


def _shown(value: Any) -> str:
    return as_text(_tidy(value) if isinstance(value, float) and math.isfinite(value) else value)[:40] or "empty"
