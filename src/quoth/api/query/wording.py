"""A query and its result in code's words. All of it is plain text, to be escaped by whoever shows it."""

from collections.abc import Mapping
from typing import Any

from quoth.api.query.compute import group_order, split_period
from quoth.api.query.model import Aggregate, Condition, Query, QueryResult
from quoth.api.query.reading.words import QuestionWord
from quoth.api.query.rows import as_text
from quoth.api.query.values import is_date
from quoth.core.strings import Strings
from quoth.language.tokens import name_words

MOST_VALUES = 12
VALUE_CHARS = 60
_PHRASES = {
    "=": ("is", "during"),
    "in": ("is", "during"),
    "!=": ("is_not", "outside"),
    "not_in": ("is_not", "outside"),
    ">": ("over", "after"),
    ">=": ("at_least", "since"),
    "<": ("under", "before"),
    "<=": ("at_most", "until"),
    "contains": ("contains", "contains"),
    "not_contains": ("not_contains", "not_contains"),
}
"""For each comparison, its string for any value and its string for a date."""


def word_figure(figure: Any) -> str:
    """A figure with its thousands marked, and a fraction to two places, or four digits if it is under 1."""
    if isinstance(figure, float) and figure != round(figure, 2) and abs(figure) < 1:
        return f"{figure:.4g}"
    return (
        f"{figure:,.2f}" if isinstance(figure, float) else f"{figure:,}" if type(figure) is int else word_value(figure)
    )


def word_value(value: Any) -> str:
    text = as_text(int(value) if isinstance(value, float) and value.is_integer() else value)
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if len(text) <= VALUE_CHARS else f"{text[:VALUE_CHARS]}…"


def word_condition(condition: Condition, strings: Strings) -> str:
    if condition.value in (None, ""):
        return strings("query.empty" if condition.comparison == "=" else "query.filled", field=condition.field)
    values = [word_value(each) or strings("query.nothing") for each in condition.values]
    listed = strings("query.or").join([*values[:MOST_VALUES], *(["…"] if values[MOST_VALUES:] else [])])
    phrase = _PHRASES[condition.comparison][all(map(is_date, condition.values))]
    return strings(f"query.{phrase}", field=condition.field, value=listed)


def _conditions(query: Query, strings: Strings, defaults: Mapping[str, Any]) -> str:
    phrases = [word_condition(each, strings) for each in query.conditions]
    phrases += [strings("query.default", field=name, value=word_value(value)) for name, value in defaults.items()]
    return strings("query.and").join(phrases)


def _noun(query: Query, strings: Strings) -> str:
    """What the rows are: the path's last plural, with the path's values."""
    parts = [name_words(part) for part in query.operation.rpartition(" ")[2].split("/") if part and "{" not in part]
    last = parts[-2] if parts[1:] and parts[-1] in (["search"], ["list"], ["all"]) else parts[-1] if parts else []
    is_plural = "/" in query.operation and last and QuestionWord(last[-1]).is_plural
    noun = " ".join(last) if is_plural else strings("query.results")
    values = ", ".join(f"{name} {word_value(value)}" for name, value in query.path.items())
    return strings("query.for", rows=noun, values=values) if values else noun


def _ranked(text: str, field: str, descending: bool, limit: int | None, strings: Strings) -> str:
    if field:
        text = strings("query.highest" if descending else "query.lowest", rows=text, field=field)
    return strings("query.first", rows=text, limit=limit) if limit else text


def describe(query: Query, strings: Strings | None = None, defaults: Mapping[str, Any] | None = None) -> str:
    """A query as a phrase, such as "sum of total over orders with status pending"."""
    strings = strings or Strings()
    rows = _noun(query, strings)
    if conditions := _conditions(query, strings, defaults or {}):
        rows = strings("query.with", rows=rows, conditions=conditions)
    if not query.group_by:
        field, descending = (query.order.field, query.order.descending) if query.order else ("", False)
        rows = _ranked(rows, field, descending, query.limit, strings)
        if not query.aggregate:
            return rows
    aggregate = query.aggregate or Aggregate()
    if aggregate.function == "count" and aggregate.field:
        rows = strings("query.with", rows=rows, conditions=strings("query.filled", field=aggregate.field))
    text = strings(f"query.{aggregate.function}", rows=rows, field=aggregate.field)
    if not query.group_by:
        return text
    names = [
        strings("query.period", period=period, field=field) if period else field
        for field, period in map(split_period, query.group_by)
    ]
    text = strings("query.each", figure=text, fields=strings("query.and").join(names))
    if not (query.order or query.limit):
        return text
    column, descending = group_order(query)
    return _ranked(
        text, strings("query.figure") if column == aggregate.column else column, descending, query.limit, strings
    )


