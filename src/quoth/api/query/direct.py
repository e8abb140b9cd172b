"""Live data with no model: chooses the operation whose query accounts for the whole question."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from quoth.answers.templates import said
from quoth.api.catalog import Catalog
from quoth.api.client.caller import Caller
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.asking import ask_which_operation, chosen
from quoth.api.query.binding import read_reply
from quoth.api.query.candidates import MINE, Candidate, lacks_only_an_id, side_by_side
from quoth.api.query.finishing import QueryFinisher
from quoth.api.query.lookups import Lookups
from quoth.api.query.reading.outline import ApiOutline
from quoth.api.query.reading.subject import Subject
from quoth.api.query.reading.words import alike
from quoth.api.query.rows import stems
from quoth.api.query.tables import LEAD, ResultRenderer
from quoth.core.answer import Answer, Outcome
from quoth.core.pending import FieldChoice, MissingArgument, OperationChoice, Pending
from quoth.core.strings import Strings
from quoth.sources.api import Operation
from quoth.understand.turn import Turn

CHOICES = 4
MOST_PROBES = 5
"""How many operations may be fetched in order to look a question's values up."""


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
    def _finisher(self) -> QueryFinisher:
        offered = sorted(self._offered, key=lambda each: (len(each.path), each.path))
        lookups = Lookups(self._catalog, self._caller, offered, self._outline)
        return QueryFinisher(lookups, self._renderer, self._strings, self._turn.report)

    @cached_property
    def _outline(self) -> ApiOutline:
        return ApiOutline.of(self._offered)

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        """Answers by the operation that reads the question best. None if the docs should answer."""
        ranked = await asyncio.to_thread(self._ranked, asked)
        whole = [each for each in ranked if each.reading.is_whole]
        if not whole and asked.docs < DocsCoverage.COVER and (several := side_by_side(ranked)):
            others = [word.text for each in several for word in each.reading.left_over]
            return ask_which_operation(several, self._turn.question, self._strings, others)
        if not whole or whole[0].missing or whole[0].is_guess:
            ranked = await self._looked_up(ranked, asked)
            is_found = ranked[0].subject.has_data and ranked[0].reading.names_subject
            whole = [each for each in ranked if each.reading.is_whole and not (is_found and each.is_absent)]
        whole = [each for each in whole if not each.missing] or (whole if asked.docs < DocsCoverage.COVER else [])
        # The thing's own address says more than a condition on the list of all.
        most = max((len(each.arguments) for each in whole), default=0)
        whole = [each for each in whole if len(each.arguments) == most]
        if len(close := [each for each in whole if each.odds * LEAD >= whole[0].odds][:CHOICES]) > 1:
            is_covered = asked.docs >= DocsCoverage.COVER
            return None if is_covered else ask_which_operation(close, self._turn.question, self._strings)
        if whole:
            return await self._finisher.finish(whole[0])
        best = _closest(ranked)
        is_meant = best.reading.names_subject and (asked.route.matched or best.subject.has_data or best.has_own_code)
        if asked.docs >= DocsCoverage.COVER or (asked.docs and not (is_meant and asked.route.matched)):
            return None
        if not is_meant:
            return self._renderer.closest("live.no_match", asked.route.operations, "no_operation")
        return await self._finisher.finish(best)

    async def answer_if_whole(self, asked: ApiQuestion) -> Answer | Pending | None:
        """Answers only a question that has a condition, a figure or an order, and no word that can't be placed."""
        ranked = await asyncio.to_thread(self._ranked, asked)
        hopeful = [each for each in ranked if not each.missing and each.is_hopeful and not each.is_guess]
        for each in hopeful[:MOST_PROBES]:
            read = each if each.reading.is_whole else await self._finisher.with_data(each)
            if read.reading.has_parts and read.reading.names_subject and not read.reading.left_over:
                return await self._finisher.finish(read)
        return None

    async def resume(
        self, asked: OperationChoice | MissingArgument | FieldChoice, choices: Sequence[str], reply: str
    ) -> Answer | Pending:
        """Goes on with the operation, the value or the meaning that a reply gives."""
        settled: dict[str, str] = {}
        spoken_for = ""
        if isinstance(asked, MissingArgument):
            api, key, arguments = asked.api, asked.operation, asked.arguments
        elif (at := chosen(reply, choices)) is None:
            return self._not_understood()
        elif isinstance(asked, FieldChoice):
            api, key, arguments = asked.api, asked.operation, asked.arguments
            settled = asked.settled | {asked.words: choices[at]}
        else:
            api, key, arguments, others = asked.options[at]
            spoken_for = " ".join(w for w in others if _is_a_thing(w, asked) and not alike(w.lower(), stems(key)))
        if not (operation := self._catalog.find(key, api)):
            return said(Outcome.DECLINED, self._strings("live.unknown_operation", name=key), "no_operation")
        fields = self._catalog.parameters(operation)
        if isinstance(asked, MissingArgument):
            unset = {name: each for name, each in fields.items() if name not in arguments}
            if not (given := read_reply(reply, operation, unset, asked.parameter)):
                return self._not_understood()
            arguments = arguments | given
        candidate = self._candidate(operation, asked.question)
        return await self._finisher.finish(replace(candidate, given=arguments, spoken_for=spoken_for, settled=settled))

    def _not_understood(self) -> Answer:
        return said(Outcome.DECLINED, self._strings("live.not_understood"), "not_understood")

    def _candidate(self, operation: Operation, question: str) -> Candidate:
        has_users = bool(MINE.search(question) and self._catalog.whoami(operation.api))
        subject = Subject(operation, self._catalog.parameters(operation), outline=self._outline)
        return Candidate(subject, question, has_users=has_users)

    def _ranked(self, asked: ApiQuestion) -> list[Candidate]:
        """The route's operations as candidates, the likeliest first."""
        candidates = [
            replace(self._candidate(each, self._turn.question), earlier=asked.earlier, score=score)
            for each, score in zip(asked.route.operations, asked.route.scores, strict=True)
        ]
        return sorted(candidates, key=lambda each: -each.odds)

    async def _looked_up(self, ranked: Sequence[Candidate], asked: ApiQuestion) -> list[Candidate]:
        """The candidates, ranked again once the likeliest have been read against their data."""
        found = list(ranked)
        likely = [
            at
            for at, each in enumerate(found)
            if _is_worth_fetching(each, ranked, asked.docs) and (not each.missing or lacks_only_an_id(each))
        ]
        for at in likely[:MOST_PROBES]:
            found[at] = await self._finisher.with_data(found[at])
            read = found[at].reading
            if found[at].subject.has_data and read.names_subject and not (read.left_over or found[at].missing):
                break
        # A word that the API doesn't know as an id may have been no id at all.
        found = [each for each in found if not each.is_absent or each.has_an_id] or found
        return sorted(found, key=lambda each: -each.odds)


