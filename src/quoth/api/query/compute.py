"""Filters, orders, groups and measures the rows that were read. It sends nothing."""

import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice, product
from typing import Any

from quoth.api.query.model import PERIODS, Aggregate, Condition, Query, QueryError, QueryResult
from quoth.api.query.rows import Row, as_row, as_text, field_names
from quoth.api.query.values import (
    folded,
    has_field,
    holds,
    is_date,
    is_list,
    label_of,
    moment_of,
    names_of,
    number_of,
    period_of,
    sort_keys,
    text_of,
    values_of,
)
from quoth.understand.screen import REDACTED

MAX_GROUPS_OF_A_ROW = 1000
_CURRENCY_FIELDS = ("currency", "currency_code", "currency_id")
_CODE = re.compile("[A-Z]{1,3}")
_WORD = re.compile(r"[^\W_]+")
_MEASURES: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "sum": lambda numbers: sum(numbers, Decimal()),
    "mean": statistics.mean,
    "median": statistics.median,
    "min": min,
    "max": max,
}


def split_period(name: str) -> tuple[str, str]:
    """The field and the period of `created_at:month`. A plain field has no period."""
    field, _, period = name.rpartition(":")
    return (field, period) if field and period in PERIODS else (name, "")


def compute(result: QueryResult, rows: Sequence[Any], tests: Sequence[Condition]) -> QueryResult:
    """Fills in a result from the JSON rows and the conditions to test on them. `result.complete` must be set."""
    query = result.query
    measured = query.aggregate.field if query.aggregate else ""
    ordered = query.order.field if query.order and not query.group_by else ""
    used = [*(each.field for each in tests), *(split_period(name)[0] for name in query.group_by), measured, ordered]
    for field in filter(None, used):
        _check_field(rows, field)
    found = [row for row in rows if all(holds(row, each) for each in tests)]
    result = replace(result, matched=len(found), unmatched=_unmatched(rows, tests))
    if not result.complete:
        return replace(result, rows=[] if ordered or query.group_by else list(map(as_row, found[: query.limit])))
    if query.aggregate and query.aggregate.function != "count":
        _check_measure(query, found)
    result = replace(result, count=len(found))
    if query.group_by:
        groups, tied = _ranked_groups(query, _groups(query, found))
        return replace(result, rows=list(map(as_row, found)), groups=groups, tied=tied, blank=_blank(found, measured))
    kept, tied = _ranked_rows(query, found) if ordered else (found[: query.limit], 0)
    blank = _blank(kept, measured) if measured else _blank(found, ordered) if query.limit else 0
    figure = _figure(query.aggregate, kept) if query.aggregate else None
    if query.aggregate and query.aggregate.function in ("min", "max") and not ordered:
        # The row that holds the extreme comes first.
        kept = sorted(kept, key=lambda row: _figure(query.aggregate or Aggregate(), [row]) != figure)
    return replace(result, rows=list(map(as_row, kept)), figure=figure, tied=tied, blank=blank)


def _check_field(rows: Sequence[Any], field: str) -> None:
    if not has_field(rows, field):
        raise QueryError("no_field", field=field, known=", ".join(field_names(list(map(as_row, rows[:20])))[:60]))
    if any(label_of(value) == REDACTED for row in rows for value in values_of(row, field)):
        raise QueryError("withheld", field=field)


def _check_measure(query: Query, rows: Sequence[Any]) -> None:
    """Refuses a figure that would add up unlike things."""
    aggregate = query.aggregate or Aggregate()
    # A condition keeps or drops a whole order, so the sum would take in its other items too.
    parent = aggregate.field.rpartition(".")[0]
    others = [*(each.field for each in query.conditions), *query.group_by]
    if parent and is_list(rows, parent) and any(f"{name}.".startswith(f"{parent}.") for name in others):
        raise QueryError("within_list", field=aggregate.field, list=parent)
    is_money = any(word in folded(aggregate.field) for word in ("amount", "total", "price", "cost", "fee", "balance"))
    if not is_money or aggregate.function == "distinct":
        return
    units = [f"{parent}.{name}" if parent else name for name in _CURRENCY_FIELDS]
    if set(map(folded, units)).isdisjoint(map(folded, query.group_by)):
        for unit in units:
            if len({text_of(value) for row in rows for value in values_of(row, unit)}) > 1:
                raise QueryError("mixed_units", field=aggregate.field, unit=unit)


def _blank(rows: Sequence[Any], field: str) -> int:
    return sum(not values_of(row, field) for row in rows) if field else 0


def _unmatched(rows: Sequence[Any], tests: Sequence[Condition]) -> dict[str, tuple[str, ...]]:
    found = {}
    for test in (each for each in tests if each.comparison in ("=", "!=", "in", "not_in")):
        for text in (each for each in test.values if isinstance(each, str) and each and not is_date(each)):
            single = Condition(field=test.field, value=text)
            if number_of(text) is None and not any(holds(row, single) for row in rows):
                seen = sorted({as_text(label_of(value)) for row in rows for value in values_of(row, test.field)})
                _check_spelling(test.field, text, seen)
                found[test.field] = tuple(seen)
    return found


