"""Anthropic's Messages API."""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile, groupby
from typing import Any

from quoth.models.chat.messages import Json, Message, Reply, Request
from quoth.models.chat.streaming import PartialReply, PartialToolCall
from quoth.models.chat.transport import Endpoint, Refused, address, with_options

_PLAIN_KEYWORDS = ("type", "title", "description", "enum", "const", "required", "$ref")
_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Anthropic:
    def __init__(self, name: str, url: str, key: str, max_tokens: int, options: Json) -> None:
        headers = {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}
        self._name = name
        self._options = options
        self._max_tokens = max_tokens
        self._endpoint = Endpoint(f"anthropic:{name}", address(url, "/v1/messages", ("/v1",)), key, headers)

    async def reply(self, request: Request) -> Reply:
        body = {
            "model": self._name,
            "max_tokens": request.max_tokens or self._max_tokens,
            "messages": _turns(request.messages),
            "stream": True,
            **({"system": request.system} if request.system else {}),
            **_tools(request),
        }
        if request.schema:
            output = {"format": {"type": "json_schema", "schema": _closed(request.schema)}}
            try:
                return await self._endpoint.post(with_options({**body, "output_config": output}, self._options), _read)
            except Refused as error:
                if not re.search("output|schema", error.complaint, re.IGNORECASE):
                    raise
        return await self._endpoint.post(with_options(body, self._options), _read)


def _tools(request: Request) -> Json:
    if request.tools:
        return {
            "tools": [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in request.tools
            ]
        }
    # Calls in the history need their tools declared, even when no more calls are wanted.
    called = sorted({call.name for message in request.messages for call in message.tool_calls})
    declared = [{"name": name, "input_schema": {"type": "object"}} for name in called]
    return {"tools": declared, "tool_choice": {"type": "none"}} if called else {}


def _turns(messages: Sequence[Message]) -> list[Json]:
    """The messages as the API wants them: no empty text, the user first, and a round's results in one message."""
    filled = [message for message in messages if _blocks(message)]
    opened = dropwhile(lambda message: message.role == "assistant", filled)
    return [
        {"role": role, "content": [block for message in group for block in _blocks(message)]}
        for role, group in groupby(opened, lambda message: "assistant" if message.role == "assistant" else "user")
    ]


def _blocks(message: Message) -> list[Json]:
    if message.answers:
        return [{"type": "tool_result", "tool_use_id": _id(message.answers.id), "content": message.text}]
    calls = message.tool_calls
    uses = [{"type": "tool_use", "id": _id(call.id), "name": call.name, "input": call.arguments} for call in calls]
    blocks: list[Json] = [{"type": "text", "text": message.text}, *uses]
    if calls and (streamed := calls[0].echo.get("anthropic")):
        # Each thinking block is bound to the blocks before it, so the round goes back whole and in its order.
        left = iter(uses)
        blocks = [next(left, {}) if block["type"] == "tool_use" else block for block in streamed]
    return [block for block in blocks if block and (block["type"] != "text" or block["text"].strip())]


def _id(call_id: str) -> str:
    """A call's id in the characters that the API takes. As a fallback, it is shown other providers' ids."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id)


def _closed(schema: Mapping[str, Any]) -> Json:
    """The part of JSON Schema that the API takes: no bounds, and no object with undeclared keys."""
    closed = {keyword: schema[keyword] for keyword in _PLAIN_KEYWORDS if keyword in schema}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            closed[keyword] = {name: _closed(inner) for name, inner in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            closed["allOf" if keyword == "allOf" else "anyOf"] = [_closed(inner) for inner in value]
        elif keyword == "items":
            closed[keyword] = _closed(value)
    # Closing a free mapping would force it to be empty. Left open, it is refused, and the prompt alone asks.
    return {**closed, "additionalProperties": False} if "properties" in schema else closed


def _read(event: Json, draft: PartialReply) -> None:
    if usage := event.get("usage") or event.get("message", {}).get("usage"):
        draft.prompt_tokens = max(draft.prompt_tokens, sum(int(usage.get(name) or 0) for name in _PROMPT_COUNTS))
        draft.reply_tokens = int(usage.get("output_tokens") or 0)
    match event.get("type"):
        case "content_block_start":
            _start(event["content_block"], event["index"], draft)
        case "content_block_delta":
            _extend(event["delta"], event["index"], draft)
        case "message_delta" if reason := event["delta"].get("stop_reason"):
            draft.complete = reason in ("end_turn", "tool_use", "stop_sequence")
            if draft.calls and any("thinking" in block["type"] for block in draft.blocks):
                draft.calls[0].echo = {"anthropic": draft.blocks}


def _start(block: Json, index: int, draft: PartialReply) -> None:
    draft.blocks.append(block)
    match block["type"]:
        case "text":
            draft.add_text(block.setdefault("text", ""))
        case "tool_use":
            call = draft.add_call(PartialToolCall(block["id"], block["name"], index))
            draft.add_arguments(call, block.get("input") or None)


def _extend(delta: Json, index: int, draft: PartialReply) -> None:
    block = draft.blocks[-1] if draft.blocks else {}
    match delta["type"]:
        case "text_delta":
            draft.add_text(delta["text"])
            if "text" in block:
                block["text"] += delta["text"]
        case "thinking_delta" | "signature_delta":
            part = delta["type"].removesuffix("_delta")
            thought = next(each for each in reversed(draft.blocks) if each["type"] == "thinking")
            thought[part] = thought.get(part, "") + draft.counted(delta[part])
        case "input_json_delta":
            for call in draft.calls:
                if call.index == index:
                    draft.add_arguments(call, delta["partial_json"])
