"""Who may ask: tokens, host names and origins."""

import hmac
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pydantic import SecretStr
from starlette.requests import Request

from quoth.config import Settings
from quoth.config.server import ServerSettings
from quoth.core.errors import UsageError


def require_access_rule(settings: Settings) -> None:
    """Refuses to lend the owner's API credential to everyone unless the settings say so."""
    uses_credential = any(api.uses_owner_credential for api in settings.apis)
    if uses_credential and not (settings.server.public or settings.server.tokens):
        raise UsageError(
            "Answers would read your API with your own credential, for anyone who can reach this server. "
            "Set server.tokens to say who may ask, or server.public = true if that data is for everyone."
        )


def has_bearer_token(headers: Mapping[str, str], tokens: Iterable[SecretStr]) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    same = (hmac.compare_digest(given.strip().encode(), token.get_secret_value().encode()) for token in tokens)
    return scheme.lower() == "bearer" and any(same)


def may_ask(headers: Mapping[str, str], server: ServerSettings) -> bool:
    return not server.tokens or has_bearer_token(headers, server.tokens)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(text)
    except ValueError:
        return None


def is_own_host(header: str, server: ServerSettings) -> bool:
    """Whether the server answers to this Host. DNS rebinding needs a name, so any IP address passes."""
    name = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]
    names = ("localhost", "*.localhost", server.host.lower(), *server.hosts)
    return _address(name) is not None or any(fnmatchcase(name.lower().removesuffix("."), own) for own in names)


def is_listed_origin(origin: str, server: ServerSettings) -> bool:
    return any(origin == listed or ("*" in listed and fnmatchcase(origin, listed)) for listed in server.origins)


def client_of(request: Request) -> str:
    """The name under which a request counts against the rate and the places."""
    return client_name(request.client.host if request.client else "")


def client_name(host: str) -> str:
    """The IPv4 address, or the IPv6 /64, since one subscriber has all of that to pick addresses from."""
    address = _address(host)
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host
