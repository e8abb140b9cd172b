"""How two questions differ, as terms and as the named numbers that the fitted model weighs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from rapidfuzz.distance import OSA

from quoth.answers.cache.question import NormalQuestion, Term
from quoth.language.terms import stem
from quoth.models.encoders import LoadedEmbedder


@dataclass(frozen=True)
class QuestionDifference:
    one: NormalQuestion
    other: NormalQuestion
    shared: Sequence[tuple[Term, Term, int]]
    """Each term that both have, in the first one's order, with its twin and the twin's place."""
    dropped: Sequence[Term]
    added: Sequence[Term]

    @property
    def inflected(self) -> list[tuple[Term, Term]]:
        """The twins that are one stem with two endings."""
        return [
            (a, b) for a, b, _ in self.shared if a.ending != b.ending and stem(a.text.lower()) == stem(b.text.lower())
        ]

    @property
    def regrouped(self) -> bool:
        """Whether terms change order within a phrase, or one leaves its phrase. Periods and numbers may move."""
        fixed = [entry for entry in self.shared if not entry[0].is_period and entry[0].kind != "number"]
        return any(
            (here > there and a.role == b.role and a_twin.role == b_twin.role)
            or (a.role == b.role == b_twin.role not in ("", a_twin.role))
            or (a_twin.role == b_twin.role == b.role not in ("", a.role))
            for (a, a_twin, here), (b, b_twin, there) in combinations(fixed, 2)
        )


def compare(
    one: NormalQuestion, other: NormalQuestion, knows: Callable[[str], bool] = lambda _: True
) -> QuestionDifference:
    """Pairs the terms of two questions, with acronyms spelled out. A word that `knows` denies may be a typo."""
    other = _respelled(other, one, knows)
    one = _respelled(one, other, knows)
    free, shared, dropped = dict(enumerate(other.terms)), [], []
    for term in one.terms:
        if (place := next((at for at, twin in free.items() if twin.key == term.key), None)) is None:
            dropped.append(term)
        else:
            shared.append((term, free.pop(place), place))
    return QuestionDifference(one, other, shared, dropped, list(free.values()))


def _respelled(question: NormalQuestion, model: NormalQuestion, knows: Callable[[str], bool]) -> NormalQuestion:
    own = {term.key for term in question.terms} ^ {term.key for term in model.terms}
    wanted = [term for term in model.terms if term.key in own]
    terms, text = list[Term](), question.text
    for term in question.terms:
        meant = _meant(term, wanted, knows) if term.key in own else []
        terms += [replace(word, role=term.role) for word in meant or [term]]
        text = text.replace(term.text, " ".join(word.text for word in meant or [term]))
    return replace(question, terms=tuple(terms), text=text)


def _meant(term: Term, wanted: Sequence[Term], knows: Callable[[str], bool]) -> Sequence[Term]:
    """The words that an acronym or a typo stands for. County is no typo of country, since both are words."""
    if term.text.removesuffix("s").isupper() and len(term.key) > 1:
        runs = (wanted[start : start + len(term.key)] for start in range(len(wanted)))
        return next((run for run in runs if "".join(part.text[0] for part in run).lower() == term.key), [])
    slips = [word for word in wanted if term.kind == word.kind == "word" and _is_slip(term.text, word.text)]
    return slips[:1] if slips and not knows(term.text.removesuffix("s")) else []


def _is_slip(typed: str, word: str) -> bool:
    """Whether two inner letters are exchanged, or one is left out. A changed letter often gives another word."""
    typed, word = typed.lower(), word.lower()
    left_out = len(typed) < len(word) and typed[-1] == word[-1]
    near = len(word) >= 5 and typed[0] == word[0] and OSA.distance(typed, word) == 1
    return near and (left_out or sorted(typed) == sorted(word))


def wording_features(found: QuestionDifference) -> Counter[str]:
    """What differs in form, words and order. A word that the model has no weight for costs all that a word can."""
    own, forms = [*found.dropped, *found.added], sorted((found.one.form, found.other.form))
    features = Counter(f"own {term.key}" for term in own)
    features.update({"bias": 1, "own": len(own), "any own": bool(own)})
    features["swap"] = min(len(found.dropped), len(found.added))
    features["one side"] = bool(found.dropped) != bool(found.added)
    features["past"] = (found.one.tense == "past") != (found.other.tense == "past")
    features["passive"] = found.one.passive != found.other.passive
    if forms[0] != forms[1]:
        features.update(["form", f"form {forms[0]}/{forms[1]}"])
    for term, twin, _ in found.shared:
        if term.role != twin.role:
            features["role"] = features["role {}/{}".format(*sorted((term.role, twin.role)))] = 1
    features["ending"] = len(found.inflected)
    features.update("swap {}/{}".format(*sorted((old.key, new.key))) for old in found.dropped for new in found.added)
    return features


def meaning_features(found: QuestionDifference, embedder: LoadedEmbedder) -> dict[str, float]:
    """How alike the embedder finds the questions, and how well each one's own words are matched in the other."""
    one, other = found.one.text, found.other.text
    vectors = embedder.embed([one, other, *(term.text for term in (*found.dropped, *found.added))])
    alike = vectors[2 : 2 + len(found.dropped)] @ vectors[2 + len(found.dropped) :].T
    matches = [*alike.max(axis=0, initial=0), *alike.max(axis=1, initial=0)]
    return {
        "distance": 10 * float(max(0, 1 - vectors[0] @ vectors[1])) ** 0.5,
        "best match": 3 * float(max(matches, default=1)),
        "worst match": 3 * float(min(matches, default=1)),
    }
