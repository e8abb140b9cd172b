"""Mock providers that refuse what the real ones refuse. Each is a step for a `MockServer`.

`script` is a function from the request's body to what the model says: a text, or a list of (name, arguments) calls.
"""

import hashlib
import json
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

from support.mock_http import MockServer, Response, json_response, openai_chunk, openai_reply, sse
from support.providers import chat_with


@contextmanager
def served(provider):
    """The provider on a server, for a fixture that takes a `Scripted` model."""
    with MockServer(then=provider) as server:
        yield SimpleNamespace(server=server, chat=partial(chat_with, server, provider.model))


def refusal(message):
    return json_response({"error": {"type": "invalid_request_error", "message": message}}, 400)


def block(index, start, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def anthropic(*events, stop="end_turn"):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 5, "output_tokens": 1}
    events = [
        *({"type": "message_start", "message": {"usage": usage}}, {"type": "ping"}, *events),
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]
    return Response([f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events])


def ollama(*messages, reason="stop"):
    last = {"done": True, "done_reason": reason, "prompt_eval_count": 11, "eval_count": 4}
    return Response([json.dumps(line) + "\n" for line in (*({"message": m, "done": False} for m in messages), last)])


def _nodes(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _nodes(inner)


class Provider:
    model = "openai:m"

    def __init__(self, script):
        self.script, self.refusals = script, []

    def __call__(self, received):
        body = received.json
        if complaint := self.objection(body):
            self.refusals.append(complaint)
            return refusal(complaint)
        said = self.script(body)
        return self.stream(body, *((said, []) if isinstance(said, str) else ("Let me look.", said)))

    def objection(self, body):
        return None

    def stream(self, body, text, calls):
        return openai_reply(text, calls=calls)


class ReasoningOpenAI(Provider):
    """Reasons by default, and takes function tools only with reasoning off."""

    def objection(self, body):
        if "max_tokens" in body:
            return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if body.get("tools") and body.get("reasoning_effort") != "none":
            return "Function tools with reasoning_effort are not supported for m. Set reasoning_effort to 'none'."
        return None


class DeepSeek(Provider):
    """With tools on offer, wants every assistant message back with its reasoning. Takes no JSON schema."""

    thought = "I should look."

    def objection(self, body):
        if "response_format" in body:
            return "This response_format type is unavailable now"
        said = [message for message in body["messages"] if message["role"] == "assistant"]
        if body.get("tools") and any(message.get("reasoning_content") != self.thought for message in said):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    def stream(self, body, text, calls):
        thinking = sse(*(openai_chunk(reasoning_content=part) for part in (self.thought[:4], self.thought[4:], None)))
        return Response([*thinking.body, *openai_reply(text, calls=calls, usage=(20, len(self.thought) // 4)).body])


class Gemini(Provider):
    """Takes only enums of filled strings, and its own signature on a round's first call. Loops when cooled."""

    signed = (("google", {"thought_signature": "signed"}),)

    def objection(self, body):
        for node in _nodes([body.get("tools"), body.get("response_format")]):
            if not all(choice and isinstance(choice, str) for choice in node.get("enum", ())):
                return "GenerateContentRequest: enum[0]: cannot be empty"
        rounds = [message["tool_calls"] for message in body["messages"] if "tool_calls" in message]
        if any(calls[0].get("extra_content") != dict(self.signed) for calls in rounds):
            return "Function call is missing a thought_signature in functionCall parts."
        return None

    def stream(self, body, text, calls):
        if body.get("temperature", 1) < 1:
            return openai_reply("again and again", finish="length")
        pieces = [
            {"id": f"call_{at}", "function": {"name": name, "arguments": json.dumps(given)}}
            | ({} if at else {"extra_content": dict(self.signed)})
            for at, (name, given) in enumerate(calls)
        ]
        return sse(openai_chunk(content=text, tool_calls=pieces), openai_chunk("stop"))


class Claude(Provider):
    """Binds each thinking block to all that came before it, and wants a tool round back as it was sent."""

    model = "anthropic:m"

    def __init__(self, script):
        super().__init__(script)
        self.rounds = []

    @staticmethod
    def signature(body, messages, blocks):
        prefix = json.dumps([body.get("system"), body.get("tools"), messages, blocks], sort_keys=True)
        return hashlib.sha256(prefix.encode()).hexdigest()

    def objection(self, body):
        for at, message in enumerate(body["messages"]):
            blocks = message["content"]
            for place, part in enumerate(blocks):
                signature = self.signature(body, body["messages"][:at], blocks[:place])
                if part["type"] == "thinking" and part["signature"] != signature:
                    return "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
            if any(part["type"] == "tool_use" for part in blocks) and blocks not in self.rounds:
                return "`thinking` blocks in the latest assistant message cannot be modified."
        return None

    def stream(self, body, text, calls):
        blocks, events = [], []
        uses = [
            {"type": "tool_use", "id": f"toolu_{len(self.rounds)}_{at}", "name": name, "input": given}
            for at, (name, given) in enumerate(calls)
        ]
        for part in [{"type": "text", "text": text}, *uses]:
            signature = self.signature(body, body["messages"], blocks)
            thinking = {"type": "thinking", "thinking": ""}
            events += block(len(blocks), thinking, {"type": "signature_delta", "signature": signature})
            if part["type"] == "text":
                empty, delta = {"text": ""}, {"type": "text_delta", "text": text}
            else:
                empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
            events += block(len(blocks) + 1, part | empty, delta)
            blocks += [thinking | {"signature": signature}, part]
        self.rounds.append(blocks)
        return anthropic(*events, stop="tool_use" if calls else "end_turn")


class ThinkingOllama(Provider):
    """Thinks until the reply's budget is spent, unless it is told not to, or to think little."""

    model = "ollama:m"

    def stream(self, body, text, calls):
        if body.get("think") not in (False, "low"):
            return ollama({"thinking": "Hmm. " * 50}, reason="length")
        called = [{"function": {"name": name, "arguments": given}} for name, given in calls]
        return ollama({"thinking": "Hmm." if body["think"] else ""}, {"content": text, "tool_calls": called})


PROVIDERS = [ReasoningOpenAI, DeepSeek, Gemini, Claude, ThinkingOllama]
