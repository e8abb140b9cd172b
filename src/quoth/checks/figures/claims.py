"""One figure with the clauses around it, which must say whose it is and of which field."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile

from quoth.checks.figures.mentions import AnnotatedText, Mention
from quoth.checks.figures.numbers import MONEY, PERCENT, SCALES, Number
from quoth.checks.figures.statements import FigureStatement
from quoth.checks.figures.words import CUES, UNITS, LocatedWord, has, is_neutral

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
_CLAUSE = re.compile(r"[;()—]|[,:]\s|\b(?:while|whereas|but|then|versus|vs|compared|followed by)\b")
_PREDICATE_END = re.compile(rf"{_CLAUSE.pattern}|\band\b|$")
_RESTATING = re.compile(r"(?: \w+){0,2}(?: \(|,? or )(?:about |roughly )?")
_SCALE = re.compile(r" ?(?:°|degrees)? ?[A-Za-z]+")
_PART_OF = re.compile(r"(?: \w+)? (?:out )?of (?:the |your |its |their |all |these |those )?|/")


@dataclass(frozen=True)
class Clause:
    words: tuple[LocatedWord, ...]  # Those that are in no name and no number.
    mentions: tuple[Mention, ...]
    zone: str = "own"
    """Where it stands to the figure. In its sentence: own; lead or tail; or prior or later, with another figure.

    For the 8 of "3 of the 8": part. Outside it: referred (by a pronoun), title, earlier or question.
    """

    @cached_property
    def content(self) -> list[LocatedWord]:
        """The words that may name a field, with those of its names."""
        found = [*self.words, *(word for mention in self.mentions if not mention.period for word in mention.words)]
        return [word for word in found if word.lower not in CUES["stop"]]

    @cached_property
    def cues(self) -> frozenset[str]:
        said = {word.lower for word in self.words}
        said -= {a.lower for a, b in pairwise(self.words) if has([b.lower], "latest") and a.lower == "most"}
        return frozenset(name for name, listed in CUES.items() if not said.isdisjoint(listed))

    def __add__(self, other: "Clause") -> "Clause":
        return Clause(self.words + other.words, self.mentions + other.mentions)


@dataclass(frozen=True)
class FigureClaim:
    """A figure, or a word such as "rose" or "highest" that stands in for one."""

    number: Number
    passage: AnnotatedText
    own: Clause
    others: tuple[Clause, ...]  # Nearest first.
    noun: Clause  # What directly follows the figure.
    whole: bool = False  # It is the 8 of "3 of the 8".
    of: Clause | None = None  # For the 3, the noun of the 8.
    restates: int | None = None  # The direction of the change that it gives again, as in "up $5 (10%)".
    trend: int = 0  # For a word, 1 if it says up or more, and -1 if down or less.
    place: int = 0  # For a word, 1 if it says highest, 2 if second highest, and -1 if lowest.

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.own, *self.others

    @property
    def is_word(self) -> bool:
        return bool(self.trend or self.place)

    @cached_property
    def lead(self) -> list[str]:
        """The words in front of the figure, nearest first."""
        found = [w.lower for w in self.passage.words if w.start < self.number.start and w in self.own.words]
        return [word for word in reversed(found) if word not in CUES["filler"]]

    @cached_property
    def divisors(self) -> list[LocatedWord]:
        """The nouns of "per night", "$90 a night" and "20 km/h"."""
        return [
            word
            for before, word in pairwise(self.own.words)
            if before.lower == "per" or (before.lower in ("a", "an") and 0 < before.start - self.number.end < 12)
        ] + [word for word in self.own.words if self.passage.text[self.number.end : word.start] == "/"]

    @cached_property
    def denial(self) -> list[LocatedWord]:
        """The clause's negation, from "not" to the word that it denies."""
        found = list(dropwhile(lambda word: not has([word.lower], "denial"), self.own.words))
        return found[: next((n + 1 for n, w in enumerate(found) if not has([w.lower], "denial", "stop")), len(found))]

    @cached_property
    def marks(self) -> list[str]:
        """The symbols and words that may give the figure's currency or scale."""
        after = _SCALE.match(self.passage.text, self.number.end)
        return re.findall(r"[$€£¥₹]|[a-z]+", f"{self.number.text} {after[0] if after else ''}".lower())

    def says(self, *cues: str) -> bool:
        return not self.own.cues.isdisjoint(cues)

    def zone_of(self, *cues: str) -> str:
        """The nearest zone that has one of the cues, if any."""
        return next((clause.zone for clause in self.clauses if not clause.cues.isdisjoint(cues)), "")

    @cached_property
    def direction(self) -> int | None:
        """The way that a change goes: 1 for up, -1 for down, 0 if it doesn't say, and None for a level."""
        lead = self.lead
        if self.is_word:
            return self.trend or (1 if self.says("up") else -1 if self.says("down") else None)
        if self.restates is not None and not self.number.signed:
            return self.restates
        if lead[:1] in (["to"], ["from"], ["at"], ["into"]) or self.whole:
            return None
        after = [w.lower for w in self.own.words if w.start >= self.number.end][:3]
        after = list(takewhile(lambda word: not has([word], "having"), after))  # "Two are below par" is a count.
        limited = has(after, "limit", "before") or after in (["over"], ["under"])
        after = [w for n, w in enumerate(after) if w not in ("up", "down", "over", "under") or (limited and not n)]
        by = lead[:1] == ["by"] and "followed" not in lead[:2] and not self.says("loss")
        # "Up" and "down" tell the way only right before the figure.
        near = [word for at, word in enumerate(lead[:2]) if at == 0 or word not in ("up", "down")]
        front = lead if by else [word for word in near if word not in ("over", "under")]
        is_set_off = self.passage.text[: self.number.start].endswith(("(", ": "))
        if is_set_off and self.own.mentions and not self.number.signed:
            front = []  # "Ahead of Birch (38%)" gives a level.
        if self.number.bound:
            front, after = [word for word in lead[:4] if has([word], "up", "down")], []
        for word in () if lead[:1] == ["up"] and is_phrasal(lead[1:2]) else (*front, *after):
            if has([word], "up", "more", "down", "less"):
                return 0 if self.number.signed else 1 if has([word], "up", "more") else -1
        plus = self.number.signed and self.number.value > 0
        return 0 if plus or by or self.says("difference") else None


