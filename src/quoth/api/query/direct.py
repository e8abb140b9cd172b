"""Live data with no model: the operation whose query accounts for the whole question, and that query's result."""

import asyncio
import dataclasses
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from quoth.answers.templates import said
from quoth.api.catalog import Catalog
from quoth.api.client.arguments import settable
from quoth.api.client.caller import Caller
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.binding import missing_from, read_arguments, read_reply, takes_id
from quoth.api.query.lookups import Lookups
from quoth.api.query.model import QueryError
from quoth.api.query.reading.reader import Reading, read_query
from quoth.api.query.reading.subject import Subject, meaning, spelling
from quoth.api.query.reading.words import Word, alike, split
from quoth.api.query.rows import rows_of, stems
from quoth.api.query.runner import run_query
from quoth.api.query.tables import LEAD, ResultRenderer
from quoth.api.routing.chains import is_own
from quoth.api.routing.question import read_question
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import FieldChoice, MissingArgument, ModelQuestion, OperationChoice, Pending
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.language.tokens import name_words
from quoth.markup.blocks import plain
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn

CHOICES = 4
MOST_CHOICES = 12
MOST_PROBES = 3
"""How many operations may be fetched in order to look a question's values up."""
MOST_STRANGE = 3
"""How many unknown words a message may have and still be looked up, if it did not seem to ask for data."""
_ODDS = {"field": 0.7, "missing": 0.2, "word": 0.2, "value": 0.3, "noun": 0.25, "subject": 0.1, "whose": 0.15}
"""What is left of an operation's chance for each parameter it lacks, each word it can't place, and so on."""
_PERSON = {"owner", "user", "username", "login"}
_MINE = re.compile(r"\b(?:my|mine|(?:am|do|did|have|was) i|(?:to|by) me|i(?: have|'ve| own| made))\b", re.IGNORECASE)
_ANY_PATH = re.compile(r"api|rest|v\d.*|search|list|all", re.IGNORECASE)


def fields_of(catalog: Catalog, operation: Operation) -> dict[str, Field]:
    return settable(operation, catalog.access[operation.api].api)


def whoami(catalog: Catalog, api: str) -> Operation | None:
    """The read that gives the authenticated user."""
    own = (each for each in catalog.operations if each.api == api and is_own(each) and catalog.can_call(each))
    whole = re.compile(r"/(?:me|self|user|myself|whoami|current[-_]?user)/?$", re.IGNORECASE)
    return next((each for each in own if whole.search(each.path) and "{" not in each.path), None)


def ask_for(
    operation: Operation,
    name: str,
    field: Field,
    strings: Strings,
    question: str,
    bound: Mapping[str, str] | None = None,
) -> Pending:
    """Asks the reader for a parameter. With nothing `bound` so far, it is the model that asks."""
    label = " ".join(name_words(field.name))
    about = "".join(sentences(plain(field.description[:300]))[:1]).rstrip(".")[:100]
    is_new = about and about.lower() != label
    text = strings("live.which_described" if is_new else "live.which_value", name=label, description=about)
    choices = [str(choice) for choice in field.schema.get("enum", [])]
    asked = ModelQuestion(question=question, api=operation.api, operation=operation.key, parameter=name)
    data = MissingArgument(**dict(asked), arguments=dict(bound), unused=[]) if bound is not None else asked
    return Pending(data, text, choices if len(choices) <= MOST_CHOICES else [], operation.title)


