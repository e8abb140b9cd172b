"""Whether the answer to one question serves for another. A wrong reuse costs far more than a miss."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

from rapidfuzz.distance import OSA

from quoth.answers.cache.question import NormalQuestion, Term, derivation, is_value, lexicon, parse
from quoth.language.detection import is_english
from quoth.language.terms import OTHER_FUNCTION_WORDS, stem, words
from quoth.language.words import Word, opposed, units

LONGEST_QUESTION = 1000
"""Longer questions, in characters, match only when they are written alike."""
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MIN_COSINE = 0.93
MIN_ENTAILMENT = 0.95

Respelling = Callable[[Word, Sequence[Word]], Sequence[Word]]
_YEAR = re.compile(r"(?:19|20)\d\d")


def same_question(earlier: str, new: str, *, models_dir: Path | None = None, encoders: bool = True) -> bool:
    """True only if subject, action, output, period, entities, constraints, negation and direction all agree.

    Encoders are used only for a typo or an unlisted synonym. Without `encoders`, those count as differences.
    """
    if _written_alike(earlier, new):
        return True
    pair = _agreeing(earlier, new)
    if not pair or not is_english(earlier) or pair[0].form != pair[1].form:
        return False
    one, other = _respelled(*pair, lambda word, wanted: _corrected(word, wanted, models_dir)) if encoders else pair
    shared = _shared(one, other)
    if not shared or not _same_order(one, other) or any(_derived(term.word, twin.word) for term, twin, _ in shared):
        return False
    dropped, added = _own_words(one, other), _own_words(other, one)
    if not dropped or not added:
        # Any other word on one side alone is a constraint that the other side lacks.
        return all(_adds_nothing(word, one if dropped else other) for word in dropped + added)
    if len(dropped) != 1 or len(added) != 1 or not _interchangeable(dropped[0], added[0]):
        return False
    return encoders and _mean_the_same(one.text, other.text, models_dir)


def values_agree(earlier: str, new: str) -> bool:
    """Whether numbers, periods, names, identifiers, negation, direction and language agree. Uses no encoder."""
    return _written_alike(earlier, new) or _agreeing(earlier, new) is not None


def _written_alike(earlier: str, new: str) -> bool:
    one, other = (unicodedata.normalize("NFC", text).strip().rstrip("?？ ").split() for text in (earlier, new))
    # Case tells -v from -V, so it is ignored in plain words only.
    folded = [[word.lower() if word.isalpha() else word for word in text] for text in (one, other)]
    return bool(one) and folded[0] == folded[1]


def _agreeing(earlier: str, new: str) -> tuple[NormalQuestion, NormalQuestion] | None:
    """Both questions, spelled alike, if their values agree."""
    if max(len(earlier), len(new)) > LONGEST_QUESTION or not (earlier.strip() and new.strip()):
        return None
    if not _same_language(earlier, new):
        return None
    one, other = parse(earlier), parse(new)
    one, other = _respelled(one, other, _spelled_out)
    dropped, added = _own_words(one, other), _own_words(other, one)
    agree = (
        _values(one) == _values(other)
        and not any(word.kind == "name" for word in dropped + added)
        and not any(word.text.lower() in ("my", "mine") for word in dropped + added)
        and not _other_ends(one, other)
        and not any(opposed(old, word) for old in dropped for word in added)
        and _same_roles(one, other)
        and _same_time(one, other)
    )
    return (one, other) if agree else None


def _same_language(earlier: str, new: str) -> bool:
    """Whether both are English, or have the same words: the rules know no other language's negation or periods."""
    one, other = set(words(earlier)), set(words(new))
    if not (is_english(earlier) and is_english(new)):
        return words(earlier) == words(new)
    return not any(word in OTHER_FUNCTION_WORDS or not word.isascii() for word in one ^ other)