def word_result(result: QueryResult, strings: Strings | None = None) -> str:
    """What a result says, such as "26 orders have status pending." Empty for a record that was only fetched."""
    strings = strings or Strings()
    if not result.ok:
        return strings("live.failed", why=result.calls[-1].message)
    return " ".join(filter(None, [_lead(result, strings), *_caveats(result, strings)]))


def _lead(result: QueryResult, strings: Strings) -> str:
    query = result.query
    conditions, described = _conditions(query, strings, result.defaults), describe(query, strings, result.defaults)
    if result.is_record:
        verdict = "query.record_meets" if result.matched else "query.record_fails"
        return (
            strings(verdict, conditions=conditions)
            if query.conditions and not query.path.keys() >= {each.field for each in query.conditions}
            else ""
        )
    is_count = query.aggregate == Aggregate() and not query.limit
    if result.count == 0 or (not query.group_by and (is_count or not (query.aggregate or query.order))):
        return _counted(result, conditions, strings)
    if not result.complete:
        return strings("query.unknown", query=described)
    if query.group_by:
        return " ".join([*_leader(result, strings), strings("query.grouped", query=described)])
    if not query.aggregate:
        return _listed(result, conditions, strings) if result.rows else strings("query.no_figure", query=described)
    if result.figure is None:
        return strings("query.no_figure", query=described)
    figure = word_figure(result.figure)
    if query.aggregate.column in result.in_cents and not isinstance(result.figure, str):
        figure = strings("query.in_cents", whole=f"{result.figure / 100:,.2f}", cents=figure)
    return strings("query.is_figure", query=described, figure=figure)


def _listed(result: QueryResult, conditions: str, strings: Strings) -> str:
    query = result.query
    if not (query.order and query.limit and (value := result.rows[0].get(query.order.field)) is not None):
        return strings("query.listed", query=describe(query, strings, result.defaults))
    rows = _noun(query, strings)
    ends = ("earliest", "latest") if is_date(value) else ("least", "greatest")
    return strings(
        "query.top_one" if len(result.rows) == 1 else "query.top",
        rows=strings("query.with", rows=rows, conditions=conditions) if conditions else rows,
        end=strings(f"query.{ends[query.order.descending]}"),
        field=query.order.field,
        count=len(result.rows),
        value=word_value(value),
    )


def _counted(result: QueryResult, conditions: str, strings: Strings) -> str:
    rows = _noun(result.query, strings)
    if result.count is None and not result.matched:
        return strings(
            "query.unknown_any", query=strings("query.with", rows=rows, conditions=conditions) if conditions else rows
        )
    count = word_figure(result.matched if result.count is None else result.count)
    count = strings("query.lower_bound", count=count) if result.count is None else count
    keys = ("none_have", "has", "have") if conditions else ("there_are_none", "there_is", "there_are")
    text = strings(
        f"query.{keys[2 if result.count is None else min(result.count, 2)]}",
        count=count,
        rows=rows,
        conditions=conditions,
    )
    return text[:1].upper() + text[1:]


def _leader(result: QueryResult, strings: Strings) -> list[str]:
    """Names the first group, if one alone was asked for and none ties with it."""
    query = result.query
    if query.limit != 1 or result.tied or not result.groups:
        return []
    group = result.groups[0]
    name = ", ".join(f"{field} {word_value(group[field]) or strings('query.nothing')}" for field in query.group_by)
    return [strings("query.leader", group=name, figure=word_figure(group[(query.aggregate or Aggregate()).column]))]


def _caveats(result: QueryResult, strings: Strings) -> list[str]:
    query = result.query
    said = [] if result.is_known else list(dict.fromkeys(call.message for call in result.calls))
    if result.tied:
        said.append(strings("query.tied", count=result.tied))
    if result.blank:
        field = (query.aggregate.field if query.aggregate else "") or (query.order.field if query.order else "")
        said.append(strings("query.blank", count=result.blank, field=field))
    for field, values in result.unmatched.items():
        if values and not result.is_record:
            key = "query.unmatched" if result.complete and len(values) <= MOST_VALUES else "query.unmatched_some"
            said.append(strings(key, field=field, values=", ".join(map(word_value, values[:MOST_VALUES]))))
    return said
