"""What code alone can find wrong with a claim: a value that is absent or misplaced, a negation, an opposite."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, islice, takewhile

from quoth.checks.code import is_placeholder
from quoth.checks.evidence import EvidenceIndex, amount, quantities
from quoth.checks.statements import Statement, content
from quoth.core.resources import load_json
from quoth.language.words import Word, key_set, opposed, sides

CANDIDATES = 6
"""How many sentences of the passages are compared with each clause."""
MAX_SWAPS = 100
"""Far more than a sentence of prose has."""
MIN_LEAD = 0.15
"""How much better a clause must fit beside another word than beside its own."""
MIN_SOURCE = 0.5
"""The share of a clause's known words that must stand together in the passages for that to be its source."""
NEGATION_REACH = 3
"""How many content words after a negation it may apply to."""
_COMMON = frozenset({"e.g", "i.e"}) | key_set("true false null")
_NEGATIVE = re.compile(r"(?:un|im|in|ir)\w{3,}(?:ed|able|ible)|\w{3,}less")


@cache
def _soft_negators() -> frozenset[str]:
    return key_set(load_json("claims.json")["soft_negators"])


@cache
def _series() -> list[frozenset[str]]:
    """Closed sets, such as the weekdays, whose members rule each other out."""
    return [key_set(listed) for listed in load_json("claims.json")["series"]]


@dataclass(frozen=True)
class Swap:
    """A word of a claim's clause, and a word that the clause's best match in the passages has instead."""

    word: Word
    other: Word
    clause: Sequence[Word]
    source: Sequence[Word]
    in_place: bool
    """Whether the two follow or precede the same word."""

    @property
    def why(self) -> str:
        return f'the passages say "{self.other.text}" where this says "{self.word.text}"'


def _slots(words: Sequence[Word], keys: frozenset[str]) -> dict[Word, set[tuple[int, str]]]:
    """For each word, the content words before and after it."""
    slots: dict[Word, set[tuple[int, str]]] = {word: set() for word in words}
    for side, ordered in ((-1, words), (1, words[::-1])):
        neighbour = ""
        for word in ordered:
            slots[word].add((side, neighbour))
            neighbour = word.key if word.key in keys else neighbour
    return {word: slot for word, slot in slots.items() if word.key in keys or word.key in sides()}


def _swaps(clause: Sequence[Word], claim: Statement, evidence: EvidenceIndex) -> Iterator[Swap]:
    """The words that the passages have others for. Each is left out of the search, which it could mislead."""
    keys = content(clause)
    said = claim.keys | {word.key for word in clause}
    near = [evidence.sentences[place] for place in evidence.closest(keys, CANDIDATES)]
    parts = [(part, one.topic, content(part), _slots(part, content(part))) for one in near for part in one.clauses]
    for word, slot in _slots(clause, keys).items():
        if not near or (word.kind == "word" and near[0].topic and word.key in near[0].topic.keys):
            continue
        rest = keys - {word.key}
        alike = sides()[word.key][0] if word.key in sides() else {word.key}
        fits = [evidence.fit(rest, own, topic) for _, topic, own, _ in parts]
        having = [any(one.key in alike for one in slots) for *_, slots in parts]
        best = max(fits)
        if best <= max(compress(fits, having), default=0.0) + MIN_LEAD:
            continue
        if best < MIN_SOURCE * evidence.weight(rest & evidence.known):
            continue
        for (part, _, _, slots), fit, has_word in zip(parts, fits, having, strict=True):
            for other, its_slot in slots.items() if fit >= 0.9 * best and not has_word else ():
                in_place = bool(slot & its_slot)
                if other.key not in said and (in_place or word.kind == other.kind == "number" or opposed(word, other)):
                    yield Swap(word, other, clause, part, in_place)


def find_conflict(claim: Statement, evidence: EvidenceIndex) -> str | None:
    """The first misplaced value or opposite, in words that a model can act on when it rewrites."""
    swaps = islice((swap for clause in claim.clauses for swap in _swaps(clause, claim, evidence)), MAX_SWAPS)
    return next((swap.why for swap in swaps if _are_rivals(swap, evidence) or _are_opposites(swap)), None)


