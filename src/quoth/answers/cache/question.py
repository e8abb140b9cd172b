"""A question with its courtesies and grammar taken off: what kind of answer it wants, and about what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from quoth.core.resources import load_json
from quoth.language.words import Phrases, Word, key_set, keys_of, phrase_at, read, substitute, units

_DATA = load_json("questions.json")
_PUNCTUATION = frozenset(".,;:!?¿¡()…。？，")
_FORM_WORDS = {part for phrases in _DATA["forms"].values() for phrase in phrases for part in phrase.split()}
_PREAMBLE = re.compile(_DATA["preamble"], re.IGNORECASE)
_MIND = re.compile(r"\b(?:would|do) you mind (show|list|tell|explain|check|find|fetch)ing\b", re.IGNORECASE)
_NUMBER_SIGN = re.compile(r"(?<!\w)#(?=\d)")
_CURRENCIES = frozenset("$€£")


@dataclass(frozen=True)
class QuestionVocabulary:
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
    optional: frozenset[str]
    """Words that add nothing when only one of two questions has them."""


@cache
def lexicon() -> QuestionVocabulary:
    groups = [[keys_of(member) for member in group.split("|")] for group in _DATA["synonyms"]]
    return QuestionVocabulary(
        courtesies={keys_of(phrase): "" for phrase in _DATA["courtesies"]},
        openings={keys_of(phrase): "" for phrase in _DATA["openings"]} | {(mark,): "" for mark in _PUNCTUATION},
        forms={keys_of(phrase): form for form, phrases in _DATA["forms"].items() for phrase in phrases},
        synonyms={member: group[0][0] for group in groups for member in group},
        **{
            name: key_set(_DATA[name])
            for name in ("fillers", "prepositions", "directed", "periods", "limits", "optional")
        },
    )


@dataclass(frozen=True)
class Term:
    word: Word
    role: str
    """The preposition or the "is" that governs it, if one does."""


@dataclass(frozen=True)
class NormalQuestion:
    form: str
    tense: str
    """Empty if no verb shows it."""
    terms: tuple[Term, ...]
    text: str
    """Without courtesies, for the encoders."""


def parse(text: str) -> NormalQuestion:
    text = _NUMBER_SIGN.sub("", _PREAMBLE.sub("", text.lower() if text.isupper() else text))
    words = substitute(read(_MIND.sub(r"\1", text)), lexicon().courtesies)
    while opening := phrase_at(words, 0, lexicon().openings):
        words = words[opening[0] :]
    while words and words[-1].key in _PUNCTUATION:
        words.pop()
    form, rest = _form(words)
    said = " ".join(word.text for word in words if word.key not in _PUNCTUATION).replace(" 's", "'s")
    # A stem can't tell the preposition "using" from the verb "use".
    rest = [Word(word.text, "with", "function") if word.text.lower() == "using" else word for word in rest]
    terms = _terms(substitute(_amounts_first(rest), lexicon().synonyms), form)
    return NormalQuestion(form, _tense(words), terms, said)


def _tense(words: Sequence[Word]) -> str:
    if len(words) > 1 and words[0].key == "who" and words[1].kind == "word":
        return "past" if words[1].text.endswith("ed") else "present" if words[1].text.endswith("s") else ""
    return next((_DATA["tenses"][word.key] for word in words if word.key in _DATA["tenses"]), "")


def _form(words: list[Word]) -> tuple[str, list[Word]]:
    """The kind of question, and its words without the asking phrase, which opens it or follows a comma."""
    keys = [word.key for word in words]
    if keys[:2] == ["what", "does"] and keys[-1] == "mean":
        return "what", words[2:-1]
    for start in [0, *(place + 1 for place, key in enumerate(keys) if key == ",")]:
        # "Listing" and "views" are what a question is about, not how it asks.
        if (found := phrase_at(words, start, lexicon().forms)) and not _is_inflected(words[start]):
            return found[1], words[:start] + words[start + found[0] :]
    if len(words) > 2 and words[0].text.endswith("ing") and keys[1] in ("a", "an", "the", "my"):
        return "how", words
    return "what", words


def _is_inflected(word: Word) -> bool:
    return word.kind == "word" and word.text.lower().split()[0] not in _FORM_WORDS


def _amounts_first(words: Sequence[Word]) -> list[Word]:
    """Puts an amount before its currency, so that $5 reads as 5 dollars."""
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
            if form not in ("how", "can") or word.key == "me":
                terms.append(Term(replace(word, key=person), role))
        elif word.key in ("is", "are", "was", "were") and terms and form in ("what", "count"):
            role = "is"
        elif word.key not in known.fillers:
            terms.append(Term(word, role))
    return tuple(terms)


def is_value(word: Word) -> bool:
    """Whether another word in its place always makes another question."""
    known = lexicon()
    return (
        word.kind in ("number", "identifier", "mark")
        or any(letter.isdigit() for letter in word.key)
        or word.key in known.periods
        or word.key in known.limits
        or word.key in units()
        or word.key in ("at_least", "at_most", "up_to")
    )


def derivation(word: Word) -> str:
    """The ending that a stem hides, although a customer is no custom and a product is not production."""
    text = word.text.lower().removesuffix("s")
    return next((ending for ending in _DATA["derivations"] if text.endswith(ending)), "")
