"""What a piece of text names: labels of the evidence, periods and numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.checks.figures.numbers import Number, find_numbers
from quoth.checks.figures.periods import Period, find_periods
from quoth.checks.figures.tables import Facts, Key
from quoth.checks.figures.words import CUE_WORDS, CUES, SYNONYMS, LocatedWord, has, words

_LONGEST_NAME = 12
_ID_LIST = re.compile(rf"\b(?:{'|'.join(sorted(CUES['numbered']))})s (?:\d{{1,9}}(?:,|,? and) )*$", re.IGNORECASE)
_LEFT_OUT = re.compile(r"(other than|leaving out|not counting|not including|(apart|aside) from|except for)( the)?$")


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    key: Key = ()
    period: Period | None = None
    negated: bool = False
    joint: str = ""  # The text between the mention before and this one.
    before: str = ""  # The word in front.


@dataclass(frozen=True)
class AnnotatedText:
    text: str
    words: list[LocatedWord]
    mentions: list[Mention]
    numbers: list[Number]
    strangers: list[LocatedWord]  # Names that the evidence does not have.


def _is_id(text: str, found: list[LocatedWord], n: int, facts: Facts) -> bool:
    """Whether digits name a thing, as in "order 1042", and don't count it."""
    word = found[n]
    if text[word.start - 1 : word.start] == "#":
        return True
    if not n or not word.text.isdigit() or re.match(r"[.,]\d|%", text[word.end : word.end + 2]):
        return False
    if _ID_LIST.search(text, max(0, word.start - 60), word.start) and (word.stem,) in facts.names:
        return bool(re.match(r"(?:,| and) \d| (?:are|were|have)\b", text[word.end : word.end + 6]))
    before = found[n - 1]
    if text[before.end : word.start] != " " or (n + 1 < len(found) and _is_counted(text, word, found[n + 1], facts)):
        return False
    known = (word.stem,) in facts.names and before.lower not in CUE_WORDS and not before.lower.endswith(("s", "ed"))
    return known or before.lower in CUES["numbered"]


def _is_counted(text: str, number: LocatedWord, following: LocatedWord, facts: Facts) -> bool:
    plural = following.lower.endswith("s") and following.lower not in CUE_WORDS
    return text[number.end : following.start] == " " and plural and following.stem in facts.terms


def _is_name(text: str, found: list[LocatedWord], n: int, size: int, facts: Facts) -> bool:
    key, first = tuple(word.stem for word in found[n : n + size]), found[n]
    if key not in facts.names and key not in facts.parts:
        return False
    if all(part.isdigit() for part in key):
        return (
            _is_id(text, found, n, facts) if size == 1 else not re.match(r"\d+[.,]\d+\b(?!\.\d)", text[first.start :])
        )
    if size == 1 and first.lower in CUES["stop"]:
        return first.text.isupper() and (n > 0 or len(first.text) > 1 or len(found) == 1)
    return True


def _names(text: str, found: list[LocatedWord], facts: Facts) -> Iterator[tuple[int, int, Key]]:
    n = 0
    while n < len(found):
        sizes = range(min(_LONGEST_NAME, len(found) - n), 0, -1)
        size = next((size for size in sizes if _is_name(text, found, n, size, facts)), 0)
        if size:
            yield found[n].start, found[n + size - 1].end, tuple(word.stem for word in found[n : n + size])
        elif _is_id(text, found, n, facts):
            yield found[n].start, found[n].end, (found[n].stem,)
        n += size or 1


def _is_year(text: str, start: int, end: int, facts: Facts) -> bool:
    """Whether four digits are a year. Followed by what they count, they are not."""
    before, following = words(text[max(0, start - 12) : start])[-1:], words(text[end : end + 30])[:1]
    if before and before[0].lower in ("in", "for", "since", "during", "the", "year", "fiscal", "until"):
        return True
    if before and before[0].lower in ("has", "had", "have", "is", "was", "are", "were", "with", "at"):
        return False
    plural = following and following[0].lower.endswith("s") and following[0].lower not in CUE_WORDS
    return not (plural and start and text[end] == " " and following[0].start == 1) and text.strip() != text[start:end]


def _is_stranger(text: str, word: LocatedWord, facts: Facts) -> bool:
    if word.lower in CUE_WORDS or word.stem in facts.terms or word.stem in SYNONYMS or not word.text.isalpha():
        return False
    subject = re.match(r"['’]s\b| (?:has|had|have)\b", text[word.end : word.end + 6])
    quoted = text[word.start - 1 : word.start] == "`"
    return bool(quoted or (subject and not word.start) or (word.text.istitle() and (word.start or subject)))


def read_passage(text: str, facts: Facts, *, naming: bool = False) -> AnnotatedText:
    """Finds a text's names, periods and numbers. With `naming`, for headers, four digits are always a year."""
    found = words(text)
    names = list(_names(text, found, facts))
    dated = [
        (start, end, period)
        for start, end, period in find_periods(text)
        if (naming or not text[start:end].isdigit() or _is_year(text, start, end, facts))
        and not any(a <= start and end <= b and (b - a > end - start or text[a:b].isdigit()) for a, b, _ in names)
    ]
    spans: list[tuple[int, int, Key, Period | None]] = [(a, b, (), period) for a, b, period in dated]
    spans += [
        (a, b, key, None) for a, b, key in names if not any(c <= a and b <= d and d - c > b - a for c, d, _ in dated)
    ]
    mentions: list[Mention] = []
    masked = text
    for start, end, key, period in sorted(spans, key=lambda span: span[:2]):
        before = [word.lower for word in words(text[max(0, start - 30) : start])][-3:]
        near = [word for word in before if word not in ("the", "in", "yet", "been", "t", "of")][-1:]
        negated = has(near, "negation") or bool(_LEFT_OUT.search(" ".join(before)))
        joint = text[mentions[-1].end : start].strip(" `\"'").lower() if mentions else "^"
        mentions.append(Mention(text[start:end], start, end, key, period, negated, joint, "".join(before[-1:])))
        masked = masked[:start] + "\0" * (end - start) + masked[end:]
    strangers = [word for word in found if masked[word.start] != "\0" and _is_stranger(text, word, facts)]
    return AnnotatedText(text, found, mentions, list(find_numbers(masked)), strangers)
