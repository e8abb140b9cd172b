"""From a plan to an answer: each part is drafted, checked, rewritten once if need be, or gives way to its table."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from quoth.answers.templates import make_answer
from quoth.answers.written.checker import faults
from quoth.api.agent.checker import CheckedDataDraft, check_draft
from quoth.api.agent.context import AgentContext, NoAnswer
from quoth.api.agent.datasets import Dataset, Fetch
from quoth.api.agent.exchange import Exchange
from quoth.api.agent.planning import Part, make_plan
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.tables import COLUMNS, ResultRenderer
from quoth.checks.judges import Reviewer
from quoth.core.answer import Answer, CheckResult, Outcome
from quoth.core.pending import Pending
from quoth.markup.commonmark import code
from quoth.markup.html import escape
from quoth.markup.rebuild import strip_links
from quoth.models.chat import Message, ModelError, Reply, Request

LONGEST_DRAFT = 20_000
PASS_TOKENS = 900
"""Left free for a pass's own prompt and schema."""
NAMED_REQUESTS = 6
_PARTIAL = re.compile(r"[*`]{0,2}\bPARTIAL[*`.]{0,3}$")
_UNREACHABLE = re.compile(r"\bUNREACHABLE\b")


@dataclass(frozen=True)
class _Section:
    text: str = ""
    """Empty if no operation gave data for it."""
    datasets: Sequence[Dataset] = ()
    checks: Sequence[CheckResult] = ()
    partial: bool = False
    reason: str | None = None
    """Why the data stands in place of the model's words."""
    notices: Sequence[str] = field(default=())


