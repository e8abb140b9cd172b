"""OpenAI's Chat Completions API, which Azure, vLLM, llama.cpp and many others serve too."""

import json
import logging

from quoth.models.chat.messages import Json, Message, Reply, Request, Tool
from quoth.models.chat.streaming import PartialReply, PartialToolCall
from quoth.models.chat.transport import Endpoint, Refused, address, with_options

log = logging.getLogger("quoth.llm")

# The options that some server refuses, with the words that its complaint may use.
_OPTIONS = {
    "max_tokens": ("max_tokens", "max_completion_tokens"),
    "stream_options": ("stream_options", "include_usage"),
    "response_format": ("response_format", "json_schema", "response_schema", "grammar"),
    "tools": ("not support tools", "tool choice requires", "tools param requires"),
}
_REASONING_WITH_TOOLS = "reasoning beside tools"


class OpenAI:
    def __init__(self, name: str, url: str, key: str, options: Json) -> None:
        target = address(url, "/chat/completions")
        azure = "api-version" in target.params or target.host.endswith((".azure.com", ".azure.us", ".azure.cn"))
        headers = {"api-key": key} if azure else {"authorization": f"Bearer {key}"}
        self._name = name
        self._options = options
        self._endpoint = Endpoint(f"openai:{name}", target, key, headers if key else {})
        self._refused: frozenset[str] = frozenset()

    async def reply(self, request: Request) -> Reply:
        refused = self._refused
        while True:
            body = self._body(request, refused)
            try:
                reply = await self._endpoint.post(body, _read)
            except Refused as error:
                if not (named := _objected_to(body, error.complaint) - refused):
                    raise
                level = logging.WARNING if named & {"tools", _REASONING_WITH_TOOLS} else logging.INFO
                log.log(level, "%s Asking again without %s.", error, ", ".join(sorted(named)))
                refused |= named
            else:
                # The fault may lie in this one schema, so the next is offered again.
                self._refused |= refused - {"response_format"}
                return reply

    def _body(self, request: Request, refused: frozenset[str]) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {
            "model": self._name,
            "messages": [*system, *map(_message, request.messages)],
            "stream": True,
            "stream_options": {"include_usage": True},
            "tools": [function(tool) for tool in request.tools],
            # The old name goes first: servers that want the new one say so, while old ones ignore it and run on.
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": request.max_tokens,
        }
        if request.schema:
            schema = {"name": "reply", "schema": dict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        body = with_options({name: value for name, value in body.items() if value}, self._options)
        body = {name: value for name, value in body.items() if name not in refused}
        if "tools" not in body:
            return {name: value for name, value in body.items() if name not in ("tool_choice", "parallel_tool_calls")}
        return {**body, "reasoning_effort": "none"} if _REASONING_WITH_TOOLS in refused else body


def _objected_to(body: Json, complaint: str) -> set[str]:
    """The parts of a request that a complaint names, and that the request can do without."""
    if "tools" in body and "reasoning_effort" in complaint and "tools" in complaint:
        return {_REASONING_WITH_TOOLS}
    return {name for name, words in _OPTIONS.items() if name in body and any(word in complaint for word in words)}


def function(tool: Tool) -> Json:
    described = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
    return {"type": "function", "function": described}


def _message(message: Message) -> Json:
    sent: Json = {"role": message.role, "content": message.text}
    if message.answers:
        sent["tool_call_id"] = message.answers.id
    if message.tool_calls:
        sent["content"] = message.text or None
        sent |= message.tool_calls[0].echo.get("reasoning", {})
        sent["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                **call.echo.get("openai", {}),
            }
            for call in message.tool_calls
        ]
    return sent


def _read(event: Json, draft: PartialReply) -> None:
    if usage := event.get("usage"):
        draft.prompt_tokens = int(usage.get("prompt_tokens") or 0)
        draft.reply_tokens = int(usage.get("completion_tokens") or 0)
    for choice in (event.get("choices") or [])[:1]:
        delta = choice.get("delta") or choice.get("message") or {}
        content = delta.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        draft.add_text(content)
        draft.add_reasoning("reasoning_content", delta.get("reasoning_content"))
        for piece in delta.get("tool_calls") or []:
            call = _call_of(piece, draft)
            draft.add_arguments(call, (piece.get("function") or {}).get("arguments"))
            if extra := piece.get("extra_content"):
                call.echo = {"openai": {"extra_content": extra}}
        if reason := choice.get("finish_reason"):
            draft.complete = reason not in ("length", "model_length", "content_filter", "error", "abort")


def _call_of(piece: Json, draft: PartialReply) -> PartialToolCall:
    """The call that a piece continues, or a new one. Servers leave out or repeat both ids and indexes."""
    call_id, index, function = piece.get("id") or "", piece.get("index"), piece.get("function") or {}
    name = function.get("name") or ""
    candidates = [call for call in reversed(draft.calls) if index in (None, call.index)]
    call = next((call for call in candidates if call_id in ("", call.id)), None)
    if call is None and not name and candidates:
        call = candidates[0]
    if call is None or (name and function.get("arguments") and _is_whole(call)):
        return draft.add_call(PartialToolCall("" if call else call_id, name, index))
    call.name = call.name or name
    return call


def _is_whole(call: PartialToolCall) -> bool:
    return call.arguments.rstrip().endswith("}") and call.parsed() is not None
