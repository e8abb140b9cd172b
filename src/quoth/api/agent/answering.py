"""From a plan to an answer: each part is drafted, checked, rewritten once if need be, or gives way to its table."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from quoth.answers.loop import DraftLoop, Withdrawn
from quoth.answers.templates import make_answer
from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import Dataset, distinct_calls, runs_of
from quoth.api.agent.drafting import DataDrafter
from quoth.api.agent.planning import Part, make_plan
from quoth.api.client.result import CallResult
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.tables import ResultRenderer
from quoth.checks.judges import Judgement
from quoth.core.answer import Answer, CheckResult, Outcome
from quoth.core.pending import Pending
from quoth.markup.commonmark import code
from quoth.markup.html import escape
from quoth.markup.rebuild import strip_links
from quoth.models.chat import ModelError

NAMED_REQUESTS = 6
SHOWN_RESULTS = 4


@dataclass(frozen=True)
class _Section:
    """The outcome of one part of the plan."""

    text: str = ""
    """Empty if no operation gave data for it."""
    datasets: Sequence[Dataset] = ()
    checks: Sequence[CheckResult] = ()
    partial: bool = False
    reason: str | None = None
    """Why the data stands in place of the model's words."""
    notices: Sequence[str] = ()
    review: Judgement | None = None


class Agent:
    """Answers one question from live data, with a chat model."""

    def __init__(self, context: AgentContext, renderer: ResultRenderer, loop: DraftLoop) -> None:
        self._context, self._renderer, self._strings = context, renderer, context.strings
        self._question, self._loop = context.turn.question, loop

    async def answer(self, asked: ApiQuestion) -> Answer | Pending | None:
        """The answer, or None if it is for the docs. With nothing to show, raises `ModelError` or `Withdrawn`."""
        self._question = f"{asked.earlier} {self._question}".strip()
        self._context.turn.report.status("plan", self._strings("live.planning"))
        kind, parts = await make_plan(self._context, asked)
        if kind == "change":
            route = await asyncio.to_thread(self._context.catalog.route, self._question, purpose="change")
            return self._renderer.change(route)
        if kind == "docs":
            return None
        done = await asyncio.gather(*map(self._section, parts)) if kind != "unreachable" else []
        if pending := next((each for each in done if isinstance(each, Pending)), None):
            return pending
        sections = [each for each in done if isinstance(each, _Section)]
        if any(section.text for section in sections):
            return await self._finish(parts, sections)
        if reason := next((section.reason for section in sections if section.reason), None):
            raise Withdrawn(reason)
        if asked.docs >= DocsCoverage.COVER:
            return None
        return self._renderer.closest("live.unreachable", asked.route.operations, "unreachable")

    async def _section(self, part: Part) -> _Section | Pending:
        if part.title and not part.bound:
            return _Section()
        drafter = DataDrafter(self._context, part, self._renderer)
        datasets = drafter.datasets
        try:
            reply = await drafter.draft()
        except ModelError as error:
            # What was fetched so far may be only a step on the way, unless it is a figure or is what was planned.
            is_enough = any(dataset.column or dataset.operation == part.bound for dataset in datasets)
            has_data = is_enough and any(run.result.ok for run in runs_of(datasets))
            return self._tables(drafter, error.reason) if has_data else _Section(reason=error.reason)
        if isinstance(reply, Pending):
            return reply
        calls = distinct_calls(runs_of(datasets))
        if calls and not any(each.ok for each in calls):
            return replace(self._tables(drafter, calls[0].reason or "status"), notices=())
        if drafter.refusal(reply.text):
            return _Section()
        if not calls or (part.bound and all(dataset.operation != part.bound for dataset in datasets)):
            return _Section(reason="no_data")
        try:
            done = await self._loop.run(drafter, self._question, reply, is_whole=not part.title)
        except Withdrawn as withdrawn:
            return self._tables(drafter, withdrawn.reason, withdrawn.checks)
        return _Section(done.text, datasets, done.checks, done.partial, notices=done.notices, review=done.review)

    def _tables(self, drafter: DataDrafter, reason: str, checks: Sequence[CheckResult] = ()) -> _Section:
        """The results in place of the model's words: the last figures, or else what the last operation gave."""
        datasets = drafter.datasets
        shown = [dataset for dataset in datasets if dataset.column]
        shown = shown or [dataset for dataset in datasets if dataset.operation == datasets[-1].operation]
        text = "\n\n".join(dict.fromkeys(self._table(drafter, dataset) for dataset in shown[-SHOWN_RESULTS:]))
        if checks:
            # The query may be what the checks objected to, so its figure must not pass for the answer.
            text = f"{escape(self._strings('live.maybe_other'))}\n\n{text}"
        notice = self._strings("live.withdrawn" if checks else "live.no_model")
        return _Section(strip_links(text), datasets, checks, reason=reason, notices=[notice])

    def _table(self, drafter: DataDrafter, dataset: Dataset) -> str:
        if len(dataset.runs) > 1 and dataset.rows:
            return f"{escape(dataset.worded)}\n\n{drafter.resolver.table(dataset).text}"
        return "\n\n".join(self._renderer.query_result(run.result, dataset.asked) for run in dataset.runs)

    async def _finish(self, parts: Sequence[Part], sections: Sequence[_Section]) -> Answer:
        blocks = []
        for part, section in zip(parts, sections, strict=True):
            blocks += [f"### {escape(part.title)}"] if part.title else []
            lacking = "live.part_failed" if section.reason else "live.part_unreachable"
            blocks.append(section.text or escape(self._strings(lacking)))
        text = "\n\n".join(blocks)
        checks = [check for section in sections for check in section.checks]
        caveats = [self._strings("writing.partial")] if any(section.partial for section in sections) else []
        if any(section.text and not section.reason for section in sections):
            review = sections[0].review or await self._loop.reviewer.final_review(self._question, text, text)
            checks += review.checks
            caveats = [review.note] if review.note else caveats
        runs = runs_of(dataset for section in sections for dataset in section.datasets)
        results = distinct_calls(runs)
        short = [each for each in distinct_calls(run for run in runs if not run.result.is_known) if not each.complete]
        partial = bool(caveats or short) or not all(section.text for section in sections)
        gaps = [f"{code(each.request)}: {escape(each.message)}" for each in short if escape(each.message) not in text]
        closing = [*(f"*{escape(each)}*" for each in caveats), *gaps[:NAMED_REQUESTS], self._cited(results, partial)]
        notices = [*(notice for section in sections for notice in section.notices), *self._loop.reviewer.skipped]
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

    def _cited(self, results: Sequence[CallResult], partial: bool) -> str:
        requests = [code(each.request) for each in results if each.ok]
        if (rest := len(requests) - NAMED_REQUESTS) > 0:
            requests[NAMED_REQUESTS:] = [self._strings("live.more_requests", count=rest)]
        return self._strings("live.partial" if partial else "live.complete", requests=", ".join(requests))
