"""Live data with no model: the operation whose query accounts for the whole question, and that query's result."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from quoth.answers.templates import make_answer, said
from quoth.api.catalog import Catalog
from quoth.api.client.arguments import settable
from quoth.api.client.caller import Caller
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.binding import read_reply
from quoth.api.query.candidates import MINE, Candidate, lacks_only_an_id, names_a_person, side_by_side
from quoth.api.query.lookups import Lookups
from quoth.api.query.model import Query, QueryError
from quoth.api.query.reading.attribute import meaning
from quoth.api.query.reading.outline import ApiOutline
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.words import alike, split
from quoth.api.query.rows import rows_of, stems
from quoth.api.query.runner import run_query
from quoth.api.query.showing import show
from quoth.api.query.tables import LEAD, ResultRenderer
from quoth.api.routing.chains import is_own
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import FieldChoice, MissingArgument, ModelQuestion, OperationChoice, Pending
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.language.tokens import name_words
from quoth.markup.blocks import plain
from quoth.markup.html import escape
from quoth.sources.api import Field, Operation
from quoth.understand.turn import Turn

CHOICES = 4
MOST_CHOICES = 12
NO_SUCH_THING = (400, 404, 422)
MOST_PROBES = 5
"""How many operations may be fetched in order to look a question's values up."""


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
        return Lookups(self._catalog, self._caller, offered, self._outline)

    @cached_property
    def _outline(self) -> ApiOutline:
        return ApiOutline.of(self._offered)

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        ranked = await asyncio.to_thread(self._ranked, asked)
        whole = [each for each in ranked if each.reading.is_whole]
        if not whole and asked.docs < DocsCoverage.COVER and (several := side_by_side(ranked)):
            return self._which_operation(several, [word.text for each in several for word in each.reading.left_over])
        if not whole or whole[0].missing or whole[0].is_guess:
            ranked = await self._looked_up(ranked, asked)
            is_found = ranked[0].subject.has_data and ranked[0].reading.names_subject
            whole = [each for each in ranked if each.reading.is_whole and not (is_found and each.is_absent)]
        whole = [each for each in whole if not each.missing] or (whole if asked.docs < DocsCoverage.COVER else [])
        # The thing's own address says more than a condition on the list of all.
        most = max((len(each.arguments) for each in whole), default=0)
        whole = [each for each in whole if len(each.arguments) == most]
        if len(close := [each for each in whole if each.odds * LEAD >= whole[0].odds][:CHOICES]) > 1:
            return None if asked.docs >= DocsCoverage.COVER else self._which_operation(close)
        if whole:
            return await self._finish(whole[0])
        best = next((each for each in ranked if each.subject.has_data and each.odds * LEAD > ranked[0].odds), ranked[0])
        records = (
            each for each in ranked if each.arguments and not (each.missing or each.subject.is_list or each.is_absent)
        )
        best = next((each for each in records if each.odds * LEAD**2 > best.odds), best)
        if best.missing and not best.subject.is_list:
            # With no id to go by, the list of the same things knows more than a request for one would.
            lists = (each for each in ranked if each.subject.has_data and each.subject.is_list)
            lists = (each for each in lists if each.reading.names_subject or not lacks_only_an_id(best))
            best = next((each for each in lists if each.subject.nouns[:1] == best.subject.nouns[:1]), best)
        is_meant = best.reading.names_subject and (asked.route.matched or best.subject.has_data or best.has_own_code)
        if asked.docs >= DocsCoverage.COVER or (asked.docs and not (is_meant and asked.route.matched)):
            return None
        if not is_meant:
            return self._renderer.closest("live.no_match", asked.route.operations, "no_operation")
        return await self._finish(best)

    async def answer_if_whole(self, asked: ApiQuestion) -> Answer | Pending | None:
        """Answers only a question that has a condition, a figure or an order, and no word that can't be placed."""
        ranked = await asyncio.to_thread(self._ranked, asked)
        hopeful = [each for each in ranked if not each.missing and each.is_hopeful and not each.is_guess]
        for each in hopeful[:MOST_PROBES]:
            read = each if each.reading.is_whole else await self._with_data(each)
            if read.reading.has_parts and read.reading.names_subject and not read.reading.left_over:
                return await self._finish(read)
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
        candidate = self._candidate(operation, asked.question)
        return await self._finish(replace(candidate, given=arguments, spoken_for=spoken_for, settled=settled))

    def _not_understood(self) -> Answer:
        return said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    def _candidate(self, operation: Operation, question: str) -> Candidate:
        has_users = bool(MINE.search(question) and whoami(self._catalog, operation.api))
        subject = Subject(operation, fields_of(self._catalog, operation), outline=self._outline)
        return Candidate(subject, question, has_users=has_users)

    def _ranked(self, asked: ApiQuestion) -> list[Candidate]:
        candidates = [
            replace(self._candidate(each, self._turn.question), earlier=asked.earlier, score=score)
            for each, score in zip(asked.route.operations, asked.route.scores, strict=True)
        ]
        return sorted(candidates, key=lambda each: -each.odds)

    async def _looked_up(self, ranked: Sequence[Candidate], asked: ApiQuestion) -> list[Candidate]:
        """The candidates, ranked again once the likeliest have been read against their data."""

        def is_worth_it(each: Candidate) -> bool:
            names = [word.is_marked for word in each.reading.left_over]
            if asked.docs >= DocsCoverage.COVER and names.count(False) > each.reading.names_subject:
                return False
            names_a_field = not asked.docs and len(each.reading.unplaced) > each.reading.strange
            rivals = (other for other in ranked if other.reading.is_whole and not other.is_guess)
            is_outdone = not all(names) and any(
                other.odds > each.odds or not each.reading.has_parts for other in rivals
            )
            return each.is_guess or (
                each.subject.is_list
                and not is_outdone
                and (each.reading.names_subject or any(names) or each.reading.has_parts or names_a_field)
            )

        found = list(ranked)
        likely = [
            at for at, each in enumerate(found) if is_worth_it(each) and (not each.missing or lacks_only_an_id(each))
        ]
        for at in likely[:MOST_PROBES]:
            found[at] = await self._with_data(found[at])
            read = found[at].reading
            if found[at].subject.has_data and read.names_subject and not (read.left_over or found[at].missing):
                break
        # A word that the API doesn't know as an id may have been no id at all.
        found = [each for each in found if not each.is_absent or each.has_an_id] or found
        return sorted(found, key=lambda each: -each.odds)

    async def _with_data(self, candidate: Candidate) -> Candidate:
        """The candidate as read against its rows and, if words are still left, the names of related things."""
        operation = candidate.operation
        self._turn.report.status("fetch", self._strings("live.fetching"))
        if lacks_only_an_id(candidate) and (
            named := await self._lookups.id_named(candidate.missing[0], operation, candidate.text)
        ):
            candidate = replace(
                candidate, given={**candidate.given, candidate.missing[0]: named[1]}, spoken_for=named[0]
            )
        result = None if candidate.missing else await self._lookups.everything(operation, candidate.arguments)
        if not (result and result.ok):
            return replace(candidate, is_absent=bool(result and result.calls[-1].status in NO_SUCH_THING))
        subject = Subject(operation, candidate.subject.parameters, result.rows, not result.is_record, self._outline)
        candidate = replace(candidate, subject=subject)
        lookups = self._lookups
        add_counts = partial(lookups.add_counts, words={meaning(word.lower) for word in split(candidate.text)})
        for widen in (lookups.add_names, lookups.add_fields, add_counts) if subject.is_list else ():
            if not (await asyncio.to_thread(getattr, candidate, "reading")).left_over:
                break
            await widen(subject)
            candidate = replace(candidate)
        return candidate

    def _which_operation(self, close: Sequence[Candidate], others: Sequence[str] = ()) -> Pending:
        labels = [each.operation.title[:80] for each in close]
        if len(set(labels)) < len(labels):
            labels = [f"{each.operation.key} ({each.operation.api})" for each in close]
        options = [(each.operation.api, each.operation.key, each.arguments, list(others)) for each in close]
        choice = OperationChoice(question=close[0].text, options=options)
        return Pending(choice, self._strings("live.which_operation"), labels, self._turn.question[:200])

    async def _finish(self, candidate: Candidate) -> Answer | Pending:
        """Asks for what is missing or doubtful, and runs the query only if no word is left over."""
        operation, text = candidate.operation, candidate.text
        if MINE.search(text):
            user = await self._user_argument(operation, candidate.missing)
            candidate = replace(candidate, given={**user, **candidate.given})
        if lacks_only_an_id(candidate):
            candidate = await self._with_data(candidate)
        if lacks_only_an_id(candidate):
            return await self._unplaced(candidate)
        if missing := candidate.missing:
            parameter = candidate.subject.parameters[missing[0]]
            return ask_for(operation, missing[0], parameter, self._strings, text, candidate.arguments)
        if not candidate.subject.has_data and (candidate.reading.needs_data or not candidate.reading.is_whole):
            candidate = await self._with_data(candidate)
        reading = candidate.reading
        doubt = next((each for each in reading.doubts if len(each.fields) <= MOST_CHOICES), None)
        # No choice is asked for if the question would be declined after it.
        if doubt and reading.strange <= len(reading.doubts):
            choice = FieldChoice(
                question=text,
                api=operation.api,
                operation=operation.key,
                arguments=candidate.arguments,
                words=doubt.words,
                settled=dict(candidate.settled),
            )
            asked = self._strings(
                "live.which_meaning" if doubt.is_value else "live.which_field", words=doubt.words[:80]
            )
            return Pending(choice, asked, list(doubt.fields), operation.title)
        if reading.left_over or reading.doubts:
            return await self._unplaced(candidate)
        return await self._run(reading.query.model_copy(update={"path": candidate.arguments}), candidate)

    async def _run(self, query: Query, candidate: Candidate) -> Answer:
        self._turn.report.status("fetch", self._strings("live.fetching"))
        try:
            joins = {each.name: each for each in map(candidate.subject.joins.get, query.named_fields) if each}
            result = await run_query(query, self._catalog, self._caller, list(joins.values()))
        except QueryError as error:
            return said(Outcome.DECLINED, error.said(self._strings), "not_understood")
        named = await self._lookups.with_names(result, candidate.subject)
        return show(named, candidate, self._renderer, self._strings)

    async def _unplaced(self, candidate: Candidate) -> Answer:
        """Names the words that could not be placed, or the failure that kept them from being looked up."""
        result = None if candidate.missing else await self._lookups.everything(candidate.operation, candidate.arguments)
        if result and not result.ok:
            return self._renderer.query_answer(result)
        left = candidate.reading.left_over
        words = [word.text for word in left] + [each.words for each in candidate.reading.doubts]
        if result and (result.is_record or candidate.reading.names_one) and self._is_about_the_record(candidate):
            related = [each.name for each in candidate.subject.attributes if each.refers]
            query = candidate.reading.query
            query = query.model_copy(update={"fields": query.fields or tuple(related[:3]), "path": candidate.arguments})
            answer = await self._run(query, candidate)
            lead = escape(self._strings("live.unplaced_in_record", words=", ".join(words)[:200]))
            return make_answer(answer.outcome, f"{lead}\n\n{answer.text}", sources=answer.sources, partial=True)
        names = [word.text for word in left if word.is_capitalised]
        if result and result.complete and names and not candidate.reading.strange:
            text = self._strings("live.not_found", words=" ".join(names)[:200], rows=candidate.subject.noun)
            return said(Outcome.DECLINED, text, "not_understood")
        fields = [each.name for each in candidate.subject.attributes if "." not in each.name][: 2 * MOST_CHOICES]
        parts = [self._strings("live.unplaced", words=", ".join(dict.fromkeys(words))[:200])]
        parts += [self._strings("live.known_fields", fields=", ".join(fields))] if fields else []
        return said(Outcome.DECLINED, " ".join(parts), "not_understood")

    def _is_about_the_record(self, candidate: Candidate) -> bool:
        """Whether the unplaced words may only be asking for a field: they name no value, figure or other thing."""
        left = candidate.reading.left_over
        is_counted = candidate.subject.is_list and any(word.lower in ("many", "much") for word in left)
        is_other = any(word.stem in self._outline.things or word.is_plural for word in left)
        return len(left) == candidate.reading.strange and not (is_counted or is_other or candidate.reading.doubts)

    async def _user_argument(self, operation: Operation, missing: Sequence[str]) -> dict[str, str]:
        """The asking user as an argument, for "my" where a missing parameter names a user."""
        names = [name for name in missing if names_a_person(name)]
        if not names or not (me := whoami(self._catalog, operation.api)):
            return {}
        result = await self._caller.call(me)
        row = next(iter(rows_of(result)), {}) if result.ok else {}
        keys = ("id",) if name_words(names[0])[-1] == "id" else ("login", "username", "name")
        return next(({names[0]: str(row[key])} for key in keys if row.get(key)), {})


def _is_a_thing(word: str, asked: OperationChoice) -> bool:
    """Whether a word names one of the operations that were offered, and so is settled by the choice."""
    return any(alike(word.lower(), stems(key)) for _, key, *_ in asked.options)


def _chosen(reply: str, choices: Sequence[str]) -> int | None:
    """The choice that a reply names: by its words, by its number, or by words that only that choice has."""
    reply = reply.strip().rstrip(".").lower()
    for at, choice in enumerate(choices):
        if reply in (choice.rstrip(".").lower(), str(at + 1)):
            return at
    shared = [len(stems(reply) & stems(choice)) for choice in choices]
    return shared.index(max(shared)) if max(shared) and shared.count(max(shared)) == 1 else None
