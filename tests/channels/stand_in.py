"""What the stand-ins for Slack and Discord share: a loopback server, and what people would see in the chat."""

import asyncio
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from support.needs import free_port


@dataclass
class Shown:
    channel: str
    thread: str
    text: str
    buttons: dict
    """Ids by label."""
    sent: dict
    """The request as it came."""


@dataclass
class Said:
    channel: str
    thread: str
    event: dict


async def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.01)
    return value


class StandIn:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.posts, self.whispers, self.pings, self.faults = [], [], [], []
        self.responders, self.sockets = [], []

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.add_routes(self.routes())
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self.port).start()
        try:
            yield self
        finally:
            await runner.cleanup()
        assert self.faults == [] and self.pings == []

    async def settled(self):
        """Returns once the replicas have done all that they will about the events so far."""
        await self.delivered()
        await asyncio.sleep(0.02)
        for responder in self.responders:
            await responder.settle(60)

    async def replies_to(self, text, **how):
        """Says something, and gives what Quoth posts. `last` is then what was said."""
        before = len(self.posts)
        self.last = await self.say(text, **how)
        await self.settled()
        return self.posts[before:]

    async def replies_to_press(self, shown, label, user=None):
        posts, whispers = len(self.posts), len(self.whispers)
        await self.press(shown, label, user or self.alice)
        await eventually(lambda: self.posts[posts:] or self.whispers[whispers:])
        await self.settled()
        return self.posts[posts:]
