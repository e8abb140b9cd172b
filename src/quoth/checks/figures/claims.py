"""One figure with the words around it: which names, field and operation belong to it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

from quoth.checks.figures.mentions import AnnotatedText, Mention
from quoth.checks.figures.numbers import MONEY, PERCENT, POINTS, SCALES, TIMES, Number
from quoth.checks.figures.statements import FigureStatement
from quoth.checks.figures.words import CUE_WORDS, CUES, SYNONYMS, UNITS, LocatedWord, has

# Where to part two figures, best first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r";|\b(?:while|whereas|but)\b",
        r",\s|\s[—–|]\s|—",
        r"\b(?:and|versus|vs|compared|against|than)\b",
        r"\((?=[^)]*$)",
        r"\b(?:to|from|with|out of|up|down|across)\b|^ (?=of\b)",
        r"\b(?:of|on|at|for|in|over|is|was|are|were|have|has|had)\b",
    )
]
_CLAUSE = re.compile(r"[;()—]|,\s|\b(?:while|whereas|but|than|versus|vs|compared|ahead of|behind|followed by)\b")
_PART_OF = re.compile(r"(?: \w+)? (?:out )?of (?:the |your |its |their |all |these |those )?|∕")
_FILLER = frozenset(
    {"about", "around", "roughly", "approximately", "nearly", "almost", "a", "an", "the", "just", "only"}
)

Reader = Callable[[str, bool], AnnotatedText]


class Near(IntEnum):
    NOUN = 0
    CLAUSE = 1
    SEGMENT = 2  # The part of the sentence that is this figure's and no other's.
    EARLIER = 3
    TITLE = 4
    LATER = 5
    CONTEXT = 6


@dataclass(frozen=True)
class FigureClaim:
    number: Number
    passage: AnnotatedText
    mentions: list[tuple[Near, Mention]]  # Nearest first.
    words: list[tuple[Near, LocatedWord]]
    lead: tuple[str, ...]  # The words in front of the figure, nearest first.
    trail: tuple[str, ...]
    stranger: bool
    position: int | None = None  # Its place in a list that ends with "respectively".

    def said(self, within: Near = Near.SEGMENT) -> list[str]:
        return [word.lower for near, word in self.words if near <= within]

    def says(self, *cues: str, within: Near = Near.SEGMENT) -> bool:
        return has(self.said(within), *cues)

    @property
    def noun(self) -> list[LocatedWord]:
        return [word for near, word in self.words if near == Near.NOUN]

    @property
    def nouns(self) -> set[str]:
        """The stems of the noun, with their synonyms."""
        return {other for word in self.noun for other in SYNONYMS.get(word.stem, (word.stem,))}

    @property
    def baseline(self) -> bool:
        return has(self.lead[:1], "baseline") or self.lead[:2] in (("with", "compared"), ("to", "compared"))

    @property
    def whole(self) -> bool:
        """Whether it is the 8 of "3 of the 8", or of "of the 8, 3 are"."""
        lead = [word for word in self.lead if word not in ("your", "its", "their", "all", "these", "those")]
        slash = self.passage.text[self.number.start - 1 : self.number.start] == "/"
        return slash or (
            lead[:1] in (["of"], ["across"], ["among"]) and (len(lead) == 1 or lead[1] in ("out", "total"))
        )

    @property
    def relative(self) -> bool:
        return self.number.unit in (PERCENT, POINTS, TIMES)

    @property
    def direction(self) -> int | None:
        """The way that a change goes: 1 for up, -1 for down, 0 if it doesn't say, and None for a level."""
        lead = self.lead
        if self.number.signed:
            return 0 if self.number.value > 0 or self.says("difference") else None
        if lead[:1] in (("to",), ("from",), ("at",)) or (
            lead[:1] in (("up",), ("down",)) and has(lead[1:2], "phrasal")
        ):
            return None
        after = [word for word in self.trail[:2] if word not in ("up", "down", "added", "lost")]
        if after[1:] and (
            after[0] in CUES["stop"] - {"over", "under"} or after[1] in ("over", "under", "above", "below")
        ):
            after = after[:1]
        if after[:1] == ["over"] and self.trail[1:2] not in (("budget",), ("target",), ("plan",)):
            after = []
        front = lead[1:2] if lead[:1] in (("of",), ("was",), ("is",)) else lead[:1]
        if lead[:1] == ("by",):
            front = (*lead, *self.said(Near.EARLIER))
        for word in (*after, *front):
            comparing = word in after or lead[:1] == ("by",)
            if word in CUES["up"] or (comparing and word in CUES["more"]):
                return 0 if word == "growth" and word in front and self.number.value < 0 else 1
            if word in CUES["down"] or (comparing and word in CUES["less"]):
                return -1
        return 0 if lead[:1] == ("by",) or self.says("difference", within=Near.CLAUSE) else None


