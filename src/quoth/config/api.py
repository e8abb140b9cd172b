"""The live APIs: the [[apis]] of quoth.toml."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from quoth.config.table import SettingsTable

_PRIVATE_NAMES = (".localhost", ".local", ".internal", ".svc", ".home.arpa")


class ApiSettings(SettingsTable):
    path: Path = Field(description="An OpenAPI or Swagger description, or a Postman collection.")
    name: str = Field("", pattern=r"^[\w-]*$", description="By default, the file's name up to its first dot.")
    base_url: str = Field("", description="Where requests go. Without it, the API is documented but never called.")
    docs_url: str = Field("", description="The published reference. May hold {operation_id}, {tag}, {method}, {path}.")

    auth: Literal["bearer", "basic", "header", "query"] = Field("bearer", description="How a credential is sent.")
    auth_name: str = Field("", pattern=r"^[\w.-]*$", description="The header or query parameter that carries it.")
    auth_prefix: str = Field("", pattern=r"^[ -~]*$", description="What goes before it in a header, such as 'token '.")
    credential_env: str = Field("", description="The environment variable that holds the owner's credential.")
    user_credential: bool | None = Field(
        None,
        description="True sends the asking user's credential here, and false lends users the owner's. "
        "Unset, it is sent if no other API is live, and the owner's is never lent.",
    )
    allow_http: bool = Field(False, description="Whether a credential may go to a public host unencrypted.")

    allow: tuple[str, ...] = Field((), description="The operations that may be called. Required with credential_env.")
    deny: tuple[str, ...] = Field((), description="Operations that are never called. It outranks `allow`.")
    redact: tuple[str, ...] = Field((), description="Fields whose values are withheld, such as email or owner.*_key.")
    reveal: tuple[str, ...] = Field((), description="Fields that are shown although they seem to hold secrets.")
    allow_slashes: tuple[str, ...] = Field((), description="Path parameters whose values may hold a slash.")

    max_calls: int = Field(30, ge=1, description="Requests a turn, with pages and redirects.")
    max_pages: int = Field(10, ge=1, description="Pages of one list.")
    max_bytes: int = Field(10_000_000, ge=1, description="Bytes of replies a turn, once decompressed.")
    max_seconds: float = Field(30, gt=0, allow_inf_nan=False, description="Seconds a turn spent waiting for the API.")
    timeout: float = Field(10, gt=0, allow_inf_nan=False, description="Seconds for one request and all of its reply.")

    @property
    def label(self) -> str:
        return self.name or re.sub(r"[^\w-]+", "-", self.path.name.partition(".")[0]) or "api"

    @property
    def uses_owner_credential(self) -> bool:
        return bool(self.base_url and self.credential_env)

    @property
    def is_exposed(self) -> bool:
        """Whether requests would leave the private network unencrypted, without the owner's consent."""
        parts = urlsplit(self.base_url)
        if parts.scheme != "http" or self.allow_http:
            return False
        host = (parts.hostname or "").removesuffix(".")
        try:
            return ip_address(host).is_global
        except ValueError:
            return "." in host and not host.endswith(_PRIVATE_NAMES)

    @field_validator("base_url")
    @classmethod
    def _is_a_bare_address(cls, value: str) -> str:
        if value := value.strip():
            parts = urlsplit(value)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("write a full address, such as https://api.example.com/v1")
            if "@" in parts.netloc or re.search(r"[?#{}\s]", value):
                raise ValueError("write only the scheme, host and base path; a credential goes in credential_env")
        return value.rstrip("/")

    @field_validator("credential_env")
    @classmethod
    def _names_a_variable(cls, value: str) -> str:
        if not re.fullmatch(r"(?:[A-Z_][A-Z0-9_]*)?", value):
            raise ValueError("write the name of an environment variable in capitals, not the credential itself")
        return value

    @model_validator(mode="after")
    def _names_the_carrier(self) -> Self:
        if (self.auth in ("header", "query")) != bool(self.auth_name):
            raise ValueError('auth = "header" and auth = "query" need auth_name, and the others take none')
        return self

    @model_validator(mode="after")
    def _guards_the_owners_credential(self) -> Self:
        if self.uses_owner_credential and not self.allow:
            raise ValueError(
                "credential_env lets readers call the API with your rights, so list what they may call, "
                'such as allow = ["GET /orders/*"], or write allow = ["*"] for every read'
            )
        if self.uses_owner_credential and self.is_exposed:
            raise ValueError(
                "your credential would be sent unencrypted; use https in base_url, "
                "or set allow_http = true if the network is private"
            )
        return self
