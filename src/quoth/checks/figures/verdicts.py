"""The verdict on each figure, trend and superlative: whether the facts that its words most likely mean bear it out."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, permutations

from quoth.checks.figures.candidates import Fact, candidates
from quoth.checks.figures.claims import FigureClaim, Sentence, is_phrasal
from quoth.checks.figures.leftovers import leftovers
from quoth.checks.figures.measures import Measure
from quoth.checks.figures.numbers import PERCENT
from quoth.checks.figures.scopes import knows
from quoth.checks.figures.tables import Facts
from quoth.checks.figures.weights import SignWeights
from quoth.checks.figures.words import WHY, has, likeness, stem

SURE = 0.5
"""The chance, over all facts that equal a figure, from which it is supported."""
FAR = 3
"""How many times larger or smaller than a fact a figure must be to count as far from it."""
CERTAIN = 0.6
"""How likely a fact must be to bear a figure out, or for its value to be offered in a figure's place."""
_DOUBTFUL = re.compile(
    r"^(left|unsaid|foreign|ignored|dropped|passed|contrary|neither|moment|mean of|direction:True.False)|unasked"
)
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_PLACED = re.compile(r"\b(?:is|was|are|were|ranks?|ranked|comes?|came|finished|placed|sits)(?: in)? $")
_PLACE_ENDS = re.compile(r" (?:place|by|in|with|at|on|for|among|of)\b|[,.;:]| \(|$")
_NOT_ONE_EXTREME = re.compile(
    r"\b(?:at|next|of the|two|three|four|five|\d)[ -]$|^ (?:\d+|two|three|four|five|of|recent\w*)\b"
)


@dataclass(frozen=True)
class Figure:
    text: str
    supported: bool
    why: str


@dataclass(frozen=True)
class Weighing:
    """The facts that a claim may state, set against each other and against its stating none of them."""

    claim: FigureClaim
    facts: Sequence[Fact]
    weights: SignWeights

    def fits(self, fact: Fact) -> bool:
        return not fact.is_partial and any(map(self.claim.number.fits, fact.values))

    def signs(self, fact: Fact) -> list[str]:
        """A fact's signs. That it equals the figure is one, and counts for more the more digits there are."""
        number = self.claim.number
        if not self.fits(fact):
            # A writer who meant this fact would seldom be far out, unless the words leave no doubt that it is meant.
            near = any(abs(number.value) / FAR <= abs(value) <= abs(number.value) * FAR for value in fact.values)
            how = "word" if self.claim.is_word else "near" if near or number.bound or not number.value else "far"
            return [*fact.signs, f"misses:{how}|{fact.grip}"]
        digits = min(len(re.sub(r"\D", "", f"{number.value:.4f}").strip("0")), 3)
        kind = "word" if self.claim.is_word else "bound" if number.bound else "vague" if number.vague else digits
        fields, step = len(fact.measure.columns), number.readings[0][1]
        loosely = not number.hedge and all(abs(abs(value) - abs(number.value)) > step for value in fact.values)
        return [*fact.signs, f"fits:{kind}", *([f"rounded|{fields}"] if loosely else [])]

    def doubts(self, fact: Fact) -> list[str]:
        """What speaks against a fact that equals the figure. Each cuts its chance, whatever speaks for it."""
        is_open = self.fits(fact) and not self.claim.is_word
        return [f"doubt {sign}" for sign in dict.fromkeys(fact.signs) if is_open and _DOUBTFUL.search(sign)]

    @cached_property
    def ranked(self) -> list[tuple[float, Fact]]:
        """Each fact after its chance, the likeliest first."""
        odds = [math.exp(min(self.weights.score(self.signs(fact)), 100)) for fact in self.facts]
        total = 1 + sum(odds)
        chances = (
            (each / total * math.exp(self.weights.score(self.doubts(fact))), fact)
            for each, fact in zip(odds, self.facts, strict=True)
        )
        return sorted(chances, key=lambda each: -each[0])

    @property
    def match(self) -> Fact | None:
        return next((fact for _, fact in self.ranked if self.fits(fact)), None)

    def chance(self, *, fitting: bool) -> float:
        return sum(chance for chance, fact in self.ranked if self.fits(fact) == fitting)


def _bounds(claim: FigureClaim, claims: Sequence[FigureClaim]) -> list[list[FigureClaim]]:
    """The sentence's other figures that may pick rows: "over 9", "no forks", "between 5 and 9"."""
    others = [each for each in claims if each is not claim and not claim.is_word]
    found = [[each] for each in others if each.number.bound or (each.number.vague and each.number.value == 0)]
    for low, high in pairwise(others):
        if low.lead[:1] == ["between"]:
            ends = ((low, "least"), (high, "most"))
            found.append([replace(end, number=replace(end.number, hedge=hedge)) for end, hedge in ends])
    return found[:3]


