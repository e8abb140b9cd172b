"""Live data with no model: one operation, its arguments read from the question, and its reply as a table."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from quoth.answers.templates import said
from quoth.api.catalog import Catalog
from quoth.api.client.arguments import settable
from quoth.api.client.caller import Caller
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.binding import Binding, alike, choices_of, missing_from, naming, read_arguments, read_reply
from quoth.api.query.rows import rows_of, stems
from quoth.api.query.tables import LEAD, ResultRenderer
from quoth.api.routing.chains import is_own
from quoth.api.routing.question import read_question
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import MissingArgument, ModelQuestion, OperationChoice, Pending
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.language.tokens import name_words
from quoth.markup.blocks import plain
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn

CHOICES = 4
MOST_CHOICES = 12
_ODDS = {"missing": 0.4, "word": 0.3, "value": 0.1, "noun": 0.25, "whose": 0.15}
"""What is left of an operation's chance for each parameter it lacks, each word it ignores, and so on."""
_Bound = tuple[dict[str, str], list[str]]
"""The arguments so far, and the question's unused words."""
_PERSON = {"owner", "user", "username", "login"}


def fields_of(catalog: Catalog, operation: Operation) -> dict[str, Field]:
    return settable(operation, catalog.access[operation.api].api)


def whoami(catalog: Catalog, api: str) -> Operation | None:
    """The read that gives the authenticated user."""
    own = (each for each in catalog.operations if each.api == api and is_own(each) and catalog.can_call(each))
    whole = re.compile(r"/(?:me|self|user|myself|whoami|current[-_]?user)/?$", re.IGNORECASE)
    return next((each for each in own if whole.search(each.path) and "{" not in each.path), None)


def ask_for(
    operation: Operation, name: str, field: Field, strings: Strings, question: str, bound: _Bound | None = None
) -> Pending:
    """Asks the reader for a parameter. With nothing `bound` so far, it is the model that asks."""
    label = " ".join(name_words(field.name))
    about = "".join(sentences(plain(field.description[:300]))[:1]).rstrip(".")[:100]
    is_new = about and about.lower() != label
    text = strings("live.which_described" if is_new else "live.which_value", name=label, description=about)
    choices = [str(choice) for choice in field.schema.get("enum", [])]
    asked = ModelQuestion(question=question, api=operation.api, operation=operation.key, parameter=name)
    data = MissingArgument(**dict(asked), arguments=bound[0], unused=bound[1]) if bound else asked
    return Pending(data, text, choices if len(choices) <= MOST_CHOICES else [], operation.title)


