"""Whose question is it: the docs', or the live API's?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal

from quoth.answers.lookup import Lookup, conversation
from quoth.api.catalog import Catalog, Route
from quoth.api.routing.question import read_question
from quoth.config import Settings
from quoth.core.strings import Strings
from quoth.gate.verdict import Action
from quoth.language.detection import is_english
from quoth.language.terms import words
from quoth.search.index import Index
from quoth.search.pins import pin_key
from quoth.sources.api import Operation
from quoth.understand.intent import read_intent
from quoth.understand.turn import Turn, TurnReport

CANDIDATES = 40
PLAUSIBLE = 0.25
"""The chance of being about data that is enough for a question which names a particular thing, or the reader's own."""
COVERAGE = 0.65
"""The share of a question's terms that a written page must have to compete with the API."""
_WHICH_OPERATION = re.compile(
    r"\b(?:which|what|is there an?y?) (?:api |rest )?(?:end ?point|call|route|operation|api)s?\b", re.IGNORECASE
)
_TASK = re.compile(
    r"(?:how (?:to|(?:do|can) (?:i|we|you))|(?:which|what) (?:endpoint|operation)) (.+?)"
    r"(?: (?:with|via|through|using|in) (?:the )?(?:rest )?api)?"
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
    kind: Literal["data", "change", "no_match", "titled"]
    route: Route
    earlier: str = ""
    """The questions that a follow-up leans on."""
    docs: DocsCoverage = DocsCoverage.FAR


class Dispatcher:
    def __init__(self, catalog: Catalog, index: Index, settings: Settings, strings: Strings) -> None:
        self._catalog, self._index, self._settings, self._strings = catalog, index, settings, strings

    def in_scope(self, scope: Sequence[str]) -> frozenset[Operation]:
        """Operations have no language or version, so only places narrow them."""
        if not (places := [entry for entry in scope if not entry.startswith(("lang:", "version:"))]):
            return frozenset(self._catalog.operations)
        inside = {page[0] for page, kept in zip(self._index.pages, self._index.pages_in(places), strict=True) if kept}
        return frozenset(each for each in self._catalog.operations if self._catalog.section(each).page in inside)

    def read(self, turn: Turn) -> ApiQuestion | None:
        """None for the docs."""
        if turn.selection or not (offered := self.in_scope(turn.scope)):
            return None
        if not is_english(turn.question):
            return self._foreign(turn, offered)
        earlier = self._earlier(turn)
        text = f"{earlier} {turn.question}".strip()
        chances = self._catalog.purpose(turn.question)
        purpose = max(chances, key=chances.__getitem__)
        if purpose != "change" and earlier:
            purpose = "data" if chances["docs"] < 1 - PLAUSIBLE / 2 and self._wants_data(earlier) else "docs"
        elif purpose == "docs" and self._wants_data(text):
            purpose = "data"
        if purpose == "docs":
            return None if earlier else self._titled(turn, offered) or self._unmatched(turn, offered)
        if purpose == "data":
            offered = frozenset(filter(self._catalog.can_call, offered))
        route = within(self._catalog.route(text, CANDIDATES, purpose=purpose), offered)
        # "Write me a script" is an order too, but not to the API.
        if not route.operations or (
            not route.matched and read_intent(text, has_history=False).kind == "generative" and purpose == "change"
        ):
            return None
        read = read_question(text, lambda _: True)
        if route.matched and (read.ids or read.names):
            return ApiQuestion(purpose, route, earlier)
        docs = self._docs_say(turn)
        if docs is DocsCoverage.QUOTE or (docs > DocsCoverage.FAR and purpose == "change" and not route.matched):
            return None
        return ApiQuestion(purpose, route, earlier, docs)

    def _foreign(self, turn: Turn, offered: frozenset[Operation]) -> ApiQuestion | None:
        """Purpose is read from English alone. A model may tell it, where the docs are not the likelier place."""
        if not (turn.chat and self._settings.live.use_model and (_THING.search(turn.question) or not self._written)):
            return None
        route = self._catalog.route(turn.question, CANDIDATES, purpose="data")
        route = within(route, frozenset(filter(self._catalog.can_call, offered)))
        return ApiQuestion("data", route, docs=DocsCoverage.COVER) if route.operations else None

    def _wants_data(self, text: str) -> bool:
        chances, read = self._catalog.purpose(text), read_question(text, lambda _: True)
        is_anchored = bool(read.ids or read.is_personal) and chances["data"] >= PLAUSIBLE
        return is_anchored or chances["data"] == max(chances.values())

    def _earlier(self, turn: Turn) -> str:
        leans = turn.history and read_intent(turn.question, has_history=True).kind == "dependent"
        return conversation(turn) if leans else ""

    def _titled(self, turn: Turn, offered: frozenset[Operation]) -> ApiQuestion | None:
        """Operations are so alike that the gate seldom picks one. With no model to ask, a title is proof enough."""
        if turn.chat or not (task := _TASK.fullmatch(" ".join(words(turn.question)))):
            return None
        named = tuple(each for each in self._by_title.get(_title_key(task[1]), ()) if each in offered)
        if len(named) != 1 or self._docs_say(turn) >= DocsCoverage.COVER:
            return None
        return ApiQuestion("titled", Route(named, (1.0,), 1.0, True, {"docs": 1.0}))

    def _unmatched(self, turn: Turn, offered: frozenset[Operation]) -> ApiQuestion | None:
        if not _WHICH_OPERATION.search(turn.question):
            return None
        route = within(self._catalog.route(turn.question, CANDIDATES, purpose="docs"), offered)
        return None if route.matched or self._docs_say(turn) else ApiQuestion("no_match", route)

    def _docs_say(self, turn: Turn) -> DocsCoverage:
        if not self._written:
            return DocsCoverage.FAR
        judged = self.lookup.judge(replace(turn, scope=self._written, report=TurnReport()))
        if not judged.found.hits:
            return DocsCoverage.FAR
        evidence = judged.verdict.evidence
        if evidence.covered >= 0.5 and evidence.signals["page_coverage"] >= COVERAGE:
            return DocsCoverage.QUOTE if judged.verdict.action is Action.QUOTE else DocsCoverage.COVER
        return (
            DocsCoverage.NEAR
            if evidence.covered >= 0.5 or evidence.signals["page_coverage"] >= COVERAGE / 2
            else DocsCoverage.FAR
        )

    @cached_property
    def _written(self) -> list[str]:
        operations = {self._catalog.section(each).page for each in self._catalog.operations}
        return [page[0] for page in self._index.pages if page[0] not in operations]

    @cached_property
    def _by_title(self) -> dict[tuple[str, ...], list[Operation]]:
        found: dict[tuple[str, ...], list[Operation]] = {}
        for each in self._catalog.operations:
            found.setdefault(_title_key(self._catalog.section(each).title), []).append(each)
        return found

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self._index, self._settings, self._strings)


def _title_key(title: str) -> tuple[str, ...]:
    return tuple(word for word in pin_key(title) if word not in ("a", "an", "the"))


def within(route: Route, offered: frozenset[Operation]) -> Route:
    kept = [(each, score) for each, score in zip(route.operations, route.scores, strict=True) if each in offered]
    is_same = bool(kept) and kept[0][0] == route.operations[0]
    operations, scores = tuple(each for each, _ in kept), tuple(score for _, score in kept)
    return replace(route, operations=operations, scores=scores, matched=route.matched and is_same)
