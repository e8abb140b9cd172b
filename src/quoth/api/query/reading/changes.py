"""Which write a request for a change means, by weights that `python -m training.fit_writes` fits.

Whatever the weights say, a DELETE is named only if deleting that very thing was asked.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from quoth.api.catalog import Route
from quoth.api.query.binding import is_own_code
from quoth.api.query.reading.thesaurus import senses
from quoth.api.query.reading.words import QuestionWord, alike, listed, split
from quoth.api.query.rows import stems
from quoth.api.routing.question import MAX_CHARACTERS
from quoth.core.resources import load_json, load_toml
from quoth.language.terms import STOPWORDS, stem
from quoth.language.tokens import name_words
from quoth.sources.api import Operation

SURE = 0.92
"""The chance from which one write is named as the one that is meant."""
NO_WRITE = {"none": 1.0}
"""The features of the option that the API has no write for the request."""
_WORDS = load_toml("writes.toml")
_KINDS = {stem(verb): kind for kind, verbs in _WORDS["verbs"].items() for verb in verbs.split()}
_ALIKE = [set(map(stem, verbs.split())) for verbs in _WORDS["alike"]]
_VERBS = set(_KINDS).union(*_ALIKE)
_IDLE = set(map(stem, _WORDS["idle"].split()))
_CLAUSE = re.compile(r"[,;:!?]\s|(?<!\b[A-Z][a-z])\.\s|\s[-–—]\s|\s(?:because|since|so)\s")
_AFTER_THE_OBJECT = {"from", "of", "on", "in", "for", "to", "off", "with", "as"}
_PAIRED = re.compile(r"(\w+)/\{\w+\}/\{")
_BE = {"is", "was", "are", "were", "got"}


def writes_for(question: str, route: Route, described: Sequence[Operation]) -> Route:
    """The one write that is surely meant, as a route that matches. Or else the closest, as one that doesn't."""
    options = write_options(question, route, described)
    chances = dict(zip(options, chances_of([*options.values(), NO_WRITE], load_json("writes.json")), strict=False))
    closest = sorted(chances, key=lambda each: -chances[each])
    sure = [each for each in closest if is_sure(options[each], chances[each])]
    named = tuple(sure or closest)
    return replace(route, operations=named, scores=tuple(chances[each] for each in named), matched=bool(sure))


def chances_of(options: Sequence[Mapping[str, float]], weights: Mapping[str, float]) -> list[float]:
    """Each option's chance against the best two, so that the many poor ones of a large API raise no doubt."""
    odds = [sum(weights.get(name, 0) * value for name, value in option.items()) for option in options]
    best = sum(map(math.exp, sorted(odds)[-2:]))
    return [math.exp(each) / best for each in odds]


def is_sure(option: Mapping[str, float], chance: float) -> bool:
    """Whether a write may be named alone. It may not if "order 5" is to change and it knows no orders."""
    return chance >= SURE and not option.get("another numbered first")


def write_options(question: str, route: Route, described: Sequence[Operation]) -> dict[Operation, dict[str, float]]:
    """The features of each write of a route that may be named. `described` is all of the API's operations."""
    change = _Change(question, route.operations, described)
    scored = zip(route.operations, route.scores, strict=True)
    offered = [(each, score) for each, score in scored if each.method != "DELETE" or change.deletes(each)]
    return {each: {**change.features(each), "route": score} for each, score in offered}


def _own_verb(operation: Operation) -> str:
    return "".join(map(stem, name_words(operation.summary or operation.operation_id)[:1]))


def _kind(operation: Operation) -> str:
    """Whether a write is a delete, an edit, a create, or an action as POST /orders/{id}/cancel is."""
    last = operation.path.rstrip("/")
    if operation.method == "DELETE":
        return "delete"
    if last.endswith("}") or operation.method == "PATCH":
        return "create" if _own_verb(operation) == "add" else "edit"
    return "create" if operation.method == "POST" and (last.endswith("s") or "{" not in last) else "action"


def _noun(operation: Operation) -> set[str]:
    """The words for the thing that a write is about."""
    path = operation.path.rpartition("/{")[0] if _kind(operation) == "action" else ""
    literals = [part for part in path.split("/") if part and "{" not in part] or operation.literals
    return stems("".join(literals[-1:]))


def _parents(operation: Operation) -> set[str]:
    """The words for the things that hold a write's own, as tasks do in /tasks/{id}/labels."""
    return stems(" ".join(re.findall(r"([\w-]+)/\{[^/]+\}/(?=\w)", operation.path))) - _noun(operation)


