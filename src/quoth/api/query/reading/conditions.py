"""Reads what narrows a question: periods, comparisons, values and flags, each with its negation."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from rapidfuzz import fuzz

from quoth.api.query.model import Comparison, Condition
from quoth.api.query.reading.attribute import FEW_VALUES, KINDS, LONGEST_VALUE, Attribute, spelling
from quoth.api.query.reading.ledger import PART, WHOLE, FieldMention, Ledger, Test
from quoth.api.query.reading.periods import DateRange, period_at
from quoth.api.query.reading.words import AskedNumber, listed, number_at, spans
from quoth.language.terms import STOPWORDS
from quoth.language.tokens import name_words
from quoth.language.units import UNITS

_SIGNS: dict[str, Comparison] = {"ge": ">=", "le": "<=", "gt": ">", "lt": "<"}
_TIMES: dict[str, Comparison] = {"since": ">=", "until": "<=", "after": ">", "before": "<"}
_PAIRS: list[tuple[Comparison, Comparison]] = [("=", "!="), (">", "<="), ("<", ">="), ("in", "not_in")]
_OPPOSITE: dict[Comparison, Comparison] = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_OPPOSITE["contains"] = "not_contains"
_NOWHERE = range(0)
NEAR_MISS = 75
"""How like a value in the data, of 100, a word must be to be taken for a slip rather than for another value."""


def _is_year(attribute: Attribute) -> bool:
    return attribute.type == "number" and "year" in attribute.words


def _is_dated(attribute: Attribute) -> bool:
    return attribute.type == "date" or _is_year(attribute)


def _is_text(attribute: Attribute) -> bool:
    return attribute.type == "text" or bool(attribute.aliases)


def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in listed("participles")


class ConditionReader:
    """Turns words of a ledger into conditions. It leaves free the words that it isn't sure of."""

    def __init__(self, ledger: Ledger, today: date) -> None:
        self._ledger, self._today = ledger, today
        self._is_current = False
        self.found: list[Condition] = []
        self.is_guess = False
        """Whether a value was taken on trust, with no data to look it up in."""
        self.names_one = False
        """Whether a value is the name or key of a row."""
        self.names_a_sort = False
        """Whether a value stands for the rows themselves, as "dogs" does for pets."""

    def _add(self, attribute: Attribute, comparison: Comparison, value: Any, start: int) -> None:
        if negation := self._ledger.negation(start):
            self._ledger.take(negation)
            if isinstance(value, bool):
                value = not value
            else:
                comparison = _OPPOSITE[comparison]
        self.found.append(Condition(field=attribute.name, comparison=comparison, value=value))

    # Periods

    def periods(self) -> None:
        ledger = self._ledger
        dates = (str(cell)[:4] for each in ledger.main_dates() for cell in each.cells if cell)
        years = set(filter(str.isdigit, dates))
        year = int(min(years)) if len(years) == 1 else None
        self._is_current = str(self._today.year) in years
        for at in ledger.places():
            if not self._between_dates(at, year) and (period := self._period(at, year)):
                self._in_period(at, period)

    def _period(self, at: int, year: int | None) -> DateRange | None:
        ledger = self._ledger
        period = period_at(ledger.words, at, self._today, year)
        if not period and self._is_current and re.fullmatch(r"q\d", ledger.word(at)):
            # A quarter with no year is this year's, once it has begun.
            period = period_at(ledger.words, at, self._today, self._today.year)
            period = period if period and period.first <= self._today else None
        is_verb = ledger.word(at) == "may" and period and period.end == at + 1 and ledger.word(at - 1) != "in"
        return period if period and ledger.is_free(range(at, period.end)) and not is_verb else None

    def _between_dates(self, at: int, year: int | None) -> bool:
        ledger = self._ledger
        if ledger.word(at) not in listed("between"):
            return False
        join = next((j for j in range(at + 2, at + 8) if ledger.word(j) in ("and", "to", "through", "until")), None)
        last = self._period(join + 1, year) if join else None
        first = last and self._period(at + 1, last.first.year)
        day = re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)?", ledger.word(at + 1)) if join == at + 2 else None
        if day and last and last.after - last.first == timedelta(1) and 0 < int(day[1]) <= last.first.day:
            first = DateRange(last.first.replace(day=int(day[1])), last.after, at + 2)
        if not (last and first and first.end == join and first.first <= last.first):
            return False
        return self._dated(range(at, last.end), "=", first.first, last.after)

    def _in_period(self, at: int, period: DateRange) -> None:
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
        ledger = self._ledger
        before = ledger.skip(span.start - 1, -1)
        cue = self._date_cue(span.start)
        if not cue and before in ledger.free and _is_participle(ledger.word(before)):
            # "Refunded in March" is not about when the order was placed, but "placed in March" is.
            if ledger.word(before) not in KINDS["created"]["said"]:
                return False
            cue = FieldMention(range(before, before + 1), ledger.main_dates(), PART)
        dates = cue.attributes if cue else ledger.main_dates() or list(filter(_is_year, ledger.subject.attributes))
        is_years = (first.month, first.day, after.month, after.day) == (1, 1, 1, 1)
        dates = [each for each in dates if is_years or not _is_year(each)]
        if ledger.negation(cue.span.start if cue else span.start) or not (attribute := ledger.one(dates, span)):
            return False
        ledger.take(span, cue.span if cue else ())
        last = after - timedelta(1)
        size = 7 if first.day == after.day == 1 else 10
        low, high = (day.year if _is_year(attribute) else day.isoformat()[:size] for day in (first, last))
        if comparison == "=" and is_years and first.year == last.year and not _is_year(attribute):
            low = high = str(first.year)
        tests: list[tuple[Comparison, Any]] = [(comparison, low if comparison in (">=", "<", "=") else high)]
        for sign, value in [(">=", low), ("<=", high)] if comparison == "=" and low != high else tests:
            self.found.append(Condition.model_validate({"field": attribute.name, "comparison": sign, "value": value}))
        return True

    def _date_cue(self, start: int) -> FieldMention | None:
        """The name of a date before a period. Further off, a word that is also a value is that value."""
        ledger, nearest = self._ledger, self._ledger.skip(start - 1, -1)
        for at in range(nearest, -1, -1):
            cue = ledger.mention(at, _is_dated, backwards=True)
            if cue and (at == nearest or not self._holders(cue.span)) and not ledger.things.issuperset(cue.span):
                return cue
        return None

    # Numbers

    def comparisons(self) -> None:
        for at in self._ledger.places():
            if number := self._number(at):
                self._compared(at, number)

    def _number(self, at: int) -> AskedNumber | None:
        number = number_at(self._ledger.words, at)
        return number if number and self._ledger.is_free(range(at, number.end)) else None

    def _compared(self, at: int, number: AskedNumber) -> None:
        ledger = self._ledger
        other = self._number(number.end + 1) if ledger.word(number.end) in ("and", "to") else None
        if other and ledger.word(at - 1) in listed("between") and number.value <= other.value:
            self._bounded(range(at - 1, other.end), [(">=", number), ("<=", other)])
            return
        for role, sign in _SIGNS.items():
            for kind, phrases in [("", listed(role)), *((kind, said[role]) for kind, said in KINDS.items())]:
                if lead := ledger.ending(at, phrases):
                    self._bounded(range(lead.start, number.end), [(sign, number)], kind)
                    return
        unit = ledger.mention(number.end, lambda each: each.is_quantity)
        for role, sign in (("or_more", _SIGNS["ge"]), ("or_less", _SIGNS["le"])):
            if tail := ledger.starting(number.end, listed(role)):
                self._bounded(range(at, tail.stop), [(sign, number)])
            elif unit and (tail := ledger.starting(unit.span.stop, listed(role))):
                ledger.take(tail if self._bounded(range(at, number.end), [(sign, number)]) else ())

    def _bounded(self, span: range, bounds: Sequence[tuple[Comparison, AskedNumber]], kind: str = "") -> bool:
        ledger = self._ledger
        currency = next((number.currency for _, number in bounds if number.currency), "")
        unit = UNITS.get(ledger.word(span.stop)) if span.stop in ledger.free else None
        is_money = bool(currency) or (unit is not None and unit.family == "money")
        kind = "money" if is_money else kind

        def fits(each: Attribute) -> bool:
            is_like = not (kind and each.kinds) or kind in each.kinds
            return each.is_quantity and is_like and (not currency or each.currency in ("", currency))

        after = ledger.mention(span.stop + (ledger.word(span.stop) in ("in", "of")), fits)
        negation = ledger.negation(span.start)
        before = ledger.mention(ledger.skip((negation or span).start - 1, -1), fits, backwards=True)
        if span.stop in ledger.things and not after:
            return False
        named = [each for each in (before, after) if each]
        both = [each for each in named[0].attributes if each in named[-1].attributes] if named else []
        if before and after and not both:
            named, both = [after], list(after.attributes)
        if not named and self.found and ledger.word(span.start - 1) in ("and", "but"):
            both = [each for each in ledger.used[-1:] if fits(each)]
        if unit and not named and not both:
            both = [each for each in ledger.subject.attributes if fits(each) and each.measures(unit)]
        verb = ledger.skip((negation or span).start - 1, -1)
        fitting = [each.name for each in ledger.of_kind(kind) if fits(each)]
        if not both and fitting[1:] and ledger.is_strange(verb) and not self._holders(range(verb, verb + 1)):
            # The word that stands where a field would is the one to ask about.
            ledger.doubt([verb], fitting)
            ledger.take(span, negation or ())
            return True
        if not (attribute := ledger.one(both or list(filter(fits, ledger.of_kind(kind))), span)):
            return False
        if len(bounds) > 1 and ledger.negation(span.start):
            return False
        scale = Decimal(100 if attribute.is_in_cents else 1)
        if unit and (attribute.measures(unit) or unit.family == "money"):
            own = attribute.unit.size if attribute.unit and not is_money else 1 if attribute.is_in_cents else 100
            scale = Decimal(str(unit.size)) / Decimal(str(own))
            ledger.take([span.stop])
        start = before.span.start if before in named and before and not negation else span.start
        ledger.take(span, *(each.span for each in named))
        for sign, number in bounds:
            value = number.value * scale
            self._add(attribute, sign, int(value) if value == int(value) else float(value), start)
        return True

    def equalities(self) -> None:
        """Reads "floor 2", "customer 12" and "5 stars"."""
        ledger = self._ledger
        for at in ledger.places():
            if not (number := self._number(at)):
                continue
            span = range(at, number.end)
            cue = self._cue_before(at, lambda each: each.type == "number")
            if cue and cue.attributes[0].is_id and not ledger.words[cue.span[-1]].is_plural and not number.currency:
                if (attribute := ledger.one(cue.attributes, span)) and self._faces_right(attribute, cue.span.start):
                    ledger.take(range(cue.span.start, number.end))
                    self._add(attribute, "=", int(number.value), cue.span.start)
            elif at - 1 in ledger.things and not ledger.words[at - 1].is_plural and not number.currency:
                keys = {each.name: each for each in ledger.subject.attributes if each.type == "number"}
                if key := keys.get("number") or keys.get("id"):
                    ledger.take(span)
                    self._add(key, "=", int(number.value), at - 1)
                    self.names_one = True
            elif cue or ledger.mention(number.end, lambda each: each.is_quantity):
                self._bounded(span, [("=", number)])

    def _cue_before(self, start: int, test: Test) -> FieldMention | None:
        ledger = self._ledger
        for at in range(start - 1, max(-1, start - 5), -1):
            if cue := ledger.mention(at, test, backwards=True):
                return cue
            if at not in ledger.free or ledger.word(at) not in listed("link") | listed("not"):
                break
        return None

    def _faces_right(self, attribute: Attribute, start: int) -> bool:
        """Whether "to" or "from" agrees with the field: a trip to Oslo is not one whose origin is Oslo."""
        against = {"to": "origin", "from": "destination", "by": "destination"}
        return against.get(self._preposition(start)) not in attribute.kinds

    def _preposition(self, start: int) -> str:
        return self._ledger.word(start - 1 - (self._ledger.word(start - 1) == "the"))

    # Values

    def values(self, *, long_only: bool = False) -> None:
        """Reads the values that the description or the data has. The long ones go first, as they may hold any word."""
        ledger = self._ledger
        for span in spans(len(ledger.words), LONGEST_VALUE):
            is_long = len(span) > 1 or ledger.words[span.start].is_quoted
            if ledger.is_free(span) and (is_long or not long_only) and (holders := self._holders(span)):
                self._valued(span, holders)

    def _holders(self, span: range) -> dict[Attribute, list[Any]]:
        """The fields that have these words as a value, each with that value."""
        ledger = self._ledger
        if chosen := ledger.settled_value(span):
            return chosen
        words = [ledger.words[at] for at in span]
        keys = [spelling(ledger.text(span)), " ".join(ledger.meanings[at] for at in span)]
        if not all(spelling(word.text) for word in words):
            return {}
        found = {each: v for each in ledger.subject.attributes for key in keys[::-1] if (v := each.values.get(key))}
        is_weak = all(word.lower in STOPWORDS or len(word.text) < 2 or word.text.isdigit() for word in words)
        is_idle = all(ledger.is_idle(at) or ledger.word(at) in listed("now") for at in span)
        if len(span) == 1 and _is_participle(words[0].lower):
            # What was opened need not be open.
            found = {a: v for a, v in found.items() if spelling(str(v[0])) != keys[1] or keys[0] == keys[1]}
        if words[0].is_quoted or not found:
            return found
        if ledger.things.issuperset(span):
            # Some lists hold several kinds of thing, and have a filter for the one that they are named for.
            return {each: value for each, value in found.items() if each.is_parameter and each.choices}
        if is_weak or (is_idle and span.start == 0):
            is_code = words[0].is_capitalised and words[0].text.isupper() and len(words[0].text) > 1
            return {each: value for each, value in found.items() if is_code or self._cue(span, [each])}
        if is_idle and not words[0].is_capitalised:
            return {each: value for each, value in found.items() if each.choices or self._cue(span, [each])}
        return found

    def _cue(self, span: range, attributes: Sequence[Attribute]) -> FieldMention | None:
        ledger = self._ledger
        after = ledger.mention(span.stop, attributes.__contains__)
        return self._cue_before(span.start, attributes.__contains__) or after

    def _valued(self, span: range, holders: dict[Attribute, list[Any]]) -> None:
        ledger = self._ledger
        attributes = [each for each in holders if self._faces_right(each, span.start)]
        cue = self._cue(span, attributes)
        attributes = list(cue.attributes) if cue else self._uncued(span, attributes)
        attributes = [each for each in attributes if not each.is_parameter] or attributes
        if not (attribute := ledger.one(attributes, span)) or (attribute.aliases and len(holders[attribute]) > 1):
            return
        ledger.take(span if not ledger.things.issuperset(span) else (), cue.span if cue else ())
        values, end = self._alternatives(attribute, list(holders[attribute]), span.stop)
        start = (
            cue.span.start if cue and cue.span.start < span.start and not ledger.negation(span.start) else span.start
        )
        if not (attribute.choices and not attribute.is_list and self._is_included(attribute, start, end)):
            self._add(attribute, "in" if values[1:] else "=", tuple(values) if values[1:] else values[0], start)
            is_own = len(name_words(attribute.name)) == 1 or any(
                attribute.meanings > set(n) for n in ledger.subject.nouns
            )
            is_noun = ledger.words[span[-1]].is_plural or (attribute.choices and "state" not in attribute.kinds)
            self.names_a_sort |= bool(is_own and is_noun and not cue)
            self.names_one |= self.found[-1].comparison == "=" and attribute.identifies

    def _uncued(self, span: range, attributes: Sequence[Attribute]) -> list[Attribute]:
        """Of the fields that hold a value, those that it may be meant for when none of them is named."""
        ledger = self._ledger
        lead, verb = self._preposition(span.start), ledger.word(span.start - 2)
        other = self._cue_before(span.start, _is_text)
        is_anothers = (
            other and other.strength >= PART and not self._is_asked_for(other) and lead not in ("in", "at", "of")
        )
        is_anothers = is_anothers and ledger.word(span.start) not in ("in", "on")
        is_plain = len(span) == 1 and not ledger.words[span.start].is_marked
        named = ledger.mention(span.start) if is_plain else None
        is_field = named and named.strength == WHOLE and not any(each.choices for each in attributes)
        # Whoever closed it need not be who wrote it.
        is_other_deed = lead == "by" and _is_participle(verb) and verb not in KINDS["created"]["said"]
        if is_anothers or is_field or is_other_deed:
            return []
        facing = [each for each in attributes if {"to": "destination", "from": "origin"}.get(lead) in each.kinds]
        return facing or [each for each in attributes if each.choices] or list(attributes)

    def _is_asked_for(self, cue: FieldMention) -> bool:
        """Whether a field is what the question wants, as in "what breed is Milo"."""
        return self._ledger.word(cue.span.start - 1) in ("what", "which")

    def _alternatives(self, attribute: Attribute, values: list[Any], end: int) -> tuple[list[Any], int]:
        """Adds the values that follow, as in "open, held or closed". Of a list's items, "and" wants both."""
        ledger = self._ledger
        while True:
            is_joined = ledger.word(end) in listed("or") and not (attribute.is_list and ledger.word(end) == "and")
            start = end + is_joined + (is_joined and ledger.word(end + 1) in ("in", "from", "the", "a"))
            following = (range(start, start + size) for size in range(LONGEST_VALUE, 0, -1))
            span = next((s for s in following if ledger.is_free(s) and attribute in self._holders(s)), None)
            if not span or (attribute.is_list and not is_joined):
                return values, end
            values += self._holders(span)[attribute]
            ledger.take(range(end, span.stop))
            end = span.stop

    def _is_included(self, attribute: Attribute, start: int, end: int) -> bool:
        """Whether a value is named only to say that it counts too, as in "cancelled ones included"."""
        ledger = self._ledger
        after = ledger.starting(ledger.skip(end, 1, ledger.things), frozenset({"included", "too"}))
        said = ledger.ending(ledger.skip(start - 1, -1) + 1, listed("including")) or after
        if not said or ledger.negation(said.start) or any(each.field == attribute.name for each in self.found):
            return False
        ledger.take(said)
        return True

    def flags(self) -> None:
        """Reads "pinned", "out of stock" and "unpaid"."""
        ledger = self._ledger
        for at in ledger.places():
            cue = ledger.mention(at, lambda each: each.type == "boolean")
            is_named = cue and (cue.strength == WHOLE or self._is_short_flag(cue))
            if cue and is_named and (attribute := ledger.one(cue.attributes, cue.span)):
                said = ledger.skip(cue.span.stop, 1)
                is_stated = ledger.word(said) in ("true", "false")
                ledger.take(cue.span, [said] if is_stated else ())
                self.names_a_sort |= attribute.words[0] == "is" and ledger.words[cue.span[-1]].is_plural
                if not self._is_included(attribute, at, cue.span.stop):
                    self._add(attribute, "=", not is_stated or ledger.word(said) == "true", at)
            elif root := re.fullmatch(r"(?:un|in|non)(\w{4,})", ledger.word(at)):
                flags = [
                    each for each in ledger.subject.attributes if each.type == "boolean" and each.is_called(root[1])
                ]
                if attribute := ledger.one(flags, range(at, at + 1)):
                    ledger.take([at])
                    self._add(attribute, "=", False, at)

    def _is_short_flag(self, cue: FieldMention) -> bool:
        """Whether the last word of a flag's name describes the rows, as in "verified users" for `email_verified`."""
        ledger, at = self._ledger, cue.span.start
        is_adjective = at + 1 in ledger.things or ledger.word(at - 1) in ("is", "are", "not")
        is_last = all(each.words[-1] == ledger.word(at) and "." not in each.name for each in cue.attributes)
        is_denied = any(word in listed("not") for each in cue.attributes for word in each.words)
        return is_adjective and is_last and not is_denied and ledger.mention(at) == cue

    def unknown_choice(self) -> None:
        """Offers the rows' choices for the one unknown word of a question, where it stands before their noun."""
        ledger, narrowed = self._ledger, {each.field for each in self.found}
        fields = [each for each in ledger.subject.attributes if each.type == "text" and not each.is_list]
        fields = sorted((each for each in fields if each.name not in narrowed), key=lambda a: "state" not in a.kinds)
        choices = [f"{each.name}: {value}" for each in fields for value in dict.fromkeys(each.choices)]
        at = min(ledger.free, default=-1)
        if ledger.free == {at} and choices and at + 1 in ledger.things and ledger.is_strange(at):
            ledger.doubt([at], choices, is_value=True)

    def presence(self) -> None:
        """Reads "with no assignee", "has a coupon", "not returned" and "unassigned"."""
        ledger = self._ledger
        for at in ledger.places():
            word = ledger.word(at)
            cue = ledger.mention(at, lambda each: not each.is_parameter and each.type != "boolean")
            if not cue and word.startswith("un") and _is_participle(word):
                found = [each for each in ledger.subject.attributes if each.is_called(word[2:]) and each.has_gaps]
                if attribute := ledger.one(found, range(at, at + 1)):
                    ledger.take([at])
                    self._add(attribute, "=", None, at)
            if not cue or cue.strength < WHOLE or ledger.things.issuperset(cue.span):
                continue
            has_article = ledger.word(at - 1) in ("a", "an", "any")
            is_had = has_article and ledger.word(at - 2) in ("with", "has", "have")
            is_done = _is_participle(word) and all(each.type == "date" and each.has_gaps for each in cue.attributes)
            negation = ledger.negation(at)
            is_absent = negation and (is_done or ledger.word(negation.start) != "not" or has_article)
            if (is_had or is_done or is_absent) and (attribute := ledger.one(cue.attributes, cue.span)):
                if attribute.is_quantity and 0 in attribute.cells and attribute.has_gaps:
                    continue
                ledger.take(cue.span)
                self._add(attribute, "!=", 0 if attribute.is_quantity and not attribute.has_gaps else None, at)

    def unseen_values(self) -> None:
        """Reads a value that no row has, where its field is named: "the label wontfix", 'title contains "tax"'."""
        ledger = self._ledger
        for cue in ledger.mentions(lambda each: each.type == "text" and not each.choices):
            at = cue.span.stop
            while at in ledger.free and ledger.word(at) in ("is", "named", "called", "not", "=", "that"):
                at += 1
            within = ledger.starting(at, listed("mentions"))
            span = self._name_at(within.stop if within else at)
            if not span and ledger.word(cue.span.start - 2) == "the" and cue.span.start - 1 in ledger.free:
                is_name = ledger.words[cue.span.start - 1].is_capitalised and ledger.subject.has_data
                span = range(cue.span.start - 1, cue.span.start) if is_name else span
            if cue.strength < WHOLE or not span or (ledger.word(cue.span.start - 1) in ("a", "an") and not within):
                continue
            if self._is_asked_for(cue) and not within:
                continue
            value = ledger.text(span)
            # In "email addresses" the second word is no value. In "the label bug" it is.
            is_introduced = at > cue.span.stop or ledger.word(cue.span.start - 1) == "the"
            is_label = all(len(each.seen) <= FEW_VALUES and (is_introduced or each.is_list) for each in cue.attributes)
            word = ledger.words[span.start]
            if not (within or word.is_marked or (is_label and not word.is_plural)):
                continue
            if not within and any(self._may_be_misspelt(value, each) for each in cue.attributes):
                continue
            if attribute := ledger.one(cue.attributes, span):
                ledger.take(cue.span, span, within or ())
                self.is_guess |= not ledger.subject.has_data
                start = at if ledger.word(at - 1) == "not" else min(cue.span.start, span.start)
                self._add(attribute, "contains" if within else "=", value, start)

    def _name_at(self, at: int) -> range:
        ledger, end = self._ledger, at
        while end in ledger.free and ledger.words[end].is_capitalised:
            end += 1
        if end > at or at not in ledger.free or ledger.words[at].is_quoted:
            return range(at, max(end, at + (at in ledger.free)))
        word = ledger.word(at)
        is_other = word in STOPWORDS or ledger.is_known(at) or _is_participle(word) or not word[0].isalnum()
        return _NOWHERE if is_other or ledger.mention(at) or at in ledger.things else range(at, at + 1)

    @staticmethod
    def _may_be_misspelt(value: str, attribute: Attribute) -> bool:
        """Whether the data may have the value in other letters: as a code, in full, or without a slip."""
        seen = [str(each) for each in attribute.seen]
        is_coded = bool(seen) and all(len(each) < 3 or each.isupper() or not each[0].isalpha() for each in seen)
        is_near = any(fuzz.partial_ratio(value.lower(), each.lower()) >= NEAR_MISS for each in seen[:2000])
        return is_near or (is_coded and not value.isupper())

    def parts_of_names(self) -> None:
        """Reads "Orla" as the one name that holds it."""
        ledger = self._ledger
        for at in ledger.places():
            if not (ledger.words[at].is_capitalised or ledger.words[at].is_quoted) or not (span := self._name_at(at)):
                continue
            part = set(spelling(ledger.text(span)).split())
            named = (each for each in ledger.subject.attributes if each.is_name or each.aliases)
            found = {
                each: {v for key, vs in each.values.items() if part <= set(key.split()) for v in vs} for each in named
            }
            found = {each: values for each, values in found.items() if values and part}
            if found and all(len(values) == 1 for values in found.values()) and not ledger.mention(at):
                self._valued(span, {each: list(values) for each, values in found.items()})