@dataclass(frozen=True)
class _Candidate:
    """An operation, and the question as it reads for that one."""

    subject: Subject
    question: str
    earlier: str = ""
    given: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Required values that are not the question's own words."""
    spoken_for: str = ""
    """A name in the question that one of those values stands for."""
    settled: Mapping[str, str] = dataclasses.field(default_factory=dict)
    score: float = 1.0

    @property
    def operation(self) -> Operation:
        return self.subject.operation

    @property
    def text(self) -> str:
        return f"{self.earlier} {self.question}".strip()

    @cached_property
    def arguments(self) -> dict[str, str]:
        fields = self.subject.parameters
        said = (read_arguments(text, self.operation, fields).arguments for text in (self.earlier, self.question))
        return {name: value for each in (*said, self.given) for name, value in each.items()}

    @property
    def missing(self) -> list[str]:
        return missing_from(self.subject.parameters, self.arguments)

    @cached_property
    def reading(self) -> Reading:
        reading = self._read(self.question)
        reading = reading.after(self._read(self.earlier)) if self.earlier else reading
        # An operation that gives some of the things, or other people's, doesn't answer for all, or for the reader's.
        is_whose = is_own(self.operation) or any(map(_names_a_person, [*self.arguments, *self.missing]))
        mine = None if is_whose else _MINE.search(self.text)
        is_narrower = bool(self._unnamed[-1:] == self._literals[-1:] and self._literals[1:]) or (
            is_own(self.operation) and not read_question(self.text).is_personal
        )
        return replace(
            reading,
            left_over=[*reading.left_over, *([Word(mine[0])] if mine else [])],
            names_subject=reading.names_subject and not is_narrower,
        )

    def _read(self, text: str) -> Reading:
        used = set(read_arguments(text, self.operation, self.subject.parameters).used)
        spoken = set(spelling(" ".join([self.spoken_for, *self.given.values()])).split())
        used |= {at for at, word in enumerate(split(text)) if spoken.issuperset(spelling(word.text).split() or [""])}
        return read_query(text, self.subject, used, self.settled)

    @cached_property
    def _literals(self) -> list[str]:
        return [part for part in self.operation.literals if not _ANY_PATH.fullmatch(part)]

    @cached_property
    def _unnamed(self) -> list[str]:
        """The parts of the path that the question names neither by a word nor by a value."""
        words, path = split(self.text), self.operation.path
        is_mine = is_own(self.operation) and read_question(self.text).is_personal
        return [
            part
            for part in self._literals[is_mine:]
            if f"{part}/{{" not in path or self.missing or part == self._literals[-1]
            if not any(
                meaning(own) == meaning(w.lower) or alike(w.lower, stems(own))
                for own in name_words(part)
                for w in words
            )
        ]

    @cached_property
    def odds(self) -> float:
        """How likely it is to be meant: by the route's score, and by what it lacks or can't place."""
        values = sum(word.is_marked for word in self.reading.left_over)
        counts = {
            "missing": len(self.missing),
            "word": self.reading.strange,
            "field": len(self.reading.left_over) - values - self.reading.strange,
            "value": min(values, 2),
            "noun": len(self._unnamed),
            "subject": not self.reading.names_subject,
            "whose": bool(_MINE.search(self.text)) and not is_own(self.operation) and not self.arguments,
        }
        return math.sqrt(self.score + 0.002) * math.prod(_ODDS[name] ** count for name, count in counts.items())


