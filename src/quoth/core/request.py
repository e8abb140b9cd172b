"""A reader's message as it comes in, and its limits."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from quoth.core.errors import UsageError
from quoth.core.inputs import first_fault

QUESTION_CHARS = 4000
SELECTION_CHARS = 2000
HISTORY_MESSAGES = 20
MESSAGE_CHARS = 8000
SCOPE_ENTRIES = 200
PAGE_CHARS = 2000
STATE_CHARS = 32_000


def _encodable(value: Any) -> Any:
    """Replaces half of a surrogate pair, which JSON can carry but no encoder or database takes."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _scope_entry(entry: str) -> str:
    if entry.startswith("url:"):
        try:
            urlsplit(entry.removeprefix("url:").removesuffix("*"))
        except ValueError:
            raise ValueError("what follows url: isn't an address. Write one such as url:/guides/*") from None
    return entry


Text = Annotated[str, BeforeValidator(_encodable)]
ScopeEntry = Annotated[Text, AfterValidator(_scope_entry)]


class HistoryMessage(BaseModel):
    role: Literal["user", "assistant"]
    content: Text


class AskRequest(BaseModel):
    """A line of a batch, or the body of a request. Other keys are ignored, so a file of cases is a batch too."""

    question: Text
    history: Annotated[list[HistoryMessage], BeforeValidator(_listed)] = []
    scope: Annotated[list[ScopeEntry], BeforeValidator(_listed), Field(max_length=SCOPE_ENTRIES)] = []
    selection: Text | None = None
    state: Text | None = None
    escalate: bool = False
    """The reader's "Not what I needed": the same question is answered with no quote."""
    page: Text | None = None
    """The address of the page that the reader is on, whose version and language the answer keeps to."""


def parse_request(fields: object) -> AskRequest:
    """Validates a request. The error never repeats a value, which could be a credential."""
    try:
        return AskRequest.model_validate(fields)
    except ValidationError as error:
        raise UsageError(first_fault(error)) from None


Kind = Literal["lookup", "generative", "diagnostic", "vague", "dependent"]
"""What kind of message a question is. Only a lookup is ever quoted."""