def _is_figure(claim: FigureClaim, facts: Facts) -> bool:
    """Whether a number states something about the data, as "no" may not, nor the 5 of "rated 4 out of 5"."""
    number = claim.number
    if claim.whole and number.value in (5, 10, 100) and not claim.noun.words and claim.zone_of("scored"):
        return False
    is_time = (number.unit and number.unit.family == "time") or has([w.lower for w in claim.noun.words], "calendar")
    if is_time and number.value in facts.spans:
        return False
    if not number.vague:
        return True
    counted = claim.noun.mentions or any(likeness(word, facts.terms) for word in claim.noun.words)
    having = has(claim.lead[:1], "having") and claim.noun.words
    return bool(number.unit or counted or having) and claim.zone_of("unknown") not in ("own", "lead", "tail")


def _word_claims(sentence: Sentence) -> Iterator[FigureClaim]:
    """The trends, comparisons and rankings of a sentence."""
    text = sentence.passage.text
    for word in (word for clause in sentence.spans.values() for word in clause.words):
        before, rest, said = text[: word.start], text[word.end :], [word.lower]
        place = trend = 0
        has_object = re.match(r"(?: than)? [$€£]?\d| (?:into|within|outside)\b", rest)
        if word.lower in _ORDINALS and _PLACED.search(before[-20:]) and _PLACE_ENDS.match(rest):
            place = _ORDINALS[word.lower]
        elif has(said, "most", "least") and not any(map(_NOT_ONE_EXTREME.search, (before[-12:], rest[:12]))):
            nth = re.search(r"(second|third|fourth)[ -]$", before[-8:])
            place = (_ORDINALS[nth[1]] if nth else 1) * (1 if has(said, "most") else -1)
        elif has(said, "up", "down", "more", "less") and not has_object:
            trend = 1 if has(said, "up", "more") else -1
        if not (place or trend):
            continue
        claim = replace(sentence.claim_of(word), place=place, trend=trend)
        sized = any(each.direction is not None and word in each.own.words for each in sentence.claims)
        idle = word.lower in ("over", "under", "short", "clear") and not claim.says("limit")
        idle = idle or (word.lower in ("up", "down") and is_phrasal(claim.lead[:1]))
        # "Two are over budget" is a count, and is judged as one.
        counted = has(said, "more", "less") and any(word in each.own.words for each in sentence.claims)
        idle = idle or (counted and not claim.own.mentions)
        if not claim.says("doubt") and not (trend and (sized or idle or claim.says("most", "least"))):
            yield claim


def weigh(sentence: Sentence, facts: Facts, tied: list[Measure], weights: SignWeights) -> list[Weighing]:
    """Weighs the sentence's figures, and then its words. `tied` gathers the measures of the figures so far."""
    found, picking = list[Weighing](), set[int]()
    figures = [claim for claim in sentence.claims if _is_figure(claim, facts)]
    # A bound comes last, since it needs no fact of its own if it picks another figure's rows.
    for claim in (*sorted(figures, key=lambda each: each.number.bound), *_word_claims(sentence)):
        if claim.number.start in picking:
            continue
        near = [each for each in found if not each.claim.is_word and each.match] if claim.is_word else []
        near.sort(key=lambda each: -abs(each.claim.number.start - claim.number.start))
        before = [*tied[-1:], *(each.match.measure for each in near if each.match)]
        weighing = Weighing(
            claim, list(candidates(claim, facts, _bounds(claim, sentence.claims), before, weights)), weights
        )
        if (match := weighing.match) and not claim.is_word:
            tied.append(match.measure)
            picking |= {bound.start for pick in match.scope.picks for bound in pick.bounds}
        found.append(weighing)
    return found


def _is_certain(weighing: Weighing) -> bool:
    """Whether the words leave one fact only, so that its value may be offered in the figure's place."""
    claim, (chance, fact) = weighing.claim, weighing.ranked[0]
    plain = fact.relation == "level" and len(fact.measure.columns) == 1 and claim.direction is None
    named = {"field:own", "rows:noun"} & set(fact.signs) and not {"unsaid term", "no rows"} & set(fact.signs)
    picked = all(pick.mentions for pick in fact.scope.picks) and not any(
        sign.startswith(("dropped", "foreign", "passed", "ignored")) for sign in fact.signs
    )
    rows = len(fact.scope.rows) == 1 or fact.measure.columns[0].counts or claim.says("total", "mean", "median")
    if any(weighing.fits(other) and other.scope.rows == fact.scope.rows for other in weighing.facts):
        return False
    # A field that doesn't give its unit may be in cents or in seconds.
    converted = (value / factor for value in fact.values for factor in (60, 100, 1000))
    if not fact.measure.columns[0].unit and any(map(claim.number.fits, converted)):
        return False
    return bool(chance > CERTAIN and plain and named and picked and rows and fact.values and not fact.unexplained)


