"""What a turn takes and gives, the same for the library, the command line, HTTP and MCP."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal, TypedDict


class Outcome(StrEnum):
    QUOTED = "quoted"
    WRITTEN = "written"
    FETCHED = "fetched"
    ASKED = "asked"
    POINTED = "pointed"
    DECLINED = "declined"
    GREETED = "greeted"
    BLOCKED = "blocked"


class MessageDict(TypedDict):
    """An earlier turn of the conversation."""

    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Citation:
    """What an answer draws on. `quote` is one unbroken span of the section's text."""

    page: str
    url: str
    title: str
    heading: str
    quote: str
    html: str = ""
    """The quote as safe HTML. Rows of a table come under their header."""
    match: str = ""
    """In a `pointed` answer, the words of `quote` that match the question best. `html` wraps them in `<mark>`."""
    context_html: str = ""
    """The fuller passage that an excerpt opens to. Empty if the quote is all of it."""
    above: str = ""
    """The headings above `heading`, where that alone doesn't tell the section apart on its page."""


@dataclass(frozen=True)
class Retrieved:
    page: str
    url: str
    title: str
    heading: str
    score: float


@dataclass(frozen=True)
class CheckResult:
    """A check that ran on a model's text, and what it found."""

    name: str
    passed: bool
    findings: list[str] = field(default_factory=list)
    score: float | None = None


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    text: str
    html: str
    reason: str | None = None
    sources: list[Citation] = field(default_factory=list)
    retrieved: list[Retrieved] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    state: str | None = None
    partial: bool = False
    confidence: float = 0.0
    calibrated: bool = False
    checks: list[CheckResult] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    model_calls: int = 0
    tokens: int = 0
    """Chat-model tokens spent on this turn, sent and received."""
    ms: float = 0.0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"outcome": self.outcome.value}


@dataclass(frozen=True)
class Status:
    """What the assistant is doing. A stream gives any number of these, then one `Answer`."""

    step: str
    text: str
    passages: Answer | None = None
    """The `pointed` answer to show while a model writes. At most one status of a turn has it."""

    def to_dict(self) -> dict[str, Any]:
        return {"step": self.step, "text": self.text} | ({"passages": self.passages.to_dict()} if self.passages else {})
