"""Asks logged questions again, to see what readers would get today."""

import time
from collections.abc import Container, Mapping
from dataclasses import dataclass

from quoth.assistant import Assistant
from quoth.server.grouping import QuestionGrouper
from quoth.server.mending import SectionFinder, as_mends
from quoth.server.turn_log import places
from quoth.store.labels import Label
from quoth.understand.turn import Turn

REMEMBERED = 20_000


@dataclass(frozen=True)
class Recheck:
    """What a question gets from the docs, with no conversation and no chat model."""

    outcome: str
    sources: list[dict[str, str]]
    covered: float


class Budget:
    """A time for slow work. What doesn't fit is left for the next request, which finds the rest remembered."""

    def __init__(self, seconds: float = float("inf")) -> None:
        self._seconds, self._ends = seconds, 0.0
        self.ran_out = False

    def allows(self) -> bool:
        """Whether one more piece of work may start. The time counts from the first."""
        self._ends = self._ends or time.monotonic() + self._seconds
        self.ran_out = time.monotonic() > self._ends
        return not self.ran_out


class Rechecker:
    """One assistant as the owner sees it: with the labels in force, and what each question gets."""

    def __init__(self, assistant: Assistant) -> None:
        self.assistant, self.finder = assistant, SectionFinder(assistant.index)
        self.grouper = QuestionGrouper(assistant.index, assistant.settings)
        self._known: dict[tuple[str, tuple[int, ...], tuple[int, ...]], Recheck] = {}

    def apply(self, labels: Mapping[str, Label], known: Container[str]) -> None:
        """Puts the labels in force. Where the log has `known` a wording, it overrules what the index was built with."""
        self.assistant.lookup.use_mends(as_mends(labels.values(), self.finder), known)

    def check(self, question: str, budget: Budget) -> Recheck | None:
        """None if the question has yet to be asked, and the budget is spent."""
        lookup, turn = self.assistant.lookup, Turn(question)
        key = (question, tuple(lookup.mended_sections(turn)), lookup.mends.near(question))
        if not (known := self._known.get(key)) and budget.allows():
            if len(self._known) >= REMEMBERED:
                self._known.clear()
            judged = lookup.judge(turn)
            answer = lookup.quote(turn, judged) or lookup.unaided(turn, judged)
            known = Recheck(answer.outcome.value, places(answer.sources), judged.verdict.evidence.covered)
            self._known[key] = known
        return known
