"""What readers asked and didn't get, by topic."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial

import numpy as np

from quoth.config import Settings
from quoth.core.answer import Outcome
from quoth.language.terms import words
from quoth.models.encoders import embedder
from quoth.search.index import Index
from quoth.search.semantic import recorded_model
from quoth.server.topics import group
from quoth.store.database import Database
from quoth.store.reports import LoggedTurn, unanswered_turns

MOST_TURNS = 20_000
MOST_WORDINGS = 2000
REPORT_SECONDS = 30
COMMON = 0.6
"""The share of pages that a word must be on to say nothing of a topic."""
SHOWN = 10
COLUMNS = ("count", "question", "declined", "unhelpful", "last_asked", "closest_page", "other_wordings", "comments")


@dataclass(frozen=True)
class Gap:
    question: str
    """The commonest wording."""
    count: int
    declined: int
    unhelpful: int
    last_asked: int
    closest: dict[str, str] | None
    other_wordings: list[str]
    comments: list[str]
    turn: LoggedTurn
    """The latest turn with the commonest wording."""


@dataclass(frozen=True)
class Gaps:
    gaps: list[Gap]
    notices: list[str]


def find_gaps(database: Database, index: Index, settings: Settings, since: int) -> Gaps:
    """Groups the declined and thumbed-down questions by topic, most asked first."""
    turns = database.run(lambda connection: unanswered_turns(connection, since, MOST_TURNS + 1), REPORT_SECONDS)
    notices = [f"Only the latest {MOST_TURNS:,} such turns are counted."] if len(turns) > MOST_TURNS else []
    same: dict[str, list[LoggedTurn]] = {}
    for turn in turns[:MOST_TURNS]:
        same.setdefault(" ".join(words(turn["question"])) or turn["question"], []).append(turn)
    wordings = sorted(same.values(), key=len, reverse=True)
    if rest := len(wordings[MOST_WORDINGS:]):
        notices.append(f"The {MOST_WORDINGS:,} commonest wordings are grouped, and {rest:,} rarer ones left out.")
    model = None
    if turns and "embedder" in index.manifest.models:
        model = embedder(recorded_model(index, "embedder", settings), settings.models_dir)
    questions = [asked[0]["question"] for asked in wordings[:MOST_WORDINGS]]
    groups = group(questions, cache(partial(_is_common, index)), model)
    gaps = [_gap([wordings[number] for number in numbers]) for numbers in groups]
    return Gaps(sorted(gaps, key=lambda gap: (-gap.count, -gap.last_asked)), notices)


def _is_common(index: Index, term: str) -> bool:
    pages = np.unique(index.page_of[index.lexicon.postings(term)[0]])
    return len(pages) >= max(3, COMMON * len(index.pages))


def _gap(wordings: Sequence[list[LoggedTurn]]) -> Gap:
    turns = sorted((turn for asked in wordings for turn in asked), key=lambda turn: -turn["at"])
    places = [turn["closest"][0] for turn in turns if turn["closest"]]
    pages = Counter(place["page"] for place in places)
    return Gap(
        question=wordings[0][0]["question"],
        count=len(turns),
        declined=sum(turn["outcome"] == Outcome.DECLINED for turn in turns),
        unhelpful=sum(turn["helpful"] is False for turn in turns),
        last_asked=turns[0]["at"],
        closest=max(places, key=lambda place: pages[place["page"]], default=None),
        other_wordings=[asked[0]["question"] for asked in wordings[1 : SHOWN + 1]],
        comments=list(dict.fromkeys(turn["comment"] for turn in turns if turn["comment"]))[:SHOWN],
        turn=wordings[0][0],
    )


def as_csv(gaps: Sequence[Gap]) -> str:
    """The gaps as CSV, with the byte order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(COLUMNS)
    for gap in gaps:
        day = datetime.fromtimestamp(gap.last_asked / 1000, UTC).date().isoformat()
        texts = [gap.closest["page"] if gap.closest else "", " | ".join(gap.other_wordings), " | ".join(gap.comments)]
        rows.writerow(
            [gap.count, _without_formula(gap.question), gap.declined, gap.unhelpful, day, *map(_without_formula, texts)]
        )
    return f"\ufeff{text.getvalue()}"


def _without_formula(text: str) -> str:
    """Defuses a formula at the cell's start or after a semicolon, where some spreadsheets split despite quotes."""
    visible = "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
    return re.sub(r"""(^|;)(?=[\s"\u200b\ufeff]*[-=+@－＝＋＠])""", r"\1'", visible)[:32_000]
