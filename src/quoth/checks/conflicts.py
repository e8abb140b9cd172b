"""What code alone can find wrong with a claim: a value that is absent or misplaced, a negation, an opposite."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from math import log

from quoth.checks.statements import Statement, content
from quoth.resources import load_json
from quoth.text.wording import Word, key_set, opposed, sides, units

VALUE_KINDS = ("number", "identifier", "name")
NEGATION_REACH = 3
"""How many content words after a negation it may apply to."""
MIN_ALIGNMENT = 0.4
"""The share of a clause that a sentence must match before their differences count as a conflict."""


@cache
def _soft_negators() -> frozenset[str]:
    return key_set(load_json("claims.json")["soft_negators"])


def _quantities(words: Sequence[Word]) -> Iterator[tuple[Word, Word | None]]:
    """Each number with its unit. "A week" is one week."""
    for place, word in enumerate(words):
        after = words[place + 1] if place + 1 < len(words) and words[place + 1].key in units() else None
        before = words[place - 1] if place and words[place - 1].text in ("$", "€", "£") else None
        if word.kind == "number":
            yield word, before or after
        elif after and word.key in ("a", "an"):
            yield Word(word.text, "1", "function"), after


def _amount(number: Word, unit: Word) -> tuple[str, Decimal]:
    measure, size = units()[unit.key]
    return measure, Decimal(number.key) * size


class Evidence:
    """The passages' sentences, indexed for comparison with claims."""

    def __init__(self, sentences: Sequence[Statement], question: str) -> None:
        self.sentences = sentences
        self.asked = Statement(question)
        self.places: dict[str, list[int]] = {}
        for place, sentence in enumerate(sentences):
            for key in sentence.keys:
                self.places.setdefault(key, []).append(place)
        said = [*sentences, self.asked]
        self.known = {word.key for sentence in said for word in sentence.words}
        self.spelling = " ".join(sentence.prose.lower() for sentence in said)
        quantities = [found for sentence in said for found in _quantities(sentence.words)]
        self.amounts = {_amount(number, unit) for number, unit in quantities if unit}
        self.bare_numbers = {number.key for number, unit in quantities if not unit}

    def weight(self, keys: frozenset[str]) -> float:
        """Words that stand in few sentences say most about where a claim comes from."""
        return sum(1 / (1 + log(len(self.places.get(key, "?")))) for key in sorted(keys))

    def closest(self, keys: frozenset[str], count: int) -> list[int]:
        places = {place for key in keys for place in self.places.get(key, ())}
        return sorted(places, key=lambda place: (-self.weight(keys & self.sentences[place].keys), place))[:count]

    def has(self, word: Word) -> bool:
        return word.key in self.known or (word.kind == "name" and f" {word.text.lower()}" in self.spelling)


def find_conflict(claim: Statement, evidence: Evidence) -> str | None:
    """The first thing wrong, in words that a model can act on when it rewrites."""
    if found := _absent_value(claim, evidence):
        return found
    for clause in claim.clauses:
        keys = content(clause)
        near = [evidence.sentences[place] for place in evidence.closest(keys, 6)]
        if not near or len(keys & near[0].keys) < min(2, len(keys)):
            continue
        if found := _misplaced_value(clause, claim, near, evidence):
            return found
        best = evidence.weight(keys & near[0].keys)
        if best < MIN_ALIGNMENT * evidence.weight(keys):
            continue
        # Passages may say a thing and its opposite of different cases, so one sentence that agrees is enough.
        flips = [_flip(clause, claim, one) for one in near if evidence.weight(keys & one.keys) >= 0.9 * best]
        if all(flips):
            return flips[0]
    return None


def _absent_value(claim: Statement, evidence: Evidence) -> str | None:
    for number, unit in _quantities(claim.words):
        if unit and _amount(number, unit) in evidence.amounts:
            continue
        if unit and number.kind == "number" and number.key not in evidence.bare_numbers:
            return f'the passages do not give "{number.text}" with "{unit.text}"'
        # A small number in words often just counts what the answer lists.
        if not number.text.isalpha() and not evidence.has(number):
            return f'"{number.text}" is not in the passages'
    for word in claim.words:
        if word.kind == "identifier" and not evidence.has(word) and word.key not in ("e.g", "i.e"):
            return f'"{word.text}" is not in the passages'
    return None


def _misplaced_value(
    clause: Sequence[Word], claim: Statement, near: Sequence[Statement], evidence: Evidence
) -> str | None:
    """A value is misplaced if the rest of its clause fits better beside another value of its kind."""
    parts = [(content(part), part) for sentence in near for part in sentence.clauses]
    said = {word.key for word in claim.words}
    for value in (word for word in clause if word.kind in VALUE_KINDS and word.text.lower() != "one"):
        rest = content(clause) - {value.key}
        own = max((evidence.weight(rest & keys) for keys, _ in parts if value.key in keys), default=0.0)
        keys, part = max(parts, key=lambda entry: evidence.weight(rest & entry[0]))
        fit = evidence.weight(rest & keys)
        rivals = [word for word in part if word.kind == value.kind and word.key not in said]
        if rivals and fit >= max(own + 0.7, MIN_ALIGNMENT * evidence.weight(rest)):
            return f'the passages say "{rivals[0].text}" where this says "{value.text}"'
    return None


def _negated(words: Sequence[Word]) -> set[str]:
    found, reach = set(), 0
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.kind == "negator" or word.key == "no_longer":
            reach = 0 if following and following.key in ("onli", "just") else NEGATION_REACH
        elif word.kind == "mark" or word.key in ("and", "but", "if", "when"):
            reach = 0
        elif reach and word.kind != "function":
            found.add(word.key)
            reach -= 1
    return found


def _is_negative(words: Sequence[Word], other: frozenset[str]) -> bool:
    """Whether it has a negation, or a word of its own that may stand for one."""
    return any(
        word.kind == "negator"
        or (word.key not in other and (word.key in _soft_negators() or word.key.startswith(("un", "im", "ir"))))
        for word in words
    )


def _flip(clause: Sequence[Word], claim: Statement, sentence: Statement) -> str | None:
    keys = content(clause)
    part = max(sentence.clauses, key=lambda part: len(keys & content(part)))
    ours, theirs = _negated(clause), _negated(part)
    here, there = {word.key for word in claim.words}, {word.key for word in sentence.words}
    for word in (word for word in clause if word.key not in there and word.kind != "function"):
        if word.key in sides() and sides()[word.key][0] & there:
            continue
        for other in part:
            if other.key not in here and opposed(word, other) and bool(ours) == bool(theirs):
                return f'the passages say "{other.text}" where this says "{word.text}"'
    if ours & content(part) and not _is_negative(sentence.words, keys):
        return "this denies what the passages say"
    if theirs & keys - content([w for w in part if w.key not in theirs]) and len(theirs & keys) * 2 >= len(theirs):
        return None if _is_negative(claim.words, sentence.keys) else "the passages deny this"
    return None
