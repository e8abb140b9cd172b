"""Takes one operation's reading of a question to its end: a result, a question back, or a decline."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from quoth.answers.templates import make_answer, said
from quoth.api.query.asking import MOST_CHOICES, ask_for, ask_which_meaning
from quoth.api.query.candidates import MINE, Candidate, lacks_only_an_id, names_a_person
from quoth.api.query.lookups import Lookups
from quoth.api.query.model import Query, QueryError
from quoth.api.query.reading.attribute import meaning
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.words import split
from quoth.api.query.rows import rows_of
from quoth.api.query.runner import run_query
from quoth.api.query.showing import show
from quoth.api.query.tables import ResultRenderer
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import Pending
from quoth.core.strings import Strings
from quoth.language.tokens import name_words
from quoth.markup.html import escape
from quoth.sources.api import Operation
from quoth.understand.turn import TurnReport

NO_SUCH_THING = (400, 404, 422)


@dataclass(frozen=True)
class QueryFinisher:
    """Reads a candidate against its data, and runs its query once every word is placed."""

    _lookups: Lookups
    _renderer: ResultRenderer
    _strings: Strings
    _report: TurnReport

    async def with_data(self, candidate: Candidate) -> Candidate:
        """The candidate as read against its rows and, if words are still left, the names of related things."""
        operation = candidate.operation
        self._report.status("fetch", self._strings("live.fetching"))
        if lacks_only_an_id(candidate):
            candidate = await self._with_id(candidate)
        result = None if candidate.missing else await self._lookups.everything(operation, candidate.arguments)
        if not (result and result.ok):
            return replace(candidate, is_absent=bool(result and result.calls[-1].status in NO_SUCH_THING))
        lookups = self._lookups
        subject = Subject(operation, candidate.subject.parameters, result.rows, not result.is_record, lookups.outline)
        candidate = replace(candidate, subject=subject)
        add_counts = partial(lookups.add_counts, words={meaning(word.lower) for word in split(candidate.text)})
        for widen in (lookups.add_names, lookups.add_fields, add_counts) if subject.is_list else ():
            if not (await asyncio.to_thread(getattr, candidate, "reading")).left_over:
                break
            await widen(subject)
            candidate = replace(candidate)  # A copy has no reading yet.
        return candidate

    async def _with_id(self, candidate: Candidate) -> Candidate:
        """The candidate with the id that it lacks, if the question names the thing."""
        parameter = candidate.missing[0]
        if not (found := await self._lookups.id_named(parameter, candidate.operation, candidate.text)):
            return candidate
        name, key = found
        return replace(candidate, given={**candidate.given, parameter: key}, spoken_for=name)

    async def finish(self, candidate: Candidate) -> Answer | Pending:
        """Asks for what is missing or doubtful, and runs the query only if no word is left over."""
        operation, text = candidate.operation, candidate.text
        if MINE.search(text):
            user = await self._user_argument(operation, candidate.missing)
            candidate = replace(candidate, given={**user, **candidate.given})
        if lacks_only_an_id(candidate):
            candidate = await self.with_data(candidate)
        if lacks_only_an_id(candidate):
            return await self._unplaced(candidate)
        if missing := candidate.missing:
            parameter = candidate.subject.parameters[missing[0]]
            return ask_for(operation, missing[0], parameter, self._strings, text, candidate.arguments)
        if not candidate.subject.has_data and (candidate.reading.needs_data or not candidate.reading.is_whole):
            candidate = await self.with_data(candidate)
        reading = candidate.reading
        doubt = next((each for each in reading.doubts if len(each.fields) <= MOST_CHOICES), None)
        # No choice is asked for if the question would be declined after it.
        if doubt and reading.strange <= len(reading.doubts):
            return ask_which_meaning(doubt, candidate, self._strings)
        if reading.left_over or reading.doubts:
            return await self._unplaced(candidate)
        return await self._run(reading.query.model_copy(update={"path": candidate.arguments}), candidate)

    async def _run(self, query: Query, candidate: Candidate) -> Answer:
        self._report.status("fetch", self._strings("live.fetching"))
        try:
            joins = {each.name: each for each in map(candidate.subject.joins.get, query.named_fields) if each}
            result = await run_query(query, self._lookups.catalog, self._lookups.caller, list(joins.values()))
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
        # A name may belong to a related thing whose names could not be looked up.
        knows_names = all(each.aliases for each in candidate.subject.attributes if each.refers)
        if result and result.complete and names and knows_names and not candidate.reading.strange:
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
        is_other = any(word.stem in self._lookups.outline.things or word.is_plural for word in left)
        is_counted |= candidate.subject.is_list and len(candidate.reading.query.conditions) > 1
        return len(left) == candidate.reading.strange and not (is_counted or is_other or candidate.reading.doubts)

    async def _user_argument(self, operation: Operation, missing: Sequence[str]) -> dict[str, str]:
        """The asking user as an argument, for "my" where a missing parameter names a user."""
        names = [name for name in missing if names_a_person(name)]
        if not names or not (me := self._lookups.catalog.whoami(operation.api)):
            return {}
        result = await self._lookups.caller.call(me)
        row = next(iter(rows_of(result)), {}) if result.ok else {}
        keys = ("id",) if name_words(names[0])[-1] == "id" else ("login", "username", "name")
        return next(({names[0]: str(row[key])} for key in keys if row.get(key)), {})
