"""The verdict on each figure, trend and superlative of a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from quoth.checks.figures.claims import Clause, FigureClaim, Sentence
from quoth.checks.figures.derived import derived, gaps, rate
from quoth.checks.figures.incidental import is_incidental
from quoth.checks.figures.numbers import MONEY, PERCENT, Number
from quoth.checks.figures.readings import FigureReading, Pick, knows, read, unexplained
from quoth.checks.figures.tables import Column, Dimension, Facts
from quoth.checks.figures.values import groups, level, pairs, steps, values
from quoth.checks.figures.words import (
    ACTIVITY,
    CUES,
    SYNONYMS,
    WHY,
    LocatedWord,
    has,
    is_neutral,
    is_plain_noun,
    likeness,
)
from quoth.language.terms import english_stem

_NOT_ONE_EXTREME = re.compile(
    r"\b(?:at|second|third|next|of the|two|three)[ -]$|^ (?:\d+|two|three|five|of|recent\w*)\b"
)


@dataclass(frozen=True)
class Figure:
    text: str
    supported: bool
    why: str


def _is_partial(claim: FigureClaim, reading: FigureReading) -> bool:
    """Whether a figure is about rows that were not all fetched, and doesn't say so."""
    table = reading.table
    if claim.sentence_says("page") or claim.number.hedge in ("least", "over"):
        return False
    # One order's lines are all there on a page of orders, but the lines of all orders are not.
    if table.under_partial and not reading.picks:
        return True
    share = claim.number.unit == PERCENT and not reading.column.ratio
    single = any(len(pick.rows) == 1 and not pick.dimension.asked for pick in reading.picks)
    one = single and not (reading.column.counts or share)
    return bool(table.partial) and not one and not (reading.rows and table.partial.isdisjoint(reading.rows))


def _narrowed(reading: FigureReading, tests: Sequence[FigureClaim], facts: Facts) -> Iterator[FigureReading]:
    """The reading with only the rows that pass a test such as "more than 100 stars"."""
    found = read(tests[-1], facts, lambda r: r.table is reading.table and not r.column.counts)[0]
    for column in {other.column for other in found}:
        facts.spend(len(reading.table.rows))
        numbers = [test.number for test in tests]
        factor = column.factor(numbers[-1].unit)
        cells = ((n, value * factor) for n, value in enumerate(column.values) if value is not None)
        rows = frozenset(n for n, value in cells if all(number.admits(value, number.value) for number in numbers))
        text = f"{column.name} {' and '.join(f'{number.hedge} {number.text}'.strip() for number in numbers)}"
        yield reading.moved(Pick(Dimension(column.name, {}, {}, {}), rows, text))


