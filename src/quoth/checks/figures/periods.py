"""Dates and periods, as answers write them and as APIs do."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_ORDINALS = ["first", "second", "third", "fourth"]
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY|^may$)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:(?:,? |-| of )(?:FY ?)?{_YEAR})?"
_DAY = r"(?P<day>[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(rf"(?<![\w$€£#])(?<!\d[.,]){form}(?![\w%]|[.,]\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])(?:[-/](?P<day>\d\d)(?:[T ]\d\d:[\d:.]+(?:Z|[+-][\d:]+)?)?)?",
        rf"(?<!/)(?P<month>0?[1-9]|1[0-2])/{_YEAR}",
        rf"{_YEAR}[- ]?Q(?P<quarter>[1-4])",
        rf"(?<!\bin ){_MONTH}\.? {_DAY}{_OF_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
        rf"{_MONTH}{_OF_YEAR}",
        rf"Q(?P<quarter>[1-4]){_OF_YEAR}",
        rf"(?:{_YEAR}-W|W|week )(?P<week>\d\d?)",
        rf"H(?P<half>[12]){_OF_YEAR}",
        rf"(?P<nth>first|second|third|fourth)[ -](?P<part>quarter|half){_OF_YEAR}",
        r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
        r"|^(?:mon|tue|wed|thu|fri|sat|sun)$)",
        rf"(?:FY ?)?{_YEAR}",
    )
]


_FIRST_DAY = re.compile(rf"(?<![\w.,])(?P<whole>{_DAY})(?: and | to | ?[-–] ?)$")
_LAST_DAY = re.compile(rf"(?: to |[-–])(?P<whole>{_DAY})(?![\w%]|[.,]\d)")


class Period(NamedTuple):
    """A date or period, which sorts by time. Zero stands for a part that is not given."""

    year: int = 0
    half: int = 0
    quarter: int = 0
    month: int = 0
    week: int = 0
    day: int = 0
    weekday: int = 0

    def compare(self, other: "Period") -> int | None:
        """Before (-1), overlapping (0) or after (1), by the parts that both give. None if there are none."""
        shared = [(a, b) for a, b in zip(self, other, strict=True) if a and b]
        return next((1 if a > b else -1 for a, b in shared if a != b), 0) if shared else None

    @property
    def grain(self) -> int:
        return max(i for i, part in enumerate(self) if part)


def _period(match: re.Match[str]) -> Period:
    found = {name: text.lower() for name, text in match.groupdict().items() if text}
    parts = {name: int(text) for name, text in found.items() if text.isdigit()}
    if "name" in found:
        parts["month"] = _MONTHS.index(found["name"][:3]) + 1
    if "nth" in found:
        parts[found["part"]] = _ORDINALS.index(found["nth"]) + 1
    if "weekday" in found:
        parts["weekday"] = _DAYS.index(found["weekday"][:3]) + 1
    if "month" in parts:
        parts["quarter"] = (parts["month"] + 2) // 3
    if "quarter" in parts:
        parts["half"] = (parts["quarter"] + 1) // 2
    with suppress(KeyError, ValueError):
        parts["weekday"] = date(parts["year"], parts["month"], parts["day"]).isoweekday()
    return Period(**parts)


def _other_end(text: str, start: int, end: int, period: Period) -> Iterator[tuple[int, int, Period]]:
    """The day that borrows its month, as in "3 to 9 May" and "May 3-9"."""
    found = _FIRST_DAY.search(text, max(0, start - 16), start) if text[start].isdigit() else _LAST_DAY.match(text, end)
    if found and period.day and (int(found["day"]) < period.day) == (found.start() < start):
        yield *found.span("whole"), period._replace(day=int(found["day"]), weekday=0)


def find_periods(text: str) -> Iterator[tuple[int, int, Period]]:
    for form in _FORMS:
        for match in form.finditer(text):
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
            yield match.start(), match.end(), _period(match)
            yield from _other_end(match.string, match.start(), match.end(), _period(match))


@lru_cache(maxsize=10_000)
def period_of(label: str) -> Period | None:
    """The period that a whole label stands for."""
    return next((_period(match) for form in _FORMS if (match := form.fullmatch(label))), None)
