"""Weighs the chains of reads that could answer a question, where each step supplies an id to the next.

A chain is judged whole, since "the albums of the artists I follow" has words for both of its steps.
`python -m training.fit_routes` writes the weights in data/routes.json.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quoth.api.routing.question import Question
from quoth.api.routing.relevance import Fit, Scores
from quoth.language.terms import stem
from quoth.language.tokens import name_words
from quoth.sources.api import Operation
from quoth.sources.api.suppliers import Need, search_parameter

Chain = tuple[int, ...]
"""Operations by their numbers, in the order of calling."""

MAX_TARGETS = 50
MAX_SUPPLIERS = 10
MAX_STEPS = 3
MAX_WEIGHED = 300
"""The likeliest chains, from which the operations to offer are chosen."""
WEIGHTS = {"search": 3.0, "own": 1.5, "id": 0.5, "pair": 2.0}
_PEOPLE = frozenset(map(stem, ("person", "people", "user", "member", "customer", "contact", "author", "employee")))
_WHO = re.compile(r"\bwho(?:m|se)?\b", re.IGNORECASE)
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
    """Lists the chains that could answer a question, and gives each its features."""

    def __init__(self, operations: Sequence[Operation], needs: Mapping[Operation, Sequence[Need]]) -> None:
        numbers = {operation: at for at, operation in enumerate(operations)}
        by_resource = {(op.api, need.resource): need for op in operations for need in needs[op]}
        self._supply = {
            key: {numbers[op]: strength for op, strength in need.suppliers.items()} for key, need in by_resource.items()
        }
        self._needs = [{(op.api, need.resource): need.is_id for need in needs[op]} for op in operations]
        self._searches = np.array([_only_searches(each) for each in operations], float)
        self._own = np.array([is_own(each) for each in operations], float)
        self._placeholders = np.array([each.path.count("{") for each in operations], float)
        self._takes_pair = np.array(["}/{" in each.path for each in operations], float)
        self._deprecated = np.array([each.deprecated for each in operations], float)
        self._is_detail = np.array([each.path.rstrip("/").endswith("}") for each in operations], float)
        self._supplies = np.zeros(len(operations))
        self._people = np.array([_is_about_people(each) for each in operations], float)
        for (_, resource), suppliers in self._supply.items():
            for at, strength in suppliers.items():
                self._supplies[at] = 1
                self._people[at] = max(self._people[at], strength * (resource in _PEOPLE))

    def as_target(self, question: Question, fit: Fit) -> Scores:
        """Each operation's fit alone, given what the question has to fill it in with."""
        particular = bool(question.names or question.ids)
        own = WEIGHTS["own"] * self._own * (1 if question.is_personal else -0.5)
        unfilled = WEIGHTS["id"] * (self._placeholders == 0 if particular else self._placeholders)
        pair = WEIGHTS["pair"] * self._takes_pair * question.has_pair
        adjusted: Scores = fit.score + own + pair - unfilled - self._deprecated
        return adjusted

    def candidates(self, question: Question, fit: Fit, offered: NDArray[np.bool_]) -> list[Chain]:
        alone = np.where(offered, self.as_target(question, fit), -np.inf)
        appeal = alone + WEIGHTS["search"] * (self._searches if question.names else 0) - self._placeholders / 2
        best = {
            key: sorted((at for at in suppliers if offered[at]), key=lambda at: -appeal[at])[:MAX_SUPPLIERS]
            for key, suppliers in self._supply.items()
        }

        def ending_with(chain: Chain) -> Iterator[Chain]:
            yield chain
            if len(chain) < MAX_STEPS:
                for at in dict.fromkeys(at for key in list(self._needs[chain[0]])[:3] for at in best[key]):
                    if at not in chain:
                        yield from ending_with((at, *chain))

        targets = [int(at) for at in np.argsort(-alone, kind="stable")[:MAX_TARGETS] if offered[at]]
        return [chain for at in targets for chain in ending_with((at,))]

    def features(self, question: Question, fit: Fit, chains: Sequence[Chain]) -> dict[str, Scores]:
        steps = np.array([(chain[0],) * (MAX_STEPS - len(chain)) + chain for chain in chains])
        length = np.array([len(chain) for chain in chains])
        first, last = steps[:, 0], steps[:, -1]
        middle = np.where(length == MAX_STEPS, 1.0, 0.0)
        weak, open_ids, open_names, detour = np.array([self._links(chain) for chain in chains]).T
        names, ids, mine = bool(question.names), bool(question.ids), question.is_personal
        searches, is_listing = self._searches[first], (1 - self._searches[first]) * (1 - self._is_detail[first])
        found: dict[str, Any] = {
            "covered by all": fit.shares[:, steps].max(axis=2).sum(axis=0),
            "covered by last": fit.covered[last],
            "named last": fit.named[last],
            "named first": fit.named[first],
            "unasked last": fit.unasked[last] * (1 - self._is_detail[last]) * (1 - self._searches[last]),
            "unasked first": fit.unasked[first] * is_listing,
            "unasked search": fit.unasked[first] * searches,
            "meaning last": fit.meaning[last],
            "meaning first": fit.meaning[first],
            "meaning middle": (fit.meaning[steps[:, 1]] - fit.meaning.max()) * middle,
            "two steps": length == 2,
            "three steps": middle,
            "weak link": weak,
            "detour": detour,
            "open id": open_ids * (not ids),
            "open name": open_names * (not ids and not names),
            "open with names": open_names * (not ids and names),
            "ids used": ids * (self._placeholders[first] > 0),
            "pair used": question.has_pair * self._takes_pair[first],
            "pair lacking": (not question.has_pair) * self._takes_pair[first],
            "values lacking": np.maximum(0, self._placeholders[first] - question.values),
            "values unused": np.maximum(
                0, question.values - len(question.names) - self._placeholders[steps].max(axis=1)
            ),
            "ids looked up": ids * (length - 1),
            "search for names": searches * names,
            "search for nothing": searches * (not names),
            "search like names": searches * (fit.naming[first] - fit.naming.mean()),
            "search for people": searches * (2 * self._people[first] - 1) * fit.person,
            "who": self._people[last] if _WHO.search(question.text) else np.zeros(len(chains)),
            "own": self._own[first] * mine,
            "own unasked": self._own[first] * (not mine),
            "detail": self._is_detail[last],
            "supplies": self._supplies[last],
            "depth": self._placeholders[last],
            "deprecated": self._deprecated[steps].max(axis=1),
        }
        return {name: np.asarray(values, np.float64) for name, values in found.items()}

    def _links(self, chain: Chain) -> tuple[float, int, int, int]:
        """How weak its links are, the ids and the names that no step supplies, and the resources fetched twice."""
        weak, open_ids, open_names, detours = 0.0, 0, 0, 0
        known: set[tuple[str, str]] = set()
        for step, at in enumerate(chain):
            for key, is_id in self._needs[at].items():
                strength = max((self._supply[key].get(earlier, 0) for earlier in chain[:step]), default=0)
                if key in known:
                    detours += 1
                elif strength:
                    weak += 1 - strength
                    detours += step > 1 and self._supply[key].get(chain[0], 0) == 1
                else:
                    open_ids, open_names = open_ids + is_id, open_names + (not is_id)
                known.add(key)
        return weak, open_ids, open_names, detours


