"""Reads English as words that can be compared: one key for a word's forms and synonyms, and values kept exact."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Literal

from quoth.core.resources import load_json
from quoth.language.terms import stem
from quoth.language.units import NUMBER_WORDS, PROSE_UNITS, SCALE_WORDS

Kind = Literal["number", "identifier", "name", "word", "function", "negator", "mark"]
Phrases = Mapping[tuple[str, ...], str]
LONGEST_PHRASE = 7

_DATA = load_json("wording.json")
_FUNCTION_WORDS = frozenset(_DATA["function_words"].split())
_NEGATORS = frozenset(_DATA["negators"].split())
_PREFIXES = frozenset(_DATA["negating_prefixes"].split())
_NUMBERS = NUMBER_WORDS | _DATA["counting_words"]
_ENDINGS = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would", "'m": " am"}
_CONTRACTION = re.compile(rf"\b(?:{'|'.join(_DATA['contractions'])})\b|\B(?:n't)\b|\b'(?:re|ve|ll|d|m)\b", re.I)
_IS = re.compile(r"\b(it|that|what|there|here|who|where|when|how|he|she)'s\b", re.I)
_TOKEN = re.compile(
    r"""`(?P<code>[^`\n]{1,200})`
    |(?P<number>(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,18})?)
        (?:st|nd|rd|th)?(?=(?i:[kmgt]b|ms|px|kg|km|k)?(?!\w|[.:/]\d))
    |(?P<identifier>(?<![\w-])(?:--?|[./@#~])(?=[^\W\d])\w+(?:[-./]\w+)*|[A-Z]{1,10}-\d\w*|\w+(?:[.:/@]\w+)+|\w+(?:\+\+|\#))
    |(?P<word>'s\b|\w+)
    |(?P<mark>[<>!]=|[^\s\w'"“”`-])""",
    re.VERBOSE,
)
_CODE_LIKE = re.compile(r"[_\d]")


@dataclass(frozen=True)
class Word:
    text: str
    key: str
    """Equal for words that say the same."""
    kind: Kind


def _expand(match: re.Match[str]) -> str:
    found = match[0].lower()
    return str(_DATA["contractions"].get(found) or _ENDINGS.get(found, found))


def expand_contractions(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return _IS.sub(r"\1 is", _CONTRACTION.sub(_expand, text))


def _number(text: str, value: Decimal | int) -> Word:
    return Word(text, f"{Decimal(value).normalize():f}", "number")


def _word(text: str, opens_sentence: bool) -> Word:
    lower = text.lower()
    if lower in _NEGATORS:
        return Word(text, lower, "negator")
    if lower in _NUMBERS:
        return _number(text, _NUMBERS[lower])
    if _CODE_LIKE.search(text):
        return Word(text, lower, "identifier")
    capital = text != lower and (not opens_sentence or text[1:] != lower[1:])
    if lower in _FUNCTION_WORDS:
        return Word(text, lower, "name" if capital and text in ("US", "IT", "May") else "function")
    # A stem would make HTTPS into HTTP; and outside ASCII it is only a prefix.
    key = lower if text.isupper() or not text.isascii() else stem(lower)
    if text.endswith("s") and text[:-1].isupper() and len(text) > 2:
        key = lower[:-1]
    return Word(text, key, "name" if capital else "word")


def _split(text: str) -> Iterator[Word]:
    opens_sentence = True
    for match in _TOKEN.finditer(expand_contractions(text)):
        if match["code"]:
            yield from (
                replace(word, kind="identifier") if word.kind != "number" else word
                for word in _split(match["code"])
                if word.kind != "mark"
            )
        elif match["number"]:
            # Digits stay as written, since version 3.10 is not 3.1.
            yield Word(match[0], match["number"].replace(",", ""), "number")
        elif match["word"]:
            yield _word(match[0], opens_sentence)
        else:
            yield Word(match[0], match[0].lower(), "identifier" if match["identifier"] else "mark")
        opens_sentence = match[0] in ".!?:|(¿" or (opens_sentence and bool(match["mark"]))


def _join_numbers(words: Iterable[Word]) -> list[Word]:
    """Makes one number of "twenty five", and of "2 million"."""
    joined: list[Word] = []
    for word in words:
        last = joined[-1] if joined and joined[-1].kind == "number" else None
        if last and (scale := SCALE_WORDS.get(word.text.lower())) and len(last.key) < 20:
            joined[-1] = _number(f"{last.text} {word.text}", Decimal(last.key) * scale)
        elif last and last.text.endswith("ty") and word.text.isalpha() and word.kind == "number" and len(word.key) == 1:
            joined[-1] = _number(f"{last.text} {word.text}", Decimal(last.key) + Decimal(word.key))
        else:
            joined.append(word)
    return joined


def phrase_at(words: Sequence[Word], start: int, phrases: Phrases) -> tuple[int, str] | None:
    """The length and the key of the longest listed phrase that begins here."""
    keys = tuple(word.key for word in words[start : start + LONGEST_PHRASE])
    return next(((size, phrases[keys[:size]]) for size in range(len(keys), 0, -1) if keys[:size] in phrases), None)


def substitute(words: Sequence[Word], phrases: Phrases) -> list[Word]:
    """Replaces each listed phrase with one word, or drops it if its key is empty."""
    result, start = [], 0
    while start < len(words):
        first = words[start]
        size, key = phrase_at(words, start, phrases) or (1, first.key)
        if key:
            kind = first.kind if size == 1 and (first.kind != "mark" or key == first.key) else "word"
            result.append(Word(" ".join(word.text for word in words[start : start + size]), key, kind))
        start += size
    return result


@cache
def _synonyms() -> Phrases:
    groups = [[tuple(word.key for word in _split(one)) for one in group.split("|")] for group in _DATA["synonyms"]]
    return {member: "_".join(group[0]) for group in groups for member in group}


def read(text: str) -> list[Word]:
    """The words of a text, with contractions expanded, numbers joined and synonyms under one key."""
    return substitute(_join_numbers(_split(text)), _synonyms())


def keys_of(phrase: str) -> tuple[str, ...]:
    return tuple(word.key for word in read(phrase))


def key_set(listed: str) -> frozenset[str]:
    """The keys of a list of words with spaces between them. An underscore joins a phrase."""
    return frozenset(key for entry in listed.split() for key in keys_of(entry.replace("_", " ")))


@cache
def sides() -> Mapping[str, tuple[frozenset[str], frozenset[str]]]:
    """For a word that has opposites: the keys on its side, and those against it."""
    found: dict[str, tuple[frozenset[str], frozenset[str]]] = {}
    for line in _DATA["opposites"]:
        one, other = (frozenset("_".join(keys_of(member)) for member in side.split("|")) for side in line.split(" / "))
        for own, against in ((one, other), (other, one)):
            for key in own:
                known = found.get(key, (frozenset(), frozenset()))
                found[key] = (known[0] | own, known[1] | against)
    return found


@lru_cache(maxsize=1 << 14)
def _roots(text: str) -> tuple[str, frozenset[str]]:
    """A word's stem, and what is left of that without a negating prefix."""
    whole = stem(text.lower())
    rests = (whole.removeprefix(prefix) for prefix in _PREFIXES if whole.startswith(prefix))
    return whole, frozenset(rest for rest in rests if len(rest) > 3)


def opposed(one: Word, other: Word) -> bool:
    """Whether they are listed opposites, or a word and itself under a negating prefix."""
    if one.key in sides() and other.key in sides()[one.key][1]:
        return True
    (first, first_roots), (second, second_roots) = _roots(one.text), _roots(other.text)
    return first in second_roots or second in first_roots


@cache
def units() -> Mapping[str, tuple[str, Decimal]]:
    """What each unit measures, and its size. Currencies don't convert, nor do bytes: a kB may be 1,000 or 1,024."""
    return {
        keys_of(name)[0]: (name, Decimal(1)) if family in ("bytes", "money") else (family, Decimal(str(size)))
        for name, (family, size) in PROSE_UNITS.items()
    }
