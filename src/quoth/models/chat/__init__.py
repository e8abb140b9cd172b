"""Chat models. `connect` gives a `Chat`; ask it for a `reply`, or use `ask_json`, and catch `ModelError`."""

from quoth.models.chat.client import Chat, Meter
from quoth.models.chat.daily_cap import MemoryCounter, TokenCounter
from quoth.models.chat.messages import ChatProvider, Message, ModelError, Reply, Request, Tool, ToolCall, Usage
from quoth.models.chat.providers import connect
from quoth.models.chat.structured import ask_json
from quoth.models.chat.tokens import estimate_prompt, estimate_tokens

__all__ = [
    "Chat",
    "ChatProvider",
    "MemoryCounter",
    "Message",
    "Meter",
    "ModelError",
    "Reply",
    "Request",
    "TokenCounter",
    "Tool",
    "ToolCall",
    "Usage",
    "ask_json",
    "connect",
    "estimate_prompt",
    "estimate_tokens",
]
