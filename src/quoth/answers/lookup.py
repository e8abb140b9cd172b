"""The steps of a turn that need only the index: intent, retrieval and the gate."""

from dataclasses import dataclass, replace

from quoth.config import Settings
from quoth.core.strings import Strings
from quoth.core.turn import Kind
from quoth.gate.verdict import Action, Gate, Reason, Verdict
from quoth.search.index import Index
from quoth.search.pins import Pins, put_first, suggested_title, titled_section
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.intent import read_intent
from quoth.understand.turn import Turn

EARLIER_QUESTIONS = 3


@dataclass(frozen=True)
class LookupResult:
    found: SearchResult
    verdict: Verdict


def conversation(turn: Turn) -> str:
    """The reader's earlier questions, back to the last one that stood alone."""
    kept: list[str] = []
    for question in [message.content for message in turn.history if message.role == "user"][::-1][:EARLIER_QUESTIONS]:
        kept.insert(0, question)
        if read_intent(question, has_history=True).kind not in ("dependent", "vague"):
            break
    return " ".join(kept)


class Lookup:
    def __init__(self, index: Index, settings: Settings, strings: Strings, *, lexical: bool = False) -> None:
        self.searcher = Searcher(index, settings, lexical=lexical)
        self.gate = Gate(self.searcher, settings.gate)
        self._pins = Pins(index, settings.pins)
        self._strings = strings

    def judge(self, turn: Turn) -> LookupResult:
        index = self.searcher.index
        pages = index.pages_in(turn.scope) if turn.scope else None
        if pages is not None and not pages.any():
            turn.report.notice(self._strings("answer.empty_scope", scope=", ".join(turn.scope)))
        title = suggested_title(turn.question, self._strings.areas["answer"]["suggestion"])
        kind, context = self._read(turn)
        found = self.searcher.search(title, "", pages) if title else self.searcher.search(turn.question, context, pages)
        verdict = self.gate.judge(found, kind, follow_up=bool(turn.history))
        known = titled_section(found, title) if title else self._pins.section_for(turn.question, pages)
        if known is None:
            return LookupResult(found, verdict)
        return LookupResult(put_first(found, index, known), replace(verdict, action=Action.QUOTE, reason=Reason.PINNED))

    def _read(self, turn: Turn) -> tuple[Kind, str]:
        """What kind of message it is, and the text to search with if it can't stand alone."""
        intent = read_intent(turn.question, has_history=bool(turn.history or turn.selection))
        leans = intent.kind in ("dependent", "vague") or intent.dependent >= 0.25
        if turn.selection:
            return ("dependent" if intent.kind == "lookup" else intent.kind), turn.selection
        return intent.kind, conversation(turn) if leans else ""
