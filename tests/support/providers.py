"""Asking a chat provider that a mock server plays."""

import asyncio
from dataclasses import replace

from quoth.config.model import ModelSettings
from quoth.models.chat import Message, Request, Tool, connect
from support.mock_http import openai_chunk

KEY = "-".join(["not", "a/real", "key"])
HELLO = Request("Be brief.", [Message("user", "Hello")])
SEARCH = Tool("search", "Search the docs.", {"type": "object", "properties": {"q": {"type": "string"}}})
STOP = openai_chunk("stop")


def chat_with(server, model="openai:m", path="/v1", **settings):
    return connect(ModelSettings(**{"model": model, "model_url": server.url + path, "model_key": KEY, **settings}))


def ask(server, *responses, request=HELLO, **settings):
    return asyncio.run(chat_with(server.queue(*responses), **settings).reply(request))


def piece(name=None, arguments=None, **rest):
    return openai_chunk(tool_calls=[{**rest, "function": {"name": name, "arguments": arguments}}])


def made(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


def after(reply, request=HELLO):
    """The next request of a tool round."""
    results = [call.result("found") for call in reply.tool_calls]
    return replace(request, messages=[*request.messages, reply.message, *results])
