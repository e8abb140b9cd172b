"""Reads a field of a JSON row as text, a number or a date, and tests a condition on it."""

import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from quoth.api.query.model import Condition, QueryError
from quoth.api.query.rows import KEYS, NAMES, as_text
from quoth.language.tokens import name_words
from quoth.understand.screen import REDACTED

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(?:\.[0-9]{1,40})?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ].+)?")
_PERIOD = re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2]|Q[1-4]))?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ORDERS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_TIMES = frozenset({"at", "on", "date", "time", "timestamp", "created", "updated", "modified"})
"""The last words of fields in which a large number is a moment, so that 2026 beside it is a year."""
_ABSENT = object()


@lru_cache(4096)
def folded(name: str) -> str:
    """A name without case or separators, so that created_at, createdAt and created.at are one."""
    return re.sub(r"[\W_]", "", name.casefold())


def text_of(value: Any) -> str:
    return as_text(value).strip().casefold()


def number_of(value: Any) -> Decimal | None:
    """A number, or text that is one. With a leading zero it is a code."""
    if type(value) in (int, float):
        return Decimal(str(value)) if abs(value) < 1e100 else None
    return Decimal(value.strip()) if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) else None


def moment_of(value: Any, *, epoch: bool = False) -> datetime | None:
    """An ISO date or time, in UTC unless it says otherwise. With `epoch`, also seconds or milliseconds since 1970."""
    if epoch and (number := number_of(value)) is not None and 10**8 <= number < 10**14:
        return _EPOCH + timedelta(seconds=float(number / 1000 if number >= 10**11 else number))
    if not isinstance(value, str) or not _DATE.fullmatch(value):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def is_epoch(field: str, value: Any) -> bool:
    """Whether a value is a moment that is written as a count of seconds or milliseconds."""
    return type(value) is int and not _TIMES.isdisjoint(name_words(field)[-1:]) and bool(moment_of(value, epoch=True))


def is_date(value: Any) -> bool:
    """Whether a condition's value can only be a date or a period. A bare year may as well be a number."""
    return isinstance(value, str) and "-" in value and bool(_PERIOD.fullmatch(value) or moment_of(value))


def period_of(moment: datetime, period: str) -> str:
    """The period that holds a moment, in the moment's own time zone."""
    day = moment.date().isoformat()
    if period == "week":
        return "{}-W{:02}".format(*moment.isocalendar())
    if period == "quarter":
        return f"{day[:4]}-Q{(moment.month + 2) // 3}"
    return day[: {"year": 4, "month": 7, "day": 10}[period]]


def _reached(value: Any, path: Sequence[str]) -> Iterator[Any]:
    """What a path leads to, through any lists. An empty value on the way gives None, and a missing key `_ABSENT`."""
    if not path or value == REDACTED:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _reached(item, path)
    elif isinstance(value, Mapping):
        # A key may hold dots itself.
        for end in range(1, len(path) + 1):
            name = ".".join(path[:end])
            key = name if name in value else next((key for key in value if folded(key) == folded(name)), None)
            if key is not None:
                yield from _reached(value[key], path[end:])
                return
        yield _ABSENT
    else:
        yield None if value is None else _ABSENT


def _found(row: Any, field: str) -> list[Any]:
    return list(_reached(row if isinstance(row, Mapping) else {"value": row}, field.replace("[]", "").split(".")))


def has_field(rows: Sequence[Any], field: str) -> bool:
    """Whether the rows show a field: one has it, or each is empty on the way to it."""
    found = [value for row in rows for value in _found(row, field)]
    if any(value is not _ABSENT and value is not None for value in found) or _ABSENT not in found:
        return True
    parent, _, own = field.rpartition(".")
    holders = [item for row in rows for item in values_of(row, parent)] if parent else rows
    return any(isinstance(each, Mapping) and folded(own) in map(folded, each) for each in holders)


def is_list(rows: Sequence[Any], field: str) -> bool:
    return any(isinstance(value, list) for row in rows for value in _found(row, field))