def _is_about_people(operation: Operation) -> bool:
    return not _PEOPLE.isdisjoint(map(stem, name_words(operation.path)[-2:]))


def _only_searches(operation: Operation) -> bool:
    if not (parameter := search_parameter(operation)):
        return False
    return parameter.required or "search" in f"{operation.path} {operation.summary}".lower()


def as_last(chains: Sequence[Chain], chances: Scores, count: int = 0) -> Scores:
    """The chance that each operation is the last step."""
    return np.bincount([chain[-1] for chain in chains], chances, count).astype(np.float64)


def covering(chains: Sequence[Chain], chances: Scores, first: int, limit: int) -> list[int]:
    """The operations that hold the likeliest chains whole, since half a chain answers nothing."""
    likely = [(chains[at], float(chances[at])) for at in np.argsort(-chances, kind="stable")[:MAX_WEIGHED]]
    chosen = [first]
    while len(chosen) < limit:
        gains: dict[Chain, float] = {}
        for chain, chance in likely:
            if 0 < len(lacking := tuple(sorted(set(chain) - set(chosen)))) <= limit - len(chosen):
                gains[lacking] = gains.get(lacking, 0) + chance
        if not gains:
            break
        worth = {more: sum(gains.get(part, 0) for part in sorted({more, *zip(more)})) / len(more) for more in gains}
        chosen += max(worth, key=worth.__getitem__)
    return chosen
