"""Puts the credential on a request, and takes it out of whatever comes back."""

import base64
import html
import json
import re
from collections.abc import Sequence
from urllib.parse import quote, quote_plus

from quoth.api.client.result import Failure
from quoth.config.api import ApiSettings
from quoth.understand.masking import SHORTEST_SECRET, bare_secrets
from quoth.understand.screen import REDACTED


class Secrets:
    """One API's credential, as headers or a query to send, and as a pattern to mask in replies."""

    def __init__(self, api: ApiSettings, credential: str, others: Sequence[str] = ()) -> None:
        """Prepares to send `credential`. The `others` are not sent here, and no reply may show them either."""
        prefix = api.auth_prefix or {"bearer": "Bearer ", "basic": "Basic "}.get(api.auth, "")
        value = credential.strip()
        if not (value.isascii() or api.auth == "basic") or not value.isprintable():
            raise Failure("bad_credential")
        has_prefix = bool(prefix) and value.lower().startswith(prefix.lower())
        value = value[len(prefix) :] if has_prefix else value
        parts = [part for part in re.split("[: ]", value)[1:] if len(part) >= SHORTEST_SECRET]
        encoded = base64.b64encode(value.encode()).decode()
        sent = encoded if api.auth == "basic" and not (has_prefix and value.isascii()) else value
        in_header = bool(value) and api.auth != "query"
        self.headers = {api.auth_name or "Authorization": prefix + sent} if in_header else {}
        self.query = [(api.auth_name, value)] if value and not in_header else []
        # An API key is often sent as a user's name with no password.
        secrets = {value, value.removesuffix(":"), encoded.rstrip("="), *parts} - {""}
        secrets.update(bare_secrets(others))
        forms = sorted({form for secret in secrets for form in _forms(secret)}, key=len, reverse=True)
        self._echo = re.compile("|".join(map(re.escape, forms)), re.IGNORECASE) if forms else None

    def text(self, text: str) -> str:
        text = self._echo.sub(REDACTED, text) if self._echo else text
        return text if text.isascii() else text.encode(errors="replace").decode()


def _forms(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    in_addresses = {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return {secret, *in_addresses, html.escape(secret), escaped, escaped.replace("/", "\\/")}
