"""Trends, comparisons and superlatives, checked where the data can settle them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from quoth.checks.figures.claims import Claim, Near, claim_at
from quoth.checks.figures.derive import cells, comparisons, total
from quoth.checks.figures.fields import NAMED, Field, fields_of
from quoth.checks.figures.mentions import Passage
from quoth.checks.figures.numbers import Number
from quoth.checks.figures.scope import Pick, Scope, scopes, steps, timeline
from quoth.checks.figures.tables import Column, Facts
from quoth.checks.figures.words import CUES, Word, has

_BREAK = re.compile(r";|\b(?:while|whereas|but|then|before|after|followed by|although|though)\b|,? and (?=\D)|, ")


@dataclass(frozen=True)
class Ruling:
    holds: bool
    how: str


def _span(passage: Passage, word: Word) -> tuple[int, int]:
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
    found = {label: cells(column, part) for label, part in parts.items()}
    return {label: sum(v) / (len(v) if mean or column.ratio else 1) for label, v in found.items() if v}


def _extreme(claim: Claim, scope: Scope, column: Column, word: str) -> Iterator[Ruling]:
    best = max if word in CUES["most"] else min
    if word in CUES["judged"] and not _more_is_better(column, word):
        return
    own = cells(column, scope.rows)
    for pick in (pick for pick in scope.picks if pick.near <= Near.TITLE and own):
        rivals = _rivals(scope, pick, column, claim.says("mean"))
        if len(rivals) < 2 or " and " in pick.text:
            continue
        label = best(rivals, key=lambda label: rivals[label])
        mine = sum(own) / (len(own) if claim.says("mean") or column.ratio else 1)
        if scope.table.partial and not claim.says("page", within=Near.LATER):
            yield Ruling(False, "only part of the list was fetched")
            continue
        single = (
            not column.counts and len(own) > 1 and best(own) == best(cells(column, scope.without(pick.dimension).rows))
        )
        single = single and any(number.fits(best(own)) for number in claim.passage.numbers)
        holds = single or abs(mine - rivals[label]) <= abs(mine) * 1e-9
        yield Ruling(
            holds, f"{label} has the {'highest' if best is max else 'lowest'} {column.name}, {rivals[label]:,.10g}"
        )


def _more_is_better(column: Column, word: str) -> bool:
    if word in ("fastest", "slowest", "quickest"):
        return bool(column.unit and column.unit.family == "time")
    return word not in ("best", "worst", "strongest", "weakest") or has(column.words, "good")


def _movement(claim: Claim, scope: Scope, column: Column, word: str) -> Iterator[Ruling]:
    sign = 1 if has([word], "up", "more") else -1
    line = timeline(scope.table)
    if line and claim.says("steady") and has([word], "up", "down"):
        rows = scope.rows
        series = [v for step in steps(line) if step.rows & rows and (v := total(column, step.rows & rows)) is not None]
        if len(series) > 2:
            holds = all((b - a) * sign >= 0 for a, b in pairwise(series))
            yield Ruling(holds, f"{column.name} runs {', '.join(f'{value:,.10g}' for value in series[:12])}")
            return
    for new, old, how in comparisons(claim, scope, column):
        yield Ruling((new - old) * sign > 0, f"{how} is {new:,.10g} against {old:,.10g}")


def _fields(claim: Claim, facts: Facts) -> list[Field]:
    """Only a field that the text names, or the only one that there is, can contradict it."""
    found = fields_of(claim, facts)
    numeric = [field for field in found if not field.column.counts]
    said = {word.stem for near, word in claim.words if near <= Near.SEGMENT}
    counted = [field for field in found if field.column.counts and field.table.about & said]
    named = [field for field in numeric if field.score >= NAMED or field.table.kind == "map"]
    stated = [
        field
        for field in numeric
        if any(n.fits(v) for n in claim.passage.numbers for v in cells(field.column, field.table.rows))
    ]
    if named:
        return named + counted
    return counted + (stated or numeric)


def _is_checked(passage: Passage, n: int, span: tuple[int, int]) -> bool:
    word = passage.words[n]
    clause = [w.lower for w in passage.words if span[0] <= w.start < span[1]]
    before = [w.lower for w in passage.words[max(0, n - 2) : n]]
    rest = passage.text[word.end : span[1]]
    if has(clause, "doubt") or any(m.start <= word.start < m.end for m in passage.mentions):
        return False
    if has([word.lower], "most", "least"):
        several = re.match(r" (\d+|two|three|four|five|of|recent\w*)\b", rest) or before[-1:] in (
            ["at"],
            ["two"],
            ["three"],
        )
        return not (
            several or has(before, "ordinal") or before == ["of", "the"] or has(clause, "up", "down", "difference")
        )
    if has([word.lower], "up", "down"):
        sized = re.match(r"(?: \w+ly)?(?: by| of)?(?: about| roughly| nearly)? [$€£]?\d", rest)
        phrasal = word.lower in ("up", "down") and before[-1:] not in ([], ["is"], ["was"], ["are"], ["were"], ["went"])
        return not (sized or has([word.lower], "loose") or has(clause, "most", "least")) and (
            not phrasal or rest.startswith(" from")
        )
    verb = word.lower.endswith(("ed", "s", "sold", "beat", "ahead", "behind")) and word.lower != "less"
    against = re.search(r"\bthan (?![$€£]?\d)", rest) or (verb and not re.match(r" [$€£]?\d", rest))
    sized_ = any(0 <= word.start - number.end <= 12 for number in passage.numbers)
    return has([word.lower], "more", "less") and bool(against) and not sized_ and word.lower not in ("faster", "slower")


def check_wording(passage: Passage, around: list[tuple[Near, Passage]], facts: Facts) -> Iterator[tuple[Word, Ruling]]:
    for n, word in enumerate(passage.words):
        if not has([word.lower], "most", "least", "up", "down", "more", "less"):
            continue
        span = _span(passage, word)
        if not _is_checked(passage, n, span):
            continue
        claim = claim_at(Number(word.text, word.start, word.end, ((0, 1),)), passage, span, around)
        rule = _extreme if has([word.lower], "most", "least") else _movement
        rulings = [
            ruling
            for field in _fields(claim, facts)
            if word.stem not in field.column.terms or rule is _extreme and word.lower not in ("max", "min", "peak")
            for scope in scopes(claim, field.table)
            for ruling in rule(claim, scope, field.column, word.lower)
        ]
        if rulings:
            yield word, max(rulings, key=lambda ruling: ruling.holds)
