"""Chat models. `connect` gives a `Chat`; ask it for a `reply`, or use `ask_json`, and catch `ModelError`."""

from quoth.llm.cap import MemoryCounter, TokenCounter
from quoth.llm.chat import Chat, Meter
from quoth.llm.messages import Message, Model, ModelError, Reply, Request, Tool, ToolCall, Usage
from quoth.llm.providers import connect
from quoth.llm.structured import ask_json
from quoth.llm.tokens import estimate_prompt, estimate_tokens

__all__ = [
    "Chat",
    "MemoryCounter",
    "Message",
    "Meter",
    "Model",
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
