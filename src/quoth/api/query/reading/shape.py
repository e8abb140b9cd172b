"""Reads what a question wants of the rows: an order, a limit, a figure, groups."""

from datetime import date

from quoth.api.query.model import PERIODS, Aggregate, Condition, Function, Order
from quoth.api.query.reading.attribute import KINDS, Attribute
from quoth.api.query.reading.ledger import PART, FieldMention, Ledger
from quoth.api.query.reading.periods import period_at
from quoth.api.query.reading.words import listed, number_at

_FUNCTIONS: dict[str, Function] = {"average": "mean", "median": "median"}


def _is_quantity(attribute: Attribute) -> bool:
    return attribute.is_quantity and not attribute.via


def _is_ordered(attribute: Attribute) -> bool:
    return (attribute.is_quantity or attribute.type == "date") and not attribute.via


def _is_shown(attribute: Attribute) -> bool:
    return not attribute.is_parameter


def _is_category(attribute: Attribute) -> bool:
    return not (attribute.is_parameter or attribute.is_quantity or attribute.type == "date")


class ShapeReader:
    """Turns words of a ledger into a query's order, limit, aggregate and groups. Each is read once at most."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.order: Order | None = None
        self.limit: int | None = None
        self.aggregate: Aggregate | None = None
        self.group_by: tuple[str, ...] = ()

    def _field(self, mention: FieldMention | None) -> str:
        if not mention or not (attribute := self._ledger.one(mention.attributes, mention.span)):
            return ""
        self._ledger.take(mention.span)
        return attribute.name

    def _ask_about(self, at: int) -> None:
        """Offers the quantities for a word that stands where one must, and names none."""
        ledger = self._ledger
        fields = [each.name for each in ledger.subject.attributes if each.is_quantity]
        if fields and at in ledger.free and not (ledger.is_known(at) or at in ledger.things or ledger.mention(at)):
            ledger.doubt([at], fields)

    # Ranking

    def ranking(self) -> None:
        ledger = self._ledger
        for at in ledger.places():
            if not self.order and (
                self._by_total(at)
                or self._by_frequency(at)
                or self._by_kind(at)
                or self._by_age(at)
                or self._by_size(at)
            ):
                self._read_limit(at)
        if self.order:
            return
        top, said = ledger.find("top"), ledger.find("sort")
        said = said or (
            next((range(a, a + 1) for a in ledger.places() if ledger.word(a) == "by"), None) if top else None
        )
        if said and (field := self._field(ledger.mention(ledger.skip(said.stop, 1), _is_shown))):
            up, down = ledger.find("ascending"), ledger.find("descending")
            ledger.take(said, down or up or ())
            self.order = Order(field=field, descending=bool(down or (top and not up)))
            if top:
                self._read_limit(top.start)

    def next_ones(self, today: date) -> None:
        """Reads "the next concert" and "the next 3 deliveries"."""
        ledger = self._ledger
        if self.order or not (said := ledger.find("next")) or ledger.mention(said.start):
            return
        cue = next(ledger.mentions(lambda each: each in ledger.of_dates()), None)
        if field := self._field(cue or FieldMention(said, ledger.main_dates(), PART)):
            ledger.take(said)
            ledger.conditions.append(Condition(field=field, comparison=">=", value=today.isoformat()))
            self.order = Order(field=field)
            self._read_limit(said.start)

    def _by_total(self, at: int) -> bool:
        """Reads "the top 3 clients by amount" and "our biggest buyer by number of orders", of the orders."""
        ledger = self._ledger
        if not (ledger.word(at) == "top" or ledger.word(at) in listed("biggest")):
            return False
        group = ledger.mention(number.end if (number := number_at(ledger.words, at + 1)) else at + 1, _is_category)
        if not group or any(each.identifies or each.choices for each in group.attributes):
            return False
        by = next((each for each in ledger.places() if each >= group.span.stop and ledger.word(each) == "by"), None)
        counted = ledger.starting(by + 1, listed("count")) if by else None
        after = counted.stop if counted else ledger.skip(by + 1, 1) if by else -1
        is_total = ledger.word(after) == "total" and not ledger.mention(after, _is_quantity)
        if cue := ledger.mention(after + is_total, _is_quantity):
            self.aggregate = Aggregate(function="sum", field=self._field(cue))
        elif not (by or ledger.word(at) == "top") and (money := ledger.of_kind("money")):
            self.aggregate = Aggregate(function="sum", field=self._field(FieldMention(range(at, at + 1), money, PART)))
        elif after not in ledger.things:
            return False
        ledger.take([at], range(by, after + is_total) if by else ())
        self.group_by, self.order = (self._field(group),), Order(descending=True)
        return True

    def _by_frequency(self, at: int) -> bool:
        """Reads "the most common breed"."""
        ledger = self._ledger
        said = ledger.starting(at, listed("commonest"))
        cue = said and (ledger.mention(said.stop + (said.stop in ledger.things), _is_category) or self._asked_for())
        if said and cue:
            ledger.take(said)
            self.group_by, self.order = (self._field(cue),), Order(descending=True)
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
                    self.order = Order(field=field, descending=role == "most")
                    return True
        return False

    def _by_age(self, at: int) -> bool:
        ledger = self._ledger
        for role in ("newest", "oldest"):
            if not (span := ledger.starting(at, listed(role))) or ledger.mention(at, _is_category):
                continue
            if period_at(ledger.words, at, date.today(), 2000):
                continue  # "Last month" that could not be placed is no order.
            cue = next(
                (each for each in ledger.mentions(lambda a: a.type == "date") if each.span.start not in ledger.things),
                None,
            )

            if field := self._field(cue or FieldMention(span, ledger.main_dates(), PART)):
                ledger.take(span)
                self.order = Order(field=field, descending=role == "newest")
                return True
        return False

    def _by_size(self, at: int) -> bool:
        """Reads "the highest price", "costs the most" and "which city has the most customers"."""
        ledger = self._ledger
        role = next((role for role in ("most", "least") if ledger.starting(at, listed(role))), "")
        if not role or ((own := ledger.mention(at, _is_quantity)) and len(own.span) > 1):
            return False
        after = at + 1 + (ledger.word(at + 1) in ("ever", "single"))
        if counted := ledger.starting(after, listed("count")):
            after = counted.stop
        function = next((f for r, f in _FUNCTIONS.items() if ledger.starting(after, listed(r))), None)
        is_total = ledger.word(after) == "total" and bool(ledger.mention(after + 1, _is_quantity))
        cue = ledger.mention(after + bool(function or is_total), _is_ordered)
        cue = None if cue and cue.span.start in ledger.things else cue
        is_amount = ledger.word(at) in ("most", "least", "fewest") or bool(counted)
        is_of_things = any(each in ledger.things for each in range(after, after + 3))
        is_of_things |= ledger.is_value(after) and ledger.words[after].is_plural
        is_of_things &= not ledger.is_idle(after)
        if not (cue or (is_amount and is_of_things)):
            cue = ledger.mention(ledger.skip(at - 1, -1), _is_quantity, backwards=True)
            cue = cue or (next(ledger.mentions(_is_quantity), None) if is_of_things else None)
        if group := self._asked_for():
            # The fewest may be none, and no row tells of those.
            if role == "least" and not function:
                return False
            if cue and (function or is_total or is_amount):
                self.aggregate = Aggregate(function=function or "sum", field=self._field(cue))
            elif cue or not (is_amount and is_of_things):
                return False
            self.group_by, self.order = (self._field(group),), Order(descending=role == "most")
            ledger.take(range(at, after + bool(function or is_total)))
            return True
        if (
            not cue
            and is_of_things
            and not is_amount
            and (sizes := [each for each in ledger.subject.attributes if each.is_measure])
        ):
            cue = FieldMention(range(at, at + 1), sizes, PART)
        if not cue or function:
            self._ask_about(after)
            return False
        self.order = Order(field=self._field(cue), descending=role == "most")
        ledger.take(range(at, after + is_total))
        return True

    def _asked_for(self) -> FieldMention | None:
        """The field whose values are ranked, if the question asks "which" of it rather than of the rows."""
        ledger = self._ledger
        for at in ledger.places():
            if ledger.word(at) in ("which", "what"):
                start = number.end if (number := number_at(ledger.words, at + 1)) else at + 1
                found = ledger.mention(
                    start + (start in ledger.things and not ledger.words[start].is_plural), _is_category
                )
                return found if found and not any(each.identifies for each in found.attributes) else None
            if ledger.word(at) == "who" and not ledger.subject.is_people and (people := ledger.people()):
                return FieldMention(range(at, at + 1), people, PART)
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
                self.limit = int(number.value)
                return
        nouns = [ledger.words[each] for each in sorted(ledger.things)]
        is_several = nouns and nouns[-1].is_plural and not self.group_by and max(ledger.things) <= at + 3
        self.limit = None if is_several and not ledger.find("how_much") and max(ledger.things) >= at - 1 else 1
        if is_several and max(ledger.things) < at and ledger.word(at + 1) == "first":
            self.limit = None

    def limit_alone(self) -> None:
        """Reads "show 5 orders"."""
        ledger = self._ledger
        for at in ledger.places() if not (self.limit or self.aggregate or self.group_by) else ():
            number = number_at(ledger.words, at)
            is_wanted = ledger.word(at - 1) in ("show", "list", "me", "any")
            if number and number.is_count and is_wanted and number.end in ledger.things:
                ledger.take(range(at, number.end))
                self.limit = int(number.value)

    # Figures

    def figure(self, names_one: bool) -> None:
        """Reads the aggregate. Of one thing that is named, "how many docks" only asks to see a field."""
        ledger = self._ledger
        for role, function in _FUNCTIONS.items() if not self.aggregate else ():
            if said := ledger.find(role):
                counted = ledger.starting(said.stop, listed("count")) or said
                if self._measure(function, counted):
                    ledger.take(said, counted)
                else:
                    self._ask_about(ledger.skip(counted.stop, 1, ledger.things))
                return
        if (said := ledger.find("count")) and not self._ends_a_name(said):
            self._count(said, names_one)
        elif names_one or (self.limit == 1 and not self.aggregate):
            ledger.take(ledger.find("how_much") or ())
        elif not self.aggregate and (said := ledger.find("how_much") or ledger.find("sum")):
            if self._measure("sum", said):
                ledger.take(said)
            elif said.stop in ledger.things and ledger.word(said.start) == "total":
                ledger.take(said)
                self.aggregate = Aggregate()
            elif own := ledger.mention(said.start, _is_quantity):
                self.aggregate = Aggregate(function="sum", field=self._field(own))
        elif not (self.aggregate or self.order) and (said := ledger.find("overall") or self._what_was_paid()):
            self._measure("sum", said)
        if self.aggregate and self.aggregate.function in ("sum", "count"):
            ledger.take(ledger.find("sum") or ())

    def _what_was_paid(self) -> range | None:
        """The opening of "what have we spent?", which asks how much."""
        ledger = self._ledger
        is_paid = any(ledger.word(each.span.start) in listed("paying") for each in ledger.mentions(_is_quantity))
        return ledger.starting(0, listed("what_sum")) if is_paid else None

    def _ends_a_name(self, said: range) -> bool:
        """Whether "number" belongs to the word before it, as in "the phone number of"."""
        cue = self._ledger.mention(said.start - 1, _is_category)
        return bool(cue and self._ledger.word(said.start) == "number" and cue.span.stop == said.start + 1)

    def _measure(self, function: Function, said: range) -> bool:
        ledger = self._ledger
        found = [
            each for each in ledger.mentions(_is_quantity) if each.span.stop > said.stop or each.span.stop <= said.start
        ]
        found = [each for each in found if not all(map(ledger.is_idle, each.span))] or found
        cue = max(found, key=lambda each: (each.strength, len(each.span)), default=None)
        if not cue and ledger.text(said).lower() == "how much" and (money := ledger.of_kind("money")):
            cue = FieldMention(said, money, PART)
        elif not cue and self._is_of_the_rows(function, said):
            cue = FieldMention(said, ledger.main_quantities(), PART)
        if cue:
            self.aggregate = Aggregate(function=function, field=self._field(cue))
        return bool(cue)

    def _is_of_the_rows(self, function: Function, said: range) -> bool:
        """Whether words ask for the rows' own size, as "the average invoice" and "the total of the refunds" do."""
        ledger = self._ledger
        between = range(said.stop, min((at for at in ledger.things if at >= said.stop), default=said.stop))
        is_before = between.stop in ledger.things and not any(map(ledger.is_strange, between))
        is_sum = function == "sum" and ledger.word(said.stop) in ("of", "for") and bool(ledger.of_kind("money"))
        is_mean = function != "sum" and not ledger.words[min(between.stop, len(ledger.words) - 1)].is_plural
        return (
            bool(ledger.main_quantities())
            and is_before
            and (is_sum or is_mean)
            and not ledger.ending(between.stop, listed("count"))
        )

    def _count(self, said: range, names_one: bool) -> None:
        ledger = self._ledger
        head = said.stop
        if self.aggregate:
            return
        if (different := ledger.starting(head, listed("distinct"))) and (
            cue := ledger.mention(different.stop, _is_shown)
        ):
            self.aggregate = Aggregate(function="distinct", field=self._field(cue))
            ledger.take(different)
        elif (cue := ledger.mention(head, _is_quantity)) and cue.span.stop not in ledger.things:
            if not (names_one or self.limit == 1):
                self.aggregate = Aggregate(function="sum", field=self._field(cue))
        elif ledger.things and any(ledger.is_plural_noun(at) for at in range(head, min(ledger.things))):
            return  # In "how many dogs had visits", the visits are not what is counted.
        elif ledger.things and ledger.subject.is_list and not ledger.mention(head, _is_category):
            self.aggregate = Aggregate()
        elif ledger.things or not ledger.subject.is_list or (head in ledger.free and not ledger.is_idle(head)):
            return
        else:
            self.aggregate = Aggregate()
        ledger.take(said)

    def groups(self) -> None:
        ledger = self._ledger
        for at in ledger.places() if not (self.group_by or self.order) else ():
            if not (said := ledger.starting(at, listed("group"))):
                continue
            start = said.stop + (ledger.word(said.stop) == "the")
            is_mean = self.aggregate and self.aggregate.function == "mean"
            if is_mean and ledger.word(at) == "per" and start in ledger.things and not ledger.mention(start + 1):
                ledger.take(said)  # The average fee per visit is the average fee.
                continue
            if ledger.word(start) in PERIODS and not ledger.mention(start) and (dates := ledger.main_dates()):
                # An average per month is not the average within each month.
                if self.aggregate and self.aggregate.function != "sum" and self.aggregate != Aggregate():
                    return
                cue = next(ledger.mentions(lambda each: each.type == "date"), None)
                field = self._field(cue or FieldMention(range(start, start + 1), dates, PART))
                self.group_by = (f"{field}:{ledger.word(start)}",)
                ledger.take([start])
            elif cue := ledger.mention(start, _is_shown if ledger.word(at) != "by" or self.aggregate else _is_category):
                self.group_by = (self._field(cue),)
            else:
                continue
            ledger.take(said, ledger.find("breakdown") or ())
            if not self.aggregate and not self._measure("sum", said) and ledger.word(at) == "each":
                self.aggregate = Aggregate()
            return
