"""The steps of a turn that need only the index: intent, retrieval and the gate."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from quoth.answers import templates
from quoth.answers.excerpt import choose_excerpts
from quoth.answers.mends import Mend, Mends
from quoth.answers.suggestions import named_section, suggested_title
from quoth.answers.sure_questions import SureQuestions
from quoth.config import Settings
from quoth.core.answer import Answer
from quoth.core.request import Kind
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.gate.verdict import Action, Gate, Reason, Verdict, leaves_no_doubt
from quoth.language.wording import wording_key
from quoth.search.editions import EditionChoice, Editions, Mask
from quoth.search.index import Index
from quoth.search.pins import Pins, only_passage, put_first, rehearsed_passages
from quoth.search.searcher import Searcher, SearchResult
from quoth.understand.intent import Intent, read_intent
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


def _leans(intent: Intent) -> bool:
    return intent.kind in ("dependent", "vague") or intent.dependent >= 0.25


def leans_on_history(question: str) -> bool:
    """Whether a later message of a conversation is searched for together with the earlier ones."""
    return _leans(read_intent(question, has_history=True))


class Lookup:
    """Searches for a turn's question, and has the gate judge what is found. No search runs twice in a turn."""

    def __init__(self, index: Index, settings: Settings, strings: Strings, *, lexical: bool = False) -> None:
        self.searcher = Searcher(index, settings, lexical=lexical)
        self.gate = Gate(self.searcher, settings.gate)
        self._pins = Pins(index, settings.pins)
        self._strings = strings
        self._built = [Mend(question, tuple(sections)) for question, sections in index.mends.items()]
        self._models_dir = settings.models_dir
        self.use_mends(())

    def use_mends(self, mends: Sequence[Mend], overruled: Container[str] = ()) -> None:
        """Puts mends in force, beside those of the index whose wording isn't `overruled`."""
        built = [mend for mend in self._built if wording_key(mend.question) not in overruled]
        self.mends = Mends([*built, *mends], self._models_dir, encoders=self.searcher.semantic is not None)

    @cached_property
    def editions(self) -> Editions:
        return Editions(self.searcher.index)

    def sure_questions(self, for_docs: Callable[[str], bool] = lambda _: True) -> SureQuestions | None:
        """The questions to offer, of those that are `for_docs`. None if the docs aren't rehearsed."""
        index, template = self.searcher.index, self._strings.areas["answer"]["suggestion"]
        return SureQuestions(index, self.editions, self._pins, template, for_docs) if index.rehearsal else None

    def rehearsed_passage(self, turn: Turn) -> int | None:
        """The passage that a message is the rehearsed question of, if it is one section's alone."""
        index = self.searcher.index
        if turn.selection or not (passages := rehearsed_passages(index, turn.question)):
            return None
        return only_passage(index, passages, self.editions.choose(turn.question, "", turn.scope, turn.page).pages)

    def mended_sections(self, turn: Turn) -> list[int]:
        """The sections that the owner has named for a message, or for a question that it rewords."""
        if not self._may_be_mended(turn):
            return []
        if (numbers := self.mends.exact(turn.question)) is None:
            numbers = self.mends.reworded(turn.question) if self.rehearsed_passage(turn) is None else ()
        return (
            self._inside(numbers, self.editions.choose(turn.question, "", turn.scope, turn.page).pages)
            if numbers
            else []
        )

    def _may_be_mended(self, turn: Turn) -> bool:
        return bool(self.mends) and not turn.selection and not (turn.history and leans_on_history(turn.question))

    def _inside(self, sections: Sequence[int], pages: Mask | None) -> list[int]:
        index = self.searcher.index
        return [n for n in sections if pages is None or pages[index.page_of[index.section_passages(n)[0]]]]

    def judge(self, turn: Turn) -> LookupResult:
        if turn.scope and not self.searcher.index.pages_in(turn.scope).any():
            turn.report.notice(self._strings("answer.empty_scope", scope=", ".join(turn.scope)))
        passage = None if self._title(turn) else self.rehearsed_passage(turn)
        # A rehearsed question stands alone, whatever came before it.
        chosen = self._choose(turn if passage is None else replace(turn, history=()), turn.scope)
        turn.searched.pages = chosen.pages
        judged = self._judge(turn, chosen)
        if judged.verdict.reason is not Reason.PINNED:
            if mended := self.mended_sections(turn):
                judged = self._mended(judged, mended)
            elif passage is not None:
                judged = self._quoting(judged, passage)
            elif judged.verdict.action is not Action.QUOTE and self._may_be_mended(turn):
                judged = self._led_by(judged, self._inside(self.mends.near(turn.question), chosen.pages))
        for hit in judged.found.sections:
            if pair := self.editions.superseded(self.searcher.index.page_of[hit.passage]):
                turn.report.notice(self._strings("answer.other_version", version=pair[0].name, current=pair[1].name))
        return judged

    def quote(self, turn: Turn, judged: LookupResult) -> Answer | None:
        """The quote, if the gate is sure and the passage isn't too long."""
        if judged.verdict.action is not Action.QUOTE:
            return None
        return templates.quoted(judged.found, self.searcher.index, turn, self._strings, judged.verdict.reason)

    def unaided(self, turn: Turn, judged: LookupResult) -> Answer:
        """The answer with no quote and no model: the closest passages, or a decline."""
        found, index = judged.found, self.searcher.index
        if judged.verdict.action is Action.DECLINE:
            return templates.declined(found, index, turn, self._strings)
        return templates.pointed(found, index, turn, self._strings, judged.verdict.reason or "too_long_to_quote")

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
        settled: list[Verdict] = []

        def is_settled(early: SearchResult) -> bool:
            """As `Gate.is_settled`, but it keeps the verdict, so that a sure match is measured once."""
            if early.query.english and early.hits[0].features.get("rehearsed"):
                verdict = self.gate.judge(early, kind, follow_up=bool(turn.history))
                if leaves_no_doubt(verdict.evidence.confidence, verdict.evidence.covered):
                    settled.append(verdict)
            return bool(settled)

        found = turn.searches[key] = turn.searches.get(key) or self.searcher.search(*query, pages, is_settled)
        verdict = settled[0] if settled else self.gate.judge(found, kind, follow_up=bool(turn.history))
        if title:
            known = named_section(title, found, index, pages, index.pages_in(turn.scope))
        else:
            known = self._pins.section_for(turn.question, pages)
        if known is None:
            return LookupResult(found, verdict)
        return LookupResult(put_first(found, index, known), replace(verdict, action=Action.QUOTE, reason=Reason.PINNED))

    def _quoting(self, judged: LookupResult, passage: int) -> LookupResult:
        index = self.searcher.index
        found = put_first(judged.found, index, int(index.spans[passage, 0]), passage)
        if not choose_excerpts(found, index):
            # The question's words lead into a block that is too long to quote, but the passage's start may do.
            found = replace(found, worth={})
        return LookupResult(found, replace(judged.verdict, action=Action.QUOTE, reason=Reason.REHEARSED))

    def _mended(self, judged: LookupResult, sections: Sequence[int]) -> LookupResult:
        """The owner's sections, in their order and ahead of all others. A quote takes those of the first one's page."""
        index, firsts = self.searcher.index, []
        for number in sections:
            passages = [
                *(hit.passage for hit in judged.found.hits if hit.number == number),
                *index.section_passages(number),
            ]
            tried = (self._quoting(judged, passage) for passage in passages)
            if quotable := next((each for each in tried if choose_excerpts(each.found, index)), None):
                firsts.append(quotable)
        best = firsts[0] if firsts else self._quoting(judged, index.section_passages(sections[0])[0])
        leading = [each.found.hits[0] for each in firsts or [best]]
        rest = [hit for hit in best.found.hits if all(hit.number != own.number for own in leading)]
        return replace(best, found=replace(best.found, hits=[*leading, *rest]))

    def _led_by(self, judged: LookupResult, sections: Sequence[int]) -> LookupResult:
        """An unsure result with a like question's section as its first passage, which Quoth doesn't vouch for."""
        if not sections:
            return judged
        found, verdict, first = judged.found, judged.verdict, self._mended(judged, sections[:1]).found.hits[0]
        rest = [hit for hit in found.hits if hit.passage != first.passage]
        if verdict.action is Action.DECLINE:
            verdict = replace(verdict, action=Action.ESCALATE, reason=Reason.WEAK_MATCH)
        first = replace(first, share=found.hits[0].share) if found.hits else first
        return LookupResult(replace(found, hits=[first, *rest]), verdict)

    def _read(self, turn: Turn) -> tuple[Kind, str]:
        """What kind of message it is, and the text to search with if it can't stand alone."""
        intent = read_intent(turn.question, has_history=bool(turn.history or turn.selection))
        if turn.selection:
            return ("dependent" if intent.kind == "lookup" else intent.kind), turn.selection
        return intent.kind, earlier_questions(turn) if _leans(intent) else ""
