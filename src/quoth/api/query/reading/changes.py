"""Which write a request for a change means, where that is sure. A DELETE is named only if it was asked for."""

import re
from collections.abc import Sequence
from dataclasses import replace

from quoth.api.catalog import Route
from quoth.api.query.binding import is_own_code
from quoth.api.query.reading.words import QuestionWord, alike, listed, phrase_end, split
from quoth.api.query.rows import stems
from quoth.api.query.tables import LEAD
from quoth.core.resources import load_toml
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

_VERBS = {kind: {stem(word) for word in said.split()} for kind, said in load_toml("writes.toml")["verbs"].items()}
_REASON = re.compile(r"[,;:] (?:it|they|he|she|we|i)\b|\b(?:because|since)\b", re.IGNORECASE)
_AFTER_THE_OBJECT = frozenset({"from", "of", "on", "in", "for", "to", "off", "with"})


def writes_for(question: str, route: Route) -> Route:
    """The one write that is surely meant, as a route that matches. Or else the closest, as one that doesn't."""
    change = _Change(split(_REASON.split(question)[0]), route.operations)
    scores = dict(zip(route.operations, route.scores, strict=True))
    offered = [each for each in route.operations if each.method != "DELETE" or change.deletes(each)]
    tests = (lambda each: each.method == "DELETE", change.is_action, change.creates, change.edits)
    fitting = next(filter(None, ([each for each in offered if test(each)] for test in tests)), [])
    fitting.sort(key=lambda each: (change.misfit(each), -scores[each]))
    rivals = [each for each in fitting[1:] if change.misfit(each) == change.misfit(fitting[0])]
    if fitting and all(scores[fitting[0]] >= LEAD * scores[each] for each in rivals):
        return replace(route, operations=(fitting[0],), scores=(1.0,), matched=True)
    closest = tuple(dict.fromkeys([*fitting, *offered]))
    return replace(route, operations=closest, scores=tuple(map(scores.__getitem__, closest)), matched=False)


def is_order(question: str) -> bool:
    """Whether a message opens with a verb of deleting or editing, and its object."""
    words = [word for word in split(question) if word.lower not in listed("courtesies")]
    verb, *rest = words[:2] or [QuestionWord("")]
    if verb.lower == "get":
        return any(word.lower == "rid" for word in rest)
    is_verb = any(verb.lower in load_toml("writes.toml")["verbs"][kind].split() for kind in ("delete", "edit"))
    return is_verb and any(word.lower in listed("before_an_object") for word in rest)


def asks_for_a_figure(question: str) -> bool:
    """Whether a message opens with an order to calculate, such as "add up"."""
    words = [word for word in split(question) if word.lower not in listed("courtesies")]
    return any(phrase_end(words, 0, listed(role)) for role in ("sum", "count", "average"))


def _noun(operation: Operation) -> set[str]:
    return stems(" ".join(operation.literals[-1:]))


class _Change:
    """A request for a change: its verb, the verb's object, and its other words."""

    def __init__(self, words: Sequence[QuestionWord], operations: Sequence[Operation]) -> None:
        idle = STOPWORDS | listed("filler")
        start = next((at for at, word in enumerate(words) if word.lower not in idle | _VERBS["idle"]), len(words))
        self._verb = words[start].stem if words[start:] else ""
        self._rest = rest = words[start + 1 + (self._verb == "rid") :]
        end = next((at for at, word in enumerate(rest) if word.lower in _AFTER_THE_OBJECT), len(rest))
        phrase = [word for word in rest[:end] if word.lower not in idle]
        owner = max((at + 1 for at, word in enumerate(phrase) if word.owns), default=0)
        # Someone's account is that someone, but their email is not.
        self._object = phrase if all(word.stem in _VERBS["idle"] for word in phrase[owner:]) else phrase[owner:]
        self._fields = stems(" ".join(field.name for each in operations for field in each.body))
        self._things = stems(" ".join(part for each in operations for part in each.literals))
        idle_words = _VERBS["idle"] - self._things
        self._content = [word for word in rest if word.lower not in STOPWORDS and word.stem not in idle_words]

    def _names(self, operation: Operation, words: Sequence[QuestionWord]) -> bool:
        nouns, key = _noun(operation), operation.path.rpartition("/")[2]
        if key.endswith("}") and any(is_own_code(word.text, key.strip("{}"), operation) for word in words):
            return True
        return bool(nouns) and all(any(alike(word.lower, {noun}) for word in words) for noun in nouns)

    def misfit(self, operation: Operation) -> tuple[int, int]:
        """How many things of the request the operation lacks, and how many of its own the request does."""
        own, said = stems(" ".join(operation.literals)), {self._verb, *(word.stem for word in self._content)}
        lacks = sum(not alike(thing, own) for thing in said & self._things)
        return lacks, sum(not alike(thing, said) for thing in own)

    def deletes(self, operation: Operation) -> bool:
        """Whether the verb deletes, its object is the operation's thing, and each other word only says which one."""
        is_own_verb = self._verb in stems(" ".join(name_words(operation.summary)[:1])) - _VERBS["edit"]
        if not ((self._verb in _VERBS["delete"] or is_own_verb) and self._names(operation, self._object)):
            return False
        own, values, was_value = stems(" ".join(operation.literals)) | {"number", "id"}, 0, False
        for before, word in zip([None, *self._content], self._content, strict=False):
            is_thing = alike(word.lower, own)
            is_name = before and alike(before.lower, own) and word.stem not in self._fields | self._things
            if not (is_thing or word.is_marked or is_name):
                return False
            values += not is_thing and not (was_value and word.is_capitalised)
            was_value = not is_thing
        is_of_all = not operation.path.endswith("}") and operation.literals[-1].endswith("s")
        if is_of_all and not any(word.is_plural and alike(word.lower, _noun(operation)) for word in self._object):
            return False
        return values <= operation.path.count("{")

    def is_action(self, operation: Operation) -> bool:
        """Whether the operation is named for the verb, as POST /orders/{id}/cancel is."""
        if any(self._verb in _VERBS[kind] for kind in ("delete", "create")):
            return False
        is_titled = self._verb in stems(" ".join(name_words(operation.summary)[:1])) - _VERBS["edit"]
        is_named = self._verb in _noun(operation) or (is_titled and self._names(operation, self._content))
        return is_named and not self.misfit(operation)[0]

    def creates(self, operation: Operation) -> bool:
        is_new = self._verb != "open" or any(word.lower in ("a", "an", "new") for word in self._rest[:1])
        is_asked = self._verb in _VERBS["create"] and is_new and operation.method == "POST"
        return is_asked and self._names(operation, self._object)

    def edits(self, operation: Operation) -> bool:
        """Whether it edits a thing that is named, and the request is for an edit or names one of its fields."""
        fields = stems(" ".join(f"{each.name} {' '.join(map(str, each.enum))}" for each in operation.body))
        said = {self._verb, *(word.stem for word in self._content)} - _noun(operation)
        # To take from a thing what is no thing itself is to edit it.
        is_part = bool(self._object) and not any(w.is_marked or alike(w.lower, self._things) for w in self._object)
        is_edit = self._verb in _VERBS["edit"] or bool(said & fields) or (self._verb in _VERBS["delete"] and is_part)
        is_edit &= self._verb in _VERBS["edit"] or not any(word.lower in ("a", "an") for word in self._rest[:1])
        return operation.method in ("PATCH", "PUT") and is_edit and self._names(operation, self._content)
