"""Reads the conditions that a field is true, false, filled or empty."""

import re

from quoth.api.query.reading.conditions import ConditionReader, is_participle
from quoth.api.query.reading.ledger import WHOLE, FieldMention
from quoth.api.query.reading.words import listed


class FlagReader(ConditionReader):
    """Reads what is said of flags, and of fields that some rows leave empty."""

    def flags(self, *, long_only: bool = False) -> None:
        """Reads "pinned", "out of stock" and "unpaid"."""
        ledger = self._ledger
        for at in ledger.places():
            cue = ledger.mention(at, lambda each: each.type == "boolean")
            if long_only and not (cue and len(cue.span) > 1):
                continue
            is_named = cue and (cue.strength == WHOLE or self._is_short_flag(cue))
            if cue and is_named and (attribute := ledger.one(cue.attributes, cue.span)):
                said = ledger.skip(cue.span.stop, 1)
                is_stated = ledger.word(said) in ("true", "false")
                ledger.take(cue.span, [said] if is_stated else ())
                ledger.names_a_sort |= ledger.words[cue.span[-1]].is_plural and not ledger.things
                if not self._is_included(attribute, at, cue.span.stop):
                    self._add(attribute, "=", not is_stated or ledger.word(said) == "true", at)
            elif root := re.fullmatch(r"(?:un|in|non)(\w{4,})", ledger.word(at)):
                flags = [
                    each for each in ledger.subject.attributes if each.type == "boolean" and each.is_called(root[1])
                ]
                if attribute := ledger.one(flags, range(at, at + 1)):
                    ledger.take([at])
                    self._add(attribute, "=", False, at)

    def _is_short_flag(self, cue: FieldMention) -> bool:
        """Whether the last word of a flag's name describes the rows, as in "verified users" for `email_verified`."""
        ledger, at = self._ledger, cue.span.start
        is_adjective = at + 1 in ledger.things or ledger.word(at - 1) in ("is", "are", "not")
        is_last = all(each.words[-1] == ledger.word(at) and "." not in each.name for each in cue.attributes)
        is_denied = any(word in listed("not") for each in cue.attributes for word in each.words)
        return is_adjective and is_last and not is_denied and ledger.mention(at) == cue

    def presence(self) -> None:
        """Reads "with no assignee", "has a coupon", "not returned" and "unassigned"."""
        ledger = self._ledger
        for at in ledger.places():
            word = ledger.word(at)
            cue = ledger.mention(at, lambda each: not each.is_parameter and each.type != "boolean")
            if not cue and word.startswith("un") and is_participle(word):
                found = [each for each in ledger.subject.attributes if each.is_called(word[2:]) and each.has_gaps]
                if attribute := ledger.one(found, range(at, at + 1)):
                    ledger.take([at])
                    self._add(attribute, "=", None, at)
            is_told = cue and is_participle(word) and all(each.refers and each.has_gaps for each in cue.attributes)
            if not cue or (cue.strength < WHOLE and not is_told) or ledger.things.issuperset(cue.span):
                continue
            has_article = ledger.word(at - 1) in ("a", "an", "any")
            is_had = has_article and ledger.word(at - 2) in ("with", "has", "have", "had")
            is_done = is_participle(word) and all(each.type == "date" and each.has_gaps for each in cue.attributes)
            negation = ledger.negation(at)
            is_absent = negation and (is_done or is_told or ledger.word(negation.start) != "not" or has_article)
            if (is_had or is_done or is_absent) and (attribute := ledger.one(cue.attributes, cue.span)):
                if attribute.is_quantity and 0 in attribute.cells and attribute.has_gaps:
                    continue
                ledger.take(cue.span)
                self._add(attribute, "!=", 0 if attribute.is_quantity and not attribute.has_gaps else None, at)