def _judge(claim: FigureClaim, facts: Facts, tests: Sequence[FigureClaim], tied: list[Column]) -> Figure:
    number = claim.number
    if tests:  # The words that name the tested field are the test's to explain.
        tested = [word for word in claim.own.words if word.start > number.end and word not in claim.noun.words]
        tests = [replace(test, own=Clause(tuple({*test.own.words, *tested}), test.own.mentions)) for test in tests]
        kept = tuple(word for word in claim.own.words if word not in tested)
        claim = replace(claim, own=Clause(kept, claim.own.mentions + tests[-1].own.mentions))
    readings, obstacles = read(claim, facts, lambda reading: reading.column.counts or not tests)
    kept_to = None
    if tests:
        readings = [found for reading in readings for found in _narrowed(reading, tests, facts)]
    elif _counts_rows(claim) and not any(reading.named for reading in readings):
        readings = read(claim, facts, lambda reading: reading.column.counts)[0] or readings
    elif tied and not any(reading.named for reading in readings) and _is_elliptic(claim, readings):
        kept_to = tied[-1]
        readings = read(claim, facts, lambda reading: reading.column is kept_to)[0] or readings
    tied += [reading.column for reading in readings[:1]]
    whole = [reading for reading in readings if not _is_partial(claim, reading)]
    found = []
    for reading in whole:
        facts.spend(len(reading.rows) * 3)
        listed = (
            [p for p in reading.picks if len(p.mentions) > 1] if claim.says("each") and not claim.says("total") else []
        )
        members = [r for p in listed[:1] for r in groups(reading, p.dimension) if r.rows and r.rows <= p.rows]
        each = [list(values(claim, member)) for member in members or [reading]]
        if all(any(number.fits(value.amount) for value in own) for own in each):
            how = next(value.how for value in each[0] if number.fits(value.amount))
            tied.append(reading.column)
            return Figure(number.text, True, WHY["supported"].format(how=how))
        found += [value for own in each for value in own]
    certain = len({value.amount for value in found}) == 1 and all(_is_certain(claim, reading) for reading in whole)
    if not tests and (settled := _settled(claim, facts, kept_to)):
        tied.append(settled[0])
        return Figure(number.text, True, WHY["supported"].format(how=settled[1]))
    if certain:
        amount = f"{round(found[0].amount, 4):,.12g}{'%' if number.text.endswith('%') else ''}"
        return Figure(number.text, False, WHY["differs"].format(value=amount, how=found[0].how))
    if obstacles:
        return _unknown(number, obstacles)
    lost = [table for table in facts.tables if table.kind == "failed"]
    asked = any(knows(d, mention) for table in lost for d in table.dimensions for mention in claim.own.mentions)
    failed = lost and not readings and (asked or len(lost) == len(facts.tables))
    return Figure(number.text, False, WHY["partial" if readings and not whole else "failed" if failed else "untied"])


def _settled(claim: FigureClaim, facts: Facts, kept_to: Column | None) -> tuple[Column, str] | None:
    """The one field, of those that the words leave open, that gives the figure, and how it does."""
    if claim.number.bound or claim.number.vague or claim.says("doubt"):
        return None
    for reading, gap in gaps(claim, facts):
        if claim.number.fits(gap.amount) and not _is_partial(claim, reading):
            return reading.column, gap.how
    counting = not claim.number.unit and (claim.says("count") or bool(claim.noun.all_words))
    readings = read(claim, facts, lambda reading: counting or not reading.column.counts, loosely=True)[0]
    fitting = {}
    for reading in readings:
        listed = claim.says("each") and any(len(pick.mentions) > 1 for pick in reading.picks)
        column = reading.column
        strays = kept_to not in (None, column) and not (reading.named or column.ratio)
        if column.counts or listed or strays or _is_partial(claim, reading):
            continue
        rivalled = _names_another(claim, reading)
        facts.spend(len(reading.rows) * (3 + len(reading.table.columns)))
        for value in (*(() if rivalled else values(claim, reading)), *derived(claim, reading)):
            if claim.number.fits(value.amount):
                fitting[reading.column] = value.how
    return fitting.popitem() if len(fitting) == 1 else None


def _names_another(claim: FigureClaim, reading: FigureReading) -> bool:
    """Whether the figure's clause has a word of another field's name, or a code that this field's name lacks."""
    own = {english_stem(word) for word in (*reading.column.words, *CUES["generic"])}
    others = {english_stem(word) for column in reading.table.columns for word in column.words} - own
    codes = {english_stem(word.lower) for word in claim.own.words if word.text.isupper() and len(word.text) > 1} - own
    said = (word for word in claim.own.all_words if word not in claim.divisors)
    return bool(codes) or any(english_stem(word.lower) in others for word in said)


def _counts_rows(claim: FigureClaim) -> bool:
    """Whether a figure counts rows without their name, as "three people" and "of the four shown" do."""
    shown = claim.lead[:1] == ["of"] and claim.says("page")
    return not claim.number.unit and (shown or has([word.lower for word in claim.noun.words[-1:]], "rows"))


