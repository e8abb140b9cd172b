"""One figure with the clauses around it, which must say whose it is and of which field."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from quoth.checks.figures.mentions import AnnotatedText, Mention
from quoth.checks.figures.numbers import MONEY, PERCENT, SCALES, Number
from quoth.checks.figures.statements import FigureStatement
from quoth.checks.figures.words import CUES, UNITS, LocatedWord, has, is_plain_noun

# Where to part two figures, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r";|\b(?:while|whereas|but|then|before|after)\b",
        r",\s|\s[—–|]\s|—",
        r"\b(?:and|versus|vs|compared|against)\b",
        r"\((?=[^)]*$)|: ",
        r"\b(?:to|from|with|out of|up|down|across)\b|^ (?=of\b)",
        r"\b(?:of|on|at|for|in|over|is|was|are|were|have|has|had)\b",
    )
]
_CLAUSE = re.compile(r"[;()—]|,\s|\b(?:while|whereas|but|then|versus|vs|compared|followed by)\b")
_PREDICATE_END = re.compile(rf"{_CLAUSE.pattern}|\band\b|$")
_PART_OF = re.compile(r"(?: \w+)? (?:out )?of (?:the |your |its |their |all |these |those )?|/")


@dataclass(frozen=True)
class Clause:
    words: tuple[LocatedWord, ...]  # Those that are in no name and no number.
    mentions: tuple[Mention, ...]
    binds: bool = True  # Its names narrow the figure. Otherwise they only may.

    @cached_property
    def all_words(self) -> list[LocatedWord]:
        return [*self.words, *(word for mention in self.mentions if not mention.period for word in mention.words)]

    def __add__(self, other: "Clause") -> "Clause":
        return Clause(self.words + other.words, self.mentions + other.mentions)


@dataclass(frozen=True)
class FigureClaim:
    number: Number
    passage: AnnotatedText
    own: Clause
    beside: tuple[Clause, ...]  # The rest of the sentence, nearest first.
    above: tuple[Clause, ...]  # Lead-in, headings, earlier sentences and, last, the question.
    noun: Clause  # What directly follows the figure.
    whole: bool = False  # It is the 8 of "3 of the 8".

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.own, *self.beside, *self.above

    @cached_property
    def lead(self) -> list[str]:
        """The words in front of the figure, nearest first."""
        found = [w.lower for w in self.passage.words if w.start < self.number.start and w in self.own.words]
        return [word for word in reversed(found) if word not in CUES["filler"]]

    @cached_property
    def words(self) -> list[str]:
        return [word.lower for word in self.own.words]

    @cached_property
    def divisors(self) -> list[LocatedWord]:
        """The nouns of "per night" and of "$90 a night". In "$90 a month" the month is only how often."""
        return [
            word
            for before, word in pairwise(self.own.words)
            if before.lower == "per"
            or (
                before.lower in ("a", "an")
                and before.start == self.number.end + 1
                and not has([word.lower], "calendar")
            )
        ]

    def says(self, *cues: str) -> bool:
        return has(self.words, *cues)

    def sentence_says(self, *cues: str) -> bool:
        return self.says(*cues) or has((word.lower for word in self.passage.words), *cues)

    @cached_property
    def direction(self) -> int | None:
        """The way that a change goes: 1 for up, -1 for down, 0 if it doesn't say, and None for a level."""
        lead = self.lead
        if lead[:1] in (["to"], ["from"], ["at"]) or self.number.bound or self.whole:
            return None
        after = [w.lower for w in self.own.words if w.start >= self.number.end][:3]
        after = [word for word in after if word not in ("up", "down", "over", "under") or "budget" in after]
        front = lead if lead[:1] == ["by"] else [word for word in lead[:2] if word not in ("over", "under")]
        if self.noun.all_words and not self.number.unit and self.passage.text[: self.number.start].endswith(": "):
            front = []  # "Sales fell: 5 orders" gives a level.
        for word in () if has(lead[1:2], "phrasal") else (*front, *after):
            if has([word], "up", "more", "down", "less"):
                return 0 if self.number.signed else 1 if has([word], "up", "more") else -1
        plus = self.number.signed and self.number.value > 0
        return 0 if plus or lead[:1] == ["by"] or self.says("difference") else None