def values_of(row: Any, field: str) -> list[Any]:
    """A row's values of a field, with lists opened and without the empty ones."""
    found = (item for value in _found(row, field) for item in (value if isinstance(value, list) else [value]))
    return [item for item in found if item is not _ABSENT and item not in (None, "", [], {})]


def names_of(value: Any) -> list[Any]:
    """What a value goes by: an object's names and then its ids, or else the value itself."""
    if not isinstance(value, Mapping):
        return [value]
    own = {folded(key): item for key, item in value.items() if item not in (None, "")}
    return [own[key] for key in map(folded, (*NAMES, *KEYS, "slug", "email")) if key in own]


def label_of(value: Any) -> Any:
    """A value as one text, number or boolean."""
    label = next(iter(names_of(value)), value)
    return as_text(label) if isinstance(label, Mapping | list) else label


def holds(row: Any, condition: Condition) -> bool:
    """Whether a row meets a condition. An empty field is unequal to any value, and neither over nor under it."""
    field, comparison = condition.field, condition.comparison
    values = values_of(row, field)
    if comparison in _ORDERS:
        return any(_ORDERS[comparison](*_comparable(value, condition.value, field)) for value in values)
    if comparison in ("contains", "not_contains") and not is_list([row], field):
        found = any(text_of(condition.value) in text_of(name) for value in values for name in _names(value, field))
    else:
        found = any(
            not values if wanted in (None, "") else any(_equals(value, wanted, field) for value in values)
            for wanted in condition.values
        )
        # APIs leave out a flag that is not set.
        found = found or (not values and condition.value is False)
    return found == (comparison in ("=", "in", "contains"))


def _names(value: Any, field: str) -> list[Any]:
    if not (names := names_of(value)):
        raise QueryError("unverifiable", field=field)
    return names


def _equals(value: Any, wanted: Any, field: str) -> bool:
    if isinstance(wanted, bool) or isinstance(value, bool):
        own, other = _TRUTHS.get(text_of(value)), _TRUTHS.get(text_of(wanted))
        if own is None or other is None:
            raise QueryError("not_booleans" if own is None else "unverifiable", field=field)
        return own == other
    if isinstance(value, Mapping):
        return any(_equals(name, wanted, field) for name in _names(value, field))
    if text_of(value) == text_of(wanted):
        return True
    if dates := _as_dates(value, wanted, field):
        return bool(dates[0] == dates[1])
    if is_date(wanted) and not is_date(value):
        raise QueryError("not_dates", field=field)
    return number_of(value) is not None and number_of(value) == number_of(wanted)


def _as_dates(value: Any, wanted: Any, field: str) -> tuple[Any, Any] | None:
    """A row's date and a condition's, at the precision of the condition's."""
    text = as_text(wanted)
    if not (is_date(text) or _PERIOD.fullmatch(text)):
        return None
    is_time = not _TIMES.isdisjoint(name_words(field)[-1:])
    if not (moment := moment_of(value, epoch=is_time or is_date(text))):
        is_month = is_date(value) and len(value) == 7 and "Q" not in value + text and len(text) <= 7
        return (value[: len(text)], text) if is_month else None
    if len(text) > 10:
        return moment, moment_of(text)
    return period_of(moment, "quarter" if "Q" in text else {4: "year", 7: "month", 10: "day"}[len(text)]), text


def _comparable(value: Any, wanted: Any, field: str) -> tuple[Any, Any]:
    if dates := _as_dates(value, wanted, field):
        return dates
    own, other = number_of(value), number_of(wanted)
    if other is None:
        raise QueryError("not_dates" if is_date(wanted) else "not_ordered", field=field)
    if own is None:
        raise QueryError("not_numbers", field=field)
    return own, other


def sort_keys(values: Sequence[Any]) -> list[Any]:
    """Keys that order the values as numbers if all are, as dates if all are, and otherwise as text."""
    for read in (number_of, moment_of):
        if None not in (keys := [read(value) for value in values]):
            return keys
    return [text_of(value) for value in values]
