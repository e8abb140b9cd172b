"""What the readers of conditions share: negation, the words beside a value, and the fields that hold it."""

import re
from collections.abc import Sequence
from typing import Any

from quoth.api.query.model import Comparison, Condition
from quoth.api.query.reading.attribute import Attribute, spelling
from quoth.api.query.reading.ledger import FieldMention, Ledger, Test
from quoth.api.query.reading.words import listed
from quoth.language.terms import STOPWORDS

_JOINING = ("on", "for", "of", "the")
"""Words that a value's name often leaves out: "waiting on parts" is WAITING_PARTS."""
_PAIRS: list[tuple[Comparison, Comparison]] = [("=", "!="), (">", "<="), ("<", ">="), ("in", "not_in")]
_OPPOSITE: dict[Comparison, Comparison] = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_OPPOSITE["contains"] = "not_contains"


def is_participle(word: str) -> bool:
    """Whether a word, or the first of a phrase such as "turned down", is a past participle."""
    verb = word.partition(" ")[0]
    return verb.endswith("ed") or verb in listed("participles")


class ConditionReader:
    """Turns words of a ledger into its conditions. It leaves free the words that it isn't sure of."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def _add(self, attribute: Attribute, comparison: Comparison, value: Any, start: int) -> None:
        """Adds a condition, or its opposite if a "not" governs the words from `start`."""
        if negation := self._ledger.negation(start):
            self._ledger.take(negation)
            if isinstance(value, bool):
                value = not value
            else:
                comparison = _OPPOSITE[comparison]
        self._ledger.conditions.append(Condition(field=attribute.name, comparison=comparison, value=value))

    def _cue_before(self, start: int, test: Test) -> FieldMention | None:
        """The name of a field before a value, with only linking words between: "status is not"."""
        ledger = self._ledger
        for at in range(start - 1, max(-1, start - 5), -1):
            if cue := ledger.mention(at, test, backwards=True):
                return cue
            if at not in ledger.free or ledger.word(at) not in listed("link") | listed("not"):
                break
        return None

    def _cue(self, span: range, attributes: Sequence[Attribute]) -> FieldMention | None:
        """The name of one of these fields, before a value or right after it."""
        ledger = self._ledger
        after = ledger.mention(span.stop, attributes.__contains__)
        return self._cue_before(span.start, attributes.__contains__) or after

    def _faces_right(self, attribute: Attribute, start: int) -> bool:
        """Whether "to" or "from" agrees with the field: a trip to Oslo is not one whose origin is Oslo."""
        against = {"to": "origin", "from": "destination", "by": "destination"}
        return against.get(self._preposition(start)) not in attribute.kinds

    def _preposition(self, start: int) -> str:
        return self._ledger.word(start - 1 - (self._ledger.word(start - 1) == "the"))

    def _holders(self, span: range) -> dict[Attribute, list[Any]]:
        """The fields that have these words as a value, each with that value."""
        ledger = self._ledger
        if chosen := ledger.settled_value(span):
            return chosen
        words = [ledger.words[at] for at in span]
        spelt, meant = spelling(ledger.text(span)), " ".join(ledger.meanings[at] for at in span)
        keys = [spelt, meant]
        if len(span) > 2 and not {words[0].lower, words[-1].lower} & STOPWORDS:
            keys.append(" ".join(spelling(word.text) for word in words if word.lower not in _JOINING))
        elif re.fullmatch(r"\w*\ds", spelt):  # The plural of a code, as in "P1s".
            keys.append(spelt[:-1])
        # The last key that a field has wins, so the exact spelling comes last.
        attributes = ledger.subject.attributes
        found = {each: each.values[key] for each in attributes for key in keys[::-1] if key in each.values}
        if not (found and all(spelling(word.text) for word in words)):
            return {}
        is_weak = all(word.lower in STOPWORDS or len(word.text) < 2 or word.text.isdigit() for word in words)
        is_idle = all(ledger.is_idle(at) or ledger.word(at) in listed("now") for at in span)
        if len(span) == 1 and is_participle(words[0].lower) and spelt != meant:
            # What was opened need not be open.
            found = {each: values for each, values in found.items() if spelling(str(values[0])) != meant}
        if words[0].is_quoted or not found:
            return found
        if ledger.things.issuperset(span):
            # Some lists hold several kinds of thing, and have a filter for the one that they are named for.
            return {each: value for each, value in found.items() if each.is_parameter and each.choices}
        if is_weak or (is_idle and span.start == 0):
            is_code = words[0].is_capitalised and words[0].text.isupper() and len(words[0].text) > 1
            if not is_code and words[0].lower in STOPWORDS and ledger.word(span.stop) not in ("", "and", "or"):
                return {}  # In "country in France", "in" is not India.
            return {each: value for each, value in found.items() if is_code or self._cue(span, [each])}
        if is_idle and not words[0].is_capitalised:
            return {each: value for each, value in found.items() if each.choices or self._cue(span, [each])}
        return found

    def _is_included(self, attribute: Attribute, start: int, end: int) -> bool:
        """Whether a value is named only to say that it counts too, as in "cancelled ones included"."""
        ledger = self._ledger
        after = ledger.starting(ledger.skip(end, 1, ledger.things), frozenset({"included", "too"}))
        said = ledger.ending(ledger.skip(start - 1, -1) + 1, listed("including")) or after
        if not said:
            return False
        if not {"only", "just"}.isdisjoint(map(ledger.word, range(said.start - 1, start))):
            ledger.take(said)  # "Counting only the paid ones" does narrow.
            return False
        if ledger.negation(said.start) or any(each.field == attribute.name for each in ledger.conditions):
            return False
        ledger.take(said)
        return True
