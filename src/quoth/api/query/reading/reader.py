"""Reads a question into a query for one operation. Every word is placed, or else named as left over."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from pydantic import ValidationError

from quoth.api.query.model import Condition, Query
from quoth.api.query.reading.aggregates import AggregateReader
from quoth.api.query.reading.attribute import FIELDS
from quoth.api.query.reading.conditions import is_participle
from quoth.api.query.reading.dates import DateReader
from quoth.api.query.reading.flags import FlagReader
from quoth.api.query.reading.ledger import HINT, WHOLE, Doubt, Ledger
from quoth.api.query.reading.numbers import NumberReader
from quoth.api.query.reading.paraphrases import Paraphrase
from quoth.api.query.reading.ranking import RankingReader
from quoth.api.query.reading.shape import Shape, is_quantity
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.values import ValueReader
from quoth.api.query.reading.words import QuestionWord, listed
from quoth.language.units import UNITS

MAX_WORDS = 60
MAX_PARTS = 12
"""Of a query's conditions, and of the fields that it shows."""


@dataclass(frozen=True)
class Reading:
    """A query, and whether it is all that the question says. It may be run only if it `is_whole`."""

    query: Query
    left_over: Sequence[QuestionWord]
    doubts: Sequence[Doubt] = ()
    names_subject: bool = True
    """Whether the question names the rows, one of them, or a quantity of theirs."""
    needs_data: bool = False
    """Whether the rows, once fetched, could change it."""
    strange: int = 0
    """How many of the words that are left over are neither written as values nor name a field."""
    unplaced: frozenset[int] = frozenset()
    """The places of the words that are left over or in doubt."""
    names_rows: bool = True
    """Whether it has the rows' own noun, or names one of them."""
    names_one: bool = False
    paraphrases: Sequence[Paraphrase] = ()

    @property
    def has_parts(self) -> bool:
        """Whether the query does more than fetch."""
        query = self.query
        return bool(query.conditions or query.aggregate or query.group_by or query.order)

    @property
    def is_whole(self) -> bool:
        return self.names_subject and not (self.left_over or self.doubts)

    def after(self, earlier: "Reading") -> "Reading":
        """This follow-up with what it leaves unsaid of the earlier question. Its own conditions replace that one's."""
        own, before = self.query, earlier.query
        if self.names_subject and not earlier.names_subject:
            return self
        fields = {each.field for each in own.conditions}
        kept = tuple(each for each in before.conditions if each.field not in fields)
        shaped = own if own.aggregate or own.order or own.group_by or own.fields else before
        query = shaped.model_copy(update={"conditions": (*kept, *own.conditions), "path": own.path})
        return replace(
            earlier,
            query=query,
            left_over=[*earlier.left_over, *self.left_over],
            doubts=[*earlier.doubts, *self.doubts],
            strange=self.strange + earlier.strange,
            paraphrases=[*earlier.paraphrases, *self.paraphrases],
            needs_data=self.needs_data or earlier.needs_data,
        )


