"""A question as a row of words, and the phrases and numbers that start at each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

from quoth.api.routing.question import MAX_CHARACTERS
from quoth.core.resources import load_toml
from quoth.language.terms import fold, stem
from quoth.language.units import NUMBER_WORDS, SCALE_WORDS, UNITS

VOCABULARY: dict[str, Any] = load_toml("reading.toml")
CURRENCIES = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy"}
_PIECE = re.compile(
    r"""(?<!\w)(?:"(?P<a>[^"\n]{1,200})"|“(?P<b>[^”\n]{1,200})”|`(?P<c>[^`\n]{1,200})`|['‘](?P<d>[^'’\n]{1,200})['’])(?!\w)
    |(?P<word>(?:(?<!\w)(?:[\#@]|-(?=\d)))?\w+(?:(?:[-./@:+]|(?<=\d),(?=\d{3}\b)|['’](?!(?:s|t|ve|re|m|d|ll)\b))\w+)*)
     (?:['’](?P<clitic>\w*))?
    |(?P<sign>[<>!]=|[<>=≥≤≠$€£¥%+])""",
    re.VERBOSE | re.IGNORECASE,
)
_UNMARKED = re.compile(
    r"\b(?:((?:is|are|was|were|has|have|had|do|does|did)n)(t)|(who|what|that|where|when)(s))\b", re.I
)
"""A contraction that was typed without its apostrophe."""
_TITLE = re.compile(r"\b[A-Z][a-z]{0,3}\. $")
_MEASURE = re.compile(r"(\d[\d,.]*)([a-zA-Z]{2,})")
_NUMBER = re.compile(r"#?(-?\d{1,30}(?:,\d{3})*(?:\.\d{1,9})?)(k?)")


@dataclass(frozen=True)
class QuestionWord:
    text: str
    is_quoted: bool = False
    is_capitalised: bool = False
    """Whether it has a capital that grammar doesn't call for."""
    owns: bool = False
    """Whether it is a possessive."""

    @cached_property
    def lower(self) -> str:
        return fold(self.text).lower()

    @cached_property
    def stem(self) -> str:
        return stem(self.lower)

    @property
    def is_marked(self) -> bool:
        """Whether it is written as a value: quoted, capitalised, or shaped like an id."""
        return self.is_quoted or self.is_capitalised or bool(re.search(r"[\d/@]", self.text))

    @property
    def is_plural(self) -> bool:
        return self.lower in listed("plurals") or (self.lower[-1:] == "s" and self.lower[-2:] not in ("ss", "us", "is"))


def split(text: str) -> list[QuestionWord]:
    """The words and signs of a text. A quotation is one word, and "isn't" is "not"."""
    words, text = [], text[: MAX_CHARACTERS * 4]
    for match in _PIECE.finditer(
        text := _UNMARKED.sub(lambda found: f"{found[1] or found[3]}'{found[2] or found[4]}", text)
    ):
        if quoted := match["a"] or match["b"] or match["c"] or match["d"]:
            words.append(QuestionWord(quoted, is_quoted=True))
        elif match["sign"] or (clitic := match["clitic"]) == "t":
            words.append(QuestionWord(match["sign"] or "not"))
        else:
            word, opens = match["word"].lstrip("@"), text[: match.start()].rstrip()[-1:] in ".?!"
            opens &= not _TITLE.search(text, 0, match.start())
            if word in VOCABULARY["phrases"]["titles"].split() and re.match(r"\.? [A-Z]", text[match.end() :]):
                continue
            if (glued := _MEASURE.fullmatch(word)) and glued[2].lower() in UNITS and glued[2].islower():
                words.append(QuestionWord(glued[1]))
                word = glued[2]
            is_capitalised = word[0].isupper() and word != "I" and not (opens or text.isupper())
            # "5-star" and "highest-rated" are two words, but "A-12" and "dot-files" may be names.
            parts = word.split("-")
            is_phrase = all(map(str.isalpha, parts[1:])) and (parts[0].isdigit() or parts[0].lower() in _modifiers())
            words += [QuestionWord(part) for part in parts[:-1] if is_phrase]
            words.append(QuestionWord(parts[-1] if is_phrase else word, False, is_capitalised, clitic in ("s", "")))
    return words


@cache
def _modifiers() -> frozenset[str]:
    return frozenset({"in", "out", "best", "worst"}).union(*map(listed, ("not", "most", "least", "top")))


@cache
def listed(role: str) -> frozenset[str]:
    """The phrases that have a role, such as "filler"."""
    return frozenset(VOCABULARY["phrases"][role].split())


def phrase_end(words: Sequence[QuestionWord], at: int, phrases: frozenset[str]) -> int | None:
    """Where the longest of the phrases that starts here ends."""
    for end in range(min(len(words), at + 4), max(at, 0), -1) if at >= 0 else ():
        if "_".join(word.lower for word in words[at:end]) in phrases and not any(w.is_quoted for w in words[at:end]):
            return end
    return None


def spans(count: int, longest: int) -> Iterator[range]:
    """Every run of up to `longest` places, the longest first."""
    for size in range(min(longest, count), 0, -1):
        yield from (range(at, at + size) for at in range(count - size + 1))


@dataclass(frozen=True)
class AskedNumber:
    value: Decimal
    end: int
    currency: str = ""

    @property
    def is_count(self) -> bool:
        return not self.currency and self.value == int(self.value) > 0


def number_at(words: Sequence[QuestionWord], at: int) -> AskedNumber | None:
    """The number or the sum of money that starts here: 1,200.50, $5k, twenty five, 2 million."""
    texts = [*("" if word.is_quoted else word.lower for word in words[at : at + 5] if at >= 0), "", "", "", ""]
    currency = CURRENCIES.get(texts[0], "")
    here = int(bool(currency))
    if match := _NUMBER.fullmatch(texts[here]):
        value = Decimal(match[1].replace(",", "")) * (1000 if match[2] else 1)
    elif texts[here] in ("a", "an") and (texts[here + 1] in SCALE_WORDS or texts[here + 1] in UNITS):
        if not (at and words[at - 1].lower in ("than", "over", "under", "least")):
            return None
        value = Decimal(1)
    elif texts[here] in NUMBER_WORDS:
        value = Decimal(NUMBER_WORDS[texts[here]])
        if value >= 20 and 0 < NUMBER_WORDS.get(texts[here + 1], 0) < 10:
            here += 1
            value += NUMBER_WORDS[texts[here]]
    else:
        return None
    if texts[here + 1] in SCALE_WORDS:
        here += 1
        value *= SCALE_WORDS[texts[here]]
    return AskedNumber(value, at + here + 1, currency)


def alike(word: str, names: frozenset[str] | set[str]) -> bool:
    """Whether a word is one of the stems in `names`, or one shortens the other, as org and repo do."""
    own = stem(word)
    return own in names or any(_shortens(name, own) or _shortens(own, name) for name in names)


def _shortens(short: str, long: str) -> bool:
    return 2 < len(short) < 5 and len(short) < len(long) - 1 and long.startswith(short)
