"""Which past tool rounds can go back to a model as they are, and how the others are told to it.

A provider binds a round's reasoning to the model, and to the prompt, that it came from. It refuses a round whose
reasoning is missing, or sits under an edited prompt. No provider refuses the same round told as the user's text.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace

from quoth.core.prompts import as_data
from quoth.models.chat.messages import Message, Reply, Request, RoundOrigin, ToolCall
from quoth.models.chat.tokens import estimate_message, estimate_prompt, estimate_tokens


def with_origin(reply: Reply, request: Request, model: int) -> Reply:
    """The reply, with each of its calls marked with the model and the request that it came from."""
    if not (calls := reply.tool_calls):
        return reply
    origin = RoundOrigin(model)
    if echoes := [call.echo for call in calls if call.echo]:
        beyond_calls = max(reply.usage.reply - estimate_message(Message("assistant", "", calls)), 0)
        tokens = beyond_calls if reply.usage.reply else estimate_tokens(repr(echoes))
        origin = RoundOrigin(model, _digest(request, request.messages, calls), tokens)
    return replace(reply, tool_calls=tuple(replace(call, origin=origin) for call in calls))


def replayable(request: Request, model: int, budget: int) -> Request:
    """The request with as few of its first rounds retold as leaves the rest acceptable, and within `budget`."""
    starts = [at for at, message in enumerate(request.messages) if message.tool_calls]
    for kept_from in starts:
        if _holds(candidate := _retold(request, kept_from), model, budget):
            return candidate
    return _retold(request, len(request.messages))


def _holds(request: Request, model: int, budget: int) -> bool:
    reasoning = 0
    for at, message in enumerate(request.messages):
        if message.tool_calls and (origin := message.tool_calls[0].origin):
            if origin.model != model:
                return False
            if origin.digest and origin.digest != _digest(request, request.messages[:at], message.tool_calls):
                return False
            reasoning += origin.reasoning_tokens
    return not reasoning or estimate_prompt(request) + reasoning <= budget


def _retold(request: Request, end: int) -> Request:
    """The request with the rounds before `end` added, as text, to the user's message that they follow."""
    told: list[Message] = []
    for message in request.messages[:end]:
        if call := message.answers:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            asked = as_data("evidence of your earlier call", f"{call.name} {arguments}")
            before = f"{told.pop().text}\n" if told and told[-1].role == "user" else ""
            told.append(Message("user", f"{before}{asked}\n{message.text}"))
        elif not message.tool_calls:
            told.append(message)
    return replace(request, messages=[*told, *request.messages[end:]])


def _digest(request: Request, before: Sequence[Message], calls: Sequence[ToolCall]) -> str:
    return hashlib.sha256(ascii((request.system, [*request.tools], [*before], [*calls])).encode()).hexdigest()