def _values(question: NormalQuestion) -> Counter[str]:
    found = [term.word for term in question.terms]
    values = Counter(word.text if word.text.startswith("-") else word.key for word in found if is_value(word))
    values += Counter(f"{a.key} {b.key}" for a, b in pairwise(found) if a.kind == "number" and b.key in units())
    return values + Counter("not" for word in found if word.kind == "negator")


def _own_words(question: NormalQuestion, other: NormalQuestion) -> list[Word]:
    """The words that the other question lacks."""
    spare = Counter(term.word.key for term in other.terms)
    own = []
    for word in (term.word for term in question.terms if term.word.kind != "negator"):
        spare[word.key] -= 1
        if spare[word.key] < 0:
            own.append(word)
    return own


def _adds_nothing(word: Word, question: NormalQuestion) -> bool:
    found = [term.word for term in question.terms]
    if question.form not in ("what", "count") or any(one.kind == "negator" for one in found):
        return False
    if word.key == "total":
        # Total revenue is revenue, but total orders are not the orders.
        after = [following for one, following in pairwise(found) if one == word]
        return question.form == "count" or bool(after and not after[0].text.endswith("s"))
    return word.key in lexicon().optional


def _derived(word: Word, twin: Word) -> bool:
    return stem(word.text.lower()) == stem(twin.text.lower()) and derivation(word) != derivation(twin)


def _interchangeable(word: Word, other: Word) -> bool:
    """Whether encoders may compare the two. They can't be trusted with grammar words, or with open and reopen."""
    return word.kind == other.kind == "word" and word.key not in other.key and other.key not in word.key


def _same_time(one: NormalQuestion, other: NormalQuestion) -> bool:
    """Whether the tenses agree, or a named period makes them immaterial."""
    dated = any(_is_period(term.word) for term in one.terms)
    return dated or {one.tense, other.tense} != {"past", "present"}


def _respelled(one: NormalQuestion, other: NormalQuestion, meant: Respelling) -> tuple[NormalQuestion, NormalQuestion]:
    other = _respell(other, one, meant)
    return _respell(one, other, meant), other


def _respell(question: NormalQuestion, model: NormalQuestion, meant: Respelling) -> NormalQuestion:
    own, wanted = _own_words(question, model), _own_words(model, question)
    terms: list[Term] = []
    for term in question.terms:
        found = meant(term.word, wanted) if term.word in own else []
        terms += [replace(term, word=word) for word in found or [term.word]]
    return replace(question, terms=tuple(terms))


def _spelled_out(word: Word, wanted: Sequence[Word]) -> Sequence[Word]:
    """The words that an acronym stands for."""
    if not word.text.removesuffix("s").isupper() or len(word.key) < 2:
        return []
    runs = (wanted[start : start + len(word.key)] for start in range(len(wanted)))
    return next((run for run in runs if "".join(part.text[0] for part in run).lower() == word.key), [])


def _corrected(word: Word, wanted: Sequence[Word], models_dir: Path | None) -> Sequence[Word]:
    """The word that a typo stands for. County is no typo of country, since both are words."""
    slips = (other for other in wanted if _is_slip(word, other))
    return [other for other in slips if not {word.text.lower(), other.text.lower()} <= _vocabulary(models_dir)][:1]


@cache
def _vocabulary(models_dir: Path | None) -> frozenset[str]:
    from quoth.models.encoders.files import converted

    known = json.loads((converted(EMBEDDER, models_dir) / "tokenizer.json").read_bytes())["model"]["vocab"]
    return frozenset(known) | {f"{word}s" for word in known}


def _is_slip(word: Word, other: Word) -> bool:
    """Whether two inner letters are exchanged, or one is left out. A changed letter often gives another word."""
    short, long = sorted((word.text.lower(), other.text.lower()), key=len)
    if not (word.kind == other.kind == "word" and len(short) >= 5 and OSA.distance(short, long) == 1):
        return False
    if len(short) == len(long) and sorted(short) != sorted(long):
        return False
    return short[0] == long[0] and (short[-1] == long[-1] or len(short) == len(long))