def clause_of(passage: AnnotatedText, start: int = 0, end: int = 10**9, binds: bool = True) -> Clause:
    taken = (
        [*passage.literals]
        + [(each.start, each.end) for each in passage.mentions]
        + [(n.start, n.end) for n in passage.numbers]
    )
    found = [w for w in passage.words if start <= w.start < end and not any(a <= w.start < b for a, b in taken)]
    return Clause(tuple(found), tuple(m for m in passage.mentions if start <= m.start < end), binds)


def _masked(passage: AnnotatedText) -> str:
    """The text without its names and lists of names, inside which no clause ends."""
    text = passage.text
    spans = [(m.start, m.end) for m in passage.mentions]
    for a, b in pairwise(passage.mentions):
        if re.fullmatch(r",? and |, (?=.{1,40} and )", text[a.end : b.start]) or (
            text[a.end : b.start] == ", " and re.match(r",? and ", text[b.end :])
        ):
            follows_figure = any(n.end <= a.start for n in passage.numbers)
            spans += [] if follows_figure and any(n.start >= b.end for n in passage.numbers) else [(a.end, b.start)]
    for start, end in spans:
        text = text[:start] + "_" * (end - start) + text[end:]
    return text


def _noun(passage: AnnotatedText, number: Number, stop: int) -> Clause:
    end, named = number.end, False
    for word in (word for word in passage.words if number.end <= word.start < stop):
        plain = word.lower not in CUES["stop"]
        skipped = not named and word.lower in ("of", "in", "the", "all", "your")
        if passage.text[end : word.start].strip(" -`'’") or not (plain or skipped or word.lower == "s"):
            break
        end, named = word.end, named or plain
        if plain and word.lower.endswith("s"):
            break
    return clause_of(passage, number.end, end)


def _with_header(number: Number, header: str) -> Number:
    """The number with the unit and scale that a header such as "Revenue ($K)" gives its cells."""
    marks = " ".join(re.findall(r"\(([^()]*)\)", header)).lower()
    found = re.findall(r"[a-z]+", marks)
    unit = PERCENT if "%" in header else MONEY if re.search("[$€£]", marks) else None
    unit = number.unit or unit or next((UNITS[word] for word in found if word in UNITS), None)
    scales = [SCALES.get(word.removesuffix("s")) for word in found if unit in (None, MONEY)]
    scale = 1 if re.search("[a-zA-Z]", number.text) else next(filter(None, scales), 1)
    return replace(number, unit=unit, readings=tuple((value * scale, step * scale) for value, step in number.readings))