def _check_spelling(field: str, text: str, seen: Sequence[str]) -> None:
    """Refuses a value that no row has if the rows may hold it in another form: as a code, an id or a longer name."""
    is_coded = all(map(_CODE.fullmatch, seen)) and len(text) > 3
    is_numbered = all(number_of(each) is not None for each in seen)
    words = set(_WORD.findall(text.casefold()))
    close = [
        each for each in seen if folded(each) == folded(text) or set() < words <= set(_WORD.findall(each.casefold()))
    ]
    if seen and (close or is_coded or is_numbered):
        known = ", ".join(each[:60] for each in (close or seen)[:12])
        raise QueryError("other_form", field=field, value=text, known=known)


def _plain(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _figure(aggregate: Aggregate, rows: Sequence[Any]) -> int | float | str | None:
    if aggregate.function == "count":
        return len(rows) - _blank(rows, aggregate.field)
    values = [value for row in rows for value in values_of(row, aggregate.field)]
    if aggregate.function == "distinct":
        return len(set(map(_identity, values)))
    if not values:
        return 0 if aggregate.function == "sum" and not rows else None
    numbers = [number for number in map(number_of, values) if number is not None]
    if len(numbers) == len(values):
        return _plain(_MEASURES[aggregate.function](numbers))
    if aggregate.function in ("min", "max") and all(map(moment_of, values)):
        keys = sort_keys(values)
        return str(values[keys.index(min(keys) if aggregate.function == "min" else max(keys))])
    raise QueryError("not_numbers", field=aggregate.field)


def _identity(value: Any) -> Any:
    """What makes two values one. Two customers of the same name are two."""
    if isinstance(value, Mapping):
        return text_of(value["id"] if "id" in value else names_of(value) or value)
    return text_of(value) if (number := number_of(value)) is None else number


def _group_values(row: Any, name: str) -> list[tuple[Any, Any]]:
    """The identity and label of each group that a row is in. A row with several labels is in the group of each."""
    field, period = split_period(name)
    values = values_of(row, field)
    if period:
        moments = [moment for value in values if (moment := moment_of(value, epoch=True))]
        if len(moments) < len(values):
            raise QueryError("not_dates", field=field)
        values = [period_of(moment, period) for moment in moments]
    return list({_identity(value): label_of(value) for value in values}.items()) or [(None, None)]


def _groups(query: Query, rows: Sequence[Any]) -> list[Row]:
    aggregate = query.aggregate or Aggregate()
    groups: dict[tuple[Any, ...], tuple[tuple[Any, ...], list[Any]]] = {}
    for row in rows:
        for pairs in islice(product(*(_group_values(row, name) for name in query.group_by)), MAX_GROUPS_OF_A_ROW):
            key, labels = zip(*pairs, strict=True)
            groups.setdefault(key, (labels, []))[1].append(row)
    return [
        dict(zip(query.group_by, labels, strict=True)) | {aggregate.column: _figure(aggregate, members)}
        for labels, members in groups.values()
    ]


def group_order(query: Query) -> tuple[str, bool]:
    """The column that orders the groups, and whether it descends. Unasked, periods go forward and figures down."""
    aggregate = query.aggregate or Aggregate()
    if not query.order:
        periods = [name for name in query.group_by if split_period(name)[1]]
        return (periods[0], False) if periods and not query.limit else (aggregate.column, True)
    if query.order.field in ("", aggregate.column, aggregate.function, aggregate.field):
        return aggregate.column, query.order.descending
    for name in query.group_by:
        if query.order.field in (name, split_period(name)[0]):
            return name, query.order.descending
    raise QueryError("group_order", known=", ".join(query.group_by))


def _ranked_groups(query: Query, groups: list[Row]) -> tuple[list[Row], int]:
    column, descending = group_order(query)
    if query.limit:
        # The rows that have no assignee are not the busiest assignee.
        groups = [group for group in groups if any(group[name] is not None for name in query.group_by)]
    return _ranked(groups, [group[column] for group in groups], descending, query.limit)


def _ranked_rows(query: Query, rows: Sequence[Any]) -> tuple[list[Any], int]:
    field, descending = (query.order.field, query.order.descending) if query.order else ("", False)
    values = [values_of(row, field) for row in rows]
    if any(len(each) > 1 for each in values):
        raise QueryError("several", field=field)
    labels = [label_of(each[0]) if each else None for each in values]
    # As text, "9" would come after "10".
    if len({number_of(label) is None for label in labels if label is not None}) > 1:
        raise QueryError("not_numbers", field=field)
    return _ranked(rows, labels, descending, query.limit)


def _ranked(items: Sequence[Any], values: Sequence[Any], descending: bool, limit: int | None) -> tuple[list[Any], int]:
    """The items in order, and how many past the limit tie with the last. Those with no value come last, or are cut."""
    known = [at for at, value in enumerate(values) if value is not None]
    keys = dict(zip(known, sort_keys([values[at] for at in known]), strict=True))
    known.sort(key=keys.__getitem__, reverse=descending)
    if not limit:
        return [items[at] for at in [*known, *(at for at in range(len(items)) if at not in keys)]], 0
    return [items[at] for at in known[:limit]], sum(keys[at] == keys[known[limit - 1]] for at in known[limit:])
