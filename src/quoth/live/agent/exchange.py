"""The exchange with the model for one part: rounds of tool calls, then a draft, then at most one rewrite."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from quoth.live.agent.bench import Bench
from quoth.live.agent.planning import Part, today
from quoth.live.agent.sheets import Sheet
from quoth.live.agent.tools import Tools
from quoth.llm import Message, Reply, Request, ToolCall, estimate_tokens
from quoth.prompts import as_data
from quoth.turn import Pending

CALLS_A_ROUND = 12
SAMPLES = (25, 10, 3, 0)
"""The rows of each result that the model is shown: the first of these that fits."""
OPERATIONS_SHARE = 0.3
DETAILED = 4
FAULTS_SHOWN = 8
FAULT_CHARS = 300


class Exchange:
    def __init__(self, bench: Bench, part: Part) -> None:
        self._bench, self._part, self._tools = bench, part, Tools(bench)
        self._system = bench.prompts("live_answer", today=today())
        self._task = "\n".join([bench.question(), *[as_data("draft plan", part.task)] * bool(part.task)])
        self._rounds: list[list[tuple[ToolCall, Sheet | str]]] = []

    @property
    def sheets(self) -> list[Sheet]:
        return self._tools.sheets

    async def draft(self) -> Reply | Pending:
        bench = self._bench
        room = bench.chat.room(Request(self._system, [Message("user", self._task)], self._tools.offered))
        listed = bench.listed(self._part.operations, int(room * OPERATIONS_SHARE), detailed=DETAILED)
        opening = Message("user", f"{listed}\n{self._task}")
        for _ in range(bench.settings.rounds):
            request = self._fitted(lambda most: self._with_calls(opening, most))
            if bench.chat.room(request) < 0 and self.sheets:
                break
            reply = await bench.chat.reply(request)
            if not reply.tool_calls:
                return reply
            calls = list(reply.tool_calls[:CALLS_A_ROUND])
            outputs = await self._tools.run(calls)
            if pending := next((each for each in outputs if isinstance(each, Pending)), None):
                return pending
            self._rounds.append(
                [(c, out) for c, out in zip(calls, outputs, strict=True) if not isinstance(out, Pending)]
            )
        return await bench.chat.reply(self._fitted(self._afresh))

    async def rewrite(self, draft: str, faults: Sequence[str]) -> Reply:
        listed = "\n".join(f"- {fault[:FAULT_CHARS]}" for fault in faults[:FAULTS_SHOWN])
        complaint = Message("user", f"{as_data('faults', listed)}\n{self._bench.prompts('live_rewrite')}")

        def request(most: int) -> Request:
            first = self._afresh(most)
            return replace(first, messages=[*first.messages, Message("assistant", draft), complaint])

        return await self._bench.chat.reply(self._fitted(request))

    def told(self, tokens: int) -> str:
        """The results as text, with as many rows as fit."""
        forms = ("\n\n".join(sheet.told(most) for sheet in self.sheets) for most in SAMPLES)
        return next((form for form in forms if estimate_tokens(form) <= tokens), "") or self._briefly()

    def _briefly(self) -> str:
        return "\n\n".join(sheet.told(0) for sheet in self.sheets)

    def _fitted(self, request: Callable[[int], Request]) -> Request:
        fitting = (made for most in SAMPLES if self._bench.chat.room(made := request(most)) >= 0)
        return next(fitting, None) or request(0)

    def _with_calls(self, opening: Message, most: int) -> Request:
        messages = [opening]
        for done in self._rounds:
            messages.append(Message("assistant", "", [call for call, _ in done]))
            messages += [call.result(_framed(out, most) if isinstance(out, Sheet) else out) for call, out in done]
        return Request(self._system, messages, self._tools.offered)

    def _afresh(self, most: int) -> Request:
        """With no tools, and so with no past calls, which some providers then refuse."""
        parts = [*(_framed(sheet, most) for sheet in self.sheets), self._task, self._bench.prompts("live_finish")]
        return Request(self._system, [Message("user", "\n".join(parts))])


def _framed(sheet: Sheet, most: int) -> str:
    return as_data(f"evidence result={sheet.number}", sheet.told(most))