def find_name(claim: Statement, evidence: EvidenceIndex) -> str | None:
    absent = (word for word in claim.words if word.kind == "name" and not evidence.has(word))
    return next((f'"{word.text}" is not in the passages' for word in absent), None)


def find_negation(claim: Statement, evidence: EvidenceIndex) -> str | None:
    return next(filter(None, (_negation(clause, claim, evidence) for clause in claim.clauses)), None)


def find_absent_value(claim: Statement, evidence: EvidenceIndex, own: set[str]) -> str | None:
    """The first number, amount or identifier that is not in the passages, nor among the `own` words of an example."""
    for number, unit in quantities(claim.words):
        if number.key in own - evidence.known or (unit and amount(number, unit) in evidence.amounts):
            continue
        if unit and number.kind == "number" and number.key not in evidence.bare_numbers:
            return f'the passages do not give "{number.text}" with "{unit.text}"'
        # A small number in words often just counts what the answer lists.
        if not number.text.isalpha() and not evidence.has(number):
            return f'"{number.text}" is not in the passages'
    for word in claim.words:
        if word.kind == "identifier" and not (
            evidence.has(word) or word.key in own | _COMMON or is_placeholder(word.text)
        ):
            return f'"{word.text}" is not in the passages'
    return None


def _are_rivals(swap: Swap, evidence: EvidenceIndex) -> bool:
    """Whether the two are values of one kind."""
    word, other = swap.word, swap.other
    ours = [(number, unit) for number, unit in quantities(swap.clause) if unit and word in (number, unit)]
    theirs = {amount(number, unit) for number, unit in quantities(swap.source) if unit}
    if any(amount(*one) in theirs for one in ours) or "one" in (word.text.lower(), other.text.lower()):
        return False
    if any({word.key, other.key} <= series for series in _series()):
        return swap.in_place
    if word.kind != other.kind:
        return False
    if word.kind == "number" and (ours or not word.text.isalpha()):
        return True
    # Sentences are full of names and small counts that have nothing to do with each other.
    close = len(content(swap.clause) - content(swap.source)) <= 2 or not evidence.has(word)
    return word.kind in ("number", "name", "identifier") and swap.in_place and close


def _are_opposites(swap: Swap) -> bool:
    """Whether the two are opposites, unless just one is negated: what is not private is public."""
    if not opposed(swap.word, swap.other):
        return False
    return (swap.word.key in _negated(swap.clause)) == (swap.other.key in _negated(swap.source))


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
        or (word.key not in other and (word.key in _soft_negators() or _NEGATIVE.fullmatch(word.text)))
        for word in words
    )


def _negation(clause: Sequence[Word], claim: Statement, evidence: EvidenceIndex) -> str | None:
    keys = content(clause)
    near = [evidence.sentences[place] for place in evidence.closest(keys, CANDIDATES)]
    best = evidence.fit(keys, near[0].keys, near[0].topic) if near else 0.0
    if not near or best < MIN_SOURCE * evidence.weight(keys & evidence.known):
        return None
    # Passages may say a thing and its negation of different cases, so one sentence that agrees is enough.
    flips = [_flip(clause, claim, one) for one in near if evidence.fit(keys, one.keys, one.topic) >= 0.9 * best]
    return flips[0] if all(flips) else None


def _flip(clause: Sequence[Word], claim: Statement, sentence: Statement) -> str | None:
    """Why a clause and a sentence disagree, if one negates what the other says."""
    keys = content(clause)
    source = max(sentence.clauses, key=lambda part: len(keys & content(part)))
    ours, theirs = _negated(clause), _negated(source)
    if any(opposed(word, other) for word in set(clause) for other in set(source)):
        return None
    if ours and 2 * len(ours & content(source)) >= len(ours) and not _is_negative(sentence.words, keys):
        return "this denies what the passages say"
    # In "fees are not returned" the claim may reword the verb, and then shares only the subject.
    subject = content(list(takewhile(lambda word: word.kind != "negator", source)))
    denied = 2 * len(theirs & keys) >= len(theirs) or (subject and subject <= keys and len(theirs) == 1)
    if theirs and denied and not _is_negative(claim.words, sentence.keys):
        return "the passages deny this"
    return None