@dataclass(frozen=True)
class DirectQuery:
    """Answers one turn from live data, with no chat model."""

    _turn: Turn
    _catalog: Catalog
    _caller: Caller
    _renderer: ResultRenderer
    _strings: Strings
    _offered: Collection[Operation]

    @cached_property
    def _lookups(self) -> Lookups:
        offered = sorted(self._offered, key=lambda each: (len(each.path), each.path))
        return Lookups(self._catalog, self._caller, offered)

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        ranked = await asyncio.to_thread(self._ranked, asked)
        whole = [each for each in ranked if each.reading.is_whole]
        if not whole and asked.docs < DocsCoverage.COVER and (several := _side_by_side(ranked)):
            return self._which_operation(several, [word.text for each in several for word in each.reading.left_over])
        if not whole or whole[0].missing:
            ranked = await self._looked_up(ranked, asked)
            whole = [each for each in ranked if each.reading.is_whole]
        whole = [each for each in whole if not each.missing] or (whole if asked.docs < DocsCoverage.COVER else [])
        # The thing's own address says more than a condition on the list of all.
        most = max((len(each.arguments) for each in whole), default=0)
        whole = [each for each in whole if len(each.arguments) == most]
        if len(close := [each for each in whole if each.odds * LEAD >= whole[0].odds][:CHOICES]) > 1:
            return None if asked.docs >= DocsCoverage.COVER else self._which_operation(close)
        if whole:
            return await self._finish(whole[0])
        best = next((each for each in ranked if each.subject.has_data and each.odds * LEAD > ranked[0].odds), ranked[0])
        is_meant = best.reading.names_subject and (asked.route.matched or best.subject.has_data)
        if asked.docs >= DocsCoverage.COVER or (asked.docs and not (is_meant and asked.route.matched)):
            return None
        if not is_meant:
            return self._renderer.closest("live.no_match", asked.route.operations, "no_operation")
        return await self._finish(best)

    async def answer_if_whole(self, asked: ApiQuestion) -> Answer | Pending | None:
        """Answers only a question that has a condition, a figure or an order, and no word that can't be placed."""
        ranked = await asyncio.to_thread(self._ranked, asked)
        for each in [each for each in ranked if each.reading.names_subject and not each.missing][:1]:
            left = each.reading.left_over
            is_hopeful = (
                each.reading.has_parts or any(w.is_capitalised for w in left) or (left and not each.reading.strange)
            )
            if is_hopeful and each.reading.strange <= MOST_STRANGE:
                each = each if each.reading.is_whole else await self._with_data(each)
                if each.reading.has_parts and not each.reading.left_over:
                    return await self._finish(each)
        return None

    async def resume(
        self, asked: OperationChoice | MissingArgument | FieldChoice, choices: Sequence[str], reply: str
    ) -> Answer | Pending:
        settled: dict[str, str] = {}
        spoken_for = ""
        if isinstance(asked, MissingArgument):
            api, key, arguments = asked.api, asked.operation, asked.arguments
        elif (at := _chosen(reply, choices)) is None:
            return self._not_understood()
        elif isinstance(asked, FieldChoice):
            api, key, arguments = asked.api, asked.operation, asked.arguments
            settled = asked.settled | {asked.words: choices[at]}
        else:
            api, key, arguments, others = asked.options[at]
            spoken_for = " ".join(w for w in others if _is_a_thing(w, asked) and not alike(w.lower(), stems(key)))
        if not (operation := self._catalog.find(key, api)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=key), "no_operation")
        fields = fields_of(self._catalog, operation)
        if isinstance(asked, MissingArgument):
            unset = {name: each for name, each in fields.items() if name not in arguments}
            if not (given := read_reply(reply, operation, unset, asked.parameter)):
                return self._not_understood()
            arguments = arguments | given
        return await self._finish(
            _Candidate(Subject(operation, fields), asked.question, "", arguments, spoken_for, settled)
        )

    def _not_understood(self) -> Answer:
        return said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    def _ranked(self, asked: ApiQuestion) -> list[_Candidate]:
        candidates = [
            _Candidate(Subject(each, fields_of(self._catalog, each)), self._turn.question, asked.earlier, score=score)
            for each, score in zip(asked.route.operations, asked.route.scores, strict=True)
        ]
        return sorted(candidates, key=lambda each: -each.odds)

    async def _looked_up(self, ranked: Sequence[_Candidate], asked: ApiQuestion) -> list[_Candidate]:
        """The candidates, ranked again once the likeliest have been read against their data."""

        def is_worth_it(each: _Candidate) -> bool:
            names = [word.is_marked for word in each.reading.left_over]
            if asked.docs >= DocsCoverage.COVER and names.count(False) > each.reading.names_subject:
                return False
            is_outdone = each.reading.strange and any(other.reading.is_whole for other in ranked)
            return each.subject.is_list and not is_outdone and (each.reading.names_subject or any(names))

        found = list(ranked)
        likely = [at for at, each in enumerate(found) if is_worth_it(each) and (not each.missing or _is_named(each))]
        for at in likely[:MOST_PROBES]:
            found[at] = await self._with_data(found[at])
            if found[at].reading.names_subject and not (found[at].reading.left_over or found[at].missing):
                break
        return sorted(found, key=lambda each: -each.odds)

    async def _with_data(self, candidate: _Candidate) -> _Candidate:
        """The candidate as read against its rows and, if words are still left, the names of related things."""
        operation = candidate.operation
        self._turn.report.status("fetch", self._strings("live.fetching"))
        if _is_named(candidate) and (
            named := await self._lookups.id_named(candidate.missing[0], operation, candidate.text)
        ):
            candidate = replace(
                candidate, given={**candidate.given, candidate.missing[0]: named[1]}, spoken_for=named[0]
            )
        result = None if candidate.missing else await self._lookups.everything(operation, candidate.arguments)
        if not (result and result.ok):
            return candidate
        subject = Subject(operation, candidate.subject.parameters, result.rows, is_list=not result.is_record)
        candidate = replace(candidate, subject=subject)
        reading = await asyncio.to_thread(lambda: candidate.reading)
        if subject.is_list and (any(word.is_marked for word in reading.left_over) or len(reading.left_over) > 1):
            await self._lookups.add_names(subject)
            return replace(candidate)
        return candidate

    def _which_operation(self, close: Sequence[_Candidate], others: Sequence[str] = ()) -> Pending:
        labels = [each.operation.title[:80] for each in close]
        if len(set(labels)) < len(labels):
            labels = [f"{each.operation.key} ({each.operation.api})" for each in close]
        options = [(each.operation.api, each.operation.key, each.arguments, list(others)) for each in close]
        choice = OperationChoice(question=close[0].text, options=options)
        return Pending(choice, self._strings("live.which_operation"), labels, self._turn.question[:200])

    async def _finish(self, candidate: _Candidate) -> Answer | Pending:
        """Asks for what is missing or doubtful, and runs the query only if no word is left over."""
        operation, text = candidate.operation, candidate.text
        if _MINE.search(text):
            user = await self._user_argument(operation, candidate.missing)
            candidate = replace(candidate, given={**user, **candidate.given})
        if _is_named(candidate):
            candidate = await self._with_data(candidate)
        if _is_named(candidate):
            return await self._unplaced(candidate)
        if missing := candidate.missing:
            parameter = candidate.subject.parameters[missing[0]]
            return ask_for(operation, missing[0], parameter, self._strings, text, candidate.arguments)
        if not candidate.subject.has_data and (candidate.reading.needs_data or not candidate.reading.is_whole):
            candidate = await self._with_data(candidate)
        reading = candidate.reading
        if doubt := next((each for each in reading.doubts if len(each.fields) <= MOST_CHOICES), None):
            choice = FieldChoice(
                question=text,
                api=operation.api,
                operation=operation.key,
                arguments=candidate.arguments,
                words=doubt.words,
                settled=dict(candidate.settled),
            )
            asked = self._strings("live.which_field", words=doubt.words[:80])
            return Pending(choice, asked, list(doubt.fields), operation.title)
        if reading.left_over or reading.doubts:
            return await self._unplaced(candidate)
        self._turn.report.status("fetch", self._strings("live.fetching"))
        try:
            query = reading.query.model_copy(update={"path": candidate.arguments})
            result = await run_query(query, self._catalog, self._caller)
        except QueryError as error:
            return said(Outcome.DECLINED, error.said(self._strings), "not_understood")
        named = await self._lookups.with_names(result)
        # A record is shown as it came, so the names go under it.
        pairs = zip(result.rows, named.rows, strict=True) if result.is_record else ()
        notes = [f"{name}: {new[name]}" for old, new in pairs for name in old if old[name] != new[name]]
        return self._renderer.query_answer(named, stems(text), notes)

    async def _unplaced(self, candidate: _Candidate) -> Answer:
        """Names the words that could not be placed, or the failure that kept them from being looked up."""
        if not (candidate.subject.has_data or candidate.missing):
            result = await self._lookups.everything(candidate.operation, candidate.arguments)
            if result and not result.ok:
                return self._renderer.query_answer(result)
        words = [word.text for word in candidate.reading.left_over] + [each.words for each in candidate.reading.doubts]
        fields = [each.name for each in candidate.subject.attributes if "." not in each.name][: 2 * MOST_CHOICES]
        parts = [self._strings("live.unplaced", words=", ".join(dict.fromkeys(words))[:200])]
        parts += [self._strings("live.known_fields", fields=", ".join(fields))] if fields else []
        return said(Outcome.DECLINED, " ".join(parts), "not_understood")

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


