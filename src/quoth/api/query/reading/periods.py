"""Days and periods in a question: 3 March 2026, 2026-03, Q1 2026, last month, the past 30 days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from quoth.api.query.reading.words import VOCABULARY, QuestionWord
from quoth.language.units import NUMBER_WORDS

LEAP_YEAR = 2000
"""A year that has every day, for asking whether words are a period at all."""
_MONTHS = {
    short: number
    for number, name in enumerate(VOCABULARY["periods"]["months"].split(), 1)
    for short in (name, name[:3], name[:4])
}
_ORDINALS = VOCABULARY["periods"]["ordinals"].split()
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12]\d{3})"
_FORMS = [
    re.compile(f"(?:the )?(?:{form}) ")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY} (?:of )?{_MONTH}(?: {_YEAR})?",
        rf"{_MONTH} {_DAY}(?: {_YEAR})?",
        rf"(?:month of )?{_MONTH}(?: (?:of )?{_YEAR})?",
        rf"q(?P<part>[1-4])(?: (?:of )?{_YEAR})?",
        rf"(?P<part>{'|'.join(_ORDINALS)}) (?P<of>quarter|half)(?: (?:of )?{_YEAR})?",
        rf"(?:year )?{_YEAR}",
    )
]
_NEAR = re.compile(r"(?:the (?=previous|current))?(this|last|next|previous|current) (week|month|quarter|year) ")
_NEAR_YEAR = re.compile(r"(?:of )?(this|last|next) year ")
_RUNNING = re.compile(r"(?:the )?(last|past|next|coming) (?:(\w+) )?(day|week|month|year)s? ")
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}


@dataclass(frozen=True)
class DateRange:
    first: date
    after: date
    """The first day that is not in it."""
    end: int
    """The place of the next word."""


def period_at(words: Sequence[QuestionWord], at: int, today: date, year: int | None = None) -> DateRange | None:
    """The period that starts at a word. One that names no year is in `year`, and without that is not read."""
    text = "".join(f"{'?' if word.is_quoted else word.lower} " for word in words[at : at + 8])
    try:
        found = _relative(text, today) or _absolute(text, today, year)
    except (ValueError, OverflowError):
        return None
    return DateRange(found[0], found[1], at + found[2].count(" ")) if found else None


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    last = date(year + (month == 11), (month + 1) % 12 + 1, 1) - timedelta(1)
    return last.replace(day=min(day.day, last.day))


def _absolute(text: str, today: date, usual_year: int | None) -> tuple[date, date, str] | None:
    if not (match := next(filter(None, (form.match(text) for form in _FORMS)), None)):
        return None
    said = match.groupdict()
    if near := _NEAR_YEAR.match(text, match.end()) if not said["year"] else None:
        usual_year = today.year + ("last", "this", "next").index(near[1]) - 1
    if not (year := int(said["year"] or usual_year or 0)):
        return None
    if part := said.get("part"):
        months = _MONTHS_IN[said.get("of", "quarter")]
        first = date(year, 1 + months * (int(part) - 1 if part.isdigit() else _ORDINALS.index(part)), 1)
    elif month := said.get("month"):
        months, first = 1, date(year, _MONTHS.get(month) or int(month), int(said.get("day") or 1))
    else:
        months, first = 12, date(year, 1, 1)
    whole = text[: (near or match).end()]
    return first, first + timedelta(1) if said.get("day") else _months_on(first, months), whole


def _relative(text: str, today: date) -> tuple[date, date, str] | None:
    if (word := text.partition(" ")[0]) in _DAYS:
        return today + timedelta(_DAYS[word]), today + timedelta(_DAYS[word] + 1), f"{word} "
    if match := re.match("(?:year to date|ytd) ", text):
        return today.replace(month=1, day=1), today + timedelta(1), match[0]
    if match := _NEAR.match(text):
        step = {"last": -1, "previous": -1, "next": 1}.get(match[1], 0)
        if match[2] == "week":
            monday = today + timedelta(7 * step - today.weekday())
            return monday, monday + timedelta(7), match[0]
        months = _MONTHS_IN[match[2]]
        first = _months_on(today.replace(day=1), step * months - (today.month - 1) % months)
        return first, _months_on(first, months), match[0]
    if match := _RUNNING.match(text):
        count = (NUMBER_WORDS.get(match[2]) or int(match[2] or 1)) * (1 if match[1] in ("next", "coming") else -1)
        days = {"day": 1, "week": 7}.get(match[3])
        other = today + timedelta(count * days) if days else _months_on(today, count * _MONTHS_IN[match[3]])
        return min(today, other), max(today, other) + timedelta(1), match[0]
    return None
