import asyncio
import inspect
import socket
from contextlib import asynccontextmanager

import discord
import pytest
import yarl
from channels.discord_stand_in import Discord
from channels.slack_stand_in import Slack
from channels.stand_in import eventually
from server.calls import QUOTING
from support.postgres import postgres  # noqa: F401

from quoth.assistant import Assistant
from quoth.channels.running import keep_listening, responding
from quoth.config import load_settings
from quoth.search.location import open_index


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs a test that is a coroutine while its `chat` is served."""
    if not inspect.iscoroutinefunction(test := pyfuncitem.obj):
        return None

    async def served():
        async with pyfuncitem.funcargs["chat"].serving():
            await test(**{name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters})

    asyncio.run(served())
    return True


@pytest.fixture(params=[Slack, Discord], ids=["slack", "discord"])
def chat(request, monkeypatch):
    """A stand-in, at which every address of the SDKs points. No other host can be looked up."""
    chat, look_up = request.param(), socket.getaddrinfo

    def loopback_only(host, *arguments, **keywords):
        assert host == "127.0.0.1", f"a test reached for {host}"
        return look_up(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("QUOTH_SLACK_API_URL", f"{chat.url}/api/")
    monkeypatch.setattr(discord.http.Route, "BASE", f"{chat.url}/api")
    monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"{chat.url}/gateway"))
    monkeypatch.setattr("quoth.channels.discord.GUILDS_SECONDS", 0.1)
    return chat


@pytest.fixture
def replica(chat, lexical_index):
    """Starts Quoth on `chat`, and gives its responder. `rules` is the platform's table; other keywords are settings."""

    @asynccontextmanager
    async def start(*, rules=None, model=None, index=lexical_index, **given):
        def opened(settings, *, counter=None, **shared):
            return Assistant(open_index(settings.index), settings, chat=model and model.chat(), **shared)

        table = {chat.platform: chat.access | (rules or {})}
        settings = load_settings(index=str(index), **QUOTING | table | given)
        stop, names = asyncio.Event(), []
        async with responding(
            chat.platform, getattr(settings, chat.platform), chat.fits, settings, opened
        ) as responder:
            before = len(chat.sockets)
            running = asyncio.create_task(keep_listening(chat.adapter(responder), responder, stop, names.append))
            await eventually(lambda: running.done() or (names and len(chat.sockets) > before))
            chat.responders.append(responder)
            try:
                assert not running.done() or running.result()
                yield responder
            finally:
                stop.set()
                await running
                chat.responders.remove(responder)
                await eventually(lambda: len(chat.sockets) <= before)

    return start
