"""Discord, by its gateway."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

import discord
from aiohttp import ClientError

from quoth.channels.discord_markdown import content
from quoth.channels.layout import line
from quoth.channels.messages import Origin, Outgoing, Post, Send
from quoth.channels.responder import Responder
from quoth.config import Settings
from quoth.core.errors import QuothError, UsageError
from quoth.understand.masking import masked

log = logging.getLogger(__name__)

PERMISSIONS = {
    "view_channel": "View Channels",
    "send_messages": "Send Messages",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
}
INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
HAS_THREAD = 160004
BUTTONS_IN_ROW = 5
TITLE_CHARS = 50
"""Half of Discord's limit, so that it holds for emoji too."""
GUILDS_SECONDS = 2.0
"""How long the list of servers may pause before it is taken for complete."""
BAD_TOKEN = "Discord refused QUOTH_DISCORD_TOKEN. Reset the token on the application's Bot page, and set the new one."

_MENTION = re.compile(r"<@[!&]?(\d+)>")


def discord_token(settings: Settings) -> str:
    """The bot's token."""
    token = settings.discord.token.get_secret_value().strip() if settings.discord.token else ""
    if not re.fullmatch("[!-~]+", token):
        fault = "is no token" if token else "is not set"
        raise UsageError(f"QUOTH_DISCORD_TOKEN {fault}. Set it to the token from the application's Bot page.")
    return token


class DiscordAdapter:
    def __init__(self, responder: Responder) -> None:
        self._responder, self._token = responder, discord_token(responder.settings)
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        self._client = discord.Client(
            intents=INTENTS,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=GUILDS_SECONDS,
        )
        self._client.event(self.on_message)
        self._client.event(self.on_interaction)

    async def listen(self, ready: Callable[[str], None]) -> None:
        client = self._client
        with _explained():
            await client.login(self._token)
        connection, known = asyncio.create_task(self._connect()), asyncio.create_task(client.wait_until_ready())
        try:
            await asyncio.wait([connection, known], return_when=asyncio.FIRST_COMPLETED)
            if not connection.done():
                self._check_access()
                ready(str(client.user))
            await connection
        finally:
            connection.cancel()
            known.cancel()

    async def close(self) -> None:
        await self._client.close()

    async def _connect(self) -> None:
        try:
            with _explained():
                await self._client.connect()
        except AttributeError:
            # discord.py reconnects only once it has had a connection.
            if self._client.ws:
                raise
            raise QuothError("Can't reach Discord's gateway. Check the network.") from None

    def _check_access(self) -> None:
        """Refuses to start if a named channel is of no use. Elsewhere, a channel's own permissions may yet allow it."""
        for named in self._responder.settings.discord.unasked:
            channel = self._client.get_channel(int(named))
            if channel is None and any(guild.unavailable for guild in self._client.guilds):
                continue  # Discord has yet to describe a server, which may hold it.
            if not isinstance(channel, discord.abc.GuildChannel):
                raise UsageError(
                    f"discord.unasked names {named}, a channel in none of the bot's servers. Check the id."
                )
            if missing := _missing(channel.permissions_for(channel.guild.me)):
                raise UsageError(f"The bot lacks {missing} in #{channel.name}. Allow it in the channel's permissions.")
        for guild in self._client.guilds:
            if guild.me and (missing := _missing(guild.me.guild_permissions)):
                log.warning("The bot lacks %s in the server %s. Give it to the bot's role.", missing, guild.name)
        if self._client.application and self._client.application.bot_public:
            log.warning("Anyone can add this bot to a server, and so ask it. To prevent that, turn off Public Bot.")

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.author.system or message.webhook_id or message.type not in SPOKEN:
            return
        channel, guild = message.channel, message.guild
        # Discord's completion offers the bot's role beside the bot.
        own = {each.id for each in (self._client.user, guild and guild.self_role) if each}
        people = {*map(int, _MENTION.findall(message.content)), *(user.id for user in message.mentions)}
        starts_thread = isinstance(channel, discord.TextChannel)
        thread = message.id if starts_thread else channel.id
        origin = _origin(message.id, message.author, channel, thread)
        text = _MENTION.sub("", message.content).strip()
        # The post that opens a forum's thread has the thread's id.
        post = Post(origin, text, thread != message.id, bool(people & own), bool(people - own))
        self._responder.hear(post, self._sender(origin, message if starts_thread else None))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        channel, data = interaction.channel, dict(interaction.data or {})
        if interaction.type is not discord.InteractionType.component or channel is None or interaction.user.bot:
            return
        # Every replica gets the press and has 3 seconds to acknowledge it. Discord takes the first.
        with suppress(discord.HTTPException):
            await interaction.response.defer()

        async def whisper(text: str) -> None:
            with _explained():
                await interaction.followup.send(content([line(text)]), ephemeral=True)

        origin = _origin(interaction.id, interaction.user, channel, channel.id)
        self._responder.press(origin, str(data["custom_id"]), self._sender(origin, None), whisper)

    def _sender(self, origin: Origin, starter: discord.Message | None) -> Send:
        """Gives what posts in the event's thread, which it first starts from `starter`."""
        thread, parts = self._client.get_partial_messageable(int(origin.thread)), count()

        async def send(message: Outgoing) -> None:
            part = next(parts)
            # Discord drops a repeated nonce, which keeps a reply single even while the database is out.
            nonce = hashlib.sha256(f"{origin.id} {part}".encode()).hexdigest()[:25]
            with _explained():
                if starter and not part:
                    await self._start_thread(starter)
                await thread.send(content(message.paragraphs), view=_view(message), nonce=nonce, suppress_embeds=True)

        return send

    async def _start_thread(self, starter: discord.Message) -> None:
        asked = _MENTION.sub("", starter.content)
        is_safe = masked(asked, self._responder.settings) == asked
        title = " ".join(asked.replace("@", " ").split()) if is_safe else ""
        title = title if len(title) <= TITLE_CHARS else f"{title[: TITLE_CHARS - 1]}…"
        try:
            await starter.create_thread(name=title or self._responder.strings("chat.thread"))
        except discord.HTTPException as error:
            if error.code != HAS_THREAD:
                raise


