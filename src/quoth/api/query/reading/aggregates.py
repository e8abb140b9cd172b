"""Reads the figure that a question asks for, and its groups: "the average fee per city"."""

from quoth.api.query.model import PERIODS, Aggregate, Function
from quoth.api.query.reading.attribute import Attribute
from quoth.api.query.reading.ledger import PART, FieldMention
from quoth.api.query.reading.shape import FUNCTIONS, ShapeReader, is_category, is_quantity, is_shown
from quoth.api.query.reading.words import listed


def _is_countable(attribute: Attribute) -> bool:
    return is_quantity(attribute) and "money" not in attribute.kinds


class AggregateReader(ShapeReader):
    """Reads counts, sums, averages and groups into the shape."""

    def figure(self, names_one: bool) -> None:
        """Reads the aggregate. Of one thing that is named, "how many docks" only asks to see a field."""
        ledger = self._ledger
        for role, function in FUNCTIONS.items():
            if not self._shape.aggregate and (said := ledger.find(role)):
                counted = ledger.starting(said.stop, listed("count")) or said
                if self._measure(function, counted):
                    ledger.take(said, counted)
                else:
                    self._ask_about(ledger.skip(counted.stop, 1, ledger.things))
                return
        if (said := ledger.find("count")) and not self._ends_a_name(said):
            self._count(said, names_one)
        elif names_one or (self._shape.limit == 1 and not self._shape.aggregate):
            ledger.take(ledger.find("how_much") or ())
        elif not self._shape.aggregate and (said := ledger.find("how_much") or ledger.find("sum")):
            self._total(said)
        elif not (self._shape.aggregate or self._shape.order) and (said := self._implied_sum()):
            self._measure("sum", said)
        if self._shape.aggregate and self._shape.aggregate.function in ("sum", "count"):
            ledger.take(ledger.find("sum") or ())

    def _total(self, said: range) -> None:
        """Reads "how much" and "total"."""
        ledger = self._ledger
        amounts = [each for each in ledger.of_kind("money") if each.is_called("amount")]
        if self._measure("sum", said):
            ledger.take(said)
        elif said.stop in ledger.things and amounts:
            # Total payments are a sum, where total orders are a count.
            self._shape.aggregate = Aggregate(function="sum", field=self._field(FieldMention(said, amounts, PART)))
        elif said.stop in ledger.things and ledger.word(said.start) == "total":
            ledger.take(said)
            self._shape.aggregate = Aggregate()
        elif own := ledger.mention(said.start, is_quantity):
            self._shape.aggregate = Aggregate(function="sum", field=self._field(own))

    def _implied_sum(self) -> range | None:
        """The words that ask for a sum without naming one: "altogether", or the opening of "what have we spent?"."""
        ledger = self._ledger
        if said := ledger.find("overall"):
            return said
        is_paid = any(ledger.word(each.span.start) in listed("paying") for each in ledger.mentions(is_quantity))
        verb = 3  # As in "what have we invoiced?", where it names the rows too.
        is_paid |= ledger.word(verb) in listed("paying") and verb in ledger.things
        return ledger.starting(0, listed("what_sum")) if is_paid else None

    def _ends_a_name(self, said: range) -> bool:
        """Whether "number" belongs to the word before it, as in "the phone number of"."""
        test = {"number": is_category, "count": is_quantity}.get(self._ledger.word(said.start))
        cue = test and self._ledger.mention(said.start - 1, test)
        return bool(cue and cue.span.stop == said.start + 1)

    def _measure(self, function: Function, said: range) -> bool:
        """Takes a function of the quantity that is named, or else implied. False if there is none."""
        ledger = self._ledger
        found = [
            each for each in ledger.mentions(is_quantity) if each.span.stop > said.stop or each.span.stop <= said.start
        ]
        # In "how much per week", weeks are not what is measured.
        found = [each for each in found if ledger.word(each.span.start - 1) not in ("per", "each")]
        found = [each for each in found if not all(map(ledger.is_idle, each.span))] or found
        cue = max(found, key=lambda each: (each.strength, len(each.span)), default=None)
        if not cue and ledger.word(said.start) in ("how", "what") and (money := ledger.of_kind("money")):
            cue = FieldMention(said, money, PART)
        elif not cue and self._is_of_the_rows(function, said):
            cue = FieldMention(said, ledger.main_quantities(), PART)
        if cue:
            self._shape.aggregate = Aggregate(function=function, field=self._field(cue))
        return bool(cue)

    def _is_of_the_rows(self, function: Function, said: range) -> bool:
        """Whether words ask for the rows' own size, as "the average invoice" and "the total of the refunds" do."""
        ledger = self._ledger
        if not ledger.things:
            return function == "sum" and bool(ledger.conditions and ledger.of_kind("money"))
        between = range(said.stop, min((at for at in ledger.things if at >= said.stop), default=said.stop))
        is_before = between.stop in ledger.things and not any(map(ledger.is_strange, between))
        is_sum = (
            function == "sum"
            and (len(said) > 1 or ledger.word(said.stop) in ("of", "for", "on"))
            and bool(ledger.of_kind("money"))
        )
        is_mean = function != "sum" and not ledger.words[min(between.stop, len(ledger.words) - 1)].is_plural
        is_counted = ledger.ending(between.stop, listed("count"))
        return bool(ledger.main_quantities()) and is_before and (is_sum or is_mean) and not is_counted

    def _count(self, said: range, names_one: bool) -> None:
        """Reads "how many" as a count of rows or of different values, or as the sum of a quantity."""
        ledger = self._ledger
        head = said.stop
        if self._shape.aggregate:
            return
        different = ledger.starting(head, listed("distinct"))
        if different and (cue := ledger.mention(different.stop, is_shown)):
            self._shape.aggregate = Aggregate(function="distinct", field=self._field(cue))
            ledger.take(different)
        elif (cue := ledger.mention(head, _is_countable)) and cue.span.stop not in ledger.things:
            if not (names_one or self._shape.limit == 1):
                self._shape.aggregate = Aggregate(function="sum", field=self._field(cue))
        elif ledger.things and any(ledger.is_plural_noun(at) for at in range(head, min(ledger.things))):
            return  # In "how many dogs had visits", the visits are not what is counted.
        elif ledger.things and ledger.subject.is_list and not ledger.mention(head, is_category):
            self._shape.aggregate = Aggregate()
        elif ledger.things or not ledger.subject.is_list or (head in ledger.free and not ledger.is_idle(head)):
            return
        else:
            self._shape.aggregate = Aggregate()
        ledger.take(said)

    def groups(self) -> None:
        """Reads "per city" and "by month"."""
        ledger = self._ledger
        if self._shape.group_by or self._shape.order:
            return
        for at in ledger.places():
            if not (said := ledger.starting(at, listed("group"))):
                continue
            start = said.stop + (ledger.word(said.stop) == "the")
            aggregate = self._shape.aggregate
            is_mean = aggregate and aggregate.function == "mean"
            if is_mean and ledger.word(at) == "per" and start in ledger.things and not ledger.mention(start + 1):
                ledger.take(said)  # The average fee per visit is the average fee.
                continue
            start += start in ledger.things and bool(ledger.mention(start + 1, is_category))
            # "How much is it per week?" asks for a rate, and not for each week's sum.
            asks_a_price = ledger.text(range(min(3, at))).lower() in ("how much is", "how much does")
            if ledger.word(start) in PERIODS and (asks_a_price or ledger.mention(start, is_quantity)):
                return
            if ledger.word(start) in PERIODS and not ledger.mention(start) and (dates := ledger.main_dates()):
                # An average per month is not the average within each month.
                if aggregate and aggregate.function != "sum" and aggregate != Aggregate():
                    return
                cue = next(ledger.mentions(ledger.of_dates().__contains__), None)
                field = self._field(cue or FieldMention(range(start, start + 1), dates, PART))
                self._shape.group_by = (f"{field}:{ledger.word(start)}",)
                ledger.take([start])
            elif cue := ledger.mention(start, is_shown if ledger.word(at) != "by" or aggregate else is_category):
                self._shape.group_by = (self._field(cue),)
            else:
                continue
            ledger.take(said, ledger.find("breakdown") or ())
            if not self._shape.aggregate and not self._measure("sum", said) and ledger.word(at) == "each":
                self._shape.aggregate = Aggregate()
            return
