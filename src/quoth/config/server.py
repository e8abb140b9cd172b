"""Settings for the server and its log."""

import re
from ipaddress import ip_network
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from quoth.config.table import SettingsTable

SHORTEST_TOKEN = 12


def _origin(value: str) -> str:
    origin = value.strip().lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://(\*\.)?[^\s/?#@*]+", origin):
        raise ValueError("write a scheme and a host with no path, such as https://docs.example.com")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _host(value: str) -> str:
    if not (match := re.fullmatch(r"(\*|(?:\*\.)?[\w.-]+)(?::\d+)?", value.strip().lower())):
        raise ValueError("write a name with no scheme or path, such as ask.example.com")
    return match[1]


def _network(value: str) -> str:
    return str(ip_network(value.strip(), strict=False))


def _token(value: SecretStr) -> SecretStr:
    token = value.get_secret_value().strip()
    if not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
        raise ValueError(f"use {SHORTEST_TOKEN} or more ASCII characters and no space, as `openssl rand -hex 24` gives")
    return SecretStr(token)


Token = Annotated[SecretStr, AfterValidator(_token)]


class ServerSettings(SettingsTable):
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    hosts: tuple[Annotated[str, AfterValidator(_host)], ...] = ()
    """The names that the server answers to, besides localhost and IP addresses."""
    origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()
    """The other sites whose pages may call it."""
    proxies: tuple[Annotated[str, AfterValidator(_network)], ...] = ()
    """The addresses whose X-Forwarded-For is believed."""
    tokens: tuple[Token, ...] = ()
    """With any, asking takes one of them as a bearer token."""
    public: bool = False
    """Says that anyone may ask, even where answers use the owner's API credential."""
    admin_token: Token | None = None
    mcp: bool = False
    """Also serve MCP, at /mcp."""
    rate: int = Field(60, ge=0)
    """Questions a minute from one client; 0 for no limit."""
    concurrency: int = Field(16, ge=1)
    """Turns that run at once. As many again may be waiting on a model or an API."""
    queue: int = Field(128, ge=0)
    heartbeat: float = Field(10, gt=0, allow_inf_nan=False)
    """Seconds between the comments that keep a quiet stream open."""
    watch: float = Field(2, ge=0, allow_inf_nan=False)
    """Seconds between looks for a rebuilt index; 0 for never."""
    grace: float = Field(20, ge=0, allow_inf_nan=False)
    """Seconds that running turns get to finish at shutdown."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.public and self.tokens:
            raise ValueError("public and tokens contradict each other, so keep one")
        return self


class LogSettings(SettingsTable):
    enabled: bool = True
    replies: bool = True
    """Also keep what each reader was shown, unless it may hold live data."""
    days: int = Field(90, ge=0, le=36500)
    """How long a turn is kept; 0 for ever."""
