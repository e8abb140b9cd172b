"""Reads the conditions on text: choices, names and other values."""

from collections.abc import Sequence
from typing import Any

from rapidfuzz import fuzz

from quoth.api.query.reading.attribute import FEW_VALUES, FIELDS, KINDS, LONGEST_VALUE, Attribute, spelling
from quoth.api.query.reading.conditions import ConditionReader, is_participle
from quoth.api.query.reading.ledger import PART, WHOLE, FieldMention
from quoth.api.query.reading.thesaurus import senses
from quoth.api.query.reading.words import listed, spans
from quoth.language.terms import STOPWORDS
from quoth.language.tokens import name_words

_NOWHERE = range(0)
NEAR_MISS = 75
"""How like a value in the data, of 100, a word must be to be taken for a slip rather than for another value."""


def _is_text(attribute: Attribute) -> bool:
    return attribute.type == "text" or bool(attribute.aliases)


def _values_with(words: set[str], attribute: Attribute) -> set[Any]:
    """The values of a field that have all of these words in one of their spellings."""
    return {value for key, values in attribute.values.items() if words <= set(key.split()) for value in values}


class ValueReader(ConditionReader):
    """Reads the values of text fields, and the names that stand for ids."""

    def values(self, *, long_only: bool = False) -> None:
        """Reads the values that the description or the data has. The long ones go first, as they may hold any word."""
        ledger = self._ledger
        for span in spans(len(ledger.words), LONGEST_VALUE):
            is_long = len(span) > 1 or ledger.words[span.start].is_quoted
            if ledger.is_free(span) and (is_long or not long_only) and (holders := self._holders(span)):
                self._valued(span, holders)

    def _valued(self, span: range, holders: dict[Attribute, list[Any]]) -> None:
        """Adds the condition of a value, on the one of its holders that the words around it point to."""
        ledger = self._ledger
        attributes = [each for each in holders if self._faces_right(each, span.start)]
        cue = self._cue(span, attributes)
        # In "sold in the spring sale", the first word is a state, whatever else it may be.
        cue = None if cue and is_participle(ledger.text(cue.span)) and self._holders(cue.span) else cue
        attributes = list(cue.attributes) if cue else self._uncued(span, attributes)
        attributes = [each for each in attributes if not each.is_parameter] or attributes
        if not (attribute := ledger.one(attributes, span)) or (attribute.aliases and len(holders[attribute]) > 1):
            return
        if not cue and self._may_be_any(span, attribute):
            ledger.take(span)
            if not ledger.is_settled(span):
                ledger.doubt(
                    span, [f"{attribute.name}: {each}" for each in (*holders[attribute], "any")], is_value=True
                )
            return
        ledger.take(span if not ledger.things.issuperset(span) else (), cue.span if cue else ())
        values, end = self._alternatives(attribute, list(holders[attribute]), span.stop)
        is_led = cue and cue.span.start < span.start and not ledger.negation(span.start)
        start = cue.span.start if cue and is_led else span.start
        if not (attribute.choices and not attribute.is_list and self._is_included(attribute, start, end)):
            self._add(attribute, "in" if values[1:] else "=", tuple(values) if values[1:] else values[0], start)
            ledger.names_a_sort |= not cue and self._is_a_sort(span, attribute)
            ledger.names_one |= ledger.conditions[-1].comparison == "=" and attribute.identifies

    def _is_a_sort(self, span: range, attribute: Attribute) -> bool:
        """Whether a value stands for the rows themselves, as "dogs" does for pets."""
        ledger, subject = self._ledger, self._ledger.subject
        is_own = len(name_words(attribute.name)) == 1 or any(attribute.meanings > set(noun) for noun in subject.nouns)
        is_noun = ledger.words[span[-1]].is_plural or (attribute.choices and "state" not in attribute.kinds)
        # A pen of salmon is not one salmon.
        holds_many = any(FIELDS["counts"] & set(each.words) for each in subject.attributes if not each.via)
        counts_contents = holds_many and "sort" not in attribute.kinds and ledger.find("count")
        return bool(is_own and is_noun and not (attribute.via or counts_contents))

    def _may_be_any(self, span: range, attribute: Attribute) -> bool:
        """Whether a state is also the verb that makes the rows: who "has booked" them may have seen them ended."""
        ledger = self._ledger
        is_verb = is_participle(ledger.text(span).lower()) and ledger.word(span.start - 1) in ("has", "have", "we")
        makes = any(each.role == "verb" and ledger.subject.is_called(each.names) for each in senses(ledger.text(span)))
        makes |= ledger.text(span).lower() in KINDS["created"]["names"]
        return is_verb and makes and "state" in attribute.kinds and not ledger.settled_value(span)

    def _uncued(self, span: range, attributes: Sequence[Attribute]) -> list[Attribute]:
        """Of the fields that hold a value, those that it may be meant for when none of them is named."""
        ledger = self._ledger
        lead, verb = self._preposition(span.start), ledger.word(span.start - 2)
        other = self._cue_before(span.start, _is_text)
        is_set_apart = lead in ("in", "at", "of") or ledger.word(span.start) in ("in", "on")
        is_anothers = other and other.strength >= PART and not (is_set_apart or self._is_asked_for(other))
        is_plain = len(span) == 1 and not ledger.words[span.start].is_marked
        named = ledger.mention(span.start) if is_plain else None
        is_field = named and named.strength == WHOLE and not any(each.choices for each in attributes)
        # Whoever closed it need not be who wrote it.
        is_other_deed = lead == "by" and is_participle(verb) and verb not in KINDS["created"]["said"]
        # In "over $5 of credit left", the last word is about the credit.
        before = ledger.meanings[span.start - 1] if span.start and span.start - 1 not in ledger.free else ""
        is_tail = is_plain and any(each.is_quantity and before in each.core for each in ledger.used)
        if is_anothers or is_field or is_other_deed or (is_tail and span.stop not in ledger.things):
            return []
        facing = [each for each in attributes if {"to": "destination", "from": "origin"}.get(lead) in each.kinds]
        return facing or [each for each in attributes if each.choices] or list(attributes)

    def _is_asked_for(self, cue: FieldMention) -> bool:
        """Whether a field is what the question wants, as in "what breed is Milo"."""
        return self._ledger.word(cue.span.start - 1) in ("what", "which")

    def _alternatives(self, attribute: Attribute, values: list[Any], end: int) -> tuple[list[Any], int]:
        """Adds the values that follow, as in "open, held or closed". Of a list's items, "and" wants both."""
        ledger = self._ledger
        while True:
            is_joined = ledger.word(end) in listed("or") and not (attribute.is_list and ledger.word(end) == "and")
            start = end + is_joined + (is_joined and ledger.word(end + 1) in ("in", "from", "the", "a"))
            following = (range(start, start + size) for size in range(LONGEST_VALUE, 0, -1))
            span = next((s for s in following if ledger.is_free(s) and attribute in self._holders(s)), None)
            if not span or (attribute.is_list and not is_joined):
                return values, end
            values += self._holders(span)[attribute]
            ledger.take(range(end, span.stop))
            end = span.stop

    def unknown_choice(self) -> None:
        """Offers the rows' choices for the one unknown word of a question, where it stands before their noun."""
        ledger = self._ledger
        narrowed = {each.field for each in ledger.conditions}
        fields = [each for each in ledger.subject.attributes if each.type == "text" and not each.is_list]
        fields = sorted((each for each in fields if each.name not in narrowed), key=lambda a: "state" not in a.kinds)
        choices = [f"{each.name}: {value}" for each in fields for value in dict.fromkeys(each.choices)]
        at = min(ledger.free, default=-1)
        if ledger.free == {at} and choices and at + 1 in ledger.things and ledger.is_strange(at):
            ledger.doubt([at], choices, is_value=True)

    def unseen_values(self) -> None:
        """Reads a value that no row has, where its field is named: "the label wontfix", 'title contains "tax"'."""
        ledger = self._ledger
        for cue in ledger.mentions(lambda each: each.type == "text" and not (each.via or each.refers)):
            at = cue.span.stop
            while at in ledger.free and ledger.word(at) in ("is", "named", "called", "not", "=", "that"):
                at += 1
            within = ledger.starting(at, listed("mentions"))
            span = self._name_at(within.stop if within else at)
            if not span and ledger.word(cue.span.start - 2) == "the" and cue.span.start - 1 in ledger.free:
                is_name = ledger.words[cue.span.start - 1].is_capitalised or ledger.is_strange(cue.span.start - 1)
                is_name &= ledger.subject.has_data and ledger.word(cue.span.start - 3) in ("in", "on", "with")
                span = range(cue.span.start - 1, cue.span.start) if is_name else span
            if cue.strength < WHOLE or not span or (ledger.word(cue.span.start - 1) in ("a", "an") and not within):
                continue
            if self._is_asked_for(cue) and not within:
                continue
            value = ledger.text(span)
            # In "email addresses" the second word is no value. In "the label bug" it is.
            is_introduced = (
                at > cue.span.stop or span.start < cue.span.start or ledger.word(cue.span.start - 1) == "the"
            )
            is_label = all(len(each.seen) <= FEW_VALUES and (is_introduced or each.is_list) for each in cue.attributes)
            word = ledger.words[span.start]
            if not (within or word.is_marked or (is_label and not word.is_plural)):
                continue
            if not within and any(self._may_be_misspelt(value, each) for each in cue.attributes):
                continue
            if attribute := ledger.one(cue.attributes, span):
                ledger.take(cue.span, span, within or ())
                ledger.is_guess |= not ledger.subject.has_data
                start = at if ledger.word(at - 1) == "not" else min(cue.span.start, span.start)
                self._add(attribute, "contains" if within else "=", value, start)

    def _name_at(self, at: int) -> range:
        """The words from a place that may be a value: a run of capitalised ones, a quotation or one unknown word."""
        ledger, end = self._ledger, at
        while end in ledger.free and ledger.words[end].is_capitalised:
            end += 1
        if end > at or at not in ledger.free or ledger.words[at].is_quoted:
            return range(at, max(end, at + (at in ledger.free)))
        word = ledger.word(at)
        is_other = word in STOPWORDS or ledger.is_known(at) or is_participle(word) or not word[0].isalnum()
        return _NOWHERE if is_other or ledger.mention(at) or at in ledger.things else range(at, at + 1)

    @staticmethod
    def _may_be_misspelt(value: str, attribute: Attribute) -> bool:
        """Whether the data may have the value in other letters: as a code, in full, or without a slip."""
        seen = [str(each) for each in attribute.seen]
        is_coded = bool(seen) and all(len(each) < 3 or each.isupper() or not each[0].isalpha() for each in seen)
        is_near = any(fuzz.partial_ratio(value.lower(), each.lower()) >= NEAR_MISS for each in seen[:2000])
        return is_near or (is_coded and not value.isupper())

    def parts_of_names(self) -> None:
        """Reads "Orla" as the one name that holds it."""
        ledger = self._ledger
        for at in ledger.places():
            if not (ledger.words[at].is_capitalised or ledger.words[at].is_quoted) or not (span := self._name_at(at)):
                continue
            part = set(spelling(ledger.text(span)).split())
            named = (each for each in ledger.subject.attributes if each.is_name or each.aliases)
            found = {each: values for each in named if part and (values := _values_with(part, each))}
            if not found or ledger.mention(at):
                continue
            if all(len(values) == 1 for values in found.values()):
                self._valued(span, {each: list(values) for each, values in found.items()})
            else:
                names = ((each, each.name_of(value)) for each, values in found.items() for value in values)
                ledger.doubt(span, sorted(f"{each.name}: {name}" for each, name in names), is_value=True)
                ledger.take(span)