def _is_elliptic(claim: FigureClaim, readings: Sequence[FigureReading]) -> bool:
    """Whether a figure leaves its field to the one before: it has no noun, and the clause in front names none."""
    front = [word for clause in claim.beside[:1] for word in clause.words]
    named = any(likeness(word, reading.column.terms) == 1 for reading in readings for word in front)
    follows = claim.number.unit == PERCENT or claim.number.start > claim.passage.numbers[0].start
    return follows and not named and all(map(is_neutral, claim.noun.words))


def _is_certain(claim: FigureClaim, reading: FigureReading) -> bool:
    """Whether one reading alone is possible, so that its value may be offered in the figure's place."""
    column, unit = reading.column, claim.number.unit
    said = claim.own.all_words if claim.own.words or claim.beside else [w for c in claim.clauses for w in c.all_words]
    said = [word for word in said if "per" in column.words or word not in claim.divisors]
    fields = [c for c in reading.table.columns if c.terms and any(likeness(word, c.terms) for word in said)]
    named = fields == [column] and all(any(likeness(word, [term]) for word in said) for term in column.terms)
    if column.counts or (not column.terms and "count" in column.words):
        named = (
            not fields and not unit and any(likeness(word, reading.table.about) == 1 for word in claim.noun.all_words)
        )
    elif unit and unit.family != MONEY.family and not (column.unit or column.ratio):
        return False
    if has([word.lower for word in claim.noun.all_words[:1]], "calendar") and not column.counts:
        return False  # "Two months' rent" is not the rent.
    own = claim.own.mentions + tuple(m for clause in claim.clauses if clause.binds for m in clause.mentions)
    rows = len(reading.rows) == 1 or reading.column.counts or claim.says("total", "mean", "median")
    return named and bool(rows) and all(set(pick.mentions) <= set(own) for pick in reading.picks)


def _unknown(number: Number, words: Sequence[LocatedWord]) -> Figure:
    return Figure(number.text, False, WHY["unknown"].format(words=", ".join(f'"{word.text}"' for word in words[:5])))


def _is_meant(claim: FigureClaim, facts: Facts) -> bool:
    """Whether a word such as "no" or "half" states something about the data."""
    if claim.sentence_says("unknown"):
        return False
    counted = claim.noun.mentions or any(likeness(word, facts.terms) for word in claim.noun.words)
    return bool(claim.number.unit or counted or (has(claim.lead[:1], "having") and claim.noun.words))


def _tests(claims: Sequence[FigureClaim], facts: Facts) -> dict[int, list[FigureClaim]]:
    """For a count, by its place, the figures after it that pick its rows: "over 9", "no forks", "between 5 and 9"."""
    found = {}
    parts = [claim for claim in claims if not claim.whole]
    for n, (claim, other) in enumerate(pairwise(parts)):
        between = claim.passage.text[claim.number.end : other.number.start]
        measures = (column.terms for table in facts.tables for column in table.columns if column.terms)
        measured = any(terms == {word.stem} for terms in measures for word in claim.noun.words[-1:])
        if measured or claim.number.unit not in (None, PERCENT) or re.search(r"[,;(]| and | but ", between):
            continue
        if other.number.bound or (other.number.vague and other.number.value == 0):
            found[claim.number.start] = [other]
        elif other.lead[:1] == ["between"] and parts[n + 2 :]:
            ends = zip(parts[n + 1 :], ("least", "most"), strict=False)
            found[claim.number.start] = [replace(end, number=replace(end.number, hedge=hedge)) for end, hedge in ends]
    return found