def _origin(event: int, reader: discord.abc.Snowflake, channel: discord.abc.Snowflake, thread: int) -> Origin:
    parent = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
    return Origin(str(event), str(reader.id), str(parent), str(thread), isinstance(channel, discord.DMChannel))


def _view(message: Outgoing) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    rows = [(at // BUTTONS_IN_ROW, button) for at, button in enumerate(message.choices)]
    for row, button in [*rows, *((BUTTONS_IN_ROW - 1, thumb) for thumb in message.thumbs)]:
        view.add_item(discord.ui.Button(label=button.label, custom_id=button.id, row=row))
    # A press is known by its id alone, so this process need not keep the view.
    view.stop()
    return view


def _missing(permissions: discord.Permissions) -> str:
    return ", ".join(name for flag, name in PERMISSIONS.items() if not getattr(permissions, flag))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise UsageError(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise UsageError("The bot may not read messages. Turn on Message Content Intent on its Bot page.") from None
    except discord.ConnectionClosed as error:
        if error.code == 4004:
            raise UsageError(BAD_TOKEN) from None
        raise QuothError(f"Discord closed the connection for good, with code {error.code}. Start again.") from None
    except discord.Forbidden as error:
        needed = ", ".join(PERMISSIONS.values())
        raise QuothError(f"Discord refused a reply ({error.text}). The bot needs, in that channel: {needed}.") from None
    except discord.HTTPException as error:
        raise QuothError(f"Discord refused a call: {error.status} {error.text}.") from None
    except (ClientError, TimeoutError) as error:
        raise QuothError(f"Can't reach Discord: {str(error) or 'no answer'}. Check the network.") from None
