"""Whether the answer to one question serves for another. A wrong reuse costs far more than a miss."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from rapidfuzz.distance import OSA

from quoth.cache.question import Question, Term, is_value, lexicon, parse
from quoth.text.terms import OTHER_FUNCTION_WORDS, is_english, words
from quoth.text.wording import Word, opposed

LONGEST_QUESTION = 1000
"""Longer questions, in characters, match only when they are written alike."""
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MIN_COSINE = 0.88
MIN_ENTAILMENT = 0.9


def same_question(earlier: str, new: str, *, models_dir: Path | None = None, encoders: bool = True) -> bool:
    """True only if subject, action, output, period, entities, constraints, negation and direction all agree.

    Encoders are loaded only when the two differ in one ordinary word. Without `encoders`, those count as different.
    """
    if _written_alike(earlier, new):
        return True
    pair = _agreeing(earlier, new)
    if not pair or not is_english(earlier):
        return False
    one, other = pair
    if one.form != other.form or not one.terms or not _same_order(one, other):
        return False
    dropped, added = _own_words(one, other), _own_words(other, one)
    if not dropped and not added:
        return True
    # A word on one side alone is a constraint that the other side lacks.
    return encoders and len(dropped) == len(added) == 1 and _mean_the_same(one.text, other.text, models_dir)


def values_agree(earlier: str, new: str) -> bool:
    """Whether numbers, periods, names, identifiers, negation, direction and language agree. Uses no encoder."""
    return _written_alike(earlier, new) or _agreeing(earlier, new) is not None


def _written_alike(earlier: str, new: str) -> bool:
    one, other = (unicodedata.normalize("NFC", text).strip().rstrip("?？ ").split() for text in (earlier, new))
    # Case tells -v from -V, so it is ignored in plain words only.
    folded = [[word.lower() if word.isalpha() else word for word in text] for text in (one, other)]
    return bool(one) and folded[0] == folded[1]


def _agreeing(earlier: str, new: str) -> tuple[Question, Question] | None:
    """Both questions, spelled alike, if their values agree."""
    if max(len(earlier), len(new)) > LONGEST_QUESTION or not (earlier.strip() and new.strip()):
        return None
    if not _same_language(earlier, new):
        return None
    one, other = parse(earlier), parse(new)
    other = _respell(other, one)
    one = _respell(one, other)
    dropped, added = _own_words(one, other), _own_words(other, one)
    agree = (
        _values(one) == _values(other)
        and not any(word.kind == "name" for word in dropped + added)
        and not any(opposed(old, word) for old in dropped for word in added)
        and _same_roles(one, other)
    )
    return (one, other) if agree else None


def _same_language(earlier: str, new: str) -> bool:
    """Outside English the rules know no negation or period, so only the same words will do."""
    one, other = set(words(earlier)), set(words(new))
    if not (is_english(earlier) and is_english(new)):
        return words(earlier) == words(new)
    return not any(word in OTHER_FUNCTION_WORDS or not word.isascii() for word in one ^ other)


def _values(question: Question) -> Counter[str]:
    found = [term.word for term in question.terms]
    values = Counter(word.text if word.text.startswith("-") else word.key for word in found if is_value(word))
    return values + Counter("not" for word in found if word.kind == "negator")


def _own_words(question: Question, other: Question) -> list[Word]:
    """Those that the other question lacks."""
    spare = Counter(term.word.key for term in other.terms)
    own = []
    for word in (term.word for term in question.terms if term.word.kind != "negator"):
        spare[word.key] -= 1
        if spare[word.key] < 0:
            own.append(word)
    return own


def _respell(question: Question, model: Question) -> Question:
    """Takes the other question's spelling for a slip of the keys, and its full words for an acronym."""
    wanted = _own_words(model, question)
    terms: list[Term] = []
    own = _own_words(question, model)
    for term in question.terms:
        meant = _meant(term.word, wanted) if term.word in own else []
        terms += [replace(term, word=word) for word in meant or [term.word]]
    return replace(question, terms=tuple(terms))


def _meant(word: Word, wanted: Sequence[Word]) -> Sequence[Word]:
    if word.text.removesuffix("s").isupper() and len(word.key) > 1:
        for start in range(len(wanted)):
            run = wanted[start : start + len(word.key)]
            if "".join(part.text[0] for part in run).lower() == word.key:
                return run
    return [other for other in wanted if _is_slip(word, other)][:1]


def _is_slip(word: Word, other: Word) -> bool:
    """Two letters exchanged, or one left out, inside a word. A changed letter too often gives another word."""
    short, long = sorted((word.text.lower(), other.text.lower()), key=len)
    if not (word.kind == other.kind == "word" and len(short) >= 5 and OSA.distance(short, long) == 1):
        return False
    if len(short) == len(long) and sorted(short) != sorted(long):
        return False
    return short[0] == long[0] and (short[-1] == long[-1] or len(short) == len(long))


def _shared(one: Question, other: Question) -> list[tuple[Term, Term, int]]:
    """Each term that both have, in the first one's order, with its twin and the twin's place."""
    free = list(enumerate(other.terms))
    pairs = []
    for term in one.terms:
        twin = next((entry for entry in free if entry[1].word.key == term.word.key), None)
        if twin:
            free.remove(twin)
            pairs.append((term, twin[1], twin[0]))
    return pairs


def _same_roles(one: Question, other: Question) -> bool:
    shared, directed = _shared(one, other), lexicon().directed
    for term, twin, _ in shared:
        roles = {term.role, twin.role}
        if (
            len(roles) == 2
            and roles & directed
            and ("" not in roles or is_value(term.word) or term.word.kind == "name")
        ):
            return False
    for (first, first_twin, here), (second, second_twin, there) in combinations(shared, 2):
        exchanged = first.role != second.role and (first.role, second.role) == (second_twin.role, first_twin.role)
        alike = first.word.kind == second.word.kind in ("name", "number", "identifier")
        if exchanged or (here > there and alike and first.role == second.role):
            return False
    return _negated(one) == _negated(other)


def _negated(question: Question) -> list[str]:
    """The word after each negation."""
    found = [term.word for term in question.terms]
    return [word.key for before, word in zip(found, found[1:], strict=False) if before.kind == "negator"]


def _same_order(one: Question, other: Question) -> bool:
    """A phrase may move with its preposition, and a period anywhere. Other words must keep their order."""
    shared = [entry for entry in _shared(one, other) if entry[0].word.key not in lexicon().periods]
    for (first, first_twin, here), (second, second_twin, there) in combinations(shared, 2):
        if here > there and first.role == second.role and first_twin.role == second_twin.role:
            return False
    return {term.role for term in one.terms} & lexicon().directed == {t.role for t in other.terms} & lexicon().directed


def _mean_the_same(one: str, other: str, models_dir: Path | None) -> bool:
    from quoth.encoders import embedder
    from quoth.encoders.entailment import judge

    vectors = embedder(EMBEDDER, models_dir).embed([one, other])
    if vectors[0] @ vectors[1] < MIN_COSINE:
        return False
    return all(found.entailment >= MIN_ENTAILMENT for found in judge([(one, other), (other, one)], models_dir))