def _figures(sentence: Sentence, facts: Facts, tied: list[Column]) -> Iterator[tuple[int, Figure]]:
    claims = sentence.claims
    conditions = _tests(claims, facts)
    # Words in clauses without a figure, and in the lead-in, may still change what a figure means.
    loose = [word for clause in (*sentence.asides, sentence.title) for word in clause.words]
    loose = [word for word in loose if not (is_plain_noun(word) and sentence.passage.is_subject(word))]
    loose = [word for word in loose if not is_incidental(word, sentence.passage, facts) or word.stem in SYNONYMS]
    strange = unexplained(
        (word for word in loose if word.lower not in CUES["calendar"] and word.stem not in ACTIVITY), facts.vocabulary
    )
    ratios = [a.number.value / b.number.value * 100 for a, b in pairwise(claims) if b.whole and b.number.value]
    for claim in claims:
        number = claim.number
        scale = claim.whole and number.value in (5, 10, 100) and not claim.noun.words and claim.sentence_says("scored")
        if scale or (number.vague and not _is_meant(claim, facts)):
            continue
        asked = [] if claim.own.words or claim.own.mentions or claim.beside else claim.above[-1].words
        if unknown := strange or (unexplained(asked, facts.vocabulary) if len(claim.above) == 1 else []):
            figure = _unknown(number, unknown)
        elif any(test.number.start == number.start for tests in conditions.values() for test in tests):
            figure = Figure(number.text, True, WHY["condition"])
        elif number.unit == PERCENT and not unexplained(claim.own.words, facts.terms) and any(map(number.fits, ratios)):
            figure = Figure(number.text, True, WHY["supported"].format(how="the figures beside it"))
        else:
            figure = _judge(claim, facts, conditions.get(number.start, ()), tied)
        yield number.start, figure


def _extreme(claim: FigureClaim, reading: FigureReading, word: str) -> Iterator[tuple[bool, str]]:
    best = max if word in CUES["most"] else min
    mean = claim.says("mean") or reading.column.ratio
    for pick in (pick for pick in reading.picks if len(pick.mentions) == 1):
        if _is_partial(claim, reading.without(pick.dimension)) and not pick.dimension.asked:
            yield False, "only part of the list was fetched"
            continue
        scores = {r.picks[-1].text: _score(claim, r, mean) for r in groups(reading, pick.dimension, pick.period)}
        rivals = {label: score for label, score in scores.items() if score is not None}
        if len(rivals) > 1 and (mine := _score(claim, reading, mean)) is not None:
            label = best(rivals, key=lambda label: rivals[label])
            top = best(reading.column.cells(reading.without(pick.dimension).rows), default=0)
            single = top in reading.column.cells(reading.rows) and any(n.fits(top) for n in claim.passage.numbers)
            how = f"{label} has the {'highest' if best is max else 'lowest'} {reading.column.name}"
            how += " rate" if _is_rated(claim, reading) else ""
            yield mine == rivals[label] or (single and not reading.column.counts), how


def _is_rated(claim: FigureClaim, reading: FigureReading) -> bool:
    """Whether the words ask for a rate of the field, which the data doesn't state but does give."""
    column = reading.column
    asked = any(likeness(a, column.terms) and b.lower == "rate" for a, b in pairwise(claim.own.words))
    return asked and not (column.ratio or column.counts) and rate(reading) is not None


def _score(claim: FigureClaim, reading: FigureReading, mean: bool) -> float | None:
    """What a superlative ranks by: the level, or the share in "error rate", or the change in "biggest drop"."""
    if _is_rated(claim, reading):
        return rate(reading)
    if not claim.says("up", "down"):
        return level(reading, mean) if reading.rows else None
    new, old = next(((level(later), level(earlier)) for later, earlier in pairs(claim, reading)), (None, None))
    return None if new is None or old is None else (new - old) * (-1 if claim.says("down") else 1)


def _movement(claim: FigureClaim, reading: FigureReading, word: str) -> Iterator[tuple[bool, str]]:
    sign = 1 if has([word], "up", "more") else -1
    if has(reading.column.words, "difference"):
        yield from ((v * sign > 0, f"{reading.text} is {v:,.10g}") for v in [level(reading)] if v is not None)
        return
    found = list(pairs(claim, reading))
    if claim.says("steady"):
        series = [reading.moved(step) for step in steps(reading) if step.rows & reading.rows]
        found = [(later, earlier) for earlier, later in pairwise(series)]
    rulings = [
        ((new - old) * sign > 0, f"{later.text} is {new:,.10g} against {old:,.10g}")
        for later, earlier in found
        if (new := level(later)) is not None and (old := level(earlier)) is not None
    ]
    yield from sorted(rulings)[:1] if claim.says("steady") else rulings