def _why_not(weighing: Weighing, facts: Facts) -> str:
    """Why a figure is unsupported, in words for the model that must rewrite it."""
    claim = weighing.claim
    likeliest = weighing.ranked[0][1] if weighing.ranked else None
    if likeliest and likeliest.is_partial:
        return WHY["partial"]
    if likeliest and _is_certain(weighing):
        amount = f"{round(likeliest.values[0], 4):,.12g}{'%' if claim.number.text.endswith('%') else ''}"
        return WHY["differs"].format(value=amount, how=likeliest.text)
    lost = [table for table in facts.tables if table.kind == "failed"]
    asked = any(knows(d, mention) for table in lost for d in table.dimensions for mention in claim.own.mentions)
    if lost and (asked or len(lost) == len(facts.tables)):
        return WHY["failed"]
    closest = weighing.match or likeliest
    if closest and closest.unexplained:
        return WHY["unknown"].format(words=", ".join(f'"{each.word.text}"' for each in closest.unexplained[:5]))
    return WHY["untied"]


def _word_verdict(weighing: Weighing, facts: Facts, sentence: Sentence) -> Figure | None:
    """The verdict on a trend or a ranking. None if the data doesn't settle it."""
    claim, text = weighing.claim, weighing.claim.number.text
    # A bare ranking names no field. It is false if none bears it out, or if that of the figure beside it doesn't.
    beside = [fact for fact in weighing.facts if "as before|True|True" in fact.signs and not fact.unexplained]
    meant = beside if beside and weighing.chance(fitting=True) <= SURE else weighing.facts
    is_baseless = claim.place and not any(map(weighing.fits, meant)) and any(not fact.unexplained for fact in meant)
    if is_baseless or weighing.chance(fitting=False) > SURE:
        fact = next(fact for _, fact in weighing.ranked if not weighing.fits(fact))
        how = WHY["holder"].format(name=fact.other.text, how=fact.measure.text) if claim.place and fact.other else ""
        return Figure(
            text, False, WHY["partial"] if fact.is_partial else WHY["contradicted"].format(how=how or fact.text)
        )
    if (match := weighing.match) and weighing.chance(fitting=True) > SURE:
        return Figure(text, True, WHY["holds"].format(how=match.text))
    is_verb = has([text], "up", "down") and text not in ("up", "down") and stem(text) not in facts.vocabulary
    if is_verb and not weighing.facts and sentence.claims and all(each.direction is None for each in sentence.claims):
        return Figure(text, False, WHY["untied"])  # "Fell to 5" says more than that it is 5.
    return None


def _is_share(weighing: Weighing, held: Sequence[Weighing], facts: Facts) -> bool:
    """Whether a percentage is one of the sentence's supported figures over another, and is called nothing else."""
    claim, values = weighing.claim, [each.claim.number.value for each in held]
    terms = {term for each in held if each.match for term in each.match.measure.columns[0].terms}
    if any(left.role != "noun" and not likeness(left.word, terms) for left in leftovers(claim, facts)):
        return False
    is_open = claim.number.unit == PERCENT and claim.direction is None and weighing.chance(fitting=False) < SURE
    return is_open and any(0 < a < b and claim.number.fits(a / b * 100) for a, b in permutations(values, 2))


def judge(sentence: Sentence, facts: Facts, tied: list[Measure], weights: SignWeights) -> Iterator[Figure]:
    """The sentence's verdicts, in the order of its text."""
    weighings = weigh(sentence, facts, tied, weights)
    held = [each for each in weighings if not each.claim.is_word and each.chance(fitting=True) > CERTAIN]
    for weighing in sorted(weighings, key=lambda each: each.claim.number.start):
        claim, match = weighing.claim, weighing.match
        if claim.is_word:
            yield from filter(None, [_word_verdict(weighing, facts, sentence)])
        elif match and weighing.chance(fitting=True) > CERTAIN:
            yield Figure(claim.number.text, True, WHY["supported"].format(how=match.text))
        elif _is_share(weighing, held, facts):
            yield Figure(claim.number.text, True, WHY["beside"])
        else:
            yield Figure(claim.number.text, False, _why_not(weighing, facts))
