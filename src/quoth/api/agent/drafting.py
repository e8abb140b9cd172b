"""The exchange with the model for one part: rounds of tool calls, then a draft."""

import re
from collections.abc import Iterator, Sequence

from quoth.answers.loop import CheckedDraft
from quoth.answers.written.context import Passage
from quoth.api.agent.checker import check_draft
from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import Dataset
from quoth.api.agent.planning import Part
from quoth.api.agent.references import Resolver
from quoth.api.agent.tools import Tools
from quoth.api.query.tables import ResultRenderer
from quoth.core.pending import Pending
from quoth.core.prompts import as_data
from quoth.models.chat import Message, Reply, Request, ToolCall, estimate_tokens
from quoth.models.chat.client import today

CALLS_A_ROUND = 12
SAMPLES = (25, 10, 3, 0)
"""The rows of each result that the model is shown: the first of these that fits."""
OPERATIONS_SHARE = 0.45
DETAILED = 4
_UNREACHABLE = re.compile(r"\bUNREACHABLE\b")


class DataDrafter:
    """Gets one draft from live data out of the model, and serves the loop that checks it."""

    area, slowest_check = "live", "figures"

    def __init__(self, context: AgentContext, part: Part, renderer: ResultRenderer) -> None:
        self._context, self._part, self._tools = context, part, Tools(context)
        self._system = context.prompts("live_answer", today=today())
        self._task = context.question() + (f"\n{as_data('draft plan', part.task)}" if part.task else "")
        self._rounds: list[list[tuple[ToolCall, Dataset | str]]] = []
        self.datasets, self.rewrite_prompt = self._tools.datasets, context.prompts("live_rewrite")
        self.resolver = Resolver(self.datasets, renderer, context.strings)

    async def draft(self) -> Reply | Pending:
        context = self._context
        room = context.chat.room(Request(self._system, [Message("user", self._task)], self._tools.offered))
        listed = context.listed(self._part.operations, int(room * OPERATIONS_SHARE), detailed=DETAILED)
        opening = Message("user", f"{listed}\n{self._task}")
        for _ in range(context.settings.rounds):
            request = self._fitted(self._with_calls(opening, most) for most in SAMPLES)
            if context.chat.room(request) < 0 and self.datasets:
                break
            reply = await context.chat.reply(request)
            if not reply.tool_calls:
                return reply
            calls = list(reply.tool_calls[:CALLS_A_ROUND])
            outputs = await self._tools.run(calls)
            if pending := next((each for each in outputs if isinstance(each, Pending)), None):
                return pending
            self._rounds.append(
                [(c, out) for c, out in zip(calls, outputs, strict=True) if not isinstance(out, Pending)]
            )
        return await context.chat.reply(self._fitted(self.requests()))

    def refusal(self, text: str) -> str | None:
        return "incomplete" if _UNREACHABLE.search(text) else None

    def evidence(self, tokens: int, cited: Sequence[Passage] = ()) -> str:
        for most in SAMPLES:
            if estimate_tokens(text := "\n\n".join(dataset.describe(most) for dataset in self.datasets)) <= tokens:
                break
        return text

    def check(self, text: str, question: str) -> CheckedDraft:
        evidence = [dataset.describe(SAMPLES[0]) for dataset in self.datasets]
        return check_draft(text, question, self.resolver, evidence)

    def requests(self) -> Iterator[Request]:
        """Requests with no tools, and so with no past calls, which some providers then refuse."""
        for most in SAMPLES:
            results = [_framed(dataset, most) for dataset in self.datasets]
            text = "\n".join([*results, self._task, self._context.prompts("live_finish")])
            yield Request(self._system, [Message("user", text)])

    def _fitted(self, requests: Iterator[Request]) -> Request:
        """The first request that fits, or else the last."""
        for request in requests:
            if self._context.chat.room(request) >= 0:
                break
        return request

    def _with_calls(self, opening: Message, most: int) -> Request:
        messages = [opening]
        for done in self._rounds:
            messages.append(Message("assistant", "", [call for call, _ in done]))
            messages += [call.result(_framed(out, most) if isinstance(out, Dataset) else out) for call, out in done]
        return Request(self._system, messages, self._tools.offered)


def _framed(dataset: Dataset, most: int) -> str:
    return as_data(f"evidence result={dataset.number}", dataset.describe(most))