def read_words(
    words: Sequence[QuestionWord], subject: Subject, used: Collection[int], settled: Mapping[str, str], today: date
) -> Reading:
    """Reads the words as they stand, but for those at the places `used`."""
    operation = subject.operation
    query = Query(operation=operation.key, api=operation.api)
    if len(words) > MAX_WORDS:
        return Reading(query, words[MAX_WORDS:])
    ledger = Ledger(words, subject, used, settled)
    try:
        shape = _read_parts(ledger, today)
    except ValidationError:  # A value or a field's name is longer than a query may hold.
        return Reading(query, words)
    is_one = ledger.names_one or not subject.is_list
    is_figure = bool(shape.aggregate or shape.group_by)
    shown = [] if is_figure else _shown(ledger, is_one or shape.limit == 1)
    if not (is_figure or shown) and ledger.word(0) == "who" and not subject.is_people:
        shown = [each.name for each in dict.fromkeys([*ledger.people(), *ledger.references()])]
    tests = ledger.conditions
    if not subject.is_list or (is_one and ledger.word(0) in listed("asks_of_one")):
        # The fields of one thing answer "is it paid?" better than an empty list would.
        keys = {each.name for each in subject.attributes if each.identifies and subject.is_list}
        shown += [each.field for each in tests if each.field not in keys]
        tests = [each for each in tests if each.field in keys]
    names_rows = bool(ledger.things) or is_one or ledger.names_a_sort
    names_subject = names_rows or _implies_rows(ledger, shape, is_narrowed=bool(tests))
    is_loose = _settle(ledger, is_narrowed=bool(tests) or is_one or bool(shape.order))
    if subject.is_list and subject.has_data and not ledger.doubts:
        ValueReader(ledger).unknown_choice()
    left_over = [
        *(words[at] for at in sorted(ledger.free)),
        *_contradicted(tests, subject),
        *_misread_relations(ledger, is_figure),
    ]
    return Reading(
        query.model_copy(update={"conditions": tuple(tests), "fields": tuple(shown[:MAX_PARTS]), **vars(shape)}),
        left_over if len(tests) <= MAX_PARTS else words,
        ledger.doubts,
        names_subject=names_subject,
        needs_data=not subject.has_data and subject.is_list and (ledger.is_guess or is_loose),
        strange=sum(_is_unknown(ledger, at) for at in ledger.free),
        unplaced=frozenset(ledger.free | ledger.doubted),
        names_rows=names_rows,
        names_one=ledger.names_one,
    )


def _implies_rows(ledger: Ledger, shape: Shape, *, is_narrowed: bool) -> bool:
    """Whether a question is about the rows without naming them: by a quantity, groups, "who" or a part."""
    counts_rows = shape.aggregate and not shape.aggregate.field
    is_measured = not counts_rows and any(map(is_quantity, ledger.used))
    is_tally = shape.group_by and not shape.aggregate and not any(each.refers or each.parent for each in ledger.used)
    may_be_people = not (ledger.of_kind("person") or any(each.via for each in ledger.used))
    is_of_people = is_narrowed and may_be_people and ledger.word(0) in ("who", "whose")
    # "Contracts that end in May" names the rows by the part of them that it tests.
    own = (each for each in ledger.used if not (each.via or each.refers))
    is_of_a_part = is_narrowed and ledger.is_plural_noun(0) and any(ledger.meanings[0] in each.meanings for each in own)
    return bool(is_measured or is_tally or is_of_people or is_of_a_part)


def _is_unknown(ledger: Ledger, at: int) -> bool:
    """Whether a word is not written as a value, and is no word of the grammar, a field or any of the API's things."""
    word = ledger.words[at]
    return not (
        word.is_marked or ledger.is_known(at) or ledger.mention(at) or word.stem in ledger.subject.outline.things
    )


def _contradicted(tests: Sequence[Condition], subject: Subject) -> list[QuestionWord]:
    """The fields that would need two values at once. A count of none would answer a question that nobody asked."""
    single = {each.name for each in subject.attributes if not each.is_list}
    equal = [each.field for each in dict.fromkeys(tests) if each.comparison in ("=", "in") and each.field in single]
    return [QuestionWord(field) for field in dict.fromkeys(equal) if equal.count(field) > 1]


def _read_parts(ledger: Ledger, today: date) -> Shape:
    """Reads the conditions into the ledger, and the shape. What is surest takes its words first."""
    dates, numbers, shape = DateReader(ledger, today), NumberReader(ledger), Shape()
    ranking, aggregates = RankingReader(ledger, shape, today), AggregateReader(ledger, shape)
    values, flags, is_list = ValueReader(ledger), FlagReader(ledger), ledger.subject.is_list
    values.values(long_only=True)
    if is_list:
        dates.periods()
        numbers.comparisons()
        ranking.ranking()
        ranking.next_ones()
        numbers.equalities()
    flags.flags(long_only=True)
    values.values()
    flags.flags()
    if is_list:
        dates.past_or_future()
        values.parts_of_names()
        values.unseen_values()
    aggregates.figure(ledger.names_one or not is_list)
    if is_list and not ledger.names_one:
        aggregates.groups()
        ranking.limit_alone()
        flags.presence()
    return shape


