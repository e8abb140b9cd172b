"""Runs cases through the assistant, and keeps enough of each turn to replay it under other thresholds."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from quoth.answers.excerpt import BUDGET, choose_excerpts
from quoth.answers.lookup import Lookup, LookupResult
from quoth.answers.mends import Mend, Mends
from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.config.writing import CacheSettings
from quoth.core.answer import Answer, Outcome
from quoth.evaluate.cases import Case
from quoth.gate.verdict import Action, Reason, Thresholds, Verdict, decide
from quoth.models.chat import connect
from quoth.search.index import Index
from quoth.search.index_writer import Progress
from quoth.search.location import open_index
from quoth.search.searcher import Profile
from quoth.understand.turn import Turn

QUOTED_SECTIONS = 2


@dataclass(frozen=True)
class CaseResult:
    """A case with its answer, and the gate's verdict on it."""

    case: Case
    answer: Answer
    outcome: Outcome
    """The answer's, until other thresholds are tried."""
    page: str | None
    """The page that is quoted, or would be if the gate allowed it."""
    verdict: Verdict | None
    """None if the turn ended before the gate."""
    adjustable: bool
    """Whether the thresholds that are being measured decide it."""
    verbatim: bool


class _RecordingLookup(Lookup):
    seen: list[LookupResult]

    def judge(self, turn: Turn) -> LookupResult:
        self.seen.append(judged := super().judge(turn))
        return judged


class _ExactMends(Mends):
    """Mends as the static build has them, which knows no rewording."""

    def reworded(self, question: str) -> tuple[int, ...]:
        return ()

    def near(self, question: str) -> tuple[int, ...]:
        return ()


class CaseRunner:
    """Puts cases to an assistant that caches nothing."""

    def __init__(
        self, settings: Settings, *, static: bool = False, with_model: bool = False, mends: bool = True
    ) -> None:
        self.settings, self.index = settings, open_index(settings.index)
        chat = connect(settings) if with_model and not static else None
        absent = {"apis": (), "guides": ()} if static else {}  # The static build calls no API and runs no guide.
        measured = settings.model_copy(update={"cache": CacheSettings(seconds=0), **absent})
        self._assistant = Assistant(self.index, measured, chat=chat, lexical=static)
        self.lookup = _RecordingLookup(self.index, settings, self._assistant.strings, lexical=static)
        self.lookup.seen = []
        if not mends:
            self.lookup.mends = Mends()
        elif static:
            self.lookup.mends = _ExactMends([Mend(text, tuple(own)) for text, own in self.index.mends.items()])
        self._assistant.lookup = self.lookup
        self.profile: Profile = "vectors" if self.lookup.searcher.semantic else "lexical"
        self.thresholds = self.lookup.gate.thresholds[self.profile]

    def run(self, cases: Sequence[Case], progress: Progress = lambda *_: None) -> list[CaseResult]:
        return [self.run_case(case) for case in with_progress(cases, progress, "Asking")]

    def run_case(self, case: Case) -> CaseResult:
        self.lookup.seen.clear()
        answer = asyncio.run(self._assistant.respond(case.ask))
        judged = self.lookup.seen[0] if self.lookup.seen else None
        if answer.outcome is Outcome.QUOTED:
            page: str | None = answer.sources[0].page
        else:
            quotable = judged and judged.found.hits and choose_excerpts(judged.found, self.index)
            page = judged.found.hits[0].section.page if judged and quotable else None
        verdict = judged.verdict if judged else None
        adjustable = verdict is not None and self.uses_thresholds(verdict)
        return CaseResult(case, answer, answer.outcome, page, verdict, adjustable, is_verbatim(answer, self.index))

    def uses_thresholds(self, verdict: Verdict) -> bool:
        """Whether the measured thresholds decide it. Pins need none, and other languages use the lexical ones."""
        is_known = verdict.reason in (Reason.PINNED, Reason.REHEARSED)
        return not is_known and (self.profile == "lexical" or verdict.evidence.english)

    def at(self, quote: float, decline: float) -> Thresholds:
        return replace(self.thresholds, quote=quote, decline=decline)

    def replay(self, result: CaseResult, thresholds: Thresholds) -> CaseResult:
        """How the turn would have ended under these thresholds, with no chat model."""
        if not (result.adjustable and result.verdict):
            return result
        verdict = decide(result.verdict.evidence, thresholds, self.settings.gate.follow_up)
        if verdict.action is Action.DECLINE:
            return replace(result, outcome=Outcome.DECLINED)
        if verdict.action is Action.QUOTE and result.page:
            return replace(result, outcome=Outcome.QUOTED)
        return replace(result, outcome=Outcome.POINTED)


def with_progress(cases: Sequence[Case], progress: Progress, stage: str) -> Iterator[Case]:
    for done, case in enumerate(cases, 1):
        yield case
        progress(stage, done, len(cases))


def normalized(text: str) -> str:
    """The text without the line breaks and backslash escapes by which two copies of a span may differ."""
    return " ".join(text.replace("\\", "").split())


def is_verbatim(answer: Answer, index: Index) -> bool:
    """Whether a quoted answer shows the docs' own words, from one page and within the budget."""
    if answer.outcome is not Outcome.QUOTED:
        return True
    sections = [index.section(number) for number in index.page_sections(answer.sources[0].page)]
    shown = normalized(answer.text.replace(">", " "))
    for source in answer.sources:
        held = normalized(" ".join(section.text for section in sections if section.url == source.url))
        if not (
            normalized(source.quote)
            and normalized(source.quote) in held
            and normalized(source.quote.replace(">", " ")) in shown
        ):
            return False
    size = sum(len(source.quote) for source in answer.sources)
    return size <= BUDGET and len({source.url for source in answer.sources}) <= QUOTED_SECTIONS
