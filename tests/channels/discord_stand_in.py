"""Discord's HTTP API and gateway, as its developer docs describe them."""

import itertools
import json
import re
import zlib
from dataclasses import dataclass, field

from aiohttp import web
from channels.stand_in import Said, Shown, StandIn, eventually

from quoth.channels.discord import DiscordAdapter
from quoth.channels.discord_markdown import fits

TOKEN = "for-tests"
GUILD, APPLICATION, ROLE = "100000000000000001", "100000000000000002", "100000000000000003"
VIEW, SEND, HISTORY, START_THREADS, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 16, 1 << 35, 1 << 38
PERMISSIONS = VIEW | SEND | HISTORY | START_THREADS | SEND_IN_THREADS
MESSAGE_CONTENT, EPHEMERAL = 1 << 15, 1 << 6
NOW = "2026-01-01T00:00:00+00:00"
MEMBER = {"roles": [], "flags": 0, "joined_at": NOW}


def reply(value, status=200):
    return web.Response(body=json.dumps(value).encode(), status=status, content_type="application/json")


def refusal(status, code, message):
    return reply({"code": code, "message": message}, status)


def person(user, **more):
    return {"id": user, "username": f"user{user[-1]}", "discriminator": "0", "avatar": None, **more}


def pings_in(sent):
    """Without `allowed_mentions`, every mention in the content pings."""
    allowed = sent.get("allowed_mentions", {"parse": ["everyone", "users", "roles"]})
    return [name for name, value in allowed.items() if value]


def faults_in(sent):
    rows = sent.get("components", [])
    buttons = [button for row in rows for button in row["components"]]
    rules = {
        "bad content": not sent["content"].strip() or len(sent["content"]) > 2000,
        "too many buttons": len(rows) > 5 or any(not 0 < len(row["components"]) <= 5 for row in rows),
        "bad label": any(not 0 < len(button["label"]) <= 80 for button in buttons),
        "bad custom_id": len({button["custom_id"][:100] for button in buttons}) < len(buttons),
        "long nonce": len(sent.get("nonce", "")) > 25,
    }
    return [name for name, broken in rules.items() if broken]


@dataclass
class Session:
    """It outlives its connection, and keeps its events for a resume."""

    socket: object
    events: list = field(default_factory=list)
    heard: int = 0