@dataclass(frozen=True)
class DirectQuery:
    """Answers one turn from live data, with no chat model."""

    _turn: Turn
    _catalog: Catalog
    _caller: Caller
    _renderer: ResultRenderer
    _strings: Strings

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        question, route = self._turn.question, asked.route
        topic = naming(route.operations[0])
        text = f"{asked.earlier} {question}".strip()
        bound = [self._bind(question, asked.earlier, each, topic) for each in route.operations]
        # The route has not tried to fill the operations in, so its word is not the last.
        odds = [
            math.sqrt(score + 0.002) * _fit(text, binding) for binding, score in zip(bound, route.scores, strict=True)
        ]
        ranked = sorted(zip(odds, bound, strict=True), key=lambda pair: -pair[0])
        close = [binding for chance, binding in ranked if chance * LEAD >= ranked[0][0]][:CHOICES]
        best = close[0]
        is_exact = not (best.unused or best.missing) and len(close) == 1
        if not (is_exact or (route.matched and asked.docs < DocsCoverage.COVER and best.is_meant)):
            return None if asked.docs else self._renderer.closest("live.no_match", route.operations, "no_operation")
        close = [binding for binding in close if binding.is_meant]
        if len(close) <= 1:
            return await self._fetch(best.operation, best.arguments, text, best.unused)
        labels = [each.operation.title[:80] for each in close]
        if len(set(labels)) < len(labels):
            labels = [f"{b.operation.key} ({b.operation.api})" for b in close]
        options = [(b.operation.api, b.operation.key, dict(b.arguments), list(b.unused)) for b in close]
        choice = OperationChoice(question=text, options=options)
        return Pending(choice, self._strings("live.which_operation"), labels, question[:200])

    async def resume(
        self, asked: OperationChoice | MissingArgument, choices: Sequence[str], reply: str
    ) -> Answer | Pending:
        if isinstance(asked, MissingArgument):
            api, key, arguments, unused = asked.api, asked.operation, asked.arguments, asked.unused
        elif (at := _chosen(reply, choices)) is not None:
            api, key, arguments, unused = asked.options[at]
        else:
            return self._not_understood()
        if not (operation := self._catalog.find(key, api)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=key), "no_operation")
        if isinstance(asked, MissingArgument):
            fields = {key: f for key, f in fields_of(self._catalog, operation).items() if key not in arguments}
            if not (given := read_reply(reply, operation, fields, asked.parameter)):
                return self._not_understood()
            arguments = arguments | given
            unused = [word for word in unused if word not in arguments.values()]
        return await self._fetch(operation, arguments, asked.question, unused)

    def _not_understood(self) -> Answer:
        return said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    def _bind(self, question: str, earlier: str, operation: Operation, topic: set[str]) -> Binding:
        """Reads the operation's arguments. A follow-up's own values replace those of the question before it."""
        fields = fields_of(self._catalog, operation)
        now = read_arguments(question, operation, fields, topic)
        if not earlier:
            return now
        before = read_arguments(earlier, operation, fields, topic)
        arguments = {**before.arguments, **now.arguments}
        unused = list(dict.fromkeys([*before.unused, *now.unused]))
        return replace(now, arguments=arguments, missing=missing_from(fields, arguments), unused=unused)

    async def _fetch(
        self, operation: Operation, arguments: Mapping[str, str], question: str, unused: Sequence[str]
    ) -> Answer | Pending:
        fields = fields_of(self._catalog, operation)
        is_personal = read_question(question).is_personal
        if is_personal:
            arguments = {**await self._user_argument(operation, missing_from(fields, arguments)), **arguments}
        if missing := missing_from(fields, arguments):
            bound = dict(arguments), list(unused)
            return ask_for(operation, missing[0], fields[missing[0]], self._strings, question, bound)
        self._turn.report.status("fetch", self._strings("live.fetching"))
        result = await self._caller.call(operation, arguments)
        if is_personal and not (is_own(operation) or arguments):
            unused = [*unused, self._strings("live.whose")]
        # A filter that is left out may still filter, as when only open tickets are listed.
        unset = [name for name, f in fields.items() if name not in arguments and "all" in choices_of(f)]
        columns = [w for w in read_arguments(question, operation, fields).columns if w not in arguments.values()]
        notes = [self._strings("live.unused", words=", ".join(unused))] if unused else []
        notes += [self._strings("live.unfiltered", words=", ".join(columns))] if columns and result.rows else []
        notes += [self._strings("live.defaults", names=", ".join(unset))] if unset else []
        answer = self._renderer.answer(result, stems(question), notes)
        return replace(answer, partial=answer.partial or (result.ok and bool(unused)))

    async def _user_argument(self, operation: Operation, missing: Sequence[str]) -> dict[str, str]:
        """The asking user as an argument, for "my" where a missing parameter names a user."""
        names = [name for name in missing if _names_a_person(name)]
        if not names or not (me := whoami(self._catalog, operation.api)):
            return {}
        result = await self._caller.call(me)
        row = next(iter(rows_of(result)), {}) if result.ok else {}
        keys = ("id",) if name_words(names[0])[-1] == "id" else ("login", "username", "name")
        return next(({names[0]: str(row[key])} for key in keys if row.get(key)), {})


def _names_a_person(parameter: str) -> bool:
    return bool(_PERSON & set(name_words(parameter)[:1]))


def _fit(text: str, binding: Binding) -> float:
    """How well an operation fits the question, from 0 to 1, by what its binding lacks or ignores."""
    operation, words = binding.operation, re.findall(r"[^\W\d_]+", text.lower())
    literals = [part for part in operation.literals if part.lower() != "search"]
    # A thing is named by its own name, as acme/site names a repository and "I" a user.
    is_one_thing = len(literals) == 1 and (operation.path.endswith("}") or is_own(operation)) and not binding.missing
    unnamed = [noun for noun in stems(" ".join(literals[-1:])) if not any(alike(word, [noun]) for word in words)]
    is_personal, fills_me = read_question(text).is_personal, any(map(_names_a_person, binding.missing))
    counts = {
        "missing": len(binding.missing),
        "word": len(binding.unused) - binding.unused_values,
        "value": binding.unused_values,
        "noun": 0 if is_one_thing else len(unnamed),
        "whose": not (is_own(operation) or fills_me or binding.arguments) if is_personal else is_own(operation),
    }
    return math.prod(_ODDS[name] ** count for name, count in counts.items())


def _chosen(reply: str, choices: Sequence[str]) -> int | None:
    """The choice that a reply names: by its words, by its number, or by words that only that choice has."""
    reply = reply.strip().rstrip(".").lower()
    for at, choice in enumerate(choices):
        if reply in (choice.rstrip(".").lower(), str(at + 1)):
            return at
    shared = [len(stems(reply) & stems(choice)) for choice in choices]
    return shared.index(max(shared)) if max(shared) and shared.count(max(shared)) == 1 else None
