"""A guide, as its TOML file gives it."""

import re
from typing import Annotated

from pydantic import Field, StringConstraints

from quoth.config.table import SettingsTable
from quoth.core.pending import Expected

END = "end"
"""As a target: the first ending."""
SUMMARY = "summary"
"""As a slot: every answer, under its label."""
SLOT = re.compile(r"\{([\w-]+)\}")

Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[\w-]{1,40}$")]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]


class Step(SettingsTable):
    id: Name
    question: Filled
    label: Line = ""
    simpler: Line = ""
    clarify: Line = ""
    type: Expected = "text"
    choices: tuple[Short, ...] = Field((), max_length=20)
    branches: dict[Short, Name] = Field({})
    next: Name | None = None
    from_diagnosis: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        """The values that it can branch on."""
        return ("yes", "no") if self.type == "yes_no" else self.choices


class Ending(SettingsTable):
    id: Name = END
    say: Line = ""
    search: Line = ""
    operation: Line = ""
    arguments: dict[str, Line] = Field({})
    link: Line = ""
    link_text: Line = ""


class Guide(SettingsTable):
    title: Short
    topic: Filled
    intro: Line = ""
    offer_for: tuple[Short, ...] = Field((), max_length=200)
    steps: tuple[Step, ...] = Field(min_length=1, max_length=100)
    endings: tuple[Ending, ...] = Field((Ending(),), min_length=1, max_length=100)

    def place(self, name: str) -> Step | Ending | None:
        places: tuple[Step | Ending, ...] = (*self.steps, *self.endings)
        return next((place for place in places if place.id == name), self.endings[0] if name == END else None)

    def after(self, step: Step, value: str | None = None) -> str:
        """Where `value` leads. With none, as when the step is skipped: `next`, or else the step below."""
        for option, target in step.branches.items():
            if value is not None and option.casefold() == value.casefold():
                return target
        below = self.steps[self.steps.index(step) + 1 :]
        return step.next or (below[0].id if below else END)
