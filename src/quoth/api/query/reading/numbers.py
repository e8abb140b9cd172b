"""Reads the conditions on numbers: "over $50", "5 stars", "customer 12"."""

from collections.abc import Sequence
from decimal import Decimal

from quoth.api.query.model import Comparison
from quoth.api.query.reading.attribute import KINDS, Attribute
from quoth.api.query.reading.conditions import ConditionReader
from quoth.api.query.reading.words import AskedNumber, listed, number_at
from quoth.language.units import UNITS

_SIGNS: dict[str, Comparison] = {"ge": ">=", "le": "<=", "gt": ">", "lt": "<"}


class NumberReader(ConditionReader):
    """Reads bounds on quantities, and numbers that are values or ids."""

    def comparisons(self) -> None:
        """Reads each number that has words of comparison beside it."""
        for at in self._ledger.places():
            if number := self._number(at):
                self._compared(at, number)

    def _number(self, at: int) -> AskedNumber | None:
        number = number_at(self._ledger.words, at)
        return number if number and self._ledger.is_free(range(at, number.end)) else None

    def _compared(self, at: int, number: AskedNumber) -> None:
        """Reads "between 2 and 5", "over 5", "cheaper than 5" and "5 or more"."""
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
        """Adds bounds on the quantity that is named, or that the unit or `kind` points to. False if none fits."""
        ledger = self._ledger
        currency = next((number.currency for _, number in bounds if number.currency), "")
        unit = UNITS.get(ledger.word(span.stop)) if span.stop in ledger.free else None
        is_money = bool(currency) or (unit is not None and unit.family == "money")
        kind = "money" if is_money else kind

        def fits(each: Attribute) -> bool:
            is_like = not (kind and each.kinds) or kind in each.kinds
            return each.is_quantity and is_like and (not currency or each.currency in ("", currency))

        after = ledger.mention(span.stop + (ledger.word(span.stop) in ("in", "of")), fits)
        after = after or (ledger.mention(span.stop + 1 + (ledger.word(span.stop + 1) == "of"), fits) if unit else None)
        negation = ledger.negation(span.start)
        verb = ledger.skip((negation or span).start - 1, -1)
        before = ledger.mention(verb, fits, backwards=True)
        if span.stop in ledger.things and not after:
            return False
        named = [each for each in (before, after) if each]
        meant = [each for each in named[0].attributes if each in named[-1].attributes] if named else []
        if before and after and not meant:
            named, meant = [after], list(after.attributes)
        if not named and ledger.conditions and ledger.word(span.start - 1) in ("and", "but"):
            meant = [each for each in ledger.used[-1:] if fits(each)]
        if unit and not named and not meant:
            meant = [each for each in ledger.subject.attributes if fits(each) and each.measures(unit)]
        fitting = [each.name for each in ledger.of_kind(kind) if fits(each)]
        if not meant and fitting[1:] and ledger.is_strange(verb) and not self._holders(range(verb, verb + 1)):
            # The word that stands where a field would is the one to ask about.
            ledger.doubt([verb], fitting)
            ledger.take(span, negation or ())
            return True
        if not (attribute := ledger.one(meant or list(filter(fits, ledger.of_kind(kind))), span)):
            return False
        if len(bounds) > 1 and ledger.negation(span.start):
            return False
        scale = Decimal(100 if attribute.is_in_cents else 1)
        if unit and (attribute.measures(unit) or unit.family == "money"):
            in_cents = 1 if attribute.is_in_cents else 100
            own_size = attribute.unit.size if attribute.unit and not is_money else in_cents
            scale = Decimal(str(unit.size)) / Decimal(str(own_size))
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
                    ledger.names_one = True
            elif cue or ledger.mention(number.end, lambda each: each.is_quantity):
                self._bounded(span, [("=", number)])
