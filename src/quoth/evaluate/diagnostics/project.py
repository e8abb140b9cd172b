"""The project under check, and the running of checks. A check is a function from a `Project` to diagnostics."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError
from quoth.evaluate.cases import Case, default_file, parse_cases
from quoth.search.index import Index
from quoth.search.location import open_index
from quoth.search.placement import Placed
from quoth.search.question_history import place_remembered, read_history
from quoth.search.questions import configured_questions


class Level(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAULT = "fault"


Diagnostic = tuple[Level, str]


@dataclass(frozen=True)
class Project:
    """The settings, index and cases. Each opens on first use, so a broken one fails the check that needs it."""

    config: Path | None = None
    location: str | None = None
    cases_file: Path | None = None
    site: Path | None = None

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.config, index=self.location)

    @cached_property
    def index(self) -> Index:
        return open_index(self.settings.index)

    @cached_property
    def parsed_cases(self) -> tuple[list[Case], list[str]]:
        path = self.cases_file or default_file(self.settings)
        return parse_cases(path) if self.cases_file or path.exists() else ([], [])

    @cached_property
    def questions(self) -> dict[int, Placed]:
        """The lines of rehearsed questions by number, each with its section in the index."""
        numbered = configured_questions(self.settings)
        sections = list(self.index.sections()) if numbered else []
        placed = place_remembered(list(numbered.values()), sections, read_history(self.index.reader))
        return dict(zip(numbered, placed, strict=True))

    @property
    def cases(self) -> list[Case]:
        return self.parsed_cases[0]


Check = Callable[[Project], Iterable[Diagnostic]]


def run_checks(checks: Sequence[Check], project: Project) -> Iterator[tuple[str, Level, str]]:
    """Yields each diagnostic under its check's name. A `QuothError` is a fault, which is reported once."""
    reported = set()
    for check in checks:
        name = check.__name__.removeprefix("check_").replace("_", " ")
        try:
            for level, message in check(project):
                yield name, level, message
        except (QuothError, OSError) as error:
            again = str(error) in reported
            reported.add(str(error))
            yield (name, Level.SKIPPED, "Mend the fault above first.") if again else (name, Level.FAULT, str(error))
