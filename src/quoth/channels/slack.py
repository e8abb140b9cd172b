"""Slack, by Socket Mode."""

import asyncio
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from aiohttp import ClientError
from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler, async_default_handlers
from slack_sdk.web.async_client import AsyncWebClient

from quoth.channels.layout import line
from quoth.channels.messages import Origin, Outgoing, Post
from quoth.channels.responder import Responder
from quoth.channels.slack_blocks import arguments, as_typed, mentioned
from quoth.config import Settings
from quoth.core.errors import QuothError, UsageError

SCOPES = ("app_mentions:read", "channels:history", "chat:write", "groups:history", "im:history")
SPOKEN = (None, "thread_broadcast", "file_share")
"""The subtypes of a message that a person has just written. Others are edits, joins and the like."""
SLACKBOT = "USLACKBOT"
PING_SECONDS = 10.0
BOT_TOKEN, APP_TOKEN = "QUOTH_SLACK_BOT_TOKEN", "QUOTH_SLACK_APP_TOKEN"
REFUSED_TOKEN = re.compile("auth|token|account_inactive")

# Below this level, Bolt's log holds what people wrote.
sdk_log = logging.getLogger(f"{__name__}.sdk")
sdk_log.setLevel(logging.ERROR)


def slack_tokens(settings: Settings) -> tuple[str, str]:
    """The bot's token and the app's."""
    return (
        _token(settings.slack.bot_token, BOT_TOKEN, "xoxb-", "the app's Bot User OAuth Token"),
        _token(settings.slack.app_token, APP_TOKEN, "xapp-", "an app-level token with the scope connections:write"),
    )


def _token(secret: SecretStr | None, variable: str, prefix: str, what: str) -> str:
    token = secret.get_secret_value().strip() if secret else ""
    if not re.fullmatch(f"{prefix}[!-~]+", token):
        fault = "is the wrong kind of token" if token else "is not set"
        raise UsageError(f"{variable} {fault}. Set it to {what}, which starts with {prefix}.")
    return token


class SlackAdapter:
    def __init__(self, responder: Responder) -> None:
        self._responder, self._own_id = responder, ""
        self._bot_token, self._app_token = slack_tokens(responder.settings)
        self._client = partial(
            AsyncWebClient,
            base_url=responder.settings.slack.api_url,
            logger=sdk_log,
            retry_handlers=[*async_default_handlers(), AsyncRateLimitErrorRetryHandler(max_retry_count=3)],
        )
        self._web = self._client(self._bot_token)

    async def listen(self, ready: Callable[[str], None]) -> None:
        with _explained(BOT_TOKEN):
            identity = await self._web.auth_test()
        _require_scopes(identity.headers)
        with _explained(APP_TOKEN):
            opened = await self._web.apps_connections_open(app_token=self._app_token)
        self._own_id = identity["user_id"]
        handler = AsyncSocketModeHandler(self._app(identity["bot_id"]), self._app_token, ping_interval=PING_SECONDS)
        socket = handler.client
        socket.wss_uri = opened["url"]
        forgetting = asyncio.create_task(_forget_addresses(socket))
        try:
            await socket.connect()  # type: ignore[no-untyped-call]
            ready(identity["user"])
            await forgetting
        finally:
            forgetting.cancel()
            await socket.close()  # type: ignore[no-untyped-call]

    async def close(self) -> None:
        """Replies need no connection, so `listen` has already left new events to other replicas."""

    def _app(self, bot_id: str) -> AsyncApp:
        async def authorize() -> AuthorizeResult:
            return AuthorizeResult(
                enterprise_id=None, team_id=None, bot_token=self._bot_token, bot_id=bot_id, bot_user_id=self._own_id
            )

        async def on_event(event: dict[str, Any]) -> None:
            self._hear(event)

        async def on_action(ack: AsyncAck, body: dict[str, Any], action: dict[str, Any]) -> None:
            await ack()
            self._press(body, action)

        # Bolt sets the level of the logger that has the name of the app.
        app = AsyncApp(name=sdk_log.name, logger=sdk_log, client=self._client(), authorize=authorize)
        # A mention comes as both events. They are one message, which is answered once.
        app.event("app_mention")(on_event)
        app.event("message")(on_event)
        app.action(re.compile(""))(on_action)
        return app

    def _hear(self, event: dict[str, Any]) -> None:
        is_bot = event.get("bot_id") or event.get("bot_profile") or event.get("user") in (None, SLACKBOT, self._own_id)
        if is_bot or event.get("subtype") not in SPOKEN:
            return
        channel, sent, text = event["channel"], event["ts"], event.get("text") or ""
        thread, people = event.get("thread_ts", sent), mentioned(text)
        origin = Origin(f"{channel} {sent}", event["user"], channel, thread, direct=channel.startswith("D"))
        post = Post(origin, as_typed(text), thread != sent, self._own_id in people, bool(people - {self._own_id}))
        self._responder.hear(post, partial(self._send, origin))

    def _press(self, body: dict[str, Any], action: dict[str, Any]) -> None:
        channel, reader, message = body["channel"]["id"], body["user"]["id"], body["message"]
        thread = message.get("thread_ts", message["ts"])
        origin = Origin(f"{reader} {action['action_ts']}", reader, channel, thread, direct=channel.startswith("D"))
        self._responder.press(origin, action["action_id"], partial(self._send, origin), partial(self._whisper, origin))

    async def _send(self, origin: Origin, message: Outgoing) -> None:
        with _explained(BOT_TOKEN):
            await self._web.chat_postMessage(channel=origin.channel, thread_ts=origin.thread, **arguments(message))

    async def _whisper(self, origin: Origin, text: str) -> None:
        shown = arguments(Outgoing([line(text)]))
        with _explained(BOT_TOKEN):
            await self._web.chat_postEphemeral(
                channel=origin.channel, thread_ts=origin.thread, user=origin.reader, **shown
            )


async def _forget_addresses(socket: Any) -> None:
    """Has each new try to connect ask for an address. The SDK would retry its last for ever, and those expire."""
    while True:
        await asyncio.sleep(PING_SECONDS)
        socket.wss_uri = None


def _require_scopes(headers: dict[str, str]) -> None:
    listed = next((value for name, value in headers.items() if name.lower() == "x-oauth-scopes"), None)
    if listed is not None and (missing := sorted(set(SCOPES) - {scope.strip() for scope in listed.split(",")})):
        raise UsageError(
            f"The Slack app lacks the scope {', '.join(missing)}. "
            "Add it under OAuth & Permissions, and reinstall the app to the workspace."
        )


@contextmanager
def _explained(variable: str) -> Iterator[None]:
    """Words the failure of a call that was made with the token in `variable`."""
    try:
        yield
    except SlackApiError as error:
        reply = getattr(error.response, "data", None)
        reply = reply if isinstance(reply, dict) else {}
        code = reply.get("error", "no reason given")
        if code == "missing_scope":
            raise UsageError(
                f"{variable} lacks the scope {reply.get('needed')}. Add it in Slack's app settings."
            ) from None
        if REFUSED_TOKEN.search(code):
            raise UsageError(f"Slack refused {variable} ({code}). Copy it again from Slack's app settings.") from None
        raise QuothError(
            f"Slack refused a call ({code}). Check the app's settings, and that it is in the channel."
        ) from None
    except (ClientError, TimeoutError) as error:
        raise QuothError(
            f"Can't reach Slack: {str(error) or 'no answer'}. Check the network, and slack.api_url."
        ) from None
