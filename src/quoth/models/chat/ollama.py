"""Ollama's native chat API. Unlike its OpenAI-compatible one, it lets a request set the context window."""

import logging

from quoth.models.chat.messages import Json, Message, Reply, Request
from quoth.models.chat.openai import function
from quoth.models.chat.streaming import PartialReply, PartialToolCall
from quoth.models.chat.transport import Endpoint, Refused, address, with_options

log = logging.getLogger("quoth.llm")


class Ollama:
    def __init__(self, name: str, url: str, key: str, window: int, options: Json) -> None:
        """Fixes the context `window` for every request, because a change makes Ollama load the model again."""
        headers = {"authorization": f"Bearer {key}"} if key else {}
        self._name = name
        self._options = options
        self._window = window
        self._takes_tools = True
        self._endpoint = Endpoint(f"ollama:{name}", address(url, "/api/chat", ("/api", "/v1")), key, headers)

    async def reply(self, request: Request) -> Reply:
        system = [{"role": "system", "content": request.system}] if request.system else []
        body: Json = {
            "model": self._name,
            "messages": [*system, *map(_message, request.messages)],
            "stream": True,
            "truncate": False,
            "think": False,  # Thinking is on by default, and can spend the whole reply.
            "options": {"num_ctx": self._window, "num_predict": request.max_tokens or -1},
        }
        if request.schema:
            body["format"] = dict(request.schema)
        body = with_options(body, self._options)
        if request.tools and self._takes_tools:
            try:
                return await self._endpoint.post({**body, "tools": list(map(function, request.tools))}, _read)
            except Refused as error:
                if "not support tools" not in error.complaint:
                    raise
                log.warning("%s Asking again without tools.", error)
                self._takes_tools = False
        return await self._endpoint.post(body, _read)


def _message(message: Message) -> Json:
    sent: Json = {"role": message.role, "content": message.text}
    if message.answers:
        sent["tool_name"] = message.answers.name
    if calls := message.tool_calls:
        sent["tool_calls"] = [{"function": {"name": call.name, "arguments": call.arguments}} for call in calls]
        sent |= calls[0].echo.get("reasoning", {})
    return sent


def _read(event: Json, draft: PartialReply) -> None:
    message = event.get("message") or {}
    draft.add_text(message.get("content") or "")
    draft.add_reasoning("thinking", message.get("thinking") or None)
    for whole in message.get("tool_calls") or []:
        call = draft.add_call(PartialToolCall(whole.get("id") or "", whole["function"]["name"]))
        draft.add_arguments(call, whole["function"].get("arguments"))
    if event.get("done"):
        draft.complete = event.get("done_reason") in (None, "stop")
        draft.prompt_tokens = int(event.get("prompt_eval_count") or 0)
        draft.reply_tokens = int(event.get("eval_count") or 0)
