"""A question with its courtesies and grammar taken off: what kind of answer it wants, and about what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from quoth.resources import load_json
from quoth.text.wording import Phrases, Word, key_set, keys_of, phrase_at, read, substitute, units

_DATA = load_json("questions.json")
_PUNCTUATION = frozenset(".,;:!?¿¡()…。？，")
_CURRENCIES = frozenset("$€£")


@dataclass(frozen=True)
class Lexicon:
    courtesies: Phrases
    openings: Phrases
    forms: Phrases
    synonyms: Phrases
    fillers: frozenset[str]
    prepositions: frozenset[str]
    directed: frozenset[str]
    """Prepositions that say which way something goes."""
    periods: frozenset[str]
    limits: frozenset[str]


@cache
def lexicon() -> Lexicon:
    groups = [[keys_of(member) for member in group.split("|")] for group in _DATA["synonyms"]]
    return Lexicon(
        courtesies={keys_of(phrase): "" for phrase in _DATA["courtesies"]},
        openings={keys_of(phrase): "" for phrase in _DATA["openings"]} | {(mark,): "" for mark in _PUNCTUATION},
        forms={keys_of(phrase): form for form, phrases in _DATA["forms"].items() for phrase in phrases},
        synonyms={member: group[0][0] for group in groups for member in group},
        **{name: key_set(_DATA[name]) for name in ("fillers", "prepositions", "directed", "periods", "limits")},
    )


@dataclass(frozen=True)
class Term:
    word: Word
    role: str
    """The preposition that governs it, if one does."""


@dataclass(frozen=True)
class Question:
    form: str
    terms: tuple[Term, ...]
    text: str
    """Without courtesies, for the encoders."""


def parse(text: str) -> Question:
    words = substitute(read(text), lexicon().courtesies)
    while opening := phrase_at(words, 0, lexicon().openings):
        words = words[opening[0] :]
    form, rest = _form(words)
    said = " ".join(word.text for word in words if word.key not in _PUNCTUATION).replace(" 's", "'s")
    return Question(form, _terms(substitute(_amounts_first(rest), lexicon().synonyms), form), said)


def _form(words: list[Word]) -> tuple[str, list[Word]]:
    """The asking phrase opens the question or follows a comma. Bare keywords ask what."""
    for start in [0, *(place + 1 for place, word in enumerate(words) if word.key == ",")]:
        if found := phrase_at(words, start, lexicon().forms):
            return found[1], words[:start] + words[start + found[0] :]
    return "what", words


def _amounts_first(words: Sequence[Word]) -> list[Word]:
    """$5 as 5 dollars."""
    result = list(words)
    for place in range(len(words) - 1):
        if words[place].text in _CURRENCIES and words[place + 1].kind == "number":
            result[place : place + 2] = words[place + 1], words[place]
    return result


def _terms(words: Sequence[Word], form: str) -> tuple[Term, ...]:
    known, terms, role = lexicon(), [], ""
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.key in _PUNCTUATION:
            role = ""
        elif word.kind in ("name", "identifier") and word.key not in known.prepositions:
            terms.append(Term(word, role))
        elif word.key in known.prepositions and following and following.key not in _PUNCTUATION:
            role = word.key
            if word.kind == "negator":
                terms.append(Term(word, ""))
        elif person := _DATA["persons"].get(word.key):
            # Instructions are the same whoever's thing it is; data is not.
            if form not in ("how", "can") or word.key in ("me", "us"):
                terms.append(Term(replace(word, key=person), role))
        elif word.key not in known.fillers:
            terms.append(Term(word, role))
    return tuple(terms)


def is_value(word: Word) -> bool:
    """Whether another word in its place always makes another question."""
    known = lexicon()
    return (
        word.kind in ("number", "identifier", "mark")
        or word.key in known.periods
        or word.key in known.limits
        or word.key in units()
        or word.key in ("at_least", "at_most", "up_to")
    )