class Discord(StandIn):
    platform, adapter, fits = "discord", DiscordAdapter, staticmethod(fits)
    quoth, alice, bob = "200000000000000001", "200000000000000002", "200000000000000003"
    general, help, forum = "300000000000000001", "300000000000000002", "300000000000000003"
    access = {"token": TOKEN}  # noqa: RUF012

    def __init__(self):
        super().__init__()
        self.gateway = f"ws://127.0.0.1:{self.port}/gateway"
        self.permissions, self.may_read_content, self.has_gateway = PERMISSIONS, True, True
        self.sessions, self.threads, self.nonces, self.presses = {}, {}, {}, {}
        self.connections = self.resumes = self.repeats = 0
        self._numbers = itertools.count(400000000000000001)

    def routes(self):
        return [
            web.get("/gateway", self._socket),
            web.get("/api/users/@me", self._user),
            web.get("/api/oauth2/applications/@me", self._application),
            web.post("/api/channels/{channel}/messages/{message}/threads", self._start_thread),
            web.post("/api/channels/{channel}/messages", self._post),
            web.post("/api/interactions/{id}/{token}/callback", self._acknowledge),
            web.post("/api/webhooks/{application}/{token}", self._follow_up),
        ]

    def direct(self, user):
        return f"5{user[1:]}"

    def mention(self, user):
        return f"<@{user}>"

    async def say(self, text, *, user=None, channel=None, thread=None, mention=False, bot=False, **more):
        channel = thread.channel if thread else channel or self.general
        text = f"{self.mention(self.quoth)} {text}" if mention else text
        event = self._message(thread.thread if thread else channel, text, person(user or self.alice, bot=bot)) | more
        if channel == self.forum and not thread:
            await self._add_thread(event["id"], channel, "A post")
            event["channel_id"] = event["id"]
        opens = channel if channel.startswith("5") else event["id"]
        said = Said(channel, thread.thread if thread else opens, event)
        await self.deliver(said)
        return said

    async def deliver(self, said):
        await self._dispatch("MESSAGE_CREATE", said.event)

    async def press(self, shown, label, user):
        self.presses[press := str(next(self._numbers))] = {"user": user, "acknowledged": 0}
        event = {"id": press, "application_id": APPLICATION, "type": 3, "token": press, "version": 1}
        event |= {"data": {"component_type": 2, "custom_id": shown.buttons[label]}, "attachment_size_limit": 1}
        event["message"] = self._message(shown.thread, shown.text, person(self.quoth, bot=True))
        if thread := self.threads.get(shown.thread):
            event |= {"guild_id": GUILD, "channel": thread, "member": MEMBER | {"user": person(user)}}
        else:
            event |= {"channel": {"id": shown.thread, "type": 1, "recipients": [person(user)]}, "user": person(user)}
        await self._dispatch("INTERACTION_CREATE", event)
        await eventually(lambda: self.presses[press]["acknowledged"] == len(self.sockets))

    async def delivered(self):
        """A heartbeat, which Discord may ask for at any time, names the last event that was read."""
        connected = [session for session in self.sessions.values() if session.socket in self.sockets]
        counts = [len(session.events) for session in connected]
        for session in connected:
            await self._send(session.socket, {"op": 1, "d": None})
        await eventually(lambda: all(each.heard >= count for each, count in zip(connected, counts, strict=True)))

    async def ask_to_reconnect(self):
        await self._send(self.sockets[0], {"op": 7, "d": None})

    async def drop(self):
        self.sockets.pop(0).request.transport.abort()

    async def end_session(self):
        self.sessions.clear()
        await self._send(self.sockets[0], {"op": 9, "d": False})

    def _message(self, channel, text, author):
        mentions = [person(user) for user in re.findall(r"<@!?(\d+)>", text)]
        message = {"id": str(next(self._numbers)), "channel_id": channel, "type": 0, "content": text, "author": author}
        in_guild = {} if channel.startswith("5") else {"guild_id": GUILD, "member": MEMBER}
        return message | in_guild | {"timestamp": NOW, "mentions": mentions, "mention_roles": []}

    def _guild(self):
        roles = [{"id": GUILD, "name": "@everyone", "permissions": "0"}]
        roles.append(
            {"id": ROLE, "name": "Quoth", "permissions": str(self.permissions), "managed": True, "position": 1}
        )
        roles[-1]["tags"] = {"bot_id": self.quoth}
        named = ((self.general, "general", 0), (self.help, "help", 0), (self.forum, "forum", 15))
        channels = [{"id": id, "name": name, "type": kind, "position": 0} for id, name, kind in named]
        members = [MEMBER | {"user": person(self.quoth, bot=True), "roles": [ROLE]}]
        guild = {"id": GUILD, "name": "Larder", "owner_id": self.alice, "unavailable": False, "member_count": 3}
        return guild | {"roles": roles, "channels": channels, "members": members, "threads": [*self.threads.values()]}

    async def _add_thread(self, id, parent, name):
        thread = {"id": id, "type": 11, "guild_id": GUILD, "parent_id": parent, "owner_id": self.quoth, "name": name}
        metadata = {"archived": False, "auto_archive_duration": 1440, "archive_timestamp": NOW, "locked": False}
        self.threads[id] = thread | {"message_count": 0, "member_count": 1, "thread_metadata": metadata}
        await self._dispatch("THREAD_CREATE", self.threads[id] | {"newly_created": True})

    async def _dispatch(self, name, data, only=None):
        """Every session gets every event."""
        for session in [only] if only else list(self.sessions.values()):
            session.events.append(event := {"op": 0, "t": name, "s": len(session.events) + 1, "d": data})
            if session.socket in self.sockets:
                await self._send(session.socket, event)

    async def _send(self, socket, payload):
        if socket.request.query.get("compress") == "zlib-stream":
            packed = socket.zlib.compress(json.dumps(payload).encode()) + socket.zlib.flush(zlib.Z_SYNC_FLUSH)
            await socket.send_bytes(packed)
        else:
            await socket.send_json(payload)

    async def _socket(self, request):
        if not self.has_gateway:
            raise web.HTTPServiceUnavailable
        socket, session = web.WebSocketResponse(), None
        socket.request, socket.zlib = request, zlib.compressobj()
        await socket.prepare(request)
        await self._send(socket, {"op": 10, "d": {"heartbeat_interval": 45_000}})
        try:
            async for message in socket:
                sent = message.json()
                if sent["op"] == 1:
                    await self._send(socket, {"op": 11})
                    if session:
                        session.heard = sent["d"] or 0
                else:
                    session = await {2: self._identify, 6: self._resume}[sent["op"]](socket, sent["d"])
        finally:
            if socket in self.sockets:
                self.sockets.remove(socket)
        return socket

    async def _identify(self, socket, sent):
        if sent["intents"] & MESSAGE_CONTENT and not self.may_read_content:
            await socket.close(code=4014, message=b"Disallowed intent(s).")
            return None
        session = self.sessions[name := str(next(self._numbers))] = Session(socket)
        self.sockets.append(socket)
        ready = {"v": 10, "user": person(self.quoth, bot=True), "guilds": [{"id": GUILD, "unavailable": True}]}
        await self._dispatch("READY", ready | {"session_id": name, "resume_gateway_url": self.gateway}, session)
        await self._dispatch("GUILD_CREATE", self._guild(), session)
        self.connections += 1
        return session

    async def _resume(self, socket, sent):
        session = self.sessions[sent["session_id"]]
        for event in session.events[sent["seq"] :]:
            await self._send(socket, event)
        session.socket = socket
        self.sockets.append(socket)
        await self._dispatch("RESUMED", {}, session)
        self.connections, self.resumes = self.connections + 1, self.resumes + 1
        return session

    async def _user(self, request):
        is_known = request.headers["Authorization"] == f"Bot {TOKEN}"
        return reply(person(self.quoth, bot=True)) if is_known else refusal(401, 0, "401: Unauthorized")

    async def _application(self, _):
        about = {"id": APPLICATION, "name": "Quoth", "description": "", "icon": None, "owner": person(self.alice)}
        return reply(about | {"bot_public": False, "bot_require_code_grant": False, "verify_key": ""})

    async def _start_thread(self, request):
        id, name = request.match_info["message"], (await request.json())["name"]
        if not self.permissions & START_THREADS:
            return refusal(403, 50013, "Missing Permissions")
        if id in self.threads:
            return refusal(400, 160004, "A thread has already been created for this message")
        self.faults += [] if 0 < len(name) <= 100 else ["bad name"]
        self.pings += re.findall("@.*", name)
        await self._add_thread(id, request.match_info["channel"], name)
        return reply(self.threads[id])

    async def _post(self, request):
        channel, sent = request.match_info["channel"], await request.json()
        if channel not in self.threads and not channel.startswith("5"):
            self.faults.append("not in a thread")
        if sent.get("enforce_nonce") and sent["nonce"] in self.nonces:
            self.repeats += 1
            return reply(self.nonces[sent["nonce"]])
        self.faults += faults_in(sent)
        self.pings += pings_in(sent)
        buttons = {each["label"]: each["custom_id"] for row in sent.get("components", []) for each in row["components"]}
        parent = self.threads.get(channel, {}).get("parent_id", channel)
        self.posts.append(Shown(parent, channel, re.sub(r"\\(\W|_)", r"\1", sent["content"]), buttons, sent))
        self.nonces[sent["nonce"]] = message = self._message(channel, sent["content"], person(self.quoth, bot=True))
        await self._dispatch("MESSAGE_CREATE", message)
        return reply(message)

    async def _acknowledge(self, request):
        press = self.presses[request.match_info["id"]]
        press["acknowledged"] += 1
        if press["acknowledged"] > 1:
            return refusal(400, 40060, "Interaction has already been acknowledged.")
        return reply({"interaction": {"id": request.match_info["id"], "type": 3}})

    async def _follow_up(self, request):
        sent = await request.json()
        self.faults += faults_in(sent) + ([] if sent.get("flags", 0) & EPHEMERAL else ["not private"])
        self.pings += pings_in(sent)
        self.whispers.append((self.presses[request.match_info["token"]]["user"], sent["content"]))
        return reply(self._message(self.general, sent["content"], person(self.quoth, bot=True)))
