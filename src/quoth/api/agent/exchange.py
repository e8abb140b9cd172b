"""The exchange with the model for one part: rounds of tool calls, then a draft, then at most one rewrite."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from quoth.api.agent.context import AgentContext
from quoth.api.agent.datasets import Dataset
from quoth.api.agent.planning import Part, today
from quoth.api.agent.tools import Tools
from quoth.core.pending import Pending
from quoth.core.prompts import as_data
from quoth.models.chat import Message, Reply, Request, ToolCall, estimate_tokens

CALLS_A_ROUND = 12
SAMPLES = (25, 10, 3, 0)
"""The rows of each result that the model is shown: the first of these that fits."""
OPERATIONS_SHARE = 0.3
DETAILED = 4
FAULTS_SHOWN = 8
FAULT_CHARS = 300


class Exchange:
    def __init__(self, context: AgentContext, part: Part) -> None:
        self._context, self._part, self._tools = context, part, Tools(context)
        self._system = context.prompts("live_answer", today=today())
        self._task = "\n".join([context.question(), *[as_data("draft plan", part.task)] * bool(part.task)])
        self._rounds: list[list[tuple[ToolCall, Dataset | str]]] = []

    @property
    def datasets(self) -> list[Dataset]:
        return self._tools.datasets

    async def draft(self) -> Reply | Pending:
        context = self._context
        room = context.chat.room(Request(self._system, [Message("user", self._task)], self._tools.offered))
        listed = context.listed(self._part.operations, int(room * OPERATIONS_SHARE), detailed=DETAILED)
        opening = Message("user", f"{listed}\n{self._task}")
        for _ in range(context.settings.rounds):
            request = self._fitted(lambda most: self._with_calls(opening, most))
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
        return await context.chat.reply(self._fitted(self._afresh))

    async def rewrite(self, draft: str, faults: Sequence[str]) -> Reply:
        listed = "\n".join(f"- {fault[:FAULT_CHARS]}" for fault in faults[:FAULTS_SHOWN])
        complaint = Message("user", f"{as_data('faults', listed)}\n{self._context.prompts('live_rewrite')}")

        def request(most: int) -> Request:
            first = self._afresh(most)
            return replace(first, messages=[*first.messages, Message("assistant", draft), complaint])

        return await self._context.chat.reply(self._fitted(request))

    def told(self, tokens: int) -> str:
        """The results as text, with as many rows as fit."""
        forms = ("\n\n".join(dataset.told(most) for dataset in self.datasets) for most in SAMPLES)
        return next((form for form in forms if estimate_tokens(form) <= tokens), "") or self._briefly()

    def _briefly(self) -> str:
        return "\n\n".join(dataset.told(0) for dataset in self.datasets)

    def _fitted(self, request: Callable[[int], Request]) -> Request:
        fitting = (made for most in SAMPLES if self._context.chat.room(made := request(most)) >= 0)
        return next(fitting, None) or request(0)

    def _with_calls(self, opening: Message, most: int) -> Request:
        messages = [opening]
        for done in self._rounds:
            messages.append(Message("assistant", "", [call for call, _ in done]))
            messages += [call.result(_framed(out, most) if isinstance(out, Dataset) else out) for call, out in done]
        return Request(self._system, messages, self._tools.offered)

    def _afresh(self, most: int) -> Request:
        """With no tools, and so with no past calls, which some providers then refuse."""
        parts = [
            *(_framed(dataset, most) for dataset in self.datasets),
            self._task,
            self._context.prompts("live_finish"),
        ]
        return Request(self._system, [Message("user", "\n".join(parts))])


def _framed(dataset: Dataset, most: int) -> str:
    return as_data(f"evidence result={dataset.number}", dataset.told(most))
