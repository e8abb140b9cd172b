"""Reads a question's order and limit: "the 5 newest", "which city has the most"."""

from datetime import date

from quoth.api.query.model import Aggregate, Condition, Order
from quoth.api.query.reading.attribute import KINDS, Attribute
from quoth.api.query.reading.conditions import is_participle
from quoth.api.query.reading.ledger import PART, FieldMention, Ledger
from quoth.api.query.reading.periods import LEAP_YEAR, period_at
from quoth.api.query.reading.shape import FUNCTIONS, Shape, ShapeReader, is_category, is_quantity, is_shown
from quoth.api.query.reading.words import listed, number_at
from quoth.api.query.values import moment_of


def _is_ordered(attribute: Attribute) -> bool:
    return (attribute.is_quantity or attribute.type == "date") and not attribute.via


class RankingReader(ShapeReader):
    """Reads an order and a limit into the shape."""

    def __init__(self, ledger: Ledger, shape: Shape, today: date) -> None:
        super().__init__(ledger, shape)
        self._today = today

    def ranking(self) -> None:
        """Reads the first superlative, or else an order that is asked for outright."""
        readers = (self._by_total, self._by_frequency, self._by_kind, self._by_age, self._by_size)
        for at in self._ledger.places():
            if not self._shape.order and any(read(at) for read in readers):
                self._read_limit(at)
        if not self._shape.order:
            self._sorted_by()

    def _sorted_by(self) -> None:
        """Reads "sorted by price" and "the top 5 by price"."""
        ledger = self._ledger
        top, said = ledger.find("top"), ledger.find("sort")
        if top and not said:
            said = next((range(at, at + 1) for at in ledger.places() if ledger.word(at) == "by"), None)
        if not said:
            return
        cue = ledger.mention(ledger.skip(said.stop, 1), lambda each: is_shown(each) and not each.via)
        if field := self._field(cue):
            up, down = ledger.find("ascending"), ledger.find("descending")
            ledger.take(said, down or up or ())
            self._shape.order = Order(field=field, descending=bool(down or (top and not up)))
            if top:
                self._read_limit(top.start)

    def next_ones(self) -> None:
        """Reads "the next concert" and "the next 3 deliveries"."""
        ledger = self._ledger
        if self._shape.order or not (said := ledger.find("next")) or ledger.mention(said.start):
            return
        cue = next(ledger.mentions(lambda each: each in ledger.of_dates()), None)
        if field := self._field(cue or FieldMention(said, ledger.main_dates(), PART)):
            ledger.take(said)
            ledger.conditions.append(Condition(field=field, comparison=">=", value=self._today.isoformat()))
            self._shape.order = Order(field=field)
            self._read_limit(said.start)

    def _by_total(self, at: int) -> bool:
        """Reads "the top 3 clients by amount" and "our biggest buyer by number of orders", of the orders."""
        ledger = self._ledger
        if not (ledger.word(at) == "top" or ledger.word(at) in listed("biggest")):
            return False
        group = ledger.mention(number.end if (number := number_at(ledger.words, at + 1)) else at + 1, is_category)
        if not group or any(each.identifies or each.choices for each in group.attributes):
            return False
        by = next((each for each in ledger.places() if each >= group.span.stop and ledger.word(each) == "by"), None)
        counted = ledger.starting(by + 1, listed("count")) if by else None
        after = counted.stop if counted else ledger.skip(by + 1, 1) if by else -1
        is_total = ledger.word(after) == "total" and not ledger.mention(after, is_quantity)
        if cue := ledger.mention(after + is_total, is_quantity):
            self._shape.aggregate = Aggregate(function="sum", field=self._field(cue))
        elif not (by or ledger.word(at) == "top") and (money := ledger.of_kind("money")):
            implied = FieldMention(range(at, at + 1), money, PART)
            self._shape.aggregate = Aggregate(function="sum", field=self._field(implied))
        elif after not in ledger.things:
            return False
        ledger.take([at], range(by, after + is_total) if by else ())
        self._shape.group_by, self._shape.order = (self._field(group),), Order(descending=True)
        return True

    def _by_frequency(self, at: int) -> bool:
        """Reads "the most common breed"."""
        ledger = self._ledger
        said = ledger.starting(at, listed("commonest"))
        cue = said and (ledger.mention(said.stop + (said.stop in ledger.things), is_category) or self._asked_for())
        if said and cue:
            ledger.take(said)
            self._shape.group_by, self._shape.order = (self._field(cue),), Order(descending=True)
        return bool(cue)

    def _by_kind(self, at: int) -> bool:
        """Reads "cheapest" and "longest"."""
        ledger = self._ledger
        for kind, phrases in KINDS.items():
            for role in ("most", "least"):
                if (span := ledger.starting(at, phrases[role])) and (found := ledger.of_kind(kind)):
                    cue = ledger.mention(span.stop, found.__contains__)
                    field = self._field(cue or FieldMention(span, found, PART))
                    ledger.take(span)
                    self._shape.order = Order(field=field, descending=role == "most")
                    return True
        return False

    def _by_age(self, at: int) -> bool:
        """Reads "newest" and "first"."""
        ledger = self._ledger
        for role in ("newest", "oldest"):
            if not (span := ledger.starting(at, listed(role))) or ledger.mention(at, is_category):
                continue
            if period_at(ledger.words, at, self._today, LEAP_YEAR):
                continue  # "Last month" that could not be placed is no order.
            dates = ledger.mentions(ledger.of_dates().__contains__)
            cue = next((each for each in dates if each.span.start not in ledger.things), None)
            if field := self._field(cue or FieldMention(span, ledger.main_dates(), PART)):
                ledger.take(span)
                self._shape.order = Order(field=field, descending=role == "newest")
                self._not_ahead(field, span)
                return True
        return False

    def _not_ahead(self, field: str, said: range) -> None:
        """Keeps what is only planned out of "the last 5" and "the most recent"."""
        ledger, today = self._ledger, self._today
        cells = (cell for each in ledger.of_dates() if each.name == field for cell in each.cells)
        if ledger.word(said[-1]) in ("last", "latest", "recent", "recently"):
            ledger.is_guess |= not ledger.subject.has_data
            if any((moment := moment_of(cell, epoch=True)) and moment.date() > today for cell in cells):
                ledger.conditions.append(Condition(field=field, comparison="<=", value=today.isoformat()))

    def _by_size(self, at: int) -> bool:
        """Reads "the highest price", "costs the most" and "which city has the most customers"."""
        ledger = self._ledger
        role = next((role for role in ("most", "least") if ledger.starting(at, listed(role))), "")
        if not role or ((own := ledger.mention(at, is_quantity)) and len(own.span) > 1):
            return False
        after = at + 1 + (ledger.word(at + 1) in ("ever", "single"))
        if ledger.word(after) in ("in", "at", "on") and ledger.mention(ledger.skip(after, 1), is_quantity):
            after = ledger.skip(after, 1)
        if counted := ledger.starting(after, listed("count")):
            after = counted.stop
        function = next((FUNCTIONS[name] for name in FUNCTIONS if ledger.starting(after, listed(name))), None)
        is_total = ledger.word(after) == "total" and bool(ledger.mention(after + 1, is_quantity))
        cue = ledger.mention(after + bool(function or is_total), _is_ordered)
        cue = None if cue and cue.span.start in ledger.things else cue
        is_amount = ledger.word(at) in ("most", "least", "fewest") or bool(counted)
        is_of_things = any(each in ledger.things for each in range(after, after + 3))
        is_of_things |= ledger.is_value(after) and ledger.words[after].is_plural
        is_of_things &= not ledger.is_idle(after)
        # "Which category sells most" counts rows, as nothing else is named.
        is_of_things |= is_amount and after == len(ledger.words) and not any(ledger.mentions(is_quantity))
        if not (cue or (is_amount and is_of_things)):
            cue = ledger.mention(ledger.skip(at - 1, -1), is_quantity, backwards=True)
            cue = cue or (next(ledger.mentions(is_quantity), None) if is_of_things else None)
        if group := self._asked_for():
            # The fewest may be none, and no row tells of those.
            if role == "least" and not function:
                return False
            if cue and (function or is_total or is_amount):
                self._shape.aggregate = Aggregate(function=function or "sum", field=self._field(cue))
            elif cue or not (is_amount and is_of_things):
                return False
            self._shape.group_by, self._shape.order = (self._field(group),), Order(descending=role == "most")
            ledger.take(range(at, after + bool(function or is_total)))
            return True
        sizes = [each for each in ledger.subject.attributes if each.is_measure]
        if sizes and is_of_things and not (cue or is_amount):
            cue = FieldMention(range(at, at + 1), sizes, PART)
        if not cue or function:
            self._ask_about(after)
            return False
        self._shape.order = Order(field=self._field(cue), descending=role == "most")
        ledger.take(range(at, after + is_total))
        return True

    def _asked_for(self) -> FieldMention | None:
        """The field whose values are ranked, if the question asks "which" of it rather than of the rows."""
        ledger = self._ledger
        for at in ledger.places():
            if ledger.word(at) in ("which", "what"):
                start = number.end if (number := number_at(ledger.words, at + 1)) else at + 1
                # "Which test centre" asks for a field, and "which pen holds" for a row.
                is_compound = start in ledger.things and not any(w.is_plural for w in ledger.words[start : start + 2])
                found = ledger.mention(start + is_compound, is_category)
                found = None if found and found.strength < PART and start in ledger.things else found
                return found if found and not any(each.identifies for each in found.attributes) else None
            if ledger.word(at) == "who" and not ledger.subject.is_people and (people := ledger.people()):
                # "Who has consigned" is the consignor. With no such verb, it may be any who has a part in the row.
                roles = list(dict.fromkeys([*people, *(each for each in ledger.references() if not each.stands_for)]))
                verbs = {word.stem[:6] for word in ledger.words if is_participle(word.lower)}
                doers = [each for each in roles if not verbs.isdisjoint(own[:6] for own in each.core)]
                return FieldMention(range(at, at + 1), doers or people, PART)
        return None

    def _read_limit(self, at: int) -> None:
        """Takes the number beside a superlative. With none, one thing is wanted unless the noun is plural."""
        ledger = self._ledger
        if top := ledger.find("top"):
            ledger.take(top)
        beside = {at - 1, at + 1, at + 2, *(each + 1 for each in ledger.places() if ledger.word(each) == "which")}
        beside |= {each - 1 for each in ledger.things} | ({top.stop} if top else set())
        for place in sorted(beside & ledger.free):
            number = number_at(ledger.words, place)
            is_value = place - 1 in ledger.free and ledger.mention(place - 1, backwards=True)
            if number and number.is_count and not is_value:
                ledger.take(range(place, number.end))
                self._shape.limit = int(number.value)
                return
        self._shape.limit = None if self._wants_all(at) else 1

    def _wants_all(self, at: int) -> bool:
        """Whether a superlative only orders the rows, as in "the newest orders" and "orders, newest first"."""
        ledger = self._ledger
        noun = max(ledger.things, default=None)
        if noun is None or not ledger.words[noun].is_plural or self._shape.group_by or noun > at + 3:
            return False
        is_beside = noun >= at - 1 and not ledger.find("how_much")
        return is_beside or (noun < at and ledger.word(at + 1) == "first")

    def limit_alone(self) -> None:
        """Reads "show 5 orders"."""
        ledger = self._ledger
        if self._shape.limit or self._shape.aggregate or self._shape.group_by:
            return
        for at in ledger.places():
            number = number_at(ledger.words, at)
            is_wanted = ledger.word(at - 1) in ("show", "list", "me", "any")
            if number and number.is_count and is_wanted and number.end in ledger.things:
                ledger.take(range(at, number.end))
                self._shape.limit = int(number.value)