def _cuts(passage: AnnotatedText) -> list[int]:
    cuts = [0]
    text = passage.text
    for mention in passage.mentions:
        text = text[: mention.start] + "_" * (mention.end - mention.start) + text[mention.end :]
    for first, second in pairwise(passage.numbers):
        gap = text[first.end : second.start]
        found = next(filter(None, (pattern.search(gap) for pattern in _BREAKS)), None)
        noun = len(gap) - len(gap.lstrip().partition(" ")[2])
        cuts.append(first.end + (found.start() if found else noun))
    return [*cuts, len(text)]


def _noun(passage: AnnotatedText, number: Number, stop: int) -> list[LocatedWord]:
    noun: list[LocatedWord] = []
    end = number.end
    for word in (word for word in passage.words if number.end <= word.start < stop):
        skipped = not noun and (word.lower in ("in", "more", "fewer", "total") or (word.lower == "of" and number.unit))
        if passage.text[end : word.start].strip(" -`") or len(noun) == 3:
            break
        if word.lower in CUES["stop"] and not (skipped and number.unit):
            break
        end = word.end
        noun += [] if skipped else [word]
    return noun


def _with_header(number: Number, header: AnnotatedText) -> Number:
    """The number with the unit and scale that a header such as "Revenue ($K)" gives its cells."""
    marks = " ".join(re.findall(r"\(([^()]*)\)", header.text)).lower()
    found = re.findall(r"[a-z]+", marks)
    unit = PERCENT if "%" in header.text else MONEY if re.search("[$€£]", marks) else None
    unit = number.unit or unit or next((UNITS[word] for word in found if word in UNITS), None)
    scales = [SCALES.get(word.removesuffix("s")) for word in found if unit in (None, MONEY)]
    scale = 1 if re.search("[a-zA-Z]", number.text) else next(filter(None, scales), 1)
    return replace(number, unit=unit, readings=tuple((value * scale, step * scale) for value, step in number.readings))


def surroundings(statement: FigureStatement, question: str, read: Reader) -> list[tuple[Near, AnnotatedText]]:
    found = [(Near.CLAUSE, read(text, True)) for text in (statement.header, statement.row) if text]
    near = Near.TITLE
    refers = has([word.lower for word in read(statement.text, False).words[:1]], "pronoun")
    if refers and statement.after:
        found.append((Near.TITLE, read(statement.after[0], False)))
    for text in statement.under:
        near = near if text else Near.CONTEXT
        found.append((near, read(text, True)))
    return found + [(Near.CONTEXT, read(text, True)) for text in (*statement.after, question)]


def claim_at(
    number: Number, passage: AnnotatedText, span: tuple[int, int], around: list[tuple[Near, AnnotatedText]]
) -> FigureClaim:
    start, end = span
    edges = [match.start() for match in _CLAUSE.finditer(passage.text, start, end)]
    left = max([start, *(edge for edge in edges if edge < number.start)])
    right = min([end, *(edge for edge in edges if edge >= number.end)])
    noun = _noun(passage, number, right)

    def place(item: LocatedWord | Mention) -> tuple[Near, int]:
        distance = number.start - item.end if item.start < number.start else item.start - number.end
        if start <= item.start < end:
            inside = left <= item.start < right
            return (Near.CLAUSE, distance) if inside else (Near.SEGMENT, distance + 1000 * (item.start > number.start))
        return Near.EARLIER if item.start < start else Near.LATER, distance

    mentions = [(place(mention)[0], mention) for mention in sorted(passage.mentions, key=place)]
    plain = [word for word in passage.words if not any(n.start <= word.start < n.end for n in passage.numbers)]
    found = [(Near.NOUN if word in noun else place(word)[0], word) for word in sorted(plain, key=place)]
    for near, other in around:
        mentions += [(near, mention) for mention in other.mentions]
        found += [(near, word) for word in other.words]
    lead = [word.lower for word in reversed(plain) if left <= word.start < number.start and word.lower not in _FILLER]
    if number.bound:
        lead = lead[2:] if lead[:1] in (["than"], ["least"], ["most"], ["to"]) else lead[1:]
    trail = [word.lower for word in plain if number.end <= word.start < right]
    stranger = any(start <= word.start < end for word in passage.strangers)
    mentions.sort(key=lambda item: item[0])
    return FigureClaim(number, passage, mentions, found, tuple(lead), tuple(trail), stranger)


def read_claims(
    statement: FigureStatement, passage: AnnotatedText, around: list[tuple[Near, AnnotatedText]]
) -> Iterator[FigureClaim]:
    cuts = _cuts(passage)
    listed = "respectively" in passage.text
    for n, number in enumerate(passage.numbers):
        if statement.header:
            number = _with_header(number, around[0][1])
        # What follows "3 of the 8" describes the 3.
        following = passage.numbers[n + 1 : n + 2]
        part = following and _PART_OF.fullmatch(passage.text, number.end, following[0].start)
        claim = claim_at(number, passage, (cuts[n], cuts[n + 2 if part else n + 1]), around)
        yield replace(claim, position=n) if listed else claim


def is_content(word: LocatedWord) -> bool:
    return word.lower not in CUE_WORDS and word.text.isalpha()
