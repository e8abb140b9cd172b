"""The steps of a turn that need only the index: intent, retrieval and the gate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from quoth.answers import templates
from quoth.answers.suggestions import named_section, suggested_title
from quoth.config import Settings
from quoth.core.answer import Answer
from quoth.core.request import Kind
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.gate.verdict import Action, Gate, Reason, Verdict
from quoth.search.editions import EditionChoice, Editions
from quoth.search.index import Index
from quoth.search.pins import Pins, put_first
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.intent import read_intent
from quoth.understand.turn import Turn

EARLIER_QUESTIONS = 3


@dataclass(frozen=True)
class LookupResult:
    found: SearchResult
    verdict: Verdict

    def annotate(self, answer: Answer) -> Answer:
        """The answer, with what was retrieved and how sure the gate was."""
        confidence, calibrated = self.verdict.evidence.confidence, self.verdict.thresholds.calibrated
        return replace(answer, retrieved=templates.retrieved(self.found), confidence=confidence, calibrated=calibrated)


def earlier_questions(turn: Turn) -> str:
    """The reader's earlier questions, back to the last one that stood alone."""
    kept: list[str] = []
    for question in [message.content for message in turn.history if message.role == "user"][::-1][:EARLIER_QUESTIONS]:
        kept.insert(0, question)
        if read_intent(question, has_history=True).kind not in ("dependent", "vague"):
            break
    return " ".join(kept)


class Lookup:
    """Searches for a turn's question, and has the gate judge what is found. No search runs twice in a turn."""

    def __init__(self, index: Index, settings: Settings, strings: Strings, *, lexical: bool = False) -> None:
        self.searcher = Searcher(index, settings, lexical=lexical)
        self.gate = Gate(self.searcher, settings.gate)
        self._pins = Pins(index, settings.pins)
        self._strings = strings

    @cached_property
    def editions(self) -> Editions:
        return Editions(self.searcher.index)

    def judge(self, turn: Turn) -> LookupResult:
        if turn.scope and not self.searcher.index.pages_in(turn.scope).any():
            turn.report.notice(self._strings("answer.empty_scope", scope=", ".join(turn.scope)))
        chosen = self._choose(turn, turn.scope)
        turn.searched.pages = chosen.pages
        judged = self._judge(turn, chosen)
        for hit in judged.found.sections:
            if pair := self.editions.superseded(self.searcher.index.page_of[hit.passage]):
                turn.report.notice(self._strings("answer.other_version", version=pair[0].name, current=pair[1].name))
        return judged

    def quote_operation(self, turn: Turn, section: Section) -> Answer | None:
        """Quotes an operation's section. None if it is too long, or if the index lacks it under this title."""
        index = self.searcher.index
        if (number := index.find(section.page)) is None or index.section(number).title != section.title:
            return None
        judged = self._judge(turn, self._choose(turn, turn.scope))
        judged = replace(judged, found=put_first(judged.found, index, number))
        if turn.escalate:
            return judged.annotate(templates.pointed(judged.found, index, turn, self._strings, Reason.ESCALATED))
        answer = templates.quoted(judged.found, index, turn, self._strings, "operation_title")
        return answer and judged.annotate(answer)

    def judge_within(self, turn: Turn, scope: Sequence[str]) -> LookupResult:
        """Judges the question by those pages of its edition that lie in some places, whatever the turn's scope."""
        chosen, inside = self._choose(turn, ()), self.searcher.index.pages_in(scope)
        return self._judge(turn, replace(chosen, pages=inside if chosen.pages is None else inside & chosen.pages))

    def _choose(self, turn: Turn, scope: Sequence[str]) -> EditionChoice:
        """What to search for, and where. A version in marked text is not one that the reader asks for."""
        if title := self._title(turn):
            return replace(self.editions.choose(title, "", scope, turn.page), question=title)
        context = self._read(turn)[1]
        chosen = self.editions.choose(turn.question, "" if turn.selection else context, scope, turn.page)
        return replace(chosen, context=context) if turn.selection else chosen

    def _title(self, turn: Turn) -> str | None:
        return suggested_title(turn.question, self._strings.areas["answer"]["suggestion"])

    def _judge(self, turn: Turn, chosen: EditionChoice) -> LookupResult:
        index, pages, title, kind = self.searcher.index, chosen.pages, self._title(turn), self._read(turn)[0]
        query = (chosen.question, chosen.context)
        key = (*query, None if pages is None or pages.all() else pages.tobytes())
        found = turn.searches[key] = turn.searches.get(key) or self.searcher.search(*query, pages)
        verdict = self.gate.judge(found, kind, follow_up=bool(turn.history))
        if title:
            known = named_section(title, found, index, pages, index.pages_in(turn.scope))
        else:
            known = self._pins.section_for(turn.question, pages)
        if known is None:
            return LookupResult(found, verdict)
        return LookupResult(put_first(found, index, known), replace(verdict, action=Action.QUOTE, reason=Reason.PINNED))

    def _read(self, turn: Turn) -> tuple[Kind, str]:
        """What kind of message it is, and the text to search with if it can't stand alone."""
        intent = read_intent(turn.question, has_history=bool(turn.history or turn.selection))
        leans = intent.kind in ("dependent", "vague") or intent.dependent >= 0.25
        if turn.selection:
            return ("dependent" if intent.kind == "lookup" else intent.kind), turn.selection
        return intent.kind, earlier_questions(turn) if leans else ""
