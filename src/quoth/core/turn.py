"""One message from a reader, as it comes in and as the steps of a turn see it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from quoth.core.answer import Status
from quoth.core.errors import UsageError

if TYPE_CHECKING:
    from quoth.models.chat import Chat

QUESTION_CHARS = 4000
SELECTION_CHARS = 2000
HISTORY_MESSAGES = 20
MESSAGE_CHARS = 8000
SCOPE_ENTRIES = 200
STATE_CHARS = 32_000


def _encodable(value: Any) -> Any:
    """JSON can carry half of a surrogate pair, which no encoder or database takes."""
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


def parse_request(fields: object) -> AskRequest:
    """The error never repeats a value, which could be a credential."""
    try:
        return AskRequest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        why = (
            "Input should be an object" if fault["type"] == "model_type" else fault["msg"].removeprefix("Value error, ")
        )
        raise UsageError(f"{'.'.join(map(str, fault['loc'])) or 'the request'}: {why}") from None


Kind = Literal["lookup", "generative", "diagnostic", "vague", "dependent"]
"""What kind of message a question is. Only a lookup is ever quoted."""

Expected = Literal["text", "yes_no", "number", "email", "date", "id"]


@dataclass(frozen=True)
class Pending:
    """A question back to the reader. It travels in the answer's signed `state`, so it holds nothing secret."""

    kind: Literal["parameter", "page", "guide"]
    question: str
    """In plain text."""
    choices: list[str] = field(default_factory=list)
    topic: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    """JSON: whatever the asker needs in order to go on."""
    expects: Expected = "text"
    """With "yes_no", the choices are the words for yes and no, in that order."""
    simpler: str = ""
    """The question in plainer words."""
    clarify: str = ""
    """What to ask after an unclear reply."""


@dataclass(frozen=True)
class Turn:
    """A message that has passed the screen: within the limits, and with no credential in any text."""

    question: str
    history: list[HistoryMessage] = field(default_factory=list)
    scope: list[str] = field(default_factory=list)
    selection: str = ""
    state: str | None = None
    credential: str | None = field(default=None, repr=False)
    """The asking user's, for the live API alone."""
    chat: "Chat | None" = None
    """The chat model, metered for this turn."""
    notices: list[str] = field(default_factory=list)
    report: Callable[[Status], None] = lambda _: None
