"""Trends, comparisons and superlatives, checked where the data can settle them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from quoth.checks.figures.aggregates import total
from quoth.checks.figures.changes import comparisons
from quoth.checks.figures.claims import FigureClaim, Near, claim_at
from quoth.checks.figures.fields import NAMED, FieldMatch, fields_of
from quoth.checks.figures.mentions import AnnotatedText
from quoth.checks.figures.numbers import Number
from quoth.checks.figures.periods import period_of
from quoth.checks.figures.scope import Pick, Scope, knows, scopes, steps, timeline
from quoth.checks.figures.tables import Column, Facts
from quoth.checks.figures.words import CUES, LocatedWord, has

_MAX_MOVERS = 200
_BREAK = re.compile(r";|\b(?:while|whereas|but|then|before|after|followed by|although|though)\b|,? and (?=\D)|, ")


@dataclass(frozen=True)
class WordingResult:
    holds: bool
    how: str


Rule = Callable[[FigureClaim, Scope, Column, str], Iterator[WordingResult]]


def _span(passage: AnnotatedText, word: LocatedWord) -> tuple[int, int]:
    """The clause of a word. A break inside a list of names, or before an aside with no name, is none."""
    listed = [m for a, m in pairwise(passage.mentions) if m.joint in ("and", ",", ", and") and a.period and m.period]
    breaks = [m for m in _BREAK.finditer(passage.text) if not any(0 <= x.start - m.end() <= 1 for x in listed)]
    start = max((m.end() for m in breaks if m.end() <= word.start), default=0)
    return start, min((m.start() for m in breaks if m.start() >= word.end), default=len(passage.text))


def _rivals(scope: Scope, pick: Pick, column: Column, mean: bool) -> dict[str, float]:
    rows, dimension = scope.without(pick.dimension).rows, pick.dimension
    parts = {label: rows.intersection(members) for label, members in dimension.labels.items()}
    if dimension.periods:
        parts = {step.text: rows & step.rows for step in steps(dimension, pick.period)}
    found = {label: column.cells(part) for label, part in parts.items()}
    return {label: sum(v) / (len(v) if mean or column.ratio else 1) for label, v in found.items() if v}


def _extreme(claim: FigureClaim, scope: Scope, column: Column, word: str) -> Iterator[WordingResult]:
    best = max if word in CUES["most"] else min
    if word in CUES["judged"] and not _more_is_better(column, word):
        return
    own = column.cells(scope.rows)
    for pick in (pick for pick in scope.picks if pick.near <= Near.TITLE and own):
        rivals = _rivals(scope, pick, column, claim.says("mean"))
        if len(rivals) < 2 or pick.members or (column.counts and set(rivals.values()) == {1}):
            continue
        label = best(rivals, key=lambda label: rivals[label])
        mine = sum(own) / (len(own) if claim.says("mean") or column.ratio else 1)
        if scope.table.partial and not claim.says("page", within=Near.LATER):
            yield WordingResult(False, "only part of the list was fetched")
            continue
        single = (
            not column.counts and len(own) > 1 and best(own) == best(column.cells(scope.without(pick.dimension).rows))
        )
        single = single and any(number.fits(best(own)) for number in claim.passage.numbers)
        holds = single or abs(mine - rivals[label]) <= abs(mine) * 1e-9
        yield WordingResult(
            holds, f"{label} has the {'highest' if best is max else 'lowest'} {column.name}, {rivals[label]:,.10g}"
        )


def _top_mover(claim: FigureClaim, scope: Scope, column: Column, word: str) -> Iterator[WordingResult]:
    """Checks a phrase such as "the biggest drop", which may be meant in amount or in percent."""
    sign = (-1 if claim.says("down") else 1) * (-1 if word in ("least", "smallest", "lowest", "slowest") else 1)
    for pick in (p for p in scope.picks if p.near <= Near.SEGMENT and 1 < len(p.dimension.labels) <= _MAX_MOVERS):
        moves = {}
        alone = replace(claim, mentions=[item for item in claim.mentions if not knows(pick.dimension, item[1])])
        for label, rows in pick.dimension.labels.items():
            rival = replace(pick, rows=frozenset(rows), period=period_of(label))
            if found := next(comparisons(alone, scope.moved(rival), column), None):
                change = (found[0] - found[1]) * sign
                moves[label] = change, change / (abs(found[1]) or 1)
        for way in (0, 1) if len(moves) > 1 else ():
            label = max(moves, key=lambda label: moves[label][way])
            yield WordingResult(
                not pick.rows.isdisjoint(pick.dimension.labels[label]), f"by {column.name}, that is {label}"
            )


def _more_is_better(column: Column, word: str) -> bool:
    if word in ("fastest", "slowest", "quickest"):
        return bool(column.unit and column.unit.family == "time")
    return word not in ("best", "worst", "strongest", "weakest") or not has(column.words, "bad")


def _movement(claim: FigureClaim, scope: Scope, column: Column, word: str) -> Iterator[WordingResult]:
    sign = 1 if has([word], "up", "more") else -1
    if claim.says("ratio") and not column.ratio and not has(column.words, "ratio"):
        return
    if has(column.words, "difference") and has([word], "up", "down"):
        if len(found := column.cells(scope.rows)) == 1:
            yield WordingResult(found[0] * sign > 0, f"{column.name} is {found[0]:,.10g}")
        return
    line = timeline(scope.table)
    if line and claim.says("steady") and has([word], "up", "down"):
        rows = scope.rows
        series = [v for step in steps(line) if step.rows & rows and (v := total(column, step.rows & rows)) is not None]
        if len(series) > 2:
            holds = all((b - a) * sign >= 0 for a, b in pairwise(series))
            yield WordingResult(holds, f"{column.name} runs {', '.join(f'{value:,.10g}' for value in series[:12])}")
            return
    for new, old, how in comparisons(claim, scope, column):
        yield WordingResult((new - old) * sign > 0, f"{how} is {new:,.10g} against {old:,.10g}")


def _fields(claim: FigureClaim, facts: Facts) -> list[FieldMatch]:
    """The field that the text names, or else the one whose figures it gives, or else any that it may mean."""
    found = fields_of(claim, facts)
    numeric = [field for field in found if not field.column.counts]
    said = {word.stem for near, word in claim.words if near <= Near.SEGMENT}
    counted = [field for field in found if field.column.counts and field.table.about & said]
    if named := [field for field in numeric if field.score >= NAMED or field.table.kind == "map"]:
        return named + [field for field in counted if field.table.about & claim.nouns]
    return counted + (list(_stated(claim, facts)) or numeric)


def _stated(claim: FigureClaim, facts: Facts) -> Iterator[FieldMatch]:
    for table in facts.tables if claim.passage.numbers else ():
        rows = scopes(claim, table)[0].rows
        for column in (column for column in table.columns if not column.counts):
            facts.spend(len(rows))
            if any(number.fits(value) for number in claim.passage.numbers for value in column.cells(rows)):
                yield FieldMatch(table, column, 0)


def _is_superlative(before: list[str], rest: str) -> bool:
    """Whether it names one extreme, unlike "at least", "the second largest" or "the top three"."""
    several = re.match(r" (\d+|two|three|four|five|of(?! a)|recent\w*)\b", rest)
    return not (
        several or has(before, "ordinal") or before == ["of", "the"] or before[-1:] in (["at"], ["two"], ["three"])
    )


def _is_trend(word: str, before: list[str], rest: str) -> bool:
    """Whether a word states a bare direction. One that has a size is checked with that figure."""
    sized = re.match(r"(?: \w+ly)?(?: by| of)?(?: about| roughly| nearly)? [$€£]?\d", rest)
    phrasal = word in ("up", "down") and before and not has(before[-1:], "moving") and not rest.startswith(" from")
    return not (sized or phrasal or word in CUES["loose"])


def _is_comparison(word: str, rest: str) -> bool:
    verb = word.endswith(("ed", "s", "sold", "beat", "ahead", "behind")) and word != "less"
    against = re.search(r"\bthan (?![$€£]?\d)", rest) or (verb and not re.match(r" [$€£]?\d", rest))
    return bool(against) and word not in ("faster", "slower", "older", "younger")


def _rule(passage: AnnotatedText, n: int, span: tuple[int, int]) -> Rule | None:
    word = passage.words[n]
    clause = [w.lower for w in passage.words if span[0] <= w.start < span[1]]
    before = [w.lower for w in passage.words[max(0, n - 2) : n]]
    rest = passage.text[word.end : span[1]]
    if has(clause, "doubt") or any(m.start <= word.start < m.end for m in passage.mentions):
        return None
    if has([word.lower], "most", "least"):
        rule = _top_mover if has(clause, "up", "down") else _extreme
        return rule if _is_superlative(before, rest) and not has(set(clause) - {"growth"}, "difference") else None
    sized = any(0 <= word.start - number.end <= 12 for number in passage.numbers)
    if re.search(r"\b(?:in|for) \w+ (?:out )?of\b", rest) or has(clause, "most", "least"):
        return None
    if has([word.lower], "up", "down"):
        return _movement if _is_trend(word.lower, before, rest) and not (sized and rest[:5] != " from") else None
    return _movement if _is_comparison(word.lower, rest) and not sized else None


def check_wording(
    passage: AnnotatedText, around: list[tuple[Near, AnnotatedText]], facts: Facts
) -> Iterator[tuple[LocatedWord, WordingResult]]:
    for n, word in enumerate(passage.words):
        if not has([word.lower], "most", "least", "up", "down", "more", "less"):
            continue
        span = _span(passage, word)
        if not (rule := _rule(passage, n, span)):
            continue
        claim = claim_at(Number(word.text, word.start, word.end, ((0, 1),)), passage, span, around)
        # In "revenue grew" the field is revenue, even where there is one called growth.
        subject = replace(claim, words=[item for item in claim.words if not has([item[1].lower], "up", "down")])
        rulings: list[WordingResult] = []
        for field in (field for field in _fields(subject, facts) if word.lower not in field.column.words):
            for scope in scopes(claim, field.table):
                movers = min(len(field.table.rows), _MAX_MOVERS) if rule is _top_mover else 1
                facts.spend(len(field.table.rows) * 5 + len(claim.words) * 10 * movers)
                rulings += rule(claim, scope.reading(field.column), field.column, word.lower)
        if rulings:
            yield word, max(rulings, key=lambda ruling: ruling.holds)