def _closest(ranked: Sequence[Candidate]) -> Candidate:
    """Of candidates that each leave something unplaced, the one that can best say what it lacks."""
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
    return best


def _is_worth_fetching(candidate: Candidate, ranked: Sequence[Candidate], docs: DocsCoverage) -> bool:
    """Whether its data may place a candidate's other words, or settle an id, and no rival has made that needless."""
    reading = candidate.reading
    values = sum(word.is_marked for word in reading.left_over)
    plain = len(reading.left_over) - values
    if docs >= DocsCoverage.COVER and plain > (1 if reading.names_subject else 0):
        return False
    names_a_field = not docs and len(reading.unplaced) > reading.strange
    has_a_lead = reading.names_subject or values > 0 or reading.has_parts or names_a_field
    rivals = (other for other in ranked if other.reading.is_whole and not other.is_guess)
    is_outdone = plain > 0 and any(other.odds > candidate.odds or not reading.has_parts for other in rivals)
    return candidate.is_guess or (candidate.subject.is_list and has_a_lead and not is_outdone)


def _is_a_thing(word: str, asked: OperationChoice) -> bool:
    """Whether a word names one of the operations that were offered, and so is settled by the choice."""
    return any(alike(word.lower(), stems(key)) for _, key, *_ in asked.options)
