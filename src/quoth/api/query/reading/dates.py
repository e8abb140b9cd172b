"""Reads the conditions on dates: "in March", "since 2024", "upcoming"."""

import re
from datetime import date, timedelta
from typing import Any

from quoth.api.query.model import Comparison, Condition
from quoth.api.query.reading.attribute import KINDS, Attribute, meaning
from quoth.api.query.reading.conditions import ConditionReader, is_participle
from quoth.api.query.reading.ledger import PART, FieldMention, Ledger
from quoth.api.query.reading.periods import LEAP_YEAR, DateRange, period_at
from quoth.api.query.reading.words import listed
from quoth.api.query.values import moment_of

_TIMES: dict[str, Comparison] = {"since": ">=", "until": "<=", "after": ">", "before": "<"}


def _is_year(attribute: Attribute) -> bool:
    return attribute.type == "number" and meaning("year") in attribute.meanings and attribute.holds_years


def _is_dated(attribute: Attribute) -> bool:
    return attribute.type == "date" or _is_year(attribute)


class DateReader(ConditionReader):
    """Reads periods, and words that compare a date with today."""

    def __init__(self, ledger: Ledger, today: date) -> None:
        super().__init__(ledger)
        self._today = today

    def periods(self) -> None:
        """Reads each period that the question names."""
        for at in self._ledger.places():
            if not self._between_dates(at) and (period := self._period(at) or self._period_without_year(at)):
                self._in_period(at, period)

    def past_or_future(self) -> None:
        """Reads "upcoming", "has expired" and "past its deadline"."""
        ledger = self._ledger
        named = [each for cue in ledger.mentions(lambda each: each.type == "date") for each in cue.attributes]
        # What is done is not overdue, so the question must tell which rows are still open.
        is_open = bool(ledger.conditions) or all("next" in each.words for each in ledger.of_kind("due"))
        due = ledger.of_kind("due")
        passed = [each for each in named if each in due] or named or ([] if due else ledger.main_dates())
        roles: list[tuple[str, Comparison, list[Attribute]]] = [
            ("future", ">=", named or ledger.main_dates()),
            ("expired", "<", ledger.of_kind("expiry")),
            ("past", "<", passed),
            ("overdue", "<", due if is_open else []),
        ]
        for role, comparison, dates in roles:
            if not (said := ledger.find(role)):
                continue
            has_period = any(each.field == field.name for each in ledger.conditions for field in ledger.of_dates())
            if has_period and role == "future":
                ledger.take(said)
            elif attribute := ledger.one([each for each in dict.fromkeys(dates) if each in named] or dates, said):
                ledger.take(said)
                self._add(attribute, comparison, self._today.isoformat(), said.start)

    def _period(self, at: int, year: int | None = None) -> DateRange | None:
        """The period that starts at a place, if its words are free. "May" alone is a month only after "in"."""
        ledger = self._ledger
        period = period_at(ledger.words, at, self._today, year)
        is_verb = ledger.word(at) == "may" and period and period.end == at + 1 and ledger.word(at - 1) != "in"
        is_now = ledger.word(at) == "today" and ledger.starting(at - 2, listed("now"))
        return period if period and ledger.is_free(range(at, period.end)) and not (is_verb or is_now) else None

    def _period_without_year(self, at: int) -> DateRange | None:
        """The March or Q3 that is nearest to today, of those that have begun or in which a row has a date."""
        ledger = self._ledger
        if not self._period(at, LEAP_YEAR):
            return None
        ledger.is_guess |= not ledger.subject.has_data
        cue = self._date_cue(at - bool(ledger.ending(at, listed("during"))))
        dates = cue.attributes if cue else ledger.main_dates()
        days = [moment.date() for each in dates for cell in each.cells if (moment := moment_of(cell, epoch=True))]
        years = {day.year for day in days}
        near = years if len(years) == 1 else range(self._today.year - 1, self._today.year + 2)
        found = [
            each
            for each in filter(None, (self._period(at, year) for year in near))
            if each.first <= self._today or any(each.first <= day < each.after for day in days)
        ]
        return min(found, key=lambda each: max(each.first - self._today, self._today - each.after), default=None)

    def _between_dates(self, at: int) -> bool:
        """Reads "between March and May" and "from 3 to 9 June"."""
        ledger = self._ledger
        if ledger.word(at) not in listed("between"):
            return False
        join = next((j for j in range(at + 2, at + 8) if ledger.word(j) in ("and", "to", "through", "until")), None)
        last = (self._period(join + 1) or self._period_without_year(join + 1)) if join else None
        first = last and self._period(at + 1, last.first.year)
        day = re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", ledger.word(at + 1)) if join == at + 2 else None
        if day and last and last.after - last.first == timedelta(1) and 0 < int(day[1]) <= last.first.day:
            first = DateRange(last.first.replace(day=int(day[1])), last.after, at + 2)
        if not (last and first and first.end == join and first.first <= last.first):
            return False
        return self._dated(range(at, last.end), "=", first.first, last.after)

    def _in_period(self, at: int, period: DateRange) -> None:
        """Reads a period with the word that governs it: "in", "since", "before" or "or later"."""
        ledger = self._ledger
        comparison: Comparison = "="
        lead = ledger.ending(at, listed("during"))
        for role, sign in _TIMES.items():
            if said := ledger.ending(at, listed(role)):
                comparison, lead = sign, said
                break
        is_bare_number = period.end == at + 1 and ledger.word(at).isdigit()
        if is_bare_number and (not lead or ledger.word(lead.start) in ("over", "up", "of", "for")):
            return
        end = period.end
        for role, sign in (("or_later", _TIMES["since"]), ("or_earlier", _TIMES["until"])):
            if comparison == "=" and (said := ledger.starting(end, listed(role))):
                comparison, end = sign, said.stop
        self._dated(range(lead.start if lead else at, end), comparison, period.first, period.after)

    def _dated(self, span: range, comparison: Comparison, first: date, after: date) -> bool:
        """Adds the conditions of a period, on the date that is named or else the main one. False if none fits."""
        ledger = self._ledger
        before = ledger.skip(span.start - 1, -1)
        cue = self._date_cue(span.start)
        if not cue and before in ledger.free and is_participle(ledger.word(before)):
            # "Refunded in March" is not about when the order was placed, but "placed in March" is.
            if ledger.word(before) in KINDS["created"]["said"] | listed("made"):
                cue = FieldMention(range(before, before + 1), ledger.main_dates(), PART)
            elif "for" not in map(ledger.word, range(before, span.start + 1)):
                return False
        dates = cue.attributes if cue else ledger.main_dates() or list(filter(_is_year, ledger.subject.attributes))
        is_years = (first.month, first.day, after.month, after.day) == (1, 1, 1, 1)
        dates = [each for each in dates if is_years or not _is_year(each)]
        if ledger.negation(cue.span.start if cue else span.start) or not (attribute := ledger.one(dates, span)):
            return False
        # Where every row has a payment date, planned or not, "paid in May" tells of the state too.
        is_state = cue and not attribute.has_gaps and any("state" in each.kinds for each in self._holders(cue.span))
        ledger.take(span, cue.span if cue and not is_state else ())
        last = after - timedelta(1)
        size = len("2026-03" if first.day == after.day == 1 else "2026-03-01")
        low, high = (day.year if _is_year(attribute) else day.isoformat()[:size] for day in (first, last))
        if comparison == "=" and is_years and first.year == last.year and not _is_year(attribute):
            low = high = str(first.year)
        tests: list[tuple[Comparison, Any]] = [(comparison, low if comparison in (">=", "<", "=") else high)]
        for sign, value in [(">=", low), ("<=", high)] if comparison == "=" and low != high else tests:
            ledger.conditions.append(
                Condition.model_validate({"field": attribute.name, "comparison": sign, "value": value})
            )
        return True

    def _date_cue(self, start: int) -> FieldMention | None:
        """The name of a date before a period. Further off, a word that is also a value is that value."""
        ledger, nearest = self._ledger, self._ledger.skip(start - 1, -1)
        for at in range(nearest, -1, -1):
            cue = ledger.mention(at, _is_dated, backwards=True)
            if cue and (at == nearest or not self._holders(cue.span)) and not ledger.things.issuperset(cue.span):
                return cue
        return None
