"""The loop that every draft goes through, from the docs or from live data: check, rewrite once, or withdraw."""

import asyncio
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from quoth.answers.written.context import Passage
from quoth.checks.claim_judge import ClaimJudge
from quoth.checks.claim_results import claim_results
from quoth.checks.claims import LocalVerdict
from quoth.checks.judges import Judgement, Reviewer
from quoth.checks.protocol import Check, Draft
from quoth.config import Settings
from quoth.core.answer import CheckResult
from quoth.core.deadlines import Overdue, in_daemon_thread, run_within
from quoth.core.prompts import as_data
from quoth.core.strings import Strings
from quoth.models.chat import Chat, Message, ModelError, Reply, Request
from quoth.understand.turn import Turn

log = logging.getLogger(__name__)

LONGEST_DRAFT = 20_000
FAULTS_SHOWN = 8
FAULT_CHARS = 300
PASS_TOKENS = 900
"""Left free for an optional pass's own prompt and schema."""
_PARTIAL = re.compile(r"[*`]{0,2}\b(?:PARTIAL|NOT\\?_COVERED)[*`.]{0,3}$")


@dataclass(frozen=True)
class CheckedDraft:
    """A draft as the reader would see it, with what the checks found."""

    text: str
    checks: Sequence[CheckResult]
    evidence: Sequence[str] = ()
    cited: Sequence[Passage] = ()
    """In the order of their numbers in `text`."""
    notices: Sequence[str] = ()
    degraded: bool = False
    """A check ran in a weaker form than usual."""
    partial: bool = False
    claims: Sequence[LocalVerdict] = ()
    """Its claims, if the judge must still rule on some. `checks` then has no result for them."""
    annotated: str = ""
    """The text as the faithfulness pass reads it, if that has more than the reader's."""
    review: Judgement | None = None
    """Its responsiveness and presentation, if they were judged beside its faithfulness."""


class Withdrawn(Exception):
    """No draft can be shown. `reason` is the code that the answer gives."""

    def __init__(self, reason: str, checks: Sequence[CheckResult] = ()) -> None:
        self.reason, self.checks = reason, checks


class Drafter(Protocol):
    """What differs between drafts from the docs and from live data."""

    area: str
    """The table of strings that has its status texts."""
    slowest_check: str
    rewrite_prompt: str

    def refusal(self, text: str) -> str | None:
        """The reason to give if the reply says that there is no answer."""

    def evidence(self, tokens: int, cited: Sequence[Passage] = ()) -> str:
        """The evidence as an optional pass reads it."""

    def check(self, text: str, question: str) -> CheckedDraft:
        """Cleans a draft and runs Quoth's own checks on it."""

    def requests(self) -> Iterable[Request]:
        """Requests for a draft that offer no tools, from the fullest to the shortest."""


