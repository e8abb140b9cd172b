"""From a plan to an answer: each part is drafted, checked, rewritten once if need be, or gives way to its table."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from quoth.answers.loop import DraftLoop, Withdrawn
from quoth.answers.templates import make_answer
from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import Dataset, Fetch, distinct_fetches
from quoth.api.agent.drafting import DataDrafter
from quoth.api.agent.planning import Part, make_plan
from quoth.api.dispatch import ApiQuestion, DocsCoverage
from quoth.api.query.tables import COLUMNS, ResultRenderer
from quoth.core.answer import Answer, CheckResult, Outcome
from quoth.core.pending import Pending
from quoth.markup.commonmark import code
from quoth.markup.html import escape
from quoth.markup.rebuild import strip_links
from quoth.models.chat import ModelError

NAMED_REQUESTS = 6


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
        drafter = DataDrafter(self._context, part)
        datasets = drafter.datasets
        try:
            reply = await drafter.draft()
        except ModelError as error:
            # What was fetched so far may be only a step on the way, unless it was calculated or is what was planned.
            is_enough = any(dataset.computed or dataset.operation == part.bound for dataset in datasets)
            return self._tables(datasets, error.reason) if is_enough else _Section(reason=error.reason)
        if isinstance(reply, Pending):
            return reply
        fetches = distinct_fetches(datasets)
        if fetches and not any(each.result.ok for each in fetches):
            return replace(self._tables(datasets, fetches[0].result.reason or "status"), notices=())
        if drafter.refusal(reply.text):
            return _Section()
        if not fetches or (part.bound and all(dataset.operation != part.bound for dataset in datasets)):
            return _Section(reason="no_data")
        try:
            checked = await self._loop.run(drafter, self._question, reply)
        except Withdrawn as withdrawn:
            return self._tables(datasets, withdrawn.reason, withdrawn.checks)
        return _Section(checked.text, datasets, checked.checks, checked.partial, notices=checked.notices)

    def _tables(self, datasets: Sequence[Dataset], reason: str, checks: Sequence[CheckResult] = ()) -> _Section:
        """The data in place of the model's words: what was calculated, or else what the last operation gave."""
        shown = [dataset for dataset in datasets if dataset.computed][-3:]
        shown = shown or [dataset for dataset in datasets if dataset.operation == datasets[-1].operation]
        text = "\n\n".join(map(self._table, shown))
        notice = self._strings("live.withdrawn" if checks else "live.no_model")
        return _Section(strip_links(text), datasets, checks, reason=reason, notices=[notice])

    def _table(self, dataset: Dataset) -> str:
        if not (dataset.computed and any(each.rows for each in dataset.fetches)):
            return "\n\n".join(self._renderer.result(each.result, dataset.asked) for each in dataset.fetches)
        lead = escape(self._strings("live.computed", how=dataset.computed.how))
        if not dataset.rows:
            return f"{lead} {escape(self._strings('live.no_rows'))}"
        if len(dataset.rows) > self._renderer.most_rows:
            lead += f" {escape(self._strings('live.first_rows', count=self._renderer.most_rows))}"
        return f"{lead}\n\n{self._renderer.table(dataset.rows, fields=dataset.fields[: COLUMNS + 2])}"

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
            review = await self._loop.reviewer.final_review(self._question, text, text)
            checks += review.checks
            caveats = [review.note] if review.note else caveats
        fetches = distinct_fetches([dataset for section in sections for dataset in section.datasets])
        results = [each.result for each in fetches]
        short = [each.result for each in fetches if each.falls_short]
        partial = bool(caveats or short) or not all(section.text for section in sections)
        gaps = [f"{code(each.request)}: {escape(each.message)}" for each in short if escape(each.message) not in text]
        closing = [*(f"*{escape(each)}*" for each in caveats), *gaps[:NAMED_REQUESTS], self._cited(fetches, partial)]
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

    def _cited(self, fetches: Sequence[Fetch], partial: bool) -> str:
        requests = [code(each.result.request) for each in fetches if each.result.ok]
        if (rest := len(requests) - NAMED_REQUESTS) > 0:
            requests[NAMED_REQUESTS:] = [self._strings("live.more_requests", count=rest)]
        return self._strings("live.partial" if partial else "live.complete", requests=", ".join(requests))