def _side_by_side(ranked: Sequence[_Candidate]) -> list[_Candidate]:
    """The two lists of "the orders and customers", if that is all that the question asks."""
    named = [each for each in ranked if each.reading.names_subject and not (each.missing or each.reading.has_parts)][:2]
    left = [word.lower for each in named for word in each.reading.left_over]
    if len(named) < 2 or len(left) != 2:
        return []
    return named if any(f"{a} and {b}" in named[0].text.lower() for a, b in (left, left[::-1])) else []


def _is_a_thing(word: str, asked: OperationChoice) -> bool:
    """Whether a word names one of the operations that were offered, and so is settled by the choice."""
    return any(alike(word.lower(), stems(key)) for _, key, *_ in asked.options)


def _is_named(candidate: _Candidate) -> bool:
    """Whether all that a candidate lacks is one id, for which the question may give a name."""
    missing = [candidate.subject.parameters[name] for name in candidate.missing]
    return len(missing) == 1 and takes_id(missing[0]) and any(w.is_capitalised for w in candidate.reading.left_over)


def _chosen(reply: str, choices: Sequence[str]) -> int | None:
    """The choice that a reply names: by its words, by its number, or by words that only that choice has."""
    reply = reply.strip().rstrip(".").lower()
    for at, choice in enumerate(choices):
        if reply in (choice.rstrip(".").lower(), str(at + 1)):
            return at
    shared = [len(stems(reply) & stems(choice)) for choice in choices]
    return shared.index(max(shared)) if max(shared) and shared.count(max(shared)) == 1 else None
