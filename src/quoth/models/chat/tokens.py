"""Token counts without a tokenizer. They err high, so that a prompt that seems to fit does."""

import json
import math
import string

from quoth.models.chat.messages import Message, Request

# Hundredths of a token for each byte of UTF-8. Many tokenizers give each digit a token of its own.
_COSTS = {
    **dict.fromkeys(string.ascii_lowercase.encode(), 25),
    **dict.fromkeys(string.ascii_uppercase.encode(), 75),
    **dict.fromkeys(string.punctuation.encode(), 90),
    **dict.fromkeys(range(128, 256), 55),
    ord(" "): 12,
}
_COST_OF_BYTE = bytes(_COSTS.get(byte, 100) for byte in range(256))
_FRAMING = 8  # What a chat template puts around a message, call or tool.


def estimate_tokens(text: str) -> int:
    return math.ceil(sum(text.encode(errors="replace").translate(_COST_OF_BYTE)) / 100)


def estimate_message(message: Message) -> int:
    calls = [call.name + json.dumps(call.arguments, ensure_ascii=False) for call in message.tool_calls]
    return sum(estimate_tokens(part) + _FRAMING for part in (message.text, *calls))


def estimate_prompt(request: Request) -> int:
    tools = [tool.name + tool.description + json.dumps(dict(tool.parameters)) for tool in request.tools]
    fixed = sum(estimate_tokens(part) + _FRAMING for part in (request.system, *tools))
    return fixed + sum(map(estimate_message, request.messages))
