"""A question with its courtesies and grammar taken off: what kind of answer it wants, and about what."""

import re
from dataclasses import dataclass
from functools import lru_cache

from quoth.core.resources import load_json
from quoth.language.words import Word, key_set, keys_of, phrase_at, read, substitute, units

_DATA = load_json("questions.json")
_PUNCTUATION = frozenset(".,;:!?¿¡()…。？，")
_PADDING = re.compile(rf"{_DATA['preamble']}|(?<!\w)#(?=\d)", re.IGNORECASE)
_AMOUNT = re.compile(r"([$€£])(\d(?:[\d,.]{0,30}\d)?)")
_COURTESIES = {keys_of(phrase): "" for phrase in _DATA["courtesies"]}
_OPENINGS = {keys_of(phrase): "" for phrase in [*_DATA["openings"], *_PUNCTUATION]}
_FORMS = {keys_of(phrase): form for form, phrases in _DATA["forms"].items() for phrase in phrases}
_SYNONYMS = {keys_of(one): keys_of(group)[0] for group in _DATA["synonyms"] for one in group.split("|")}
_FILLERS, _PREPOSITIONS = key_set(_DATA["fillers"]), key_set(_DATA["prepositions"])
_PERIODS = key_set(_DATA["periods"])
_ENDING = re.compile(r"(ed|er|or|ee|ion|ity|al|ive|ment|)s?$")
_EXACT = {*_PERIODS, *key_set(_DATA["limits"]), *units()}


@dataclass(frozen=True)
class Term(Word):
    role: str
    """The preposition that governs it, if one does."""

    @property
    def ending(self) -> str:
        """The ending that a stem hides, although a customer is no custom and a product is not production."""
        return str(_ENDING.findall(self.text.lower())[0])

    @property
    def is_period(self) -> bool:
        return self.key in _PERIODS or bool(re.fullmatch(r"(19|20)\d\d", self.key))

    @property
    def is_value(self) -> bool:
        """Whether another word in its place always makes another question."""
        return self.kind in ("number", "identifier", "mark") or self.key in _EXACT or any(map(str.isdigit, self.key))


@dataclass(frozen=True)
class NormalQuestion:
    form: str
    tense: str
    """Empty if no verb shows it."""
    passive: bool
    terms: tuple[Term, ...]
    text: str
    """Without courtesies, for the embedder."""

    @property
    def is_dated(self) -> bool:
        """Whether it names a period, which makes its tense immaterial."""
        return any(term.is_period for term in self.terms)


@lru_cache(maxsize=1024)
def parse(text: str) -> NormalQuestion:
    text = _AMOUNT.sub(r"\2 \1", _PADDING.sub("", text.lower() if text.isupper() else text))
    # A stem can't tell the preposition "using" from the verb "use".
    words = substitute(read(text.replace(" using ", " with ")), _COURTESIES)
    while opening := phrase_at(words, 0, _OPENINGS):
        words = words[opening[0] :]
    form, rest = _form(words)
    tense = next((_DATA["tenses"][word.key] for word in words if word.key in _DATA["tenses"]), "")
    if form == "who" and rest and rest[0].kind == "word":
        tense = "past" if rest[0].text.endswith("ed") else "present"
    said = " ".join(word.text for word in words if word.key not in _PUNCTUATION).replace(" 's", "'s")
    return NormalQuestion(form, tense, "be" in said.split(), _terms(substitute(rest, _SYNONYMS), form), said)


def _form(words: list[Word]) -> tuple[str, list[Word]]:
    """The kind of question, and its words without the asking phrase, which opens it or one of its clauses."""
    for start in [0, *(place + 1 for place, word in enumerate(words) if word.key in _PUNCTUATION)]:
        found = phrase_at(words, start, _FORMS)
        # "Listing" and "views" are what a question is about, not how it asks.
        if found and not (words[start].kind == "word" and words[start].text.endswith(("ing", "s")) and found[0] == 1):
            return found[1], words[:start] + words[start + found[0] :]
    return "how" if words and words[0].text.endswith("ing") else "what", words


def _terms(words: list[Word], form: str) -> tuple[Term, ...]:
    terms, role = [], ""
    for word in words:
        is_mine = word.key in _DATA["persons"]
        if word.key in _PUNCTUATION:
            role = ""
        elif word.key in _PREPOSITIONS and word.kind != "identifier":
            role = word.key
            if word.kind == "negator":
                terms.append(Term(word.text, word.key, word.kind, ""))
        elif is_mine and form in ("how", "can") and word.key != "me":
            continue  # Instructions are the same whoever's thing it is; data is not.
        elif word.key not in _FILLERS or word.kind in ("name", "identifier"):
            terms.append(Term(word.text, "i" if is_mine else word.key, word.kind, role))
    return tuple(terms)
