"""Combines lines and new questions, so that what the owner added stays and what the owner deleted stays out."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from quoth.language.wording import wording_key
from quoth.search.questions import MOST_QUESTIONS, Questions, QuestionsLine

_LISTS = ("questions", "held_out", "unanswered", "dropped", "languages", "mended")


class SectionQuestions(BaseModel):
    """What a model or an agent wrote for one section."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    questions: Questions
    held_out: Questions = []
    unanswered: Questions = []

    @field_validator("held_out", "unanswered", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [] if not value else [value] if isinstance(value, str) else value


def mark(question: str) -> str:
    """A short hash of a question's words, whatever their case, order and punctuation."""
    words = sorted(set(re.findall(r"\w+", question.casefold())))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:5]


def owners(line: QuestionsLine, questions: Iterable[str]) -> list[str]:
    """Those of a line's questions that no model wrote."""
    return [question for question in questions if mark(question) not in line.written.split()]


def joined(lines: Sequence[QuestionsLine]) -> list[QuestionsLine]:
    """Lines about one text as one line, or as they are if that would lose something or be too long."""
    if len(lines) < 2:
        return list(lines)
    fields: dict[str, Any] = {key: value for line in reversed(lines) for key, value in line}
    fields |= {key: list(dict.fromkeys(item for line in lines for item in getattr(line, key))) for key in _LISTS}
    fields["written"] = " ".join(dict.fromkeys(each for line in lines for each in line.written.split()))
    clash = any(fields[key] != value for line in lines for key, value in (line.model_extra or {}).items())
    too_long = any(len(fields[key]) > MOST_QUESTIONS for key in _LISTS)
    return list(lines) if clash or too_long else [QuestionsLine.model_validate(fields)]


def renewed(stale: QuestionsLine, draft: SectionQuestions) -> QuestionsLine:
    """What is left of a line whose section has changed: the questions that the draft repeats, and the owner's."""
    confirmed = set(map(mark, draft.questions))
    kept = [question for question in stale.questions if mark(question) in confirmed]
    unconfirmed = owners(stale, (question for question in (*stale.questions, *stale.held_out) if question not in kept))
    outdated = set(map(mark, (*stale.questions, *stale.held_out, *stale.unanswered))) - set(map(mark, kept))
    return stale.model_copy(
        update={
            "questions": kept,
            "held_out": [],
            "unanswered": owners(stale, stale.unanswered),
            "dropped": list(dict.fromkeys([*stale.dropped, *unconfirmed]))[:MOST_QUESTIONS],
            "written": " ".join(each for each in stale.written.split() if each not in outdated),
        }
    )


def has_only_mends(line: QuestionsLine) -> bool:
    """Whether the dashboard wrote all of a line, so that its section has yet to be rehearsed."""
    return bool(line.mended) and not line.written and {*map(wording_key, line.questions)} <= {*line.mended}


def without_mends(line: QuestionsLine, is_undone: Callable[[str], bool]) -> QuestionsLine:
    """The line without those of the dashboard's questions whose wording `is_undone`."""
    undone = set(filter(is_undone, line.mended))
    kept = {
        key: [each for each in getattr(line, key) if wording_key(each) not in undone]
        for key in ("questions", "dropped")
    }
    return line.model_copy(update=kept | {"mended": [each for each in line.mended if each not in undone]})


def additions(lines: Sequence[QuestionsLine], draft: SectionQuestions) -> dict[str, Any]:
    """The fields of a line with the draft's questions, but none that the lines have or that was deleted from them."""
    known = {each for line in lines for each in line.written.split()}
    known |= {mark(question) for line in lines for question in (*line.questions, *line.held_out, *line.unanswered)}
    fields: dict[str, Any] = {"questions": [], "held_out": [], "unanswered": []}
    for key, added in fields.items():
        for question in getattr(draft, key):
            if mark(question) not in known:
                known.add(mark(question))
                added.append(question)
    return fields | {"written": " ".join(mark(question) for added in fields.values() for question in added)}
