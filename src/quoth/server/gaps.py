"""What readers asked and didn't get, by topic, and what has become of each topic since."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from quoth.config import Settings
from quoth.core.answer import Outcome
from quoth.search.index import Index
from quoth.server.grouping import QuestionGrouper
from quoth.server.mending import SectionFinder
from quoth.server.recheck import Budget, Recheck, Rechecker
from quoth.server.turn_log import is_follow_up
from quoth.store.database import Database
from quoth.store.labels import Label, current_labels, dismissed_from
from quoth.store.reports import LoggedTurn, MissedWording, missed_wordings
from quoth.store.summaries import Cause, cause_of

MOST_WORDINGS = 2000
MOST_RECHECKED = 100
REPORT_SECONDS = 30
SHOWN = 10

GapState = Literal["open", "mended", "closed", "dismissed"]


@dataclass(frozen=True)
class Gap:
    question: str
    """The commonest wording."""
    count: int
    declined: int
    unhelpful: int
    last_asked: int
    closest: dict[str, str] | None
    """Of a closed gap, the section that is quoted now."""
    other_wordings: list[str]
    comments: list[str]
    cause: Cause
    state: GapState
    wordings: Sequence[MissedWording]


@dataclass(frozen=True)
class Gaps:
    gaps: list[Gap]
    """The open ones, most asked first."""
    settled: list[Gap]
    labels: Mapping[str, Label]
    notices: list[str]


def find_gaps(
    database: Database,
    index: Index,
    settings: Settings,
    since: int,
    rechecker: Rechecker | None = None,
    budget: Budget | None = None,
) -> Gaps:
    """Groups the unanswered and thumbed-down questions by topic. With a `rechecker`, it finds those that are closed."""

    def read(log: Connection) -> tuple[list[MissedWording], dict[str, Label], set[str]]:
        return missed_wordings(log, since, MOST_WORDINGS + 1), current_labels(log), dismissed_from(log, "gaps")

    wordings, labels, dismissed = database.run(read, REPORT_SECONDS)
    notices, budget = [], budget or Budget()
    if len(wordings) > MOST_WORDINGS:
        notices.append(f"The {MOST_WORDINGS:,} commonest wordings are grouped, and rarer ones left out.")
    questions = [wording.turn["question"] for wording in wordings[:MOST_WORDINGS]]
    groups = (rechecker.grouper if rechecker else QuestionGrouper(index, settings)).group(questions, budget.allows)
    topics = sorted(([wordings[number] for number in numbers] for numbers in groups), key=lambda own: -_count(own))
    sorter = _Sorter(rechecker.finder if rechecker else SectionFinder(index), labels, dismissed, rechecker, budget)
    gaps = sorted(
        (gap for topic in topics for gap in sorter.split(topic)), key=lambda gap: (-gap.count, -gap.last_asked)
    )
    settled = [gap for gap in gaps if gap.state != "open"]
    return Gaps([gap for gap in gaps if gap.state == "open"], settled, labels, notices)


def _count(wordings: Sequence[MissedWording]) -> int:
    return sum(wording.count for wording in wordings)


def _was_turned_down(turn: LoggedTurn) -> bool:
    return turn["helpful"] is False or turn["reason"] == "escalated"


class _Sorter:
    """Splits a topic into gaps, by what has become of each wording. The biggest topics must come first."""

    def __init__(
        self,
        finder: SectionFinder,
        labels: Mapping[str, Label],
        dismissed: set[str],
        rechecker: Rechecker | None,
        budget: Budget,
    ) -> None:
        self._finder, self._labels, self._dismissed = finder, labels, dismissed
        self._rechecker, self._budget = rechecker, budget
        self._now: dict[str, Recheck] = {}

    def split(self, topic: Sequence[MissedWording]) -> list[Gap]:
        parts: dict[GapState, list[MissedWording]] = defaultdict(list)
        for wording in topic:
            parts[self._state(wording)].append(wording)
        unsettled = parts.pop("open", [])
        if _count(parts["dismissed"]) >= _count(unsettled):  # A new wording doesn't bring a dismissed gap back.
            parts["dismissed"] += unsettled
        elif self._is_closed(unsettled[0]):
            for wording in unsettled:
                parts["closed" if self._is_closed(wording) else "open"].append(wording)
        else:
            parts["open"] = unsettled
        return [self._gap(state, wordings) for state, wordings in parts.items() if wordings]

    def _state(self, wording: MissedWording) -> GapState:
        label, turn = self._labels.get(wording.key), wording.turn
        if wording.key in self._dismissed or (label and label["kind"] == "off-topic"):
            return "dismissed"
        if not (label and self._finder.current(label)):
            return "open"
        return "open" if turn["at"] > label["at"] and _was_turned_down(turn) else "mended"

    def _is_closed(self, wording: MissedWording) -> bool:
        """Whether the docs have changed since it was last missed, and it now gets a quote that nobody turned down."""
        turn = wording.turn
        if not self._rechecker or turn["index_version"] == self._finder.index.version:
            return False
        if wording.key not in self._now:
            if len(self._now) >= MOST_RECHECKED or "scope" in turn["context"] or is_follow_up(turn):
                return False
            if not (now := self._rechecker.check(turn["question"], self._budget)):
                return False
            self._now[wording.key] = now
        now, before = self._now[wording.key], [*turn["sources"], *turn["closest"]][:1]
        if now.outcome != Outcome.QUOTED or (turn["outcome"] != Outcome.DECLINED and not turn["closest"]):
            return False
        is_same = any(
            (old["page"], old["heading"]) == (new["page"], new["heading"]) for old in before for new in now.sources
        )
        return not (is_same and _was_turned_down(turn))

    def _cause(self, wordings: Sequence[MissedWording]) -> Cause:
        """The owner's word, or else what today's docs say, or else the commonest cause."""
        label, now = self._labels.get(wordings[0].key), self._now.get(wordings[0].key)
        commonest = max(wordings[0].causes, key=lambda cause: sum(wording.causes[cause] for wording in wordings))
        if label and label["expect"] == "decline":
            return "missing"
        if commonest == "unhelpful":
            return commonest
        if label and self._finder.current(label):
            return "unsure"
        return cause_of(now.outcome, now.covered) if now and now.outcome != Outcome.QUOTED else commonest

    def _gap(self, state: GapState, wordings: Sequence[MissedWording]) -> Gap:
        near = [(wording.turn["closest"][0], wording.count) for wording in wordings if wording.turn["closest"]]
        pages: dict[str, int] = defaultdict(int)
        for place, count in near:
            pages[place["page"]] += count
        closest = max((place for place, _ in near), key=lambda place: pages[place["page"]], default=None)
        comments = sorted((comment for wording in wordings for comment in wording.comments), reverse=True)
        return Gap(
            question=wordings[0].turn["question"],
            count=_count(wordings),
            declined=sum(wording.declined for wording in wordings),
            unhelpful=sum(wording.unhelpful for wording in wordings),
            last_asked=max(wording.turn["at"] for wording in wordings),
            closest=self._now[wordings[0].key].sources[0] if state == "closed" else closest,
            other_wordings=[wording.turn["question"] for wording in wordings[1 : SHOWN + 1]],
            comments=list(dict.fromkeys(text for _, text in comments))[:SHOWN],
            cause=self._cause(wordings),
            state=state,
            wordings=wordings,
        )
