"""What a piece of text names: labels of the evidence, periods and numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.checks.figures.numbers import Number, find_numbers
from quoth.checks.figures.periods import Period, find_periods
from quoth.checks.figures.tables import Facts, Key
from quoth.checks.figures.words import CUE_WORDS, CUES, UNITS, LocatedWord, name_key, stem, words

_LONGEST_NAME = 12
_ID_LIST = re.compile(rf"\b(?:{'|'.join(sorted(CUES['numbered']))})s (?:\d{{1,9}}(?:,|,? and) )*$", re.IGNORECASE)
_LITERAL = re.compile(r"https?://\S+|(?<!\w)/\w\S*|\bv\d[\w.]*|\d\d?(?::\d\d)* ?[ap]m\b|\bn/a\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not(?: counting| including)?|non|\w+n['’]t|excluding|except(?: for)?|outside|without|besides|ignoring"
    r"|other than|leaving out|(?:apart|aside) from)(?: (?:the|in|yet|been|of))*[ -]$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    key: Key = ()
    period: Period | None = None
    negated: bool = False
    words: tuple[LocatedWord, ...] = ()
    before: str = ""  # The word in front.


@dataclass(frozen=True)
class AnnotatedText:
    text: str
    words: list[LocatedWord]
    mentions: list[Mention]
    numbers: list[Number]
    literals: list[tuple[int, int]]  # Addresses, versions and times, whose parts are not words.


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
    plural = following.lower.endswith("s") and (following.lower not in CUE_WORDS or following.lower in UNITS)
    measure = following.stem in facts.terms or following.lower in UNITS
    return text[number.end : following.start] == " " and plural and measure


def _is_name(text: str, found: list[LocatedWord], n: int, size: int, facts: Facts) -> bool:
    key, first = name_key(text[found[n].start : found[n + size - 1].end]), found[n]
    if key not in facts.names and key not in facts.parts:
        return False
    if all(part.isdigit() for part in key):
        return (
            _is_id(text, found, n, facts) if size == 1 else not re.match(r"\d+[.,]\d+\b(?!\.\d)", text[first.start :])
        )
    if size == 1 and first.lower in UNITS and n and found[n - 1].text.isdigit():
        return False  # The unit of a figure, though the data states it too.
    if size == 1 and first.lower in CUES["stop"]:
        return first.text.isupper() and (n > 0 or len(first.text) > 1 or len(found) == 1)
    return True


def _names(text: str, found: list[LocatedWord], facts: Facts) -> Iterator[tuple[int, int, Key]]:
    n = 0
    while n < len(found):
        sizes = range(min(_LONGEST_NAME, len(found) - n), 0, -1)
        size = next((size for size in sizes if _is_name(text, found, n, size, facts)), 0)
        if size:
            yield found[n].start, found[n + size - 1].end, name_key(text[found[n].start : found[n + size - 1].end])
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


def _words(text: str, facts: Facts) -> list[LocatedWord]:
    """The words, with two as one where a key writes them so, as signups does "sign-ups". "Unsold" is "not sold"."""
    found: list[LocatedWord] = []
    for word in words(text):
        joined = found[-1].lower + word.lower if found and text[found[-1].end : word.start] in ("-", " ") else ""
        is_new = not (word.lower in CUE_WORDS or word.stem in facts.vocabulary or (word.lower,) in facts.names)
        if joined.isalpha() and stem(joined) in facts.vocabulary:
            start = found.pop().start
            found.append(LocatedWord(text[start : word.end], joined, stem(joined), start, word.end))
        elif word.lower == "failed" and text.startswith(" to ", word.end):
            found.append(word._replace(lower="not", stem="not"))
        elif word.lower.startswith("un") and stem(rest := word.lower[2:]) in facts.terms and is_new:
            found += [word._replace(lower="not", stem="not"), word._replace(lower=rest, stem=stem(rest))]
        else:
            found.append(word)
    return found


def read_passage(text: str, facts: Facts, *, naming: bool = False) -> AnnotatedText:
    """Finds a text's names, periods and numbers. With `naming`, for headers, four digits are always a year."""
    found = _words(text, facts)
    names = list(_names(text, found, facts))
    dated = [
        (start, end, period)
        for start, end, period in find_periods(text)
        if (naming or not text[start:end].isdigit() or _is_year(text, start, end, facts))
        and not any(a <= start and end <= b for a, b, _ in names)
    ]
    spans: list[tuple[int, int, Key, Period | None]] = [(a, b, (), period) for a, b, period in dated]
    spans += [(a, b, key, None) for a, b, key in names if not any(c <= a and b <= d for c, d, _ in dated)]
    mentions: list[Mention] = []
    masked = text
    for start, end, key, period in sorted(spans, key=lambda span: span[:2]):
        lead = text[max(0, start - 30) : start]
        before = "as of" if lead.lower().endswith("as of ") else "".join(word.lower for word in words(lead)[-1:])
        negation = _NEGATION.search(lead)
        inside = tuple(word for word in found if start <= word.start < end)
        first = start - len(negation[0]) if negation else start
        mentions.append(Mention(text[start:end], first, end, key, period, bool(negation), inside, before))
        masked = masked[:start] + "\0" * (end - start) + masked[end:]
    return AnnotatedText(text, found, mentions, list(find_numbers(masked)), [m.span() for m in _LITERAL.finditer(text)])
