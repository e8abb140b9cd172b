#!/usr/bin/env python3
"""Starts the Firefox in $FIREFOX with the given arguments, and relays WebDriver BiDi between it and Playwright.

Playwright sets media features for every context, with a command that Firefox ESR lacks. The tests set those as
preferences instead, so the relay answers it. It also opens tabs in place of windows, which cost far more.
"""

import asyncio
import json
import os
import re
import socket
import sys

from aiohttp import ClientSession, web

LISTENING = "WebDriver BiDi listening on "


async def relay(request, address):
    playwright = web.WebSocketResponse(max_msg_size=0, compress=False)
    async with ClientSession() as session, session.ws_connect(f"{address}/session", max_msg_size=0) as firefox:
        await playwright.prepare(request)

        async def replies():
            async for message in firefox:
                await playwright.send_str(message.data)
            await playwright.close()

        replying = asyncio.create_task(replies())
        async for message in playwright:
            command = json.loads(message.data)
            if command["method"] == "emulation.setMediaFeaturesOverride":
                await playwright.send_json({"type": "success", "id": command["id"], "result": {}})
                continue
            if command["method"] == "browsingContext.create":
                command["params"]["type"] = "tab"
            await firefox.send_json(command)
        replying.cancel()
    return playwright


async def main():
    firefox = await asyncio.create_subprocess_exec(os.environ["FIREFOX"], *sys.argv[1:], stderr=asyncio.subprocess.PIPE)
    async for line in firefox.stderr:
        text = line.decode(errors="replace")
        if found := re.match(f"{LISTENING}(\\S+)", text):
            runner = web.ServerRunner(web.Server(lambda request, address=found[1]: relay(request, address)))
            await runner.setup()
            listener = socket.create_server(("127.0.0.1", 0))
            await web.SockSite(runner, listener).start()
            text = f"{LISTENING}ws://127.0.0.1:{listener.getsockname()[1]}\n"
        print(text, end="", file=sys.stderr, flush=True)
    return await firefox.wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
