"""Words of answers and of JSON keys, reduced so that the two can be compared."""

import re
import tomllib
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from quoth.core.resources import DATA
from quoth.language import units
from quoth.language.terms import english_stem

_DATA = tomllib.loads((DATA / "figures.toml").read_text(encoding="utf-8"))
_FORMS: dict[str, str] = {form: line.split()[0] for line in _DATA["forms"] for form in line.split()}
_WORD = re.compile(r"[^\W_]+(?:\+\+|#(?!\w))?")
_PLURAL = re.compile(r"(?<=\w\w[^s])s$|(?<=ss|ch|sh)es$")
_ACRONYMS = re.compile(r"(?<=[A-Z]{2})s$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z]{3})(?=\d{4})|(?<=[yY])(?=(?:19|20)\d\d\b)")


class LocatedWord(NamedTuple):
    text: str
    lower: str
    stem: str
    start: int
    end: int


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = _FORMS.get(word, word)
    if re.fullmatch(r"[^aeiouys\d]{2,4}s", word):  # PRs, VMs
        return word[:-1]
    return english_stem(word) if word.isalpha() else word.lstrip("0") or "0"


def words(text: str) -> list[LocatedWord]:
    found = ((m, _ACRONYMS.sub("", m[0]).lower()) for m in _WORD.finditer(text))
    return [LocatedWord(m[0], m[0].lower(), stem(singular), m.start(), m.end()) for m, singular in found]


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _WORD.findall(text.lower())))


@lru_cache(maxsize=10_000)
def key_words(key: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_HUMP.sub(" ", key).lower()))


@lru_cache(maxsize=10_000)
def key_stems(key: str) -> tuple[str, ...]:
    return tuple(map(stem, key_words(key)))


def name_key(text: str) -> tuple[str, ...]:
    """A label's words in the singular. They are not stemmed, since "opened" is not the state `open`."""
    found = (_FORMS.get(word, word) for word in _WORD.findall(text.lower()))
    return tuple(word.lstrip("0") or "0" if word.isdigit() else _PLURAL.sub("", word) for word in found)


CUES: dict[str, frozenset[str]] = {name: frozenset(text.split()) for name, text in _DATA["cues"].items()}
CUE_WORDS = frozenset[str]().union(
    *(CUES[name] for name in CUES.keys() - {"identity", "numbered", "counted", "id", "neutral", "activity"})
)
WHY: dict[str, str] = _DATA["why"]
ASKING = {kind: tuple(cues.split()) for kind, cues in _DATA["asking"].items()}
ABSENT: dict[str, str] = _DATA["absent"]
OPPOSITES: list[list[str]] = [pair.split() for pair in _DATA["opposites"]]
# A month is read as a period, a percentage by its sign, and pixels are counted like any other thing.
UNITS = {name: unit for name, unit in units.UNITS.items() if unit.family not in ("calendar", "percent", "screen")}
SYNONYMS: dict[str, frozenset[str]] = {}
for _line in map(stems, _DATA["synonyms"]):
    SYNONYMS.update({word: SYNONYMS.get(word, frozenset()).union(_line) for word in _line})


QUANTITIES = {family: stems(text) for family, text in _DATA["quantities"].items()}


def has(found: Iterable[str], *cues: str) -> bool:
    """Whether any of these lower-case words is on one of the named lists."""
    return any(word in CUES[cue] for word in found for cue in cues)


def denominations(found: Iterable[str]) -> set[tuple[str, str]]:
    """The currencies and scales of temperature that lower-case words or symbols name, each after its kind."""
    kinds = _DATA["denominations"].items()
    return {(kind, names) for word in found for kind, listed in kinds for names in listed if word in names.split()}


_NEUTRAL = frozenset(word for cue in _DATA["harmless"] for word in CUES[cue])
ACTIVITY = frozenset(map(stem, CUES["activity"]))
_NEUTRAL_STEMS = frozenset(map(stem, CUES["neutral"]))


def is_neutral(word: LocatedWord) -> bool:
    """Whether a word leaves a figure's meaning as it is, or asks for arithmetic that the check does."""
    return (
        word.lower in _NEUTRAL
        or word.stem in _NEUTRAL_STEMS
        or (word.lower in UNITS and word.lower not in CUES["calendar"])
        or word.lower.isdigit()
    )


def likeness(word: LocatedWord, terms: Collection[str]) -> float:
    """1 if a word is one of the stems, less if it shares a root or a meaning with one, and otherwise 0."""
    if word.stem in terms:
        return 1
    if len(word.stem) > 4 and any(
        len(t) > 4 and (t.startswith(word.stem[:6]) or word.stem.startswith(t)) for t in terms
    ):
        return 0.9
    return 0.6 if not SYNONYMS.get(word.stem, frozenset()).isdisjoint(terms) else 0