def is_phrasal(before: Sequence[str]) -> bool:
    """Whether the word in front of "up" takes away its direction, as in "racked up"."""
    return has(before, "phrasal") or any(word.endswith("ed") and not has([word], "moving") for word in before)


def clause_of(passage: AnnotatedText, start: int = 0, end: int = 10**9, zone: str = "own") -> Clause:
    """The words and names of a stretch of the passage, without its numbers and literals."""
    taken = (
        [*passage.literals]
        + [(each.start, each.end) for each in passage.mentions]
        + [(n.start, n.end) for n in passage.numbers]
    )
    found = [w for w in passage.words if start <= w.start < end and not any(a <= w.start < b for a, b in taken)]
    return Clause(tuple(found), tuple(m for m in passage.mentions if start <= m.start < end), zone)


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
    """The noun phrase that directly follows a figure, up to its first plural."""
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
        over = [(text, "title" if all(under[:n]) else "earlier") for n, text in enumerate(under) if text]
        earlier = [(text, "earlier") for text in statement.after]
        refers = has([word.lower for word in passage.words[:1]], "pronoun")
        above = [
            *((text, "referred") for text, _ in earlier[:refers]),
            *over,
            *earlier[refers:],
            (question, "question"),
        ]
        self.above = tuple(clause_of(read(text, True), zone=zone) for text, zone in above)
        text, cuts = _masked(passage), [0]
        for first, second in pairwise(passage.numbers):
            gap = text[first.end : second.start]
            found = next(filter(None, (pattern.search(gap) for pattern in _BREAKS)), None)
            cuts.append(first.end + (found.start() if found else len(gap) - len(gap.lstrip().partition(" ")[2])))
        self.edges = sorted({*cuts, *(match.start() for match in _CLAUSE.finditer(text)), len(text)})
        self.spans = {span: clause_of(passage, *span) for span in pairwise(self.edges)}

    def _zoned(self, spans: Iterable[tuple[int, int]], bare: str, figured: str) -> Iterator[Clause]:
        """The clauses on one side of a figure. From another figure or a semicolon on, they are `figured`."""
        zone = bare
        for start, end in spans:
            is_parted = self.passage.text[start if bare == "tail" else end :].startswith(";")
            zone = figured if is_parted or any(start <= n.start < end for n in self.passage.numbers) else zone
            yield replace(self.spans[start, end], zone=zone)

    def claim(self, number: Number, through: int = 0) -> FigureClaim:
        """The claim of a figure, whose clause reaches at least to `through`."""
        start = max(edge for edge in self.edges if edge <= number.start)
        end = min(edge for edge in self.edges if edge >= max(number.end, through))
        before = list(self._zoned((span for span in reversed(self.spans) if span[1] <= start), "lead", "prior"))
        after = list(self._zoned((span for span in self.spans if span[0] >= end), "tail", "later"))
        own = clause_of(self.passage, start, end) + self.cell
        if after and not start and not own.mentions and self.passage.text.startswith(("With ", "At ")):
            own += Clause((), after[0].mentions[:1])  # As in "With 41 stars, atlas leads".
        noun = _noun(self.passage, number, end)
        if before and before[0].zone == "lead" and not (own.mentions or noun.words) and all(map(is_neutral, own.words)):
            own = before.pop(0) + own  # As in "the most tickets (61)".
        others = (*before, *after, *self.above)
        return FigureClaim(_with_header(number, self.header), self.passage, own, others, noun)

    def claim_of(self, word: LocatedWord) -> FigureClaim:
        """The claim of a word such as "rose", whose clause runs on past "from 5 in May to 9 in June"."""
        end = _PREDICATE_END.search(_masked(self.passage), word.end)
        return self.claim(Number(word.text, word.start, word.end, ((0, 1),), hedge="over"), end.start() if end else 0)

    @cached_property
    def claims(self) -> list[FigureClaim]:
        found = list(self._claims())
        for n, (before, claim) in enumerate(pairwise(found), 1):
            if _RESTATING.fullmatch(self.passage.text, before.number.end, claim.number.start):
                found[n] = replace(claim, restates=before.direction)
        return found

    def _claims(self) -> Iterator[FigureClaim]:
        numbers, text = self.passage.numbers, self.passage.text
        parts = [bool(_PART_OF.fullmatch(text, a.end, b.start)) and a.unit != PERCENT for a, b in pairwise(numbers)]
        named_first = len(numbers) > 1 and all(mention.end < numbers[0].start for mention in self.passage.mentions)
        paired = named_first and all(text[a.end : b.start] in (" to ", " and ", " vs ") for a, b in pairwise(numbers))
        listed = self.passage.mentions if "respectively" in text or (paired and " from " not in text) else []
        for n, number in enumerate(numbers):
            if len(listed) == len(numbers):
                claim = self.claim(number, numbers[-1].end)
                yield replace(claim, own=replace(claim.own, mentions=(listed[n],)))
            elif any(parts[n : n + 1]):  # What follows "3 of the 8" describes the 3.
                yield replace(self.claim(number, numbers[n + 1].end), of=self.claim(numbers[n + 1]).noun)
            elif n and parts[n - 1]:
                claim = self.claim(number)
                part = [replace(clause, zone="part") for clause in (claim.own, *claim.others[:1])]
                yield replace(claim, own=claim.noun, others=(*part, *claim.others[1:]), whole=True)
            else:
                yield self.claim(number)
