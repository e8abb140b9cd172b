"""A reply as it arrives in pieces, and the tidying that every provider's replies need."""

import json
import re
import secrets
from dataclasses import dataclass, field

from quoth.models.chat.messages import Json, ModelError, Reply, ToolCall, Usage

MAX_CHARACTERS = 200_000
MAX_CALLS = 64
_THINK_TAG = re.compile(r"(?<!`)<(/?)think(?:ing)?>", re.IGNORECASE)


@dataclass
class PartialToolCall:
    id: str
    name: str
    index: int | None = None
    arguments: str = ""
    echo: Json = field(default_factory=dict)

    def parsed(self) -> Json | None:
        try:
            value = json.loads(self.arguments.strip() or "{}")
        except ValueError:
            return None
        return {} if value is None else value if isinstance(value, dict) else None


@dataclass
class PartialReply:
    """Gathers the pieces of a streamed reply, within the limits on its size."""

    text: list[str] = field(default_factory=list)
    calls: list[PartialToolCall] = field(default_factory=list)
    blocks: list[Json] = field(default_factory=list)
    """The content as Anthropic sends it, thinking included."""
    reasoning: dict[str, str] = field(default_factory=dict)
    """Reasoning text, by the name of the message's field that it came in and goes back in."""
    characters: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    complete: bool = False

    def add_text(self, text: str) -> None:
        self.text.append(self.counted(text))

    def add_reasoning(self, name: str, text: object) -> None:
        if isinstance(text, str):
            self.reasoning[name] = self.reasoning.get(name, "") + self.counted(text)

    def add_call(self, call: PartialToolCall) -> PartialToolCall:
        if len(self.calls) == MAX_CALLS:
            raise ModelError(f"the reply has over {MAX_CALLS} tool calls")
        self.calls.append(call)
        return call

    def add_arguments(self, call: PartialToolCall, piece: object) -> None:
        """Adds a fragment of JSON text, or from some servers the whole object."""
        if piece is not None:
            call.arguments += self.counted(piece if isinstance(piece, str) else json.dumps(piece))

    def counted(self, text: str) -> str:
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            raise ModelError(f"the reply is over {MAX_CHARACTERS:,} characters")
        return text

    def finish(self) -> Reply:
        if self.calls and self.reasoning:
            self.calls[0].echo = {**self.calls[0].echo, "reasoning": self.reasoning}
        calls = []
        for call in self.calls:
            arguments = call.parsed()
            if call.name and arguments is not None:
                # Nine letters and digits is the one form of id that every server accepts back.
                calls.append(ToolCall(str(call.id or secrets.token_hex(5)[:9]), str(call.name), arguments, call.echo))
            elif self.complete:
                raise ModelError("a tool call has no name, or arguments that are not a JSON object", retry_after=0)
        # JSON escapes can split a surrogate pair between chunks, or leave half of one.
        text = "".join(self.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = without_thinking(text)
        usage = Usage(max(self.prompt_tokens, 0), max(self.reply_tokens, 0))
        return Reply(text, tuple(calls), usage, self.complete and bool(text or calls))


def without_thinking(text: str) -> str:
    """The text outside `<think>` tags. Some chat templates open the tag in the prompt, so the first may close."""
    pieces = _THINK_TAG.split(text)
    slashes, after = pieces[1::2], pieces[2::2]
    start = "" if slashes and slashes[0] else pieces[0]
    return (start + "".join(piece for slash, piece in zip(slashes, after, strict=True) if slash)).strip()
