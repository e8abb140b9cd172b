"""A model's answer from the docs: drafted, checked, rewritten once if need be, and shown or withdrawn."""

import asyncio
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from quoth.answers import templates
from quoth.answers.lookup import LookupResult
from quoth.answers.written.checker import CheckedDraft, DraftChecker, faults
from quoth.answers.written.citations import cited_html, source_of
from quoth.answers.written.drafting import Drafting
from quoth.checks.judges import Reviewer, plain_note
from quoth.checks.operations import is_operation
from quoth.config import Settings
from quoth.core.answer import Answer, CheckResult, Outcome
from quoth.core.deadlines import Overdue, run_within
from quoth.core.prompts import Prompts, as_data
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.gate.verdict import Action, Reason
from quoth.markup.html import escape, to_html
from quoth.markup.rebuild import strip_links
from quoth.models.chat import Chat, Message, ModelError, Reply, Request
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)

LONGEST_DRAFT = 20_000
_NOT_COVERED = re.compile(r"[*`]{0,2}\bNOT\\?_COVERED\b[*`.]{0,3}")
_PARTIAL = re.compile(r"[*`]{0,2}\b(?:PARTIAL|NOT\\?_COVERED)[*`.]{0,3}$")


@dataclass(frozen=True)
class Written:
    answer: Answer
    reusable: bool = False
    """Whole, and checked as fully as the settings ask."""


