"""What is said to a chat model and what comes back, whoever provides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from quoth.core.errors import QuothError

Json = dict[str, Any]
Failure = Literal["model_failed", "model_timeout", "model_busy", "prompt_too_long", "daily_cap"]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """The JSON Schema of an object."""


@dataclass(frozen=True)
class RoundOrigin:
    """Where a round of tool calls came from, which decides whether it can be sent back as it is."""

    model: int
    """The model's place among those of its `Chat`."""
    digest: str = ""
    """Of the round and the prompt before it, if the round carries reasoning."""
    reasoning_tokens: int = 0


@dataclass(frozen=True)
class ToolCall:
    """A model's request to run a tool. It may name one that was never offered."""

    id: str
    name: str
    arguments: Json
    echo: Json = field(default_factory=dict, compare=False, repr=False)
    """Reasoning that the provider wants back with the call's result."""
    origin: RoundOrigin | None = field(default=None, compare=False, repr=False)

    def result(self, text: str) -> "Message":
        return Message("tool", text, answers=self)


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    tool_calls: Sequence[ToolCall] = ()
    answers: ToolCall | None = None


@dataclass(frozen=True)
class Request:
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    schema: Mapping[str, Any] | None = None
    """A JSON Schema for the reply's text. Not every server holds the model to it; `ask_json` does."""
    max_tokens: int | None = None
    """At most, and by default, `model_reply_tokens`. Reasoning counts too, so a tight limit can leave no text."""


@dataclass(frozen=True)
class Usage:
    prompt: int = 0
    reply: int = 0

    @property
    def total(self) -> int:
        return self.prompt + self.reply


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    usage: Usage = Usage()
    complete: bool = True
    """False if it is empty, was cut off or filtered, or ran out of tokens. Don't cache such a reply."""

    @property
    def message(self) -> Message:
        """This reply, as history for the next request. Follow it with a `result` for each of its calls."""
        return Message("assistant", self.text, self.tool_calls)


class ModelError(QuothError):
    """No reply could be had. The message is for the owner's log; only `reason` is fit for an answer."""

    def __init__(
        self,
        message: str,
        reason: Failure = "model_failed",
        *,
        retry_after: float | None = None,
        usage: Usage | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_after = retry_after
        """The least seconds to wait before another try, or None if another try would fail too."""
        self.usage = usage or Usage()


class ChatProvider(Protocol):
    """A chat model. Successive calls may come from different event loops, and none may block its loop."""

    async def reply(self, request: Request) -> Reply:
        """The whole reply, or a `ModelError`. Cancelling the task closes the request."""
