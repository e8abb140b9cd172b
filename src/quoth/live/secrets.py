"""Puts the credential on a request, and takes it and the redacted fields out of whatever comes back."""

import base64
import html
import json
import re
from collections.abc import Sequence
from fnmatch import translate
from typing import Any
from urllib.parse import quote, quote_plus

from quoth.config.api import Api
from quoth.live.result import Failure

REDACTED = "[redacted]"
MAX_DEPTH = 100
SHORTEST_PART = 6
"""Shorter passwords are hidden only beside their user's name: alone, they would match ordinary words."""


class Secrets:
    def __init__(self, api: Api, credential: str) -> None:
        prefix = api.auth_prefix or {"bearer": "Bearer ", "basic": "Basic "}.get(api.auth, "")
        value = credential.strip()
        if not (value.isascii() or api.auth == "basic") or not value.isprintable():
            raise Failure("bad_credential")
        has_prefix = bool(prefix) and value.lower().startswith(prefix.lower())
        value = value[len(prefix) :] if has_prefix else value
        parts = [part for part in re.split("[: ]", value)[1:] if len(part) >= SHORTEST_PART]
        encoded = base64.b64encode(value.encode()).decode()
        sent = encoded if api.auth == "basic" and not (has_prefix and value.isascii()) else value
        in_header = bool(value) and api.auth != "query"
        self.headers = {api.auth_name or "Authorization": prefix + sent} if in_header else {}
        self.query = [(api.auth_name, value)] if value and not in_header else []
        # An API key is often sent as a user's name with no password.
        secrets = {value, value.removesuffix(":"), encoded.rstrip("="), *parts} - {""}
        forms = sorted({form for secret in secrets for form in _forms(secret)}, key=len, reverse=True)
        self._echo = re.compile("|".join(map(re.escape, forms)), re.IGNORECASE) if forms else None
        self._fields = _field_pattern(api.redact)

    def text(self, text: str) -> str:
        text = self._echo.sub(REDACTED, text) if self._echo else text
        return text if text.isascii() else text.encode(errors="replace").decode()

    def data(self, value: Any, above: tuple[str, ...] = (), depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise Failure("unreadable")
        if isinstance(value, dict):
            return {self.text(key): self._field(item, (*above, key), depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item, above, depth + 1) for item in value]
        if isinstance(value, str):
            return self.text(value)
        return REDACTED if self._echo and type(value) is int and self._echo.fullmatch(str(value)) else value

    def _field(self, value: Any, path: tuple[str, ...], depth: int) -> Any:
        if self._fields and self._fields.match("." + _folded(".".join(path[-8:]))):
            return REDACTED
        return self.data(value, path, depth)


def _forms(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    return {secret, quote(secret), quote(secret, safe=""), quote_plus(secret), html.escape(secret), escaped} | {
        escaped.replace("/", "\\/")
    }


def _folded(name: str) -> str:
    """So that api_key, apiKey and API-Key are one name."""
    return name.lower().replace("_", "").replace("-", "")


def _field_pattern(patterns: Sequence[str]) -> re.Pattern[str] | None:
    globs = (f"*.{_folded(pattern.strip().replace('[]', ''))}" for pattern in patterns)
    return re.compile("|".join(map(translate, globs))) if patterns else None