class AnswerWriter:
    def __init__(self, searcher: Searcher, settings: Settings, prompts: Prompts, strings: Strings) -> None:
        self._searcher, self._settings, self._prompts, self._strings = searcher, settings, prompts, strings
        self._checker = DraftChecker(
            searcher.index, strings, settings.models_dir, encoders=searcher.semantic is not None
        )

    def takes(self, judged: LookupResult) -> bool:
        """A weak match goes to the model too, until the threshold that would refuse it is this corpus's own."""
        decline_first = self._settings.writing.decline_first
        if decline_first is None:
            decline_first = judged.verdict.thresholds.calibrated or self._settings.gate.decline is not None
        return bool(judged.found.hits) and not (decline_first and judged.verdict.action is Action.DECLINE)

    async def write(self, turn: Turn, chat: Chat, judged: LookupResult) -> Written:
        if self._settings.apis and not self._settings.live.use_model:
            # Earlier answers may hold live data, which the owner keeps from the model.
            turn = replace(turn, history=[message for message in turn.history if message.role == "user"])
        drafting = Drafting(turn, chat, self._searcher, self._settings.writing, self._prompts, self._strings)
        attempt = _Attempt(turn, drafting, Reviewer(chat, self._settings.writing, self._prompts, self._strings))
        try:
            if not drafting.read(judged.found):
                log.warning("No passage fits in the prompt. Raise model_prompt_tokens or writing.passage_tokens.")
                return self._pointed(judged.found, "prompt_too_long")
            turn.report.status("write", self._strings("writing.writing"))
            return await self._settle(attempt, judged, await drafting.draft())
        except ModelError as error:
            return self._pointed(judged.found, error.reason)

    async def _settle(
        self, attempt: "_Attempt", judged: LookupResult, reply: Reply, failed: Sequence[CheckResult] = ()
    ) -> Written:
        """`failed` holds the checks of the first draft, when this is the rewrite."""
        turn, found = attempt.turn, judged.found
        if not reply.complete or not 0 < len(reply.text.strip()) <= LONGEST_DRAFT:
            log.warning("The model's reply is empty, cut off or too long. Check model_reply_tokens.")
            return self._pointed(found, "incomplete", failed)
        draft, partial = _PARTIAL.subn("", reply.text.strip())
        if _NOT_COVERED.match(reply.text.strip()) or (_NOT_COVERED.search(reply.text) and "[" not in draft):
            return Written(templates.declined(found, self._searcher.index, turn, self._strings))
        turn.report.status("check", self._strings("writing.checking"))
        try:
            checked = await self._check(attempt, draft)
        except Overdue:
            seconds = f"{self._settings.writing.check_seconds:g}"
            log.warning("An answer was withdrawn, as its checks took over %s s. Raise writing.check_seconds.", seconds)
            overdue = CheckResult("claims", False, [self._strings("writing.overdue", seconds=seconds)])
            return self._pointed(found, "check_timeout", [overdue])
        rewritten = [CheckResult("rewrite", not faults(checked.checks), faults(failed))] if failed else []
        if not faults(checked.checks):
            checked = replace(checked, checks=[*rewritten, *checked.checks])
            return await self._finish(attempt, checked, judged.verdict.reason, bool(partial))
        if failed:
            return self._pointed(found, "unsupported", [*rewritten, *checked.checks])
        turn.report.status("write", self._strings("writing.rewriting"))
        try:
            second = await attempt.drafting.rewrite(reply.text, faults(checked.checks))
        except ModelError as error:
            return self._pointed(found, error.reason, checked.checks)
        return await self._settle(attempt, judged, second, checked.checks)

    async def _check(self, attempt: "_Attempt", draft: str) -> CheckedDraft:
        question, shown = attempt.question, attempt.drafting.passages
        numbered = "\n\n".join(f"[{passage.number}]\n{passage.text}" for passage in shown)
        draft, edits = await attempt.reviewer.self_review(question, draft, numbered)
        checked = await run_within(
            self._settings.writing.check_seconds,
            lambda: self._checker.check_draft(draft[:LONGEST_DRAFT], shown, question),
        )
        if not checked.cited:
            return replace(checked, checks=[*edits, *checked.checks])
        judgement = await attempt.reviewer.faithfulness(
            question, checked.text, _evidence(checked), faults(checked.checks)
        )
        notices = [*checked.notices, *filter(None, [judgement.note])]
        checks = [*edits, *checked.checks, *judgement.checks]
        if self._settings.live.judge_details and _operations(checked):
            checks += (await attempt.reviewer.details(checked.text, _evidence(checked))).checks
        return replace(checked, checks=checks, notices=notices)

    async def _finish(
        self, attempt: "_Attempt", checked: CheckedDraft, reason: Reason | None, partial: bool
    ) -> Written:
        reviewer = attempt.reviewer
        responsive, presented = await asyncio.gather(
            reviewer.responsiveness(attempt.question, checked.text, _evidence(checked)),
            reviewer.presentation(attempt.question, checked.text),
        )
        caveat = responsive.note or (self._strings("writing.partial") if partial else "")
        text = f"{checked.text}\n\n{strip_links(f'*{escape(caveat)}*')}" if caveat else checked.text
        if not all(each.heading.startswith(("GET ", "HEAD ")) for each in _operations(checked)):
            text += f"\n\n*{escape(self._strings('operation.write'))}*"
        sources = [source_of(passage) for passage in checked.cited]
        answer = Answer(
            Outcome.WRITTEN,
            text,
            cited_html(text, sources),
            str(Reason.WEAK_MATCH if reason is Reason.NOT_COVERED else reason or "too_long_to_quote"),
            sources,
            partial=bool(caveat),
            checks=[*checked.checks, *responsive.checks, *presented.checks],
            notices=[*checked.notices, *reviewer.skipped],
        )
        return Written(answer, reusable=not (caveat or checked.degraded or reviewer.skipped))

    def _pointed(self, found: SearchResult, reason: str, checks: Sequence[CheckResult] = ()) -> Written:
        notice = self._strings("writing.withdrawn" if checks else "writing.no_model")
        return Written(replace(templates.pointed(found, self._strings, reason), checks=list(checks), notices=[notice]))

    async def word_decline(self, turn: Turn, found: SearchResult, declined: Answer) -> Answer:
        """The same decline in the model's words, if the owner wants that. The model sees no page's text."""
        if not (turn.chat and found.hits and self._settings.writing.word_declines):
            return declined
        titles = "\n".join(templates.nearest_titles(found, self._searcher.index, turn.scope))
        message = Message("user", f"{as_data('titles', titles)}\n{as_data('question', turn.question)}")
        try:
            reply = await turn.chat.reply(Request(self._prompts("decline"), [message]))
        except ModelError:
            return declined
        if not reply.complete or not (words := plain_note(reply.text, [turn.question, titles])):
            return declined
        text = strip_links(escape(words))
        return replace(
            declined, text=text, html=to_html(text), checks=[CheckResult("links", True), CheckResult("literals", True)]
        )


@dataclass(frozen=True)
class _Attempt:
    turn: Turn
    drafting: Drafting
    reviewer: Reviewer

    @property
    def question(self) -> str:
        return f"{self.turn.selection}\n\n{self.turn.question}".strip()


def _operations(checked: CheckedDraft) -> list[Section]:
    return [passage.excerpt.section for passage in checked.cited if is_operation(passage.excerpt.section)]


def _evidence(checked: CheckedDraft) -> str:
    return "\n\n".join(f"[{number}]\n{passage.text}" for number, passage in enumerate(checked.cited, 1))