def _fields(operation: Operation) -> set[str]:
    return stems(" ".join(each.name for each in operation.body)) - {"id"} - _noun(operation)


class _Change:
    """A request for a change: its verb, the verb's object, and its other words."""

    def __init__(self, question: str, writes: Sequence[Operation], described: Sequence[Operation]) -> None:
        clauses = [words for part in _CLAUSE.split(question[:MAX_CHARACTERS]) if (words := split(part))] or [[]]
        self._words = [word for clause in clauses for word in clause]
        self._things = stems(" ".join({part for each in described for part in each.literals if part.endswith("s")}))
        self._fields = set().union(*map(_fields, writes))
        self._said = {word.stem for word in self._words if not word.is_quoted}
        meant = (sense for word in self._words if not word.is_marked for sense in senses(word.lower))
        self._meant = {word for sense in meant if sense.role != "opposite" for name in sense.names for word in name}
        self._edits = {each: len(self._said & _fields(each)) for each in writes if _kind(each) == "edit"}
        self._verb, self._rest = self._order(clauses, _VERBS | set(map(_own_verb, writes)))
        phrase = takewhile(lambda word: word.lower not in _AFTER_THE_OBJECT, self._rest)
        named = [word for word in phrase if word.lower not in STOPWORDS]
        owner = max((at + 1 for at, word in enumerate(named) if word.owns), default=0)
        # Someone's account is that someone, but their email is not.
        self._object = named if all(word.stem in _IDLE for word in named[owner:]) else named[owner:]

    def _order(self, clauses: Sequence[list[QuestionWord]], verbs: set[str]) -> tuple[str, list[QuestionWord]]:
        """The stem of the verb that asks for the change, if any, and the words that it governs."""
        lead_in = (STOPWORDS | listed("filler") | set(_WORDS["lead_in"].split())) - verbs
        for clause in clauses:
            words = clause[len(list(takewhile(lambda word: word.lower in lead_in, clause))) :]
            first, second = [*words, QuestionWord(""), QuestionWord("")][:2]
            is_phrase = (phrase := stem(f"{first.lower}_{second.lower}")) in verbs
            is_noun = first.stem in self._things and (second.text.isdigit() or second.lower in _BE)
            if is_phrase or (first.stem in verbs and not is_noun and not first.lower.endswith("ed")):
                rest = words[1 + (is_phrase or first.lower == "rid") :]
                if all(word.lower in ("it", "them", "him", "her") for word in rest[:1]):
                    rest = [*self._subject(clauses[0]), *rest[1:]]
                return phrase if is_phrase else first.stem, rest
        # "Task 7 needs deleting", "I want task 7 removed".
        *before, last = clauses[0] or [QuestionWord("")]
        lowers, wishes = {word.lower for word in before}, set(_WORDS["wishes"].split())
        if last.stem in verbs and lowers & wishes and not lowers & {"not", "never", "no"}:
            return last.stem, [word for word in before if word.lower not in wishes | lead_in - _AFTER_THE_OBJECT]
        return "", []

    def _subject(self, clause: Sequence[QuestionWord]) -> list[QuestionWord]:
        """What "it" stands for after "Order 5 was entered twice". Nothing if the clause names something else too."""
        subject = list(takewhile(lambda word: word.lower not in _BE, clause))
        others = self._things | self._fields | {"the", "our", "my"}
        rest = clause[len(subject) :]
        return subject if rest and not any(word.stem in others or word.is_marked for word in rest) else []

    @staticmethod
    def _names(operation: Operation, words: Sequence[QuestionWord]) -> bool:
        """Whether the words name the operation's thing, or hold an id with its prefix."""
        nouns, keys = _noun(operation), re.findall(r"\{([^{}]+)\}", operation.path)[-1:]
        if keys and _kind(operation) != "create" and any(is_own_code(word.text, keys[0], operation) for word in words):
            return _kind(operation) != "delete" or operation.path.rstrip("/").endswith("}")
        return bool(nouns) and all(any(alike(word.lower, {noun}) for word in words) for noun in nouns)

    def deletes(self, operation: Operation) -> bool:
        """Whether the verb deletes, its object is the operation's thing, and each other word only says which one."""
        is_own_verb = self._verb == _own_verb(operation) and self._verb and _KINDS.get(self._verb) != "edit"
        if not ((_KINDS.get(self._verb) == "delete" or is_own_verb) and self._names(operation, self._object)):
            return False
        content = [word for word in self._rest if word.lower not in STOPWORDS and word.stem not in _IDLE - self._things]
        own, values, was_value = stems(" ".join(operation.literals)) | {"number", "id"}, 0, False
        for before, word in zip([None, *content], content, strict=False):
            is_thing = alike(word.lower, own)
            is_name = before and alike(before.lower, own) and word.stem not in self._fields | self._things
            if not (is_thing or word.is_marked or is_name):
                return False
            values += not is_thing and not (was_value and word.is_capitalised)
            was_value = not is_thing
        # To take a label from a task is not to delete the label.
        if not all(alike(parent, self._said) for parent in _parents(operation)):
            return False
        is_of_all = not operation.path.rstrip("/").endswith("}") and operation.literals[-1].endswith("s")
        if is_of_all and not any(word.is_plural and alike(word.lower, _noun(operation)) for word in self._object):
            return False
        return values <= operation.path.count("{")

    def features(self, operation: Operation) -> dict[str, float]:
        """How the request agrees with a write. Most of it weighs differently for each kind of write."""
        kind, nouns, words = _kind(operation), _noun(operation), self._words
        path, fields = stems(" ".join(operation.literals)), _fields(operation)
        verbs = {_own_verb(operation), *((path | stems(operation.summary)) - self._things if kind == "action" else ())}
        verbs.add(stem("_".join(name_words("".join(operation.literals[-1:])))) if kind != "edit" else "")
        alikes = set().union(*(group for group in _ALIKE if self._verb in group))
        choices = stems(" ".join(str(choice) for each in operation.body for choice in each.enum))
        # In "order 5", the order exists already. In "an order", it may not.
        numbered = [
            a.lower for a, b in pairwise(words) if b.text.lstrip("#").isdigit() and alike(a.lower, self._things)
        ]
        new = [each for at, word in enumerate(words) if word.lower in ("a", "an", "new") for each in words[at : at + 5]]
        # An id of two parts, such as acme/site, names the thing before /{owner}/{repo}.
        paired = stems(" ".join(_PAIRED.findall(operation.path))) if any("/" in word.text for word in words) else set()
        is_named = self._names(operation, words) or bool(nouns & paired)
        is_own = bool(self._verb) and self._verb in verbs and (kind != "edit" or is_named)
        keyed = stems(" ".join(re.findall(r"([\w-]+)/\{", operation.path)))
        clears = kind == "edit" and _KINDS.get(self._verb) == "delete" and any(w.stem in fields for w in self._object)
        verb_kind = "edit" if clears else _KINDS.get(self._verb, "other")
        titled = path | stems(operation.summary)
        rival = max((count for each, count in self._edits.items() if each != operation), default=0)
        facts = {
            f"verb {verb_kind}": True,
            "own verb": is_own,
            "like verb": not is_own and bool(alikes & (verbs | choices if kind != "create" else verbs)),
            "named": is_named,
            "meant": not is_named and bool(nouns & self._meant),
            "object": self._names(operation, self._object),
            "numbered": any(alike(word, nouns) for word in numbered),
            "new": self._names(operation, new),
            "object new": any(word.lower in ("a", "an") for word in self._rest[:1]),
            "away": not is_own and (self._verb.startswith("un") or any(word.lower == "off" for word in self._rest)),
            "nothing to edit": kind == "edit" and not (self._said & (fields | choices) or verb_kind == "edit"),
            "field": bool(self._said & fields),
            "choice": kind != "create" and bool(self._said & choices),
            "action said": kind == "action" and bool(self._said & path - nouns - self._things),
            "field meant": kind == "edit" and not self._said & fields and bool(self._meant & fields),
            "the most fields": kind == "edit" and len(self._said & fields) > rival,
            "another has more fields": kind == "edit" and len(self._said & fields) < rival and not is_named,
        }
        others = [word for word in self._object if word.stem in self._things - path - fields]
        return {f"{kind}: {name}": 1.0 for name, holds in facts.items() if holds} | {
            "another numbered first": kind != "create" and any(not alike(word, titled) for word in numbered[:1]),
            "numbered in the path": any(alike(word, keyed) for word in numbered),
            "another object": bool(others),
            "pair unsaid": "}/{" in operation.path and not paired and not any(alike(w, keyed) for w in numbered),
            "neither thing nor verb": not (is_named or is_own or alikes & verbs or self._said & fields),
            "action unasked": kind == "action" and not (is_own or alikes & verbs or self._said & verbs),
            "things lacking": min(3, len(self._said & self._things - path - fields - verbs)),
            "things unasked": sum(not alike(thing, self._said) for thing in path & self._things - nouns - paired),
        }
