"""Masks what must never be stored: credentials and IP addresses."""

import os
import re
from collections.abc import Iterable
from ipaddress import ip_address

from quoth.config import Settings
from quoth.understand.screen import REDACTED, redact

SHORTEST_SECRET = 6
"""A shorter one is not masked alone: it would be found inside ordinary words."""
_IPV4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_ADDRESS = re.compile(
    rf"(?<!\w)(?:[0-9a-f]{{1,4}}|(?=::))(?::[0-9a-f]{{0,4}}){{1,6}}(?::{_IPV4}|:[0-9a-f]{{1,4}}|:)(?!\w)"
    rf"|(?<![\w.]){_IPV4}(?!\.?\d)",
    re.IGNORECASE | re.ASCII,
)


def masked(text: str, settings: Settings, credential: str | None = None) -> str:
    """The text without credentials and IP addresses.

    The screen knows a credential by its look. The server's own, and the reader's, are known for what they are.
    """
    server = settings.server
    model_keys = (settings.model_key, settings.model_fallback_key, settings.model_judge_key)
    keys = (*model_keys, settings.secret, server.admin_token, *server.tokens)
    lent = [os.environ.get(api.credential_env, "") for api in settings.apis]
    for secret in bare_secrets([*(key.get_secret_value() for key in keys if key), *lent, credential or ""]):
        text = text.replace(secret, REDACTED)
    return _ADDRESS.sub(_masked_address, redact(text))


def bare_secrets(credentials: Iterable[str]) -> list[str]:
    """The credentials that are long enough to mask, without a scheme such as `Bearer`."""
    return [bare for each in credentials if len(bare := each.strip().rpartition(" ")[2]) >= SHORTEST_SECRET]


def _masked_address(match: re.Match[str]) -> str:
    """The mask, unless the address is nobody's: 127.0.0.1, 0.0.0.0, or unassigned like the `::2` of a slice."""
    try:
        address = ip_address(match[0])
    except ValueError:
        return match[0]
    address = getattr(address, "ipv4_mapped", None) or address
    return match[0] if address.is_loopback or address.is_unspecified or address.is_reserved else "[address]"
