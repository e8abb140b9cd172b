"""Labelled questions, as JSON Lines or CSV."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict

from quoth.config import Settings
from quoth.core.errors import QuothError, UsageError
from quoth.core.inputs import parse_questions, read_utf8
from quoth.core.request import AskRequest, Text
from quoth.search.index import Index
from quoth.search.pins import pin_key

FILE_NAME = "quoth.cases.jsonl"
MOST_BYTES = 100_000_000
FAULTS_NAMED = 5
STARTER = "quoth init"
"""The `labelled_by` of cases that no reader asked, and that nothing is fitted to."""
EXAMPLE = '{"question": "How do I start?", "expect": "answer", "pages": ["start.md"]}'
_ADVICE = f"Write each line like {EXAMPLE}, or save a CSV with the columns question, expect and pages."

Texts = Annotated[tuple[Text, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Expect = Annotated[
    Literal["answer", "decline", "escalate"],
    BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value),
]


class Case(AskRequest):
    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    expect: Expect
    id: Text = ""
    pages: Texts = ()
    evidence: Texts = ()
    sections: Texts = ()
    kind: Text = ""
    split: Text = ""
    labelled_by: Text = ""
    labelled_at: int = 0
    line: int = 0

    @property
    def name(self) -> str:
        return self.id or f"line {self.line}"

    @property
    def ask(self) -> AskRequest:
        """The request to put to the assistant, without the labels."""
        return AskRequest(**{field: getattr(self, field) for field in AskRequest.model_fields})

    def lost_its_pages(self, index: Index) -> bool:
        """Whether it is answerable from pages that the index no longer has, so that a right quote counts as wrong."""
        return self.expect == "answer" and bool(self.pages) and not any(map(index.page_sections, self.pages))

    @property
    def key(self) -> str:
        """A hash that is the same for cases that ask the same question in the same context."""
        setting: list[object] = [[message.content for message in self.history], sorted(self.scope), self.selection]
        if self.page or self.escalate:  # Only then, since the hash also orders the cases into folds.
            setting.append([self.page, self.escalate])
        return hashlib.sha256(json.dumps([pin_key(self.question) or self.question, setting]).encode()).hexdigest()


def default_file(settings: Settings) -> Path:
    return settings.home / FILE_NAME


def read_cases(path: Path, split: str | None = None, warn: Callable[[str], None] = lambda _: None) -> list[Case]:
    """The file's cases, without those that a later line labels otherwise."""
    cases, faults = parse_cases(path)
    if faults:
        more = f"; and {len(faults) - FAULTS_NAMED:,} more lines" if len(faults) > FAULTS_NAMED else ""
        raise QuothError(f"{path}, {'; '.join(faults[:FAULTS_NAMED])}{more}. {_ADVICE}")
    if overruled := _overruled(cases):
        lines = ", ".join(map(str, sorted(overruled)[:FAULTS_NAMED])) + (", …" if len(overruled) > FAULTS_NAMED else "")
        warn(f"Cases left out, since a later line labels their question otherwise: {len(overruled):,} (line {lines}).")
        cases = [case for case in cases if case.line not in overruled]
    if split is None:
        return cases
    if chosen := [case for case in cases if case.split.casefold() == split.casefold()]:
        return chosen
    known = ", ".join(sorted({case.split for case in cases} - {""})) or "none"
    raise UsageError(f'{path} has no case with "split": "{split}". Its splits are: {known}.')


def _overruled(cases: Sequence[Case]) -> set[int]:
    labels = [(case.line, case.key, (case.expect, set(case.pages))) for case in cases]
    latest = {key: label for case, (_, key, label) in zip(cases, labels, strict=True) if case.labelled_by != STARTER}
    return {line for line, key, label in labels if latest.get(key, label) != label}


def parse_cases(path: Path) -> tuple[list[Case], list[str]]:
    """The cases on the good lines, and what is wrong with each of the others."""
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise QuothError(f"{path} is over {MOST_BYTES // 10**6} MB. Split it.")
    text = read_utf8(path.read_bytes, path, "Name a file of cases, or run `quoth init`.")
    if text.lstrip().startswith("["):
        raise QuothError(f"{path} is a JSON array. Write one case a line with no commas between, like {EXAMPLE}.")
    cases, faults = parse_questions(text, _case)
    return cases, [f"line {number}: {fault}" for number, fault in faults.items()]


def _case(fields: object, line: int) -> Case:
    if not isinstance(fields, dict):
        raise UsageError("not a JSON object")
    case = Case.model_validate({key: value for key, value in fields.items() if value is not None} | {"line": line})
    if not case.question.strip():
        raise UsageError("the question is empty")
    return case


def distinct_cases(cases: Sequence[Case]) -> list[Case]:
    """The cases to fit to, in a fixed shuffle: the last of each question, and none of `quoth init`'s starters."""
    distinct = {case.key: case for case in cases if case.labelled_by != STARTER}
    return [distinct[key] for key in sorted(distinct)]