def _wording(sentence: Sentence, facts: Facts) -> Iterator[tuple[int, Figure]]:
    """Trends, comparisons and superlatives, where the data settles them."""
    text = sentence.passage.text
    for word in (word for clause in sentence.spans.values() for word in clause.words):
        if not has([word.lower], "most", "least", "up", "down", "more", "less"):
            continue
        claim = sentence.claim_of(word)
        before, rest = text[: word.start], text[word.end :]
        ranks = has([word.lower], "most", "least")
        if ranks:
            stated = not any(map(_NOT_ONE_EXTREME.search, (before[-12:], rest[:12])))
        else:
            sized = any(c.direction is not None and word in c.own.words for c in sentence.claims)
            bound = re.match(r"(?: than)? [$€£]?\d", rest) or (word.lower in ("over", "under", "short", "clear"))
            phrasal = word.lower in ("up", "down") and has(claim.lead[:1], "phrasal")
            stated = not (sized or bound or phrasal or claim.says("most", "least"))
        if not stated or claim.says("doubt"):
            continue
        rulings: list[tuple[bool, str]] = []
        for reading in _subjects(claim, word, facts):
            facts.spend(len(reading.table.rows) * 100)
            valued = has([word.lower], "judged") and has(reading.column.words, "bad")
            if not valued and word.lower not in reading.column.words:
                rulings += (_extreme if ranks else _movement)(claim, reading, word.lower)
        is_verb = has([word.lower], "up", "down") and word.stem not in facts.vocabulary | {"up", "down"}
        if rulings:
            holds, how = max(rulings)
            yield word.start, Figure(word.text, holds, WHY["holds" if holds else "contradicted"].format(how=how))
        elif is_verb and sentence.claims and all(each.direction is None for each in sentence.claims):
            yield word.start, Figure(word.text, False, WHY["untied"])  # "Fell to 5" says more than that it is 5.


def _subjects(claim: FigureClaim, word: LocatedWord, facts: Facts) -> list[FigureReading]:
    """The readings that a trend or ranking is of. With no field named, it is the one whose figures are given."""

    def allows(reading: FigureReading) -> bool:
        if reading.column.counts:  # "The most orders" counts them, and "the largest order" doesn't.
            counting = has([word.lower], "tally", "up", "down") or claim.says("count")
            shared = (len(pick.dimension.labels) < len(reading.table.rows) for pick in reading.picks)
            return counting and any(shared)
        return True

    def is_given(reading: FigureReading) -> bool:
        cells = [*reading.column.cells(reading.rows), level(reading) or 0]
        return any(n.fits(cell * reading.column.factor(n.unit)) for n in claim.passage.numbers for cell in cells)

    # A word that the data lacks fails the figures beside it. Here it must not hide a false ranking.
    strange = unexplained(claim.own.words, facts.vocabulary)
    claim = replace(claim, own=replace(claim.own, words=tuple(w for w in claim.own.words if w not in strange)))
    found = read(claim, facts, allows)[0]
    if claim.passage.numbers and not any(reading.named for reading in found):
        return read(claim, facts, lambda reading: allows(reading) and is_given(reading))[0] or found
    return found


def judge(sentence: Sentence, facts: Facts, tied: list[Column]) -> list[Figure]:
    """The sentence's verdicts, in the order of its text. `tied` gathers the fields of the answer's figures so far."""
    return [
        figure
        for _, figure in sorted((*_figures(sentence, facts, tied), *_wording(sentence, facts)), key=lambda x: x[0])
    ]