def _shown(ledger: Ledger, is_one: bool) -> list[str]:
    """The fields that are asked to be seen. Of a list, a field that is named elsewhere may be meant to narrow it."""
    shown: list[str] = []
    follows = -1
    for cue in ledger.mentions(lambda each: not each.is_parameter):
        before = ledger.word(cue.span.start - 1)
        is_listed = before == "their" or cue.span.start - (before == "and") == follows
        is_ahead = bool(ledger.things) and cue.span.stop < min(ledger.things) and before != "which"
        is_ahead &= ledger.word(cue.span.stop) in ("of", "for", "and") and cue.strength == WHOLE
        if (is_one or is_listed or is_ahead) and not ledger.things.issuperset(cue.span):
            ledger.take(cue.span)
            ledger.used += cue.attributes if cue.strength > HINT or is_one else []
            shown += [each.name for each in cue.attributes[:3]]
            follows = cue.span.stop
    return shown


def _misread_relations(ledger: Ledger, is_figure: bool) -> list[QuestionWord]:
    """The names of related things whose part in the question a query on these rows would get wrong."""
    found = []
    for each in ledger.used:
        if not each.via:
            continue
        is_count = not each.via.refers
        own = each.core if is_count else each.via.core
        places = [at for at, meant in enumerate(ledger.meanings) if meant in own]
        if is_count:
            # In "pupils with no lessons in May", what follows is about the lessons.
            later = range(max(places, default=0) + 1, len(ledger.words))
            is_misread = not all(ledger.is_idle(at) or at in ledger.things for at in later)
        else:
            # "Which clients in Leeds have dogs?" doesn't ask for the dogs.
            is_misread = not is_figure and min(places, default=MAX_WORDS) < min(ledger.things, default=MAX_WORDS)
        found += [ledger.words[at] for at in places if is_misread]
    return found


def _is_adjective(ledger: Ledger, at: int) -> bool:
    """Whether a participle describes the rows' noun, as in "listed buildings"."""
    return is_participle(ledger.word(at)) and at + 1 in ledger.things and ledger.word(at - 1) not in ("has", "have")


def _settle(ledger: Ledger, is_narrowed: bool) -> bool:
    """Places the words that narrow nothing. True if one of them is not a mere filler, and so might be a value."""
    is_loose = False
    has_states = any(each.type == "date" or "state" in each.kinds for each in ledger.subject.attributes)
    # "How many loans are there now?" doesn't mean all that there ever were.
    roles = ["filler", "overall", *(["now"] if is_narrowed or not has_states else [])]
    has_items = any(each.is_list for each in ledger.used)
    for at in ledger.places():
        if (has_items and ledger.word(at) in ("only", "just")) or _is_adjective(ledger, at):
            continue
        if said := next(filter(None, (ledger.starting(at, listed(role)) for role in roles[::-1])), None):
            ledger.take(said)
    for at in ledger.places():
        word, meaning = ledger.words[at], ledger.meanings[at]
        is_own = meaning in ledger.subject.own_words and not ledger.is_known(at)
        is_said_again = any(each.is_described_by(word.lower) for each in ledger.used) and not ledger.is_known(at)
        verb = None if _is_adjective(ledger, at) else ledger.starting(at, listed("made"))
        if verb and not ledger.mention(at, lambda each: each.has_gaps):
            ledger.take(verb)
            is_loose = True
        is_unit = word.lower in UNITS and any(each.unit == UNITS[word.lower] for each in ledger.used)
        is_unit |= word.lower == "per" and ledger.names_one and at + 1 not in ledger.free
        if related := ledger.mention(at, lambda each: any(used.via is each for used in ledger.used)):
            ledger.take(related.span)
        # In "the completion rate" and "the coupon code", the last word adds nothing to the field's name.
        follows_field = any(ledger.meanings[at - 1] in each.core for each in ledger.used)
        is_suffix = follows_field and word.lower in FIELDS["measures"]
        if at in ledger.things or is_unit or is_suffix or (not word.is_quoted and (is_own or is_said_again)):
            ledger.take([at])
            is_loose |= at not in ledger.things
    return is_loose
