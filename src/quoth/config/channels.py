"""Settings for Slack and Discord."""

import re
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, SecretStr

from quoth.config.table import SettingsTable


def _id(value: object, pattern: str, example: str) -> str:
    if not re.fullmatch(pattern, text := str(value).strip()):
        raise ValueError(f"write an id such as {example}, and not a name")
    return text


SlackChannel = Annotated[str, BeforeValidator(partial(_id, pattern="[CG][A-Z0-9]{8,}", example="C0123456789"))]
SlackUser = Annotated[str, BeforeValidator(partial(_id, pattern="[UW][A-Z0-9]{8,}", example="U0123456789"))]
Snowflake = Annotated[str, BeforeValidator(partial(_id, pattern="[0-9]{15,20}", example="123456789012345678"))]


class PlatformSettings(SettingsTable):
    """What Quoth may do on one chat platform. Channels and people are given by id, since names can be changed."""

    unasked: tuple[str, ...] = ()
    """The channels where questions are answered with no mention, if the docs can be quoted."""
    live_users: tuple[str, ...] = ()
    """Who may ask for live data. They get it in direct messages, and in `live_channels`."""
    live_channels: tuple[str, ...] = ()
    """The channels whose members may all see the live data that `live_users` ask for."""


class SlackSettings(PlatformSettings):
    unasked: tuple[SlackChannel, ...] = ()
    live_users: tuple[SlackUser, ...] = ()
    live_channels: tuple[SlackChannel, ...] = ()
    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None
    api_url: str = "https://slack.com/api/"
    """Slack's Web API. GovSlack has its own."""


class DiscordSettings(PlatformSettings):
    unasked: tuple[Snowflake, ...] = ()
    live_users: tuple[Snowflake, ...] = ()
    live_channels: tuple[Snowflake, ...] = ()
    token: SecretStr | None = None
