"""The format of quoth.questions.jsonl: a line for each section, with the questions that it answers."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from quoth.config import Settings
from quoth.core.errors import UsageError
from quoth.language.wording import wording_key

FILE_NAME = "quoth.questions.jsonl"
MOST_BYTES = 100_000_000
MOST_QUESTIONS = 200
"""In one list of one line."""
LONGEST_QUESTION = 500
FAULTS_NAMED = 5


def _tidy(question: str) -> str:
    if not 0 < len(question := " ".join(question.split())) <= LONGEST_QUESTION:
        raise ValueError(f"a question has 1 to {LONGEST_QUESTION} characters")
    return question


Questions = Annotated[list[Annotated[str, AfterValidator(_tidy)]], Field(max_length=MOST_QUESTIONS)]


class MendedQuestion(str):
    """A question that the owner matched to its section in the dashboard.

    The ranking is fitted to sections with several questions. Given a lone one, it quotes for whatever resembles it.
    """


class QuestionsLine(BaseModel):
    """One line. Keys that Quoth doesn't know are the owner's, and are kept."""

    model_config = ConfigDict(extra="allow", frozen=True)

    page: str
    url: str
    heading: str | None = None
    """Tells apart the sections that share an address."""
    questions: Questions
    held_out: Questions = []
    """Answered by the section, and kept out of the index for calibration."""
    unanswered: Questions = []
    """Near the section's topic, and answered nowhere in the docs."""
    dropped: Questions = []
    """The owner's questions that the section stopped answering."""
    languages: list[str] = []
    """Those that were asked for, besides the section's own."""
    digest: str = ""
    """Of the section's text when the questions were written."""
    mended: list[str] = []
    """The wording key of each question that came from the dashboard."""
    written: str = ""
    """A mark for each question that a model wrote, by which the owner's additions and deletions are known."""

    @model_validator(mode="after")
    def _tell_mends(self) -> Self:
        if self.mended:
            self.questions[:] = [MendedQuestion(q) if wording_key(q) in self.mended else q for q in self.questions]
        return self

    def as_json(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True), ensure_ascii=False)


def questions_path(settings: Settings) -> Path:
    """The file that the settings name, or else the one beside quoth.toml, or else one in a docs folder."""
    if settings.questions:
        return settings.questions
    folders = [settings.home, *(source.path for source in settings.sources if source.path)]
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), folders[0] / FILE_NAME)


def configured_questions(settings: Settings) -> dict[int, QuestionsLine]:
    """The lines of the settings' file, by number. Only a file that was named has to exist."""
    if settings.questions and not settings.questions.exists():
        raise UsageError(f"There is no {settings.questions}. Check the path, or run `quoth rehearse` to write it.")
    return numbered_questions(questions_path(settings))


def read_questions(path: Path) -> list[QuestionsLine]:
    """A file's lines. A file that doesn't exist has none."""
    return list(numbered_questions(path).values())


def numbered_questions(path: Path) -> dict[int, QuestionsLine]:
    lines, faults = {}, []
    for number, text in numbered_lines(path) if path.exists() else ():
        try:
            lines[number] = QuestionsLine.model_validate_json(text)
        except ValidationError as error:
            faults.append(f"line {number} {line_fault(error)}")
    if faults:
        more = f"; and {len(faults) - FAULTS_NAMED:,} more" if len(faults) > FAULTS_NAMED else ""
        raise UsageError(
            f"In {path}, {'; '.join(faults[:FAULTS_NAMED])}{more}. Nothing was changed. "
            'Write each line as {"page": "…", "url": "…", "questions": ["…"]}.'
        )
    return lines


def numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines of a JSON Lines file that aren't blank, in UTF-8."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise UsageError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Rehearse fewer pages.")
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content = content.decode("utf-16").encode()
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise UsageError(f"{path} is broken UTF-16. Save it as UTF-8.") from None
    lines = (line.removeprefix(codecs.BOM_UTF8).strip() for line in content.splitlines())
    return ((number, line) for number, line in enumerate(lines, 1) if line)


def line_fault(error: ValidationError) -> str:
    """What is wrong with a line, as the rest of a sentence that starts with its number."""
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return f"isn't JSON in UTF-8 ({fault['ctx']['error'].replace('line 1 ', '')})"
    if not fault["loc"]:
        return "isn't a JSON object"
    if fault["type"] == "missing":
        return f'has no "{fault["loc"][0]}"'
    return f'has a wrong "{fault["loc"][0]}" ({fault["msg"].removeprefix("Value error, ")})'
