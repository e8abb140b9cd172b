"""Rehearsing with the owner's chat model: it writes questions for a few sections a call, and then checks them."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from quoth.config import Settings
from quoth.core.errors import UsageError
from quoth.models.chat import ChatProvider, Message, ModelError, Request, ask_json, estimate_tokens
from quoth.rehearse.checking import TextToCheck, answered
from quoth.rehearse.edits import SectionQuestions
from quoth.rehearse.ledger import QuestionsLedger
from quoth.rehearse.pacing import Paced
from quoth.rehearse.tasks import LONGEST_TEXT, Task, instruction, rules

SECTIONS_A_CALL = 8
SPARE_TOKENS = 900
"""Of a prompt: for the JSON Schema, and for sending a bad reply back."""
LEAST_ROOM = 500
QUESTION_TOKENS = 22
SEARCH_TOKENS = 800
"""About what a search finds for one question."""
FAILURES_IN_A_ROW = 6


class Drafts(BaseModel):
    sections: list[SectionQuestions]


@dataclass(frozen=True)
class Estimate:
    calls: int
    prompt_tokens: int
    reply_tokens: int


class ModelRehearsal:
    """One run over some tasks. What each call yields is saved at once, so a run can end at any moment."""

    def __init__(self, model: ChatProvider, settings: Settings, ledger: QuestionsLedger, tasks: Sequence[Task]) -> None:
        self._model, self._ledger = Paced(model), ledger
        self._room = settings.model_prompt_tokens - estimate_tokens(rules(tasks)) - SPARE_TOKENS
        if self._room < LEAST_ROOM:
            least = settings.model_prompt_tokens + LEAST_ROOM - self._room
            raise UsageError(f"model_prompt_tokens is too low to rehearse with. Raise it to {least:,} or more.")
        # Half of the reply is left for reasoning, and for sections with many facts.
        self._queue = deque(self._groups(tasks, settings.model_reply_tokens // 2))
        self._failures = 0
        self.done = 0
        self.rejected = 0
        """The questions that failed the check."""
        self.error: ModelError | None = None
        """The last failure that left a section undone."""

    def estimate(self) -> Estimate:
        calls = prompt = reply = 0
        for group in self._queue:
            texts, written = sum(map(self._prompt_tokens, group)), sum(map(_reply_tokens, group))
            checked = texts + written + SEARCH_TOKENS * sum(task.extras for task in group)
            checks = -(-checked // self._room)
            calls += 1 + checks
            prompt += estimate_tokens(rules(group)) + texts
            prompt += checks * estimate_tokens(instruction("check")) + checked
            reply += written + written // 8
        return Estimate(calls, prompt, reply)

    async def run(self, parallel: int, progress: Callable[[int], None]) -> None:
        await asyncio.gather(*(self._work(progress) for _ in range(parallel)))

    async def _work(self, progress: Callable[[int], None]) -> None:
        while self._queue and self._failures < FAILURES_IN_A_ROW:
            group = self._queue.popleft()
            try:
                drafts = await self._checked(group, await self._written(group))
                failure = ModelError("The model wrote nothing for a section. Try a stronger model.")
            except ModelError as error:
                drafts, failure = {}, error
            if drafts:
                self._ledger.record({t.number: (drafts[t.id], t.languages) for t in group if t.id in drafts})
                self.done += len(drafts)
                progress(self.done)
            self._failures = 0 if drafts else self._failures + 1
            if failure.reason == "daily_cap":
                self._queue.clear()
            elif len(group) > 1:  # Alone, a section has a shorter reply, and can't fail the others.
                self._queue.extendleft([task] for task in reversed(group) if task.id not in drafts)
            if len(drafts) < len(group):
                self.error = failure

    async def _written(self, group: Sequence[Task]) -> dict[str, SectionQuestions]:
        shown = "\n\n".join(task.shown(self._longest(task)) for task in group)
        reply = await ask_json(self._model, Request(rules(group), [Message("user", shown)]), Drafts)
        drafts = {draft.id: draft for draft in reply.sections}
        return {task.id: task.trimmed(drafts[task.id]) for task in group if task.id in drafts}

    async def _checked(self, group: Sequence[Task], drafts: dict[str, SectionQuestions]) -> dict[str, SectionQuestions]:
        """The drafts without the questions that their section doesn't answer, or that the docs should not and do."""
        tasks, readings = [task for task in group if task.id in drafts], []
        for task in tasks:
            draft, text = drafts[task.id], task.text(self._longest(task))
            readings.append(TextToCheck(text, list(dict.fromkeys([*task.owners, *draft.questions, *draft.held_out]))))
            found = [passage for each in draft.unanswered for passage in self._ledger.docs.search(each)]
            readings.append(TextToCheck(self._cut("\n\n".join([*found, text])), draft.unanswered))
        verdicts = await answered(self._model, instruction("check"), readings, self._room)
        checked = {}
        for task, by_section, by_docs in zip(tasks, verdicts[::2], verdicts[1::2], strict=True):
            draft = drafts[task.id]
            kept = {
                "questions": [each for each in dict.fromkeys([*task.owners, *draft.questions]) if each in by_section],
                "held_out": [each for each in draft.held_out if each in by_section],
                "unanswered": [each for each in draft.unanswered if each not in by_docs],
            }
            self.rejected += len({*draft.questions, *draft.held_out} - by_section) + len(by_docs)
            checked[task.id] = draft.model_copy(update=kept)
        return checked

    def _groups(self, tasks: Sequence[Task], reply_room: int) -> list[list[Task]]:
        groups: list[list[Task]] = []
        prompt = reply = 0
        for task in tasks:
            own_prompt, own_reply = self._prompt_tokens(task), _reply_tokens(task)
            prompt, reply = prompt + own_prompt, reply + own_reply
            if not groups or len(groups[-1]) == SECTIONS_A_CALL or prompt > self._room or reply > reply_room:
                groups.append([])
                prompt, reply = own_prompt, own_reply
            groups[-1].append(task)
        return groups

    def _prompt_tokens(self, task: Task) -> int:
        return estimate_tokens(task.shown(self._longest(task)))

    def _longest(self, task: Task) -> int:
        return len(self._cut(task.section.text[:LONGEST_TEXT]))

    def _cut(self, text: str) -> str:
        """As much of a text as leaves room in one prompt for its questions."""
        while estimate_tokens(text) > self._room * 0.75:
            text = text[: len(text) * 9 // 10]
        return text


def _reply_tokens(task: Task) -> int:
    return QUESTION_TOKENS * (max(5, len(task.earlier)) + 2 * task.extras + 4 * len(task.languages))
