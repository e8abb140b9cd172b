"""Rehearsed questions that are sure to be quoted, and which of them to offer. engine/sure.js is its twin.

They are sure by construction: `Lookup` quotes a message that is the rehearsed question of one section, and nothing
is offered that the same look-up would not lead back to its own section.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from quoth.answers.cutting import COMFORTABLE, choose_spans
from quoth.answers.excerpt import BUDGET
from quoth.answers.suggestions import SUGGESTIONS, nearest_pages, suggested_title
from quoth.answers.templates import label
from quoth.core.answer import Answer, Outcome
from quoth.language.detection import is_english
from quoth.language.terms import terms
from quoth.markup.html import escape
from quoth.search.editions import Editions
from quoth.search.index import Index
from quoth.search.pins import Pins, only_passage, pin_key, rehearsed_passages
from quoth.search.searcher import SearchResult
from quoth.search.traits import is_changelog
from quoth.understand.intent import read_intent
from quoth.understand.screen import holds_credential, social_kind
from quoth.understand.turn import Turn

LONGEST = 120
NEAR_SECTIONS = 6
"""How many of the hits, and of a page's sections, are tried. In a static build each may be a fetch."""
STARTER_PAGES = 30
STARTER_TOPIC = "introduction overview quickstart getting started install"

_FULL_QUESTION = re.compile(r"(?:¿|[^\W\d_])[^`]*[?？؟]")
_NAME = re.compile("[A-Z0-9_]")


@dataclass(frozen=True)
class SureQuestion:
    text: str
    passage: int
    passages: list[int]
    """Its own, and one of each other section that has the same question."""


def is_well_formed(question: str) -> bool:
    """Whether it is a whole question that fits a button, and means something with nothing before it."""
    is_whole = _FULL_QUESTION.fullmatch(question) and question.isprintable() and not question[0].islower()
    if not is_whole or len(question) > LONGEST:
        return False
    return read_intent(question, has_history=True).kind not in ("dependent", "vague")


def link_start(index: Index, section: int) -> str:
    """What the text of an answer that shows the section holds, wherever the docs are published."""
    shown = index.section(section)
    return f"[{escape(label(shown))}](" if shown.url else escape(label(shown))


def _ordinary_terms(text: str) -> set[str]:
    """The terms that aren't names, which belong to no language."""
    first, *rest = text.split() or [""]
    return set(terms(" ".join([first, *(chunk for chunk in rest if not _NAME.search(chunk))])))


def _same_language(message: str, question: str) -> bool:
    """Only English can be told by itself. Two other texts are taken for one language if they share a word."""
    if is_english(message):
        return is_english(question)
    return not is_english(question) and bool(_ordinary_terms(message) & _ordinary_terms(question))


class SureQuestions:
    """The questions of a rehearsed index that may be offered. `for_docs` tells those that no live API would take."""

    def __init__(
        self, index: Index, editions: Editions, pins: Pins, template: str, for_docs: Callable[[str], bool]
    ) -> None:
        self._index, self._editions, self._pins = index, editions, pins
        self._template, self._for_docs = template, for_docs
        self._fit = lru_cache(maxsize=4096)(self._if_fit)

    def of_section(self, section: int) -> list[SureQuestion]:
        """A section's questions that are fit to offer, whoever asks."""
        return [question for text in self._index.questions(section) if (question := self._fit(section, text))]

    def suggest(self, turn: Turn, found: SearchResult, answer: Answer) -> list[str]:
        """The suggestions for an answer: follow-ups under a quote, and questions in place of a decline's titles."""
        index = self._index
        near = list(dict.fromkeys(hit.number for hit in found.hits))[:NEAR_SECTIONS]
        if answer.outcome is Outcome.QUOTED:
            page = index.page_sections(found.hits[0].section.page)
            after = range(near[0] + 1, page.stop)[:NEAR_SECTIONS]
            return list(islice(self._offers(turn, [*near, *after], set(), answer.text), SUGGESTIONS))
        if not answer.suggestions:
            return []
        tried: set[int] = set()
        suggestions = []
        for name, by_title in zip(nearest_pages(found, index, turn.searched.pages), answer.suggestions, strict=True):
            page = index.page_sections(name)
            sections = [*(number for number in near if number in page), *page[:NEAR_SECTIONS]]
            suggestions.append(next(self._offers(turn, sections, tried, ""), by_title))
        return suggestions

    def starters(self) -> list[str]:
        """A question from each of the pages that a newcomer is likeliest to want, in that page's language."""
        index = self._index
        scores = index.lexicon.score(dict.fromkeys(terms(STARTER_TOPIC), 1.0)).pages.round(6)
        assert index.rehearsal
        pages, current = np.unique(index.page_of[index.rehearsal.passage_of]), self._editions.choose("").pages
        pages = pages if current is None else pages[current[pages]]
        likeliest = pages[np.argsort(-scores[pages], kind="stable")][:STARTER_PAGES]
        return list(islice(filter(None, map(self._starter, likeliest.tolist())), SUGGESTIONS))

    def _starter(self, page: int) -> str | None:
        index = self._index
        for section in range(*index.page_starts[page : page + 2].tolist()):
            for question in self.of_section(section):
                in_its_language = is_english(question.text) == is_english(index.body(question.passage))
                if in_its_language and self._leads_back(question, Turn(question.text)):
                    return question.text
        return None

    def _offers(self, turn: Turn, sections: Iterable[int], tried: set[int], shown: str) -> Iterator[str]:
        """For each section that the reader hasn't met, its question that is most like the message."""
        asked = {pin_key(turn.question), *(pin_key(each.content) for each in turn.history if each.role == "user")}
        shown = "\n".join([shown, *(each.content for each in turn.history if each.role == "assistant")])
        wanted = set(terms(turn.question))
        for section in sections:
            if section in tried:
                continue
            tried.add(section)
            texts = self._index.questions(section)
            was_asked = any(pin_key(text) in asked and self._fit(section, text) for text in texts)
            if was_asked or link_start(self._index, section) in shown:
                continue
            for text in sorted(texts, key=lambda text: -len(wanted.intersection(terms(text)))):
                question = self._fit(section, text)
                if question and _same_language(turn.question, text) and self._leads_back(question, turn):
                    yield text
                    break

    def _leads_back(self, question: SureQuestion, turn: Turn) -> bool:
        """Whether it is its section's alone, among the pages that it would be answered from after this turn."""
        pages = turn.searched.pages
        if self._editions.several:
            pages = self._editions.choose(question.text, "", turn.scope, turn.page).pages
        return only_passage(self._index, question.passages, pages) == question.passage

    def _if_fit(self, number: int, text: str) -> SureQuestion | None:
        index, section = self._index, self._index.section(number)
        if is_changelog(section) or not self._reaches_lookup(text):
            return None
        passages = rehearsed_passages(index, text)
        for passage in passages:
            own, start, end = index.spans[passage, :3].tolist()
            if own == number and choose_spans(section.text, start, end, {}, BUDGET, (), COMFORTABLE):
                return SureQuestion(text, passage, passages)
        return None

    def _reaches_lookup(self, question: str) -> bool:
        """Whether it is well formed, and no earlier step of a turn would take it."""
        if not is_well_formed(question) or holds_credential(question) or social_kind(question):
            return False
        is_named = suggested_title(question, self._template) or self._pins.section_for(question, None) is not None
        return not is_named and self._for_docs(question)