class Sentence:
    """A statement cut into clauses, with no two figures in one."""

    def __init__(self, statement: FigureStatement, question: str, read: Callable[[str, bool], AnnotatedText]) -> None:
        self.passage = passage = read(statement.text, False)
        self.header = statement.header
        self.cell = clause_of(read(statement.header, True)) + clause_of(read(statement.row, True))
        under = statement.under  # What comes after an empty entry is only prose that happens to precede.
        titles = [clause_of(read(text, True), binds=all(under[:n])) for n, text in enumerate(under) if text]
        refers = has([word.lower for word in passage.words[:1]], "pronoun")
        earlier = [clause_of(read(text, True), binds=refers and not n) for n, text in enumerate(statement.after)]
        # A statement that is no more than a name and a figure takes its meaning from what stands over it.
        bare = not clause_of(passage).words and not self.cell.words
        self.title = titles[0] if titles and under[0] and (bare or under[0].endswith(":")) else Clause((), ())
        self.above = (*earlier[:refers], *titles, *earlier[refers:], clause_of(read(question, True)))
        text = _masked(passage)
        self.cuts = [0]
        for first, second in pairwise(passage.numbers):
            gap = text[first.end : second.start]
            found = next(filter(None, (pattern.search(gap) for pattern in _BREAKS)), None)
            self.cuts.append(first.end + (found.start() if found else len(gap) - len(gap.lstrip().partition(" ")[2])))
        self.edges = sorted({*self.cuts, *(match.start() for match in _CLAUSE.finditer(text)), len(text)})
        self.spans = {span: clause_of(passage, *span) for span in pairwise(self.edges)}

    @property
    def asides(self) -> Iterator[Clause]:
        """The clauses with no figure that may qualify one: those that lead up to it, or start with a preposition."""
        text, places = self.passage.text, [number.start for number in self.passage.numbers]
        for (start, end), clause in self.spans.items():
            first, last = text.rfind(";", 0, start + 1), (text + ";").index(";", start + 1)
            if any(start <= place < end for place in places) or not any(first <= place < last for place in places):
                continue
            if any(end <= place < last for place in places) or has([w.lower for w in clause.words[:1]], "preposition"):
                yield clause
            else:
                yield Clause(tuple(word for word in clause.words if not is_plain_noun(word)), ())

    def _later(self, span: tuple[int, int], number: Number) -> Clause:
        """What a later clause may lend a figure. One with its own shares only "in May", and a noun of like unit."""
        clause = self.spans[span]
        for other in (other for other in self.passage.numbers if span[0] <= other.start < span[1]):
            mentions = tuple(m for m in clause.mentions if m.before in CUES["preposition"] and m.start > other.start)
            nouns = _noun(self.passage, other, span[1]).words if not (other.unit or number.unit) else ()
            return Clause(nouns, mentions, binds=False)
        return replace(clause, binds=False)

    def claim(self, number: Number, through: int = 0) -> FigureClaim:
        """The claim of a figure, whose clause reaches at least to `through`."""
        start = max(edge for edge in self.edges if edge <= number.start)
        end = min(edge for edge in self.edges if edge >= max(number.end, through))
        before = [clause for (_, b), clause in reversed(self.spans.items()) if b <= start]
        after = [self._later(span, number) for span in self.spans if span[0] >= end]
        own = clause_of(self.passage, start, end) + self.cell
        noun = _noun(self.passage, number, end)
        return FigureClaim(_with_header(number, self.header), self.passage, own, (*before, *after), self.above, noun)

    def claim_of(self, word: LocatedWord) -> FigureClaim:
        """The claim of a word such as "rose", whose clause runs on past "from 5 in May to 9 in June"."""
        end = _PREDICATE_END.search(_masked(self.passage), word.end)
        return self.claim(Number(word.text, word.start, word.end, ((0, 1),)), end.start() if end else 0)

    @cached_property
    def claims(self) -> list[FigureClaim]:
        return list(self._claims())

    def _claims(self) -> Iterator[FigureClaim]:
        numbers, text = self.passage.numbers, self.passage.text
        parts = [bool(_PART_OF.fullmatch(text, a.end, b.start)) and a.unit != PERCENT for a, b in pairwise(numbers)]
        listed = self.passage.mentions if "respectively" in text else []
        for n, number in enumerate(numbers):
            if len(listed) == len(numbers):
                claim = self.claim(number, numbers[-1].end)
                yield replace(claim, own=replace(claim.own, mentions=(listed[n],)))
            elif any(parts[n : n + 1]):  # What follows "3 of the 8" describes the 3.
                yield self.claim(number, numbers[n + 1].end)
            elif n and parts[n - 1]:
                claim = self.claim(number)
                beside = (Clause((), claim.own.mentions, False), *(replace(c, binds=False) for c in claim.beside[1:]))
                yield replace(claim, own=claim.noun, beside=beside, whole=True)
            else:
                yield self.claim(number)
