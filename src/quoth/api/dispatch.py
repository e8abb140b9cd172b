"""Decides whether a question is for the docs or for a live API."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal

from quoth.answers.lookup import Lookup, earlier_questions
from quoth.api.catalog import Catalog, Route
from quoth.api.routing.question import read_question
from quoth.config import Settings
from quoth.core.section import Section
from quoth.gate.verdict import Action
from quoth.language.detection import is_english
from quoth.search.pins import OperationTitles
from quoth.sources.api import Operation
from quoth.understand.intent import read_intent
from quoth.understand.turn import Turn

CANDIDATES = 40
PLAUSIBLE = 0.25
"""The chance of being about data that is enough for a question which names a particular thing, or the reader's own."""
CONCEIVABLE = 0.002
"""The chance of being about data under which a message gets no second look."""
COVERAGE = 0.65
"""The share of a question's terms that a written page must have to compete with the API."""
_WHICH_OPERATION = re.compile(
    r"\b(?:which|what|is there an?y?) (?:api |rest )?(?:end ?point|call|route|operation|api)s?\b", re.IGNORECASE
)
_HOW_IT_WORKS = re.compile(
    r"\b(?:how (?!many|much|long)|why|can (?!you)|could (?!you)|should|must|may |possible|allowed|api|end ?point|docs)",
    re.IGNORECASE,
)
_THING = re.compile(r"\w/\w|#\d")


class DocsCoverage(IntEnum):
    """What the written pages have on a question."""

    FAR = 0
    NEAR = 1
    """They get it if no operation fits."""
    COVER = 2
    """They get it unless an operation accounts for every word."""
    QUOTE = 3


@dataclass(frozen=True)
class ApiQuestion:
    kind: Literal["data", "change", "no_match"]
    route: Route
    earlier: str = ""
    """The questions that a follow-up leans on."""
    docs: DocsCoverage = DocsCoverage.FAR