class Agent:
    """For one turn."""

    def __init__(self, context: AgentContext, renderer: ResultRenderer) -> None:
        self._context, self._renderer, self._strings = context, renderer, context.strings
        self._question = context.turn.question
        self._reviewer = Reviewer(context.chat, context.settings, context.prompts, context.strings)

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        """None for the docs. Raises `NoAnswer` if the model fails before there is anything to show."""
        self._question = f"{asked.earlier} {self._question}".strip()
        self._say("plan", "live.planning")
        try:
            plan = await make_plan(self._context, asked)
        except ModelError as error:
            raise NoAnswer(error.reason) from None
        if plan.kind == "change":
            route = await asyncio.to_thread(self._context.catalog.route, self._question, purpose="change")
            return self._renderer.change(route)
        if plan.kind == "docs":
            return None
        done = await asyncio.gather(*map(self._section, plan.parts)) if plan.kind != "unreachable" else []
        if pending := next((each for each in done if isinstance(each, Pending)), None):
            return pending
        sections = [each for each in done if isinstance(each, _Section)]
        if any(section.text for section in sections):
            return await self._finish(plan.parts, sections)
        if reason := next((section.reason for section in sections if section.reason), None):
            raise NoAnswer(reason)
        return (
            None
            if asked.docs >= DocsCoverage.COVER
            else self._renderer.closest("live.unreachable", asked.route.operations, "unreachable")
        )

    def _say(self, step: str, text: str) -> None:
        self._context.turn.report.status(step, self._strings(text))

    async def _section(self, part: Part) -> _Section | Pending:
        if part.title and not part.bound:
            return _Section()
        exchange = Exchange(self._context, part)
        try:
            reply = await exchange.draft()
        except ModelError as error:
            # What was fetched so far may be only a step on the way, unless it was worked on or is what was planned.
            is_enough = any(dataset.worked or dataset.operation == part.bound for dataset in exchange.datasets)
            return self._tables(exchange, error.reason) if is_enough else _Section(reason=error.reason)
        if isinstance(reply, Pending):
            return reply
        fetches = _fetches(exchange.datasets)
        if fetches and not any(each.result.ok for each in fetches):
            return replace(self._tables(exchange, fetches[0].result.reason or "status"), notices=())
        if _UNREACHABLE.search(reply.text):
            return _Section()
        if not fetches or (part.bound and all(dataset.operation != part.bound for dataset in exchange.datasets)):
            return _Section(reason="no_data")
        return await self._settle(exchange, reply)

    async def _settle(self, exchange: Exchange, reply: Reply, failed: Sequence[CheckResult] = ()) -> _Section:
        """`failed` holds the checks of the first draft, when this is the rewrite."""
        if not reply.complete or not 0 < len(reply.text.strip()) <= LONGEST_DRAFT or _UNREACHABLE.search(reply.text):
            return self._tables(exchange, "incomplete", failed)
        draft, partial = _PARTIAL.subn("", reply.text.strip())
        self._say("check", "live.checking")
        checked, note = await self._check(exchange, draft)
        found = faults(checked.checks)
        checks = [*[CheckResult("rewrite", not found, faults(failed))] * bool(failed), *checked.checks]
        if not found:
            causes = any(check.name == "causes" and check.findings for check in checks)
            notices = [*[self._strings("live.causes_removed")] * causes, *filter(None, [note])]
            return _Section(checked.text, exchange.datasets, checks, bool(partial), notices=notices)
        if failed:
            return self._tables(exchange, "unsupported", checks)
        self._say("write", "live.rewriting")
        try:
            return await self._settle(exchange, await exchange.rewrite(reply.text, found), checks)
        except ModelError as error:
            return self._tables(exchange, error.reason, checks)

    async def _check(self, exchange: Exchange, draft: str) -> tuple[CheckedDataDraft, str]:
        question = self._question
        room = self._context.chat.room(Request(question, [Message("user", draft)])) - PASS_TOKENS
        evidence = exchange.told(room)
        draft, edits = await self._reviewer.self_review(question, draft, evidence)
        told = exchange.told(10**9)
        checked = await asyncio.to_thread(
            check_draft, draft[:LONGEST_DRAFT], exchange.datasets, told, question, self._strings
        )
        judged = await self._reviewer.faithfulness(question, checked.text, evidence, faults(checked.checks))
        return CheckedDataDraft(checked.text, [*edits, *checked.checks, *judged.checks]), judged.note

    def _tables(self, exchange: Exchange, reason: str, checks: Sequence[CheckResult] = ()) -> _Section:
        """What was worked out, or else what the last operation gave."""
        datasets = exchange.datasets
        shown = [dataset for dataset in datasets if dataset.worked][-3:]
        shown = shown or [dataset for dataset in datasets if dataset.operation == datasets[-1].operation]
        text = "\n\n".join(map(self._table, shown))
        notice = self._strings("live.withdrawn" if checks else "live.no_model")
        return _Section(strip_links(text), datasets, checks, reason=reason, notices=[notice])

    def _table(self, dataset: Dataset) -> str:
        if not (dataset.worked and any(each.rows for each in dataset.fetches)):
            return "\n\n".join(self._renderer.result(each.result, dataset.asked) for each in dataset.fetches)
        lead = escape(self._strings("live.computed", how=dataset.worked.how))
        if not dataset.rows:
            return f"{lead} {escape(self._strings('live.no_rows'))}"
        is_cut = len(dataset.rows) > self._renderer.most_rows
        lead += f" {escape(self._strings('live.first_rows', count=self._renderer.most_rows))}" * is_cut
        return f"{lead}\n\n{self._renderer.table(dataset.rows, fields=dataset.fields[: COLUMNS + 2])}"

    async def _finish(self, parts: Sequence[Part], sections: Sequence[_Section]) -> Answer:
        blocks = []
        for part, section in zip(parts, sections, strict=True):
            blocks += [f"### {escape(part.title)}"] * bool(part.title)
            lacking = "live.part_failed" if section.reason else "live.part_unreachable"
            blocks.append(section.text or escape(self._strings(lacking)))
        text = "\n\n".join(blocks)
        checks = [check for section in sections for check in section.checks]
        caveats = [self._strings("writing.partial")] * any(section.partial for section in sections)
        if any(section.text and not section.reason for section in sections):
            responsive, presented = await asyncio.gather(
                self._reviewer.responsiveness(self._question, text, text),
                self._reviewer.presentation(self._question, text),
            )
            checks += [*responsive.checks, *presented.checks]
            caveats = [responsive.note] if responsive.note else caveats
        fetches = _fetches([dataset for section in sections for dataset in section.datasets])
        results = [each.result for each in fetches]
        short = [each.result for each in fetches if each.falls_short]
        partial = bool(caveats or short) or not all(section.text for section in sections)
        gaps = [f"{code(each.request)}: {escape(each.message)}" for each in short if escape(each.message) not in text]
        closing = [*(f"*{escape(each)}*" for each in caveats), *gaps[:NAMED_REQUESTS], self._cited(fetches, partial)]
        notices = [*(notice for section in sections for notice in section.notices), *self._reviewer.skipped]
        has_data = any(each.ok for each in results)
        return make_answer(
            Outcome.FETCHED if has_data else Outcome.POINTED,
            "\n\n".join([text, strip_links("\n\n".join(closing))]) if has_data else text,
            next((section.reason for section in sections if section.reason), None),
            sources=list(map(self._renderer.source, results)),
            partial=partial and has_data,
            checks=checks,
            notices=list(dict.fromkeys(notices)),
        )

    def _cited(self, fetches: Sequence[Fetch], partial: bool) -> str:
        requests = [code(each.result.request) for each in fetches if each.result.ok]
        rest = len(requests) - NAMED_REQUESTS
        named = [*requests[:NAMED_REQUESTS], *[self._strings("live.more_requests", count=rest)] * (rest > 0)]
        return self._strings("live.partial" if partial else "live.complete", requests=", ".join(named))


def _fetches(datasets: Sequence[Dataset]) -> list[Fetch]:
    return list({id(each.result): each for dataset in datasets for each in dataset.fetches}.values())
