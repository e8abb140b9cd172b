"""`quoth slack` and `quoth discord`."""

import asyncio
import logging
import signal
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from quoth.cli.options import ConfigOption, DocsArgument, IndexOption, NoVectorsOption
from quoth.cli.terminal import notice
from quoth.config import Settings, load_settings
from quoth.core.errors import UsageError
from quoth.core.extras import how_to_add

if TYPE_CHECKING:
    from quoth.channels.cutting import Fits
    from quoth.channels.messages import Adapter
    from quoth.channels.responder import Responder


def run_slack(
    docs: DocsArgument = None,
    index: IndexOption = None,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Answer in Slack. It needs no public address."""
    settings = _settings("slack", ("slack_bolt", "aiohttp"), config, index, no_vectors)
    from quoth.channels.slack import SlackAdapter, slack_tokens
    from quoth.channels.slack_blocks import fits

    slack_tokens(settings)
    _answer_in("slack", SlackAdapter, fits, settings, docs or [])


def run_discord(
    docs: DocsArgument = None,
    index: IndexOption = None,
    no_vectors: NoVectorsOption = False,
    config: ConfigOption = None,
) -> None:
    """Answer in Discord. It needs no public address."""
    settings = _settings("discord", ("discord",), config, index, no_vectors)
    from quoth.channels.discord import DiscordAdapter, discord_token
    from quoth.channels.discord_markdown import fits

    discord_token(settings)
    _answer_in("discord", DiscordAdapter, fits, settings, docs or [])


def _settings(
    platform: str, libraries: tuple[str, ...], config: Path | None, index: str | None, no_vectors: bool
) -> Settings:
    if not all(map(find_spec, libraries)):
        raise UsageError(f"{platform.title()} needs the {platform} extra. Run {how_to_add(platform)}.")
    return load_settings(config, index=index, vectors=False if no_vectors else None)


def _answer_in(
    platform: str, adapt: "Callable[[Responder], Adapter]", fits: "Fits", settings: Settings, docs: list[str]
) -> None:
    from quoth.channels.running import keep_listening, responding
    from quoth.cli.index import index_if_due

    def ready(name: str) -> None:
        notice(f"Answering in {platform.title()} as {name}.")

    async def converse() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        async with responding(platform, getattr(settings, platform), fits, settings) as responder:
            before = {
                number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
                for number in (signal.SIGINT, signal.SIGTERM)
            }
            try:
                await keep_listening(adapt(responder), responder, stop, ready)
            finally:
                for number, handler in before.items():
                    signal.signal(number, handler)

    index_if_due(settings, docs)
    logging.getLogger("quoth.server").setLevel(logging.INFO)
    asyncio.run(converse())
