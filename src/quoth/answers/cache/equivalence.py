"""Whether the answer to one question serves for another. A wrong reuse costs far more than a miss.

Code vetoes what it can know. A logistic model, which `python -m training.fit_rewordings` fits, weighs the rest.
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import combinations, pairwise
from pathlib import Path

from quoth.answers.cache.difference import QuestionDifference, compare, meaning_features, wording_features
from quoth.answers.cache.question import NormalQuestion, parse
from quoth.config.search import EncoderSettings
from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.language.terms import OTHER_FUNCTION_WORDS, words
from quoth.language.words import key_set, opposed
from quoth.models.encoders import embedder

LONGEST_QUESTION = 1000
"""Longer questions, in characters, match only when they are written alike."""
MOST_TERMS = 8
MOST_OWN_TERMS = 3
"""The model was fitted on short questions that differ in a few terms, and judges no others."""
_DIRECTED = key_set(load_json("questions.json")["directed"])
_LOOSE_FORMS = {"how", "manner", "can", "what"}
"""Kinds of question that may stand for each other. A why, a when or a count never stands for another kind."""


def same_question(earlier: str, new: str, *, models_dir: Path | None = None, encoders: bool = True) -> bool:
    """True only if subject, action, output, period, entities, constraints, negation and direction all agree.

    Without `encoders`, a typo or any word that only one of them has is a difference.
    """
    if _written_alike(earlier, new):
        return True
    if not (found := _agreeing(earlier, new)) or not is_english(earlier):
        return False
    if _is_plainly_same(found):
        return True
    if not encoders or not (features := features_of(earlier, new, models_dir)):
        return False
    model = load_json("rewordings.json")
    score = sum(model["weights"].get(name, 0) * value for name, value in features.items())
    return bool(score >= model["thresholds"]["swap" if features["swap"] else "other"])


def values_agree(earlier: str, new: str) -> bool:
    """Whether numbers, periods, names, identifiers, negation, direction and language agree. Uses no encoder."""
    return _written_alike(earlier, new) or _agreeing(earlier, new) is not None


def features_of(earlier: str, new: str, models_dir: Path | None = None) -> Mapping[str, float]:
    """What the model weighs. Empty for a pair that it may not judge."""
    if not (found := _agreeing(earlier, new)) or not _may_be_judged(found):
        return {}
    vectors = embedder(EncoderSettings().embedder, models_dir)
    found = compare(found.one, found.other, vectors.knows)
    return {**wording_features(found), **meaning_features(found, vectors)}


def _is_plainly_same(found: QuestionDifference) -> bool:
    """Whether only courtesies, articles, plurals, listed synonyms and the asking phrase differ."""
    return bool(found.shared) and not found.regrouped and set(+wording_features(found)) == {"bias"}


def _may_be_judged(found: QuestionDifference) -> bool:
    """Whether the pair is short and built alike. An embedder hardly sees order, voice, tense or endings."""
    one, other = found.one, found.other
    directions = [{term.role for term in question.terms} & _DIRECTED - {"to"} for question in (one, other)]
    return (
        bool(found.shared)
        and max(len(one.terms), len(other.terms)) <= MOST_TERMS
        and len(found.dropped) + len(found.added) <= MOST_OWN_TERMS
        and (one.form == other.form or {one.form, other.form} <= _LOOSE_FORMS)
        and one.passive == other.passive
        and ((one.tense == "past") == (other.tense == "past") or one.is_dated)
        and not any({term.ending, twin.ending} - {"", "ed"} for term, twin in found.inflected)
        and directions[0] == directions[1]
        and not found.regrouped
    )


def _written_alike(earlier: str, new: str) -> bool:
    one, other = (unicodedata.normalize("NFC", text).strip().rstrip("?？ ").split() for text in (earlier, new))
    # Case tells -v from -V, so it is ignored in plain words only.
    folded = [[word.lower() if word.isalpha() else word for word in text] for text in (one, other)]
    return bool(one) and folded[0] == folded[1]


def _agreeing(earlier: str, new: str) -> QuestionDifference | None:
    """How the questions differ, unless that is in something that always makes another question."""
    if max(len(earlier), len(new)) > LONGEST_QUESTION or not (earlier.strip() and new.strip()):
        return None
    if not _same_language(earlier, new):
        return None
    found = compare(parse(min(earlier, new)), parse(max(earlier, new)))
    vetoed = (
        _values(found.one) != _values(found.other)
        or any(term.kind == "name" or term.key == "i" for term in (*found.dropped, *found.added))
        or any(opposed(old, term) for old in found.dropped for term in found.added)
        or ({found.one.tense, found.other.tense} == {"past", "present"} and not found.one.is_dated)
        or _turned_round(found)
    )
    return None if vetoed else found


def _same_language(earlier: str, new: str) -> bool:
    """Whether both are English, or have the same words: the vetoes know no other language's negation or periods."""
    if not (is_english(earlier) and is_english(new)):
        return words(earlier) == words(new)
    return not any(word in OTHER_FUNCTION_WORDS or not word.isascii() for word in {*words(earlier)} ^ {*words(new)})


def _values(question: NormalQuestion) -> Counter[str]:
    """Its values, each number with its unit, and each negation with the word that follows it."""
    terms = question.terms
    values = Counter(term.text if term.text.startswith("-") else term.key for term in terms if term.is_value)
    values.update(f"{a.key} {b.key}" for a, b in pairwise(terms) if a.kind == "number" and b.is_value)
    values.update(f"not {b.key}" for a, b in pairwise(terms) if a.kind == "negator")
    return values + Counter("not" for term in terms if term.kind == "negator")


def _turned_round(found: QuestionDifference) -> bool:
    """Whether two terms have changed places, or a "from" or a "to" leads somewhere else."""
    for term, twin, _ in found.shared:
        roles = {term.role, twin.role}
        if len(roles) == 2 and roles & _DIRECTED and ("" not in roles or term.is_value or term.kind == "name"):
            return True
    for (a, a_twin, here), (b, b_twin, there) in combinations(found.shared, 2):
        exchanged = a.role != b.role and (a.role, b.role) == (b_twin.role, a_twin.role)
        exchanged |= here > there and bool(a_twin.role and b.role) and not (a.role or b_twin.role)
        alike = a.role == b.role and a.kind == b.kind in ("name", "number", "identifier")
        if exchanged or (here > there and alike):
            return True
    ends = {term.role for term in found.dropped} & {term.role for term in found.added} & _DIRECTED
    reversed_three = any(a[2] > b[2] > c[2] for a, b, c in combinations(found.shared[: 4 * MOST_TERMS], 3))
    return reversed_three or bool(ends - {term.role for term, _, _ in found.shared})
