"""From each operation's fit to the chance that an answer needs it, as its last step or to supply an id."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from quoth.apis import Operation
from quoth.apis.suppliers import Need, search_parameter
from quoth.live.question import Question
from quoth.live.relevance import Scores

MAX_TARGETS = 20
MAX_STEPS = 3
WEIGHTS = {"search": 3.0, "own": 1.5, "step": 1.0, "fit": 0.6, "id": 0.5, "flat": 0.7}
_OWN_PATH = re.compile(r"/(?:me|my|self|user|account|current[-_]?user)(?:/(?!\{)|$)", re.IGNORECASE)
_OWN_SUMMARY = re.compile(r"\b(?:current|authenticated|logged.in|signed.in) user", re.IGNORECASE)


def softmax(scores: Scores) -> Scores:
    raised = np.exp(scores - scores.max())
    shares: Scores = raised / raised.sum()
    return shares


def is_own(operation: Operation) -> bool:
    """Whether it is about the authenticated user."""
    return bool(_OWN_PATH.search(operation.path) or _OWN_SUMMARY.search(operation.summary))


class Chains:
    def __init__(self, operations: Sequence[Operation], needs: Mapping[Operation, Sequence[Need]]) -> None:
        self._operations, self._needs = operations, needs
        self._numbers = {operation: at for at, operation in enumerate(operations)}
        self._searches = np.array([search_parameter(each) is not None and _only_searches(each) for each in operations])
        self._own = np.array([is_own(each) for each in operations])
        self._placeholders = np.array([each.path.count("{") for each in operations])
        self._deprecated = np.array([each.deprecated for each in operations])

    def as_target(self, question: Question, fit: Scores) -> Scores:
        """The fit, given what the question has to fill the operation in with."""
        particular = bool(question.names or question.ids)
        own = WEIGHTS["own"] * self._own * (1 if question.is_personal else -0.5)
        unfilled = WEIGHTS["id"] * (self._placeholders == 0 if particular else self._placeholders)
        adjusted: Scores = fit + own - unfilled - self._deprecated
        return adjusted

    def needed(self, question: Question, scores: Scores, fit: Scores) -> Scores:
        """How likely each operation is to be one of the steps."""
        search = WEIGHTS["search"] if question.names else 0.0 if question.is_personal else WEIGHTS["search"] / 3
        own = WEIGHTS["own"] * (1 if question.is_personal else -1)
        appeal = WEIGHTS["fit"] * fit + search * self._searches + own * self._own - WEIGHTS["step"] * self._placeholders
        step = softmax(WEIGHTS["flat"] * scores)
        total = step.copy()
        for _ in range(MAX_STEPS - 1):
            earlier = np.zeros_like(step)
            for at in np.argsort(-step, kind="stable")[:MAX_TARGETS]:
                for need in self._needs[self._operations[at]]:
                    if known := {self._numbers[op]: s for op, s in need.suppliers.items() if op in self._numbers}:
                        shares = softmax(appeal[list(known)] + 2 * np.log(list(known.values())))
                        earlier[list(known)] += step[at] * _unmet(need, question) * shares
            total += (step := earlier)
        return total


def _only_searches(operation: Operation) -> bool:
    parameter = search_parameter(operation)
    return bool(parameter and parameter.required) or "search" in f"{operation.path} {operation.summary}".lower()


def _unmet(need: Need, question: Question) -> float:
    """The chance that the question does not give the value itself."""
    if need.is_id:
        return 0.6 if question.ids and not question.names else 1.0
    return 0.15 if question.ids else 0.5
