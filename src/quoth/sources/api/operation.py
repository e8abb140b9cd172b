"""An API as Quoth holds it, whichever format described it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace")
MAX_OPERATIONS = 20_000
MAX_PARAMETERS = 500
PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")


@dataclass(frozen=True)
class Field:
    """A parameter, or a value within a request's body or a response."""

    name: str
    """Within a body, the way from its root: `items[].price`. The root itself has no name."""
    location: str
    """path, query, header, cookie, body or response."""
    type: str = ""
    """For reading: `integer`, `array of Pet`, `string or null`."""
    required: bool = False
    condition: str = ""
    """The optional parent or the alternative that a required field belongs to."""
    example: str = ""
    description: str = ""
    model: str = ""
    """The name of the schema of the object, or of the array's objects."""
    schema: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """JSON Schema with no references, and at most type, format, enum, default, bounds, lengths and items."""
    separator: str = ""
    """What joins an array's items. With none, the key is repeated."""
    style: str = ""
    """How a parameter that takes an object is sent: `form`, `deepObject`, `joined` by the separator, or as `json`."""

    @property
    def enum(self) -> Sequence[Any]:
        """The values that the schema allows for it, or for its items."""
        return self.schema.get("enum") or self.schema.get("items", {}).get("enum") or ()

    @property
    def format(self) -> str:
        """The format of its value or of its items, such as `date-time`. Empty if none is described."""
        return str(self.schema.get("format") or self.schema.get("items", {}).get("format") or "")


class Flow(NamedTuple):
    """One way to get an OAuth 2 token."""

    name: str
    authorization_url: str
    token_url: str
    refresh_url: str
    scopes: tuple[tuple[str, str], ...]
    """Each with what it allows."""


class Scheme(NamedTuple):
    """One way to authenticate."""

    name: str
    kind: str
    """In lower case: apikey, basic, bearer, oauth2, openidconnect, mutualtls, or another such as digest."""
    location: str = ""
    parameter: str = ""
    """The header, query parameter or cookie that carries an API key."""
    description: str = ""
    token_format: str = ""
    discovery_url: str = ""
    flows: tuple[Flow, ...] = ()


class Requirement(NamedTuple):
    scheme: str
    scopes: tuple[str, ...]


Security = tuple[tuple[Requirement, ...], ...]
"""Alternatives, each of requirements that hold together. An empty alternative lets anyone in."""


@dataclass(frozen=True)
class Operation:
    api: str
    method: str
    """In capitals."""
    path: str
    """As in the description, without its base path."""
    operation_id: str = field(default="", compare=False)
    summary: str = field(default="", compare=False)
    description: str = field(default="", compare=False, repr=False)
    tags: tuple[str, ...] = field(default=(), compare=False, repr=False)
    parameters: tuple[Field, ...] = field(default=(), compare=False, repr=False)
    body: tuple[Field, ...] = field(default=(), compare=False, repr=False)
    response: tuple[Field, ...] = field(default=(), compare=False, repr=False)
    server: str = field(default="", compare=False, repr=False)
    """As described: an address, only a base path, or nothing."""
    deprecated: bool = field(default=False, compare=False, repr=False)
    secret_fields: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The names of the fields that the description marks as secret, anywhere in a read's reply."""
    security: Security = field(default=(), compare=False, repr=False)
    """Empty if the description doesn't say."""

    @property
    def key(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def title(self) -> str:
        return self.summary or self.key

    @property
    def literals(self) -> list[str]:
        """The segments of the path that hold no placeholder."""
        return [part for part in self.path.split("/") if part and "{" not in part]

    @property
    def is_read(self) -> bool:
        return self.method in ("GET", "HEAD")

    def row_fields(self, where: Sequence[str] | None = None) -> dict[str, Field]:
        """The fields of the response's rows, by their way from a row: `status`, `user.login`, `labels[].name`.

        `where` is the keys that lead to the list. With None, they are the fields of the whole response.
        """
        prefix = "" if where is None else f"{'.'.join(where)}[]."
        named = (each for each in self.response if each.name.startswith(prefix) and each.name not in ("", "…"))
        return {each.name.removeprefix(prefix): each for each in named}


@dataclass(frozen=True)
class Description:
    name: str
    title: str
    server: str
    operations: tuple[Operation, ...]
    notices: tuple[str, ...] = ()
    """What could not be read, or was cut."""
    schemes: tuple[Scheme, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What it was read from, as `DescriptionFiles.digests`."""


def bare_server(url: str) -> str:
    """A server's address without a user and password, which the docs would show."""
    return re.sub(r"^([^/]*//)?[^/]*@", r"\1", url, count=1).rstrip("/")


def with_placeholders(path: str, parameters: list[Field]) -> tuple[Field, ...]:
    """The parameters, with just those that the path names: descriptions forget some, and keep stale ones."""
    declared = {each.name: each for each in parameters if each.location == "path"}
    names = dict.fromkeys(PLACEHOLDER.findall(path))
    in_path = [declared.get(name) or Field(name, "path", required=True, separator=",") for name in names]
    return (*in_path, *(each for each in parameters if each.location != "path"))
