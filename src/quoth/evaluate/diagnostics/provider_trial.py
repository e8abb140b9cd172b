"""Tries a chat model with the kinds of request that a turn sends: tools, a tool's result and a JSON schema."""

import time
import tomllib
from dataclasses import replace

from quoth.answers.written.drafting import search_tool
from quoth.api.agent.planning import Plan
from quoth.api.agent.tools import live_tools
from quoth.config import Settings
from quoth.core.prompts import Prompts
from quoth.core.resources import DATA
from quoth.evaluate.diagnostics.project import Diagnostic, Level
from quoth.models.chat import Chat, Message, ModelError, Reply, Request, ask_json


async def try_provider(name: str, chat: Chat, settings: Settings) -> Diagnostic:
    """One finding for the model. It stops at the first request that fails, and names it."""
    texts = tomllib.loads((DATA / "provider_trial.toml").read_text(encoding="utf-8"))
    prompts = Prompts(settings.writing.prompts_dir)
    tools = [search_tool(prompts), *(live_tools(prompts) if settings.apis else [])]
    request = Request(texts["system"], [Message("user", texts["search"])], tools)
    started, stage = time.perf_counter(), "tools"
    try:
        reply = _whole(await chat.reply(request))
        if reply.tool_calls:
            stage = "a tool's result"
            results = [call.result(texts["result"]) for call in reply.tool_calls]
            _whole(await chat.reply(replace(request, messages=[*request.messages, reply.message, *results])))
        stage = "a JSON schema"
        await ask_json(chat, Request(texts["system"], [Message("user", texts["plan"])]), Plan)
    except ModelError as error:
        return Level.FAULT, f"{name}, on a request with {stage}: {error}"
    answered = f"{name} answered in {time.perf_counter() - started:.1f} s"
    if not reply.tool_calls:
        return Level.WARNING, f"{answered}, but called no tool when told to. Further searches and live data need that."
    return Level.OK, f"{answered}: it takes tools, a tool's result and a JSON schema."


def _whole(reply: Reply) -> Reply:
    if not reply.complete:
        raise ModelError("The reply is empty or cut off. Raise model_reply_tokens, or cut reasoning in model_options.")
    return reply