@dataclass(frozen=True)
class DraftLoop:
    """Takes the drafts of one turn to text that may be shown."""

    turn: Turn
    chat: Chat
    reviewer: Reviewer
    plugins: Mapping[str, Check]
    settings: Settings
    strings: Strings
    judge: ClaimJudge | None = None
    """For drafts from the docs. It takes the place of the reviewer's faithfulness pass."""

    async def run(self, drafter: Drafter, question: str, reply: Reply, *, is_whole: bool = False) -> CheckedDraft:
        """The draft or its one rewrite, whichever passes every check. Raises `Withdrawn` if neither does.

        A draft that `is_whole`, and not one section of an answer, gets its final review beside its faithfulness pass.
        """
        first = await self._check(drafter, question, reply, is_whole)
        if _passed(first):
            return first
        self.turn.report.status("write", self.strings(f"{drafter.area}.rewriting"))
        try:
            reply = await self.chat.reply(self._rewrite_request(drafter, reply.text, _faults(first)))
        except ModelError as error:
            raise Withdrawn(error.reason, first.checks) from None
        second = await self._check(drafter, question, reply, is_whole, first.checks)
        checks = [CheckResult("rewrite", _passed(second), _faults(first)), *second.checks]
        if not _passed(second):
            raise Withdrawn("unsupported", checks)
        return replace(second, checks=checks)

    def _rewrite_request(self, drafter: Drafter, draft: str, faults: Sequence[str]) -> Request:
        """The fullest request that fits with the draft and its faults. If none does, the draft is left out."""
        listed = "\n".join(f"- {fault[:FAULT_CHARS]}" for fault in faults[:FAULTS_SHOWN])
        complaint = f"{as_data('faults', listed)}\n{drafter.rewrite_prompt}"
        for base in drafter.requests():
            request = replace(base, messages=[*base.messages, Message("assistant", draft), Message("user", complaint)])
            if self.chat.room(request) >= 0:
                return request
        return replace(base, messages=[Message("user", f"{base.messages[0].text}\n{complaint}")])

    async def _check(
        self, drafter: Drafter, question: str, reply: Reply, is_whole: bool, earlier: Sequence[CheckResult] = ()
    ) -> CheckedDraft:
        """Runs the optional passes and the checks. `earlier` holds the first draft's, when this is the rewrite."""
        if not reply.complete or not 0 < len(reply.text.strip()) <= LONGEST_DRAFT:
            log.warning("The model's reply is empty, cut off or too long. Check model_reply_tokens.")
            raise Withdrawn("incomplete", earlier)
        if reason := drafter.refusal(reply.text.strip()):
            raise Withdrawn(reason, earlier)
        text, marks = _PARTIAL.subn("", reply.text.strip())
        self.turn.report.status("check", self.strings(f"{drafter.area}.checking"))
        room = self.chat.room(Request(question, [Message("user", text)])) - PASS_TOKENS
        text, edits = await self.reviewer.self_review(question, text, drafter.evidence(room))
        try:
            work = partial(drafter.check, text[:LONGEST_DRAFT], question)
            checked = await run_within(self.settings.writing.check_seconds, work)
        except Overdue:
            raise self._overdue(drafter.slowest_check) from None
        checks, notices = [*edits, *checked.checks], list(checked.notices)
        if checked.evidence:
            draft, evidence = Draft(checked.text, question, checked.evidence), drafter.evidence(room, checked.cited)
            checks += await self._run_plugins(draft)
            if not self.judge:
                assert not checked.claims, "claims were left for a judge, and there is none"
                faithful = self.reviewer.faithfulness(
                    question, checked.annotated or checked.text, evidence, _faults(checked)
                )
                try:
                    if is_whole and all(check.passed for check in checks):
                        final = self.reviewer.final_review(question, checked.text, checked.text)
                        judged, review = await asyncio.gather(faithful, final)
                        checked = replace(checked, review=review)
                    else:
                        judged = await faithful
                except ModelError as error:
                    raise Withdrawn(error.reason) from None
                checks += judged.checks
                notices += [judged.note] if judged.note else []
            elif checked.claims and all(check.passed for check in checks):
                checks += await self._judge_claims(self.judge, draft, checked.claims)
            if self.settings.live.judge_details and any(passage.is_operation for passage in checked.cited):
                checks += await self.reviewer.details(checked.text, evidence)
        return replace(checked, checks=checks, notices=notices, partial=bool(marks))

    async def _judge_claims(self, judge: ClaimJudge, draft: Draft, claims: Sequence[LocalVerdict]) -> list[CheckResult]:
        """The results for all claims, once the judge has ruled on the open ones. Raises `Withdrawn` if it can't."""
        asked = [claim.text for claim in claims if claim.status == "open"]
        try:
            found = await judge.faults(asked, draft.evidence, draft.question, draft.text)
        except ModelError as error:
            log.warning("An answer was withdrawn, as its claims could not be judged. Run `quoth doctor`.")
            raise Withdrawn(error.reason) from None
        faults = [(text, why) for text, why in zip(asked, found, strict=True) if why]
        results = claim_results(claims, faults, self.strings)
        return [*results, CheckResult("faithfulness", not any(found), score=round(found.count("") / len(found), 2))]

    async def _run_plugins(self, draft: Draft) -> list[CheckResult]:
        """The results of other packages' checks. No rewrite can mend one that raises or is late, so it withdraws."""
        results, seconds = [], self.settings.writing.check_seconds
        for name, check in self.plugins.items():
            try:
                async with asyncio.timeout(seconds) as limit:
                    result = await asyncio.wrap_future(in_daemon_thread(partial(check, draft)))
                unexplained = [] if result.passed else [self.strings("writing.check_failed", name=name)]
                findings = [str(finding) for finding in result.findings] or unexplained
                score = None if result.score is None else float(result.score)
                results.append(CheckResult(str(result.name), bool(result.passed), findings, score))
            except Exception:
                if limit.expired():
                    raise self._overdue(name) from None
                log.exception("An answer was withdrawn, as the check %r broke.", name)
                broken = CheckResult(name, False, [self.strings("writing.check_broke", name=name)])
                raise Withdrawn("unsupported", [broken]) from None
        return results

    def _overdue(self, name: str) -> Withdrawn:
        seconds = f"{self.settings.writing.check_seconds:g}"
        log.warning("An answer was withdrawn, as its checks took over %s s. Raise writing.check_seconds.", seconds)
        return Withdrawn(
            "check_timeout", [CheckResult(name, False, [self.strings("writing.overdue", seconds=seconds)])]
        )


def _passed(draft: CheckedDraft) -> bool:
    return all(check.passed for check in draft.checks)


def _faults(draft: CheckedDraft) -> list[str]:
    return [finding for check in draft.checks if not check.passed for finding in check.findings]
