"""Slack's Web API and Socket Mode, as docs.slack.dev describes them."""

import itertools
import json
import re

from aiohttp import web
from channels.stand_in import Said, Shown, StandIn, eventually

from quoth.channels.slack import SlackAdapter
from quoth.channels.slack_blocks import fits

BOT_TOKEN, APP_TOKEN = "xoxb-for-tests", "xapp-for-tests"


def elements(node):
    yield node
    for inner in node.get("elements", []):
        yield from elements(inner)


def pings_in(sent):
    """Slack pings for a mention element, and for `<@…>`, `<!…>` or maybe a bare @name in `text` or mrkdwn."""
    found = [each for block in sent["blocks"] for each in elements(block)]
    parsed = [sent["text"], *(each["text"] for each in found if each["type"] == "mrkdwn")]
    named = [each for each in found if each["type"] in ("user", "usergroup", "broadcast", "section", "markdown")]
    return named + [ping for text in parsed for ping in re.findall(r"<[@!][^>]*>|@\w+", text)]


def faults_in(sent):
    found = [each for block in sent["blocks"] for each in elements(block)]
    buttons = [each for each in found if each["type"] == "button"]
    rules = {
        "msg_blocks_too_long": len(sent["blocks"]) > 50 or len(json.dumps(sent["blocks"], ensure_ascii=False)) > 12_000,
        "empty text": any(each["type"] in ("text", "link") and not each["text"] for each in found),
        "no elements": any(each.get("elements") == [] for each in found),
        "too many buttons": any(each["type"] == "actions" and len(each["elements"]) > 25 for each in found),
        "bad label": any(not 0 < len(each["text"]["text"]) <= 75 for each in buttons),
        "bad action_id": len({each["action_id"][:255] for each in buttons}) < len(buttons),
        "bad url": any(each["type"] == "link" and "://" not in each["url"] for each in found),
    }
    return [name for name, broken in rules.items() if broken]


def text_of(sent):
    parts = sent["blocks"][0]["elements"]
    return "\n".join("".join(each["text"] for each in part["elements"]) for part in parts)


class Slack(StandIn):
    platform, adapter, fits = "slack", SlackAdapter, staticmethod(fits)
    quoth, alice, bob = "U0QUOTH000", "U0ALICE000", "U0BOB00000"
    general, help = "C0GENERAL0", "C0HELP0000"

    def __init__(self):
        super().__init__()
        self.scopes = "app_mentions:read,channels:history,chat:write,groups:history,im:history"
        self.app_scopes = "connections:write"
        self.tickets, self.unacknowledged, self.connections = set(), set(), 0
        self.refuses_sockets = self.throttles = 0
        self._numbers = itertools.count(1)

    @property
    def access(self):
        return {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN, "api_url": f"{self.url}/api/"}

    def routes(self):
        return [web.post("/api/{method}", self._call), web.get("/link", self._socket)]

    def direct(self, user):
        return f"D{user[1:]}"

    def mention(self, user):
        return f"<@{user}>"

    async def say(self, text, *, user=None, channel=None, thread=None, mention=False, bot=False, **more):
        channel, sent = thread.channel if thread else channel or self.general, self._stamp()
        text = f"{self.mention(self.quoth)} {text}" if mention else text
        event = {"type": "message", "channel": channel, "user": user or self.alice, "text": text, "ts": sent, **more}
        event |= ({"thread_ts": thread.thread} if thread else {}) | ({"bot_id": "B0OTHER000"} if bot else {})
        said = Said(channel, thread.thread if thread else sent, event)
        await self.deliver(said, retry=0)
        return said

    async def deliver(self, said, retry=1):
        is_mention = self.quoth in said.event["text"] and not said.channel.startswith("D")
        for kind in ("message", "app_mention") if is_mention else ("message",):
            payload = {"type": "event_callback", "team_id": "T0LARDER00", "event": said.event | {"type": kind}}
            payload["event_id"] = f"Ev{kind}{said.event['ts']}"
            await self._envelope("events_api", payload, retry_attempt=retry, retry_reason="timeout" if retry else "")

    async def press(self, shown, label, user):
        action = {"type": "button", "action_id": shown.buttons[label], "block_id": "b", "action_ts": self._stamp()}
        message = {"type": "message", "ts": self._stamp(), "thread_ts": shown.thread, "user": self.quoth}
        payload = {"type": "block_actions", "team": {"id": "T0LARDER00"}, "user": {"id": user}, "actions": [action]}
        await self._envelope("interactive", payload | {"channel": {"id": shown.channel}, "message": message})

    async def delivered(self):
        await eventually(lambda: not self.unacknowledged)

    async def ask_to_reconnect(self):
        await self.sockets[0].send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def drop(self):
        self.sockets[0].request.transport.abort()

    def _stamp(self):
        return f"1700000000.{next(self._numbers):06}"

    async def _envelope(self, kind, payload, **retry):
        """Each goes to one connection, and any may be chosen."""
        self.unacknowledged.add(envelope := self._stamp())
        self.sockets.append(socket := self.sockets.pop(0))
        sent = {"envelope_id": envelope, "type": kind, "payload": payload, "accepts_response_payload": False}
        await socket.send_json(sent | retry)

    async def _socket(self, request):
        known = request.query["ticket"] in self.tickets
        self.tickets.discard(request.query["ticket"])
        if self.refuses_sockets or not known:
            self.refuses_sockets = max(0, self.refuses_sockets - 1)
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse()
        socket.request = request
        await socket.prepare(request)
        self.sockets.append(socket)
        self.connections += 1
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets)})
            async for message in socket:
                if message.type is web.WSMsgType.TEXT:
                    self.unacknowledged.discard(message.json()["envelope_id"])
        finally:
            self.sockets.remove(socket)
        return socket

    async def _call(self, request):
        method, token = request.match_info["method"], request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
            return web.json_response({"ok": False, "error": "invalid_auth"})
        if method == "apps.connections.open":
            if "connections:write" not in self.app_scopes:
                return web.json_response({"ok": False, "error": "missing_scope", "needed": "connections:write"})
            self.tickets.add(ticket := self._stamp())
            return web.json_response({"ok": True, "url": f"ws://127.0.0.1:{self.port}/link?ticket={ticket}"})
        if method == "auth.test":
            identity = {"ok": True, "user": "quoth", "user_id": self.quoth, "bot_id": "B0QUOTH000"}
            return web.json_response(identity, headers={"x-oauth-scopes": self.scopes})
        if self.throttles:
            self.throttles -= 1
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "0"})
        return self._post(method, await request.json())

    def _post(self, method, sent):
        self.faults += faults_in(sent)
        self.pings += pings_in(sent)
        if method == "chat.postEphemeral":
            self.whispers.append((sent["user"], text_of(sent)))
        else:
            found = (each for block in sent["blocks"] for each in elements(block))
            buttons = {each["text"]["text"]: each["action_id"] for each in found if each["type"] == "button"}
            self.posts.append(Shown(sent["channel"], sent["thread_ts"], text_of(sent), buttons, sent))
        return web.json_response({"ok": True, "ts": self._stamp()})