class Dispatcher:
    """Weighs a message's purpose and its best operations against what the docs have on it."""

    def __init__(self, catalog: Catalog, lookup: Lookup, settings: Settings) -> None:
        self.catalog, self._lookup, self._index, self._settings = catalog, lookup, lookup.searcher.index, settings

    def callable_in(self, scope: Sequence[str]) -> frozenset[Operation]:
        return frozenset(filter(self.catalog.can_call, self._in_scope(scope)))

    def route_data(self, text: str, scope: Sequence[str]) -> Route:
        return _within(self.catalog.route(text, CANDIDATES, purpose="data"), self.callable_in(scope))

    def second_look(self, turn: Turn) -> ApiQuestion | None:
        """A message that was not taken for one about data, in case it reads as a query from first word to last."""
        question = turn.question
        if turn.selection or _HOW_IT_WORKS.search(question) or not is_english(question) or self._earlier(turn):
            return None
        if self.catalog.purpose(question)["data"] < CONCEIVABLE:
            return None
        route = self.route_data(question, turn.scope)
        return (
            ApiQuestion("data", route) if route.operations and self._docs_coverage(turn) < DocsCoverage.COVER else None
        )

    def _in_scope(self, scope: Sequence[str]) -> frozenset[Operation]:
        """The operations in scope. They have no language or version, so only places narrow them."""
        inside = self._pages_in(scope)
        return frozenset(each for each in self.catalog.operations if self.catalog.outline(each).page in inside)

    def _pages_in(self, scope: Sequence[str]) -> Container[str]:
        if not (places := [entry for entry in scope if not entry.startswith(("lang:", "version:"))]):
            return self.catalog.outlines
        return {page[0] for page, kept in zip(self._index.pages, self._index.pages_in(places), strict=True) if kept}

    def read(self, turn: Turn) -> ApiQuestion | Section | None:
        """What a message asks of the API, or an operation's section to quote. None if it is for the docs."""
        if turn.selection or not (offered := self._in_scope(turn.scope)):
            return None
        if not is_english(turn.question):
            return self._foreign(turn)
        earlier = self._earlier(turn)
        text = f"{earlier} {turn.question}".strip()
        chances = self.catalog.purpose(turn.question)
        purpose = max(chances, key=chances.__getitem__)
        if purpose != "change" and earlier:
            purpose = "data" if chances["docs"] < 1 - PLAUSIBLE / 2 and self._wants_data(earlier) else "docs"
        elif purpose == "docs" and self._wants_data(text):
            purpose = "data"
        if purpose == "docs":
            return None if earlier else self._titled(turn) or self._unmatched(turn, offered)
        if purpose == "data":
            offered = frozenset(filter(self.catalog.can_call, offered))
        route = _within(self.catalog.route(text, CANDIDATES, purpose=purpose), offered)
        # "Write me a script" is an order too, but not to the API.
        if not route.operations or (
            not route.matched and read_intent(text, has_history=False).kind == "generative" and purpose == "change"
        ):
            return None
        read = read_question(text)
        if route.matched and (read.ids or read.names):
            return ApiQuestion(purpose, route, earlier)
        docs = self._docs_coverage(turn)
        if docs is DocsCoverage.QUOTE or (docs > DocsCoverage.FAR and purpose == "change" and not route.matched):
            return None
        return ApiQuestion(purpose, route, earlier, docs)

    def _foreign(self, turn: Turn) -> ApiQuestion | None:
        """Routes a question in another language, if a model can tell its purpose and the docs are no likelier."""
        if not (turn.chat and self._settings.live.use_model and (_THING.search(turn.question) or not self._docs_pages)):
            return None
        route = self.route_data(turn.question, turn.scope)
        return ApiQuestion("data", route, docs=DocsCoverage.COVER) if route.operations else None

    def _wants_data(self, text: str) -> bool:
        chances, read = self.catalog.purpose(text), read_question(text)
        is_anchored = bool(read.ids or read.is_personal) and chances["data"] >= PLAUSIBLE
        return is_anchored or chances["data"] == max(chances.values())

    def _earlier(self, turn: Turn) -> str:
        leans = turn.history and read_intent(turn.question, has_history=True).kind == "dependent"
        return earlier_questions(turn) if leans else ""

    def _titled(self, turn: Turn) -> Section | None:
        """The section that the question names by its title, which is proof enough when there is no model to ask."""
        named = None if turn.chat else self._titles.section_for(turn.question, self._pages_in(turn.scope))
        return named if named and self._docs_coverage(turn, needed=1) < DocsCoverage.COVER else None

    def _unmatched(self, turn: Turn, offered: frozenset[Operation]) -> ApiQuestion | None:
        if not _WHICH_OPERATION.search(turn.question):
            return None
        route = _within(self.catalog.route(turn.question, CANDIDATES, purpose="docs"), offered)
        return None if route.matched or self._docs_coverage(turn) else ApiQuestion("no_match", route)

    def _docs_coverage(self, turn: Turn, needed: float = COVERAGE) -> DocsCoverage:
        """How well the prose docs answer. To cover a question, their best page must hold the `needed` share of it."""
        if not self._docs_pages:
            return DocsCoverage.FAR
        judged = self._lookup.judge_within(turn, self._docs_pages)
        if not judged.found.hits:
            return DocsCoverage.FAR
        is_covered, share = judged.verdict.evidence.covered >= 0.5, judged.verdict.evidence.signals["page_coverage"]
        if is_covered and share >= needed:
            return DocsCoverage.QUOTE if judged.verdict.action is Action.QUOTE else DocsCoverage.COVER
        return DocsCoverage.NEAR if is_covered or share >= COVERAGE / 2 else DocsCoverage.FAR

    @cached_property
    def _docs_pages(self) -> list[str]:
        """The index's pages that were not written from an API's description."""
        return [page[0] for page in self._index.pages if page[0] not in self.catalog.outlines]

    @cached_property
    def _titles(self) -> OperationTitles:
        return OperationTitles(self.catalog.outlines.values())


def _within(route: Route, offered: frozenset[Operation]) -> Route:
    kept = [(each, score) for each, score in zip(route.operations, route.scores, strict=True) if each in offered]
    is_same = bool(kept) and kept[0][0] == route.operations[0]
    operations, scores = tuple(each for each, _ in kept), tuple(score for _, score in kept)
    return replace(route, operations=operations, scores=scores, matched=route.matched and is_same)