def _shared(one: NormalQuestion, other: NormalQuestion) -> list[tuple[Term, Term, int]]:
    """Each term that both have, in the first one's order, with its twin and the twin's place."""
    free = list(enumerate(other.terms))
    pairs = []
    for term in one.terms:
        twin = next((entry for entry in free if entry[1].word.key == term.word.key), None)
        if twin:
            free.remove(twin)
            pairs.append((term, twin[1], twin[0]))
    return pairs


def _same_roles(one: NormalQuestion, other: NormalQuestion) -> bool:
    shared, directed = _shared(one, other), lexicon().directed
    for term, twin, _ in shared:
        roles = {term.role, twin.role}
        is_particular = is_value(term.word) or term.word.kind == "name"
        if len(roles) == 2 and roles & directed and ("" not in roles or is_particular):
            return False
    for (first, first_twin, here), (second, second_twin, there) in combinations(shared, 2):
        exchanged = first.role != second.role and (first.role, second.role) == (second_twin.role, first_twin.role)
        alike = first.word.kind == second.word.kind in ("name", "number", "identifier")
        if exchanged or (here > there and alike and first.role == second.role):
            return False
    return _negated(one) == _negated(other)


def _other_ends(one: NormalQuestion, other: NormalQuestion) -> bool:
    """Whether a lone word after "from" or "to" differs: a name that was typed without its capital."""
    ends = []
    for question, rival in ((one, other), (other, one)):
        roles, own = Counter(term.role for term in question.terms), _own_words(question, rival)
        ends.append({term.role for term in question.terms if term.word in own and roles[term.role] == 1})
    return bool(ends[0] & ends[1] & lexicon().directed)


def _negated(question: NormalQuestion) -> list[str]:
    """The word after each negation."""
    found = [term.word for term in question.terms]
    return [word.key for before, word in pairwise(found) if before.kind == "negator"]


def _same_order(one: NormalQuestion, other: NormalQuestion) -> bool:
    """Whether the words keep their order. A whole phrase may move with its preposition, and a period anywhere."""
    known = lexicon()
    if {term.role for term in one.terms} & known.directed != {term.role for term in other.terms} & known.directed:
        return False
    if _splits_a_phrase(one, other) or _splits_a_phrase(other, one):
        return False
    shared = _shared(one, other)
    fixed = [(term, twin, place) for term, twin, place in shared if not _may_move(term, twin, one, other)]
    return not any(
        here > there and first.role == second.role and first_twin.role == second_twin.role
        for (first, first_twin, here), (second, second_twin, there) in combinations(fixed, 2)
    )


def _may_move(term: Term, twin: Term, one: NormalQuestion, other: NormalQuestion) -> bool:
    """Whether it is a period, or the participle of "delayed orders" and "orders delayed"."""
    leads = term is one.terms[0] or twin is other.terms[0]
    participle = leads and one.form in ("what", "count") and term.word.text.endswith("ed")
    return participle or _is_period(term.word)


def _is_period(word: Word) -> bool:
    return word.key in lexicon().periods or bool(_YEAR.fullmatch(word.key))


def _splits_a_phrase(one: NormalQuestion, other: NormalQuestion) -> bool:
    """Whether a word leaves its phrase, as in "guests in a private channel" and "private guests in a channel"."""
    return any(
        first.role == second.role == second_twin.role not in ("", "is", first_twin.role)
        for (first, first_twin, _), (second, second_twin, _) in pairwise(_shared(one, other))
        if not _is_period(first.word) and not _is_period(second.word)
    )


def _mean_the_same(one: str, other: str, models_dir: Path | None) -> bool:
    from quoth.models.encoders import embedder
    from quoth.models.entailment import judge

    vectors = embedder(EMBEDDER, models_dir).embed([one, other])
    if vectors[0] @ vectors[1] < MIN_COSINE:
        return False
    return all(found.entailment >= MIN_ENTAILMENT for found in judge([(one, other), (other, one)], models_dir))
