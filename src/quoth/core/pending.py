"""Questions back to the reader, and what each needs in order to go on.

They travel in state tokens, so their fields' names are a stored format: a variant is known by the fields it has.
"""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, computed_field

Expected = Literal["text", "yes_no", "number", "email", "date", "id"]


class _Variant(BaseModel, frozen=True, extra="forbid"):
    pass


class GuideOffer(_Variant, frozen=True):
    guide: str
    diagnosis: str


class GuideStep(_Variant, frozen=True):
    guide: str
    step: str
    values: dict[str, str]
    words: dict[str, str]
    declined: tuple[str, ...]
    passed: tuple[str, ...] = ()
    settled: tuple[str, ...] = ()
    choosing: bool = False
    """Whether the question is which answer to change, and not the step's own."""


class PageChoice(_Variant, frozen=True):
    """A choice of two pages. Quoth asks for none, but the first release's tokens may hold one."""

    question: str
    context: str
    pages: list[str]
    urls: list[str]


class OperationChoice(_Variant, frozen=True):
    question: str
    options: list[tuple[str, str, dict[str, str], list[str]]]
    """For each choice: the API, the operation, its required values, and words of the question that it can't place."""


class ModelQuestion(_Variant, frozen=True):
    """A parameter that the chat model asked for."""

    question: str
    api: str
    operation: str
    parameter: str


class MissingArgument(_Variant, frozen=True):
    question: str
    api: str
    operation: str
    parameter: str
    arguments: dict[str, str]
    unused: list[str]


class FieldChoice(_Variant, frozen=True):
    """Words of a question that fit several fields."""

    question: str
    api: str
    operation: str
    arguments: dict[str, str]
    words: str
    settled: dict[str, str]
    """The fields that the reader has chosen for other words."""


@dataclass(frozen=True)
class Pending:
    """A question back to the reader. It travels in the answer's signed `state`, so it holds nothing secret."""

    data: GuideOffer | GuideStep | PageChoice | OperationChoice | MissingArgument | ModelQuestion | FieldChoice
    question: str = ""
    """In plain text."""
    choices: list[str] = field(default_factory=list)
    topic: str = ""
    expects: Expected = "text"
    """With "yes_no", the choices are the words for yes and no, in that order."""
    simpler: str = ""
    """The question in plainer words."""
    clarify: str = ""
    """What to ask after an unclear reply."""

    @property
    def is_free_text(self) -> bool:
        return self.expects == "text" and not self.choices

    @computed_field  # type: ignore[prop-decorator]
    @property
    def kind(self) -> Literal["parameter", "page", "guide"]:
        if isinstance(self.data, GuideOffer | GuideStep):
            return "guide"
        return "page" if isinstance(self.data, PageChoice) else "parameter"
