"""The headers that open a private site. They come from a variable, and no message repeats them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from quoth.config.api import ApiSettings
from quoth.core.errors import UsageError

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+): *([!-~][ -~]*)", re.ASCII)
_SHORTEST_SECRET = 8


def private_headers(variable: str, origin: str) -> dict[str, str]:
    if not variable:
        return {}
    example = "a line such as `Authorization: Bearer TOKEN`"
    lines = [line.strip() for line in os.environ.get(variable, "").splitlines() if line.strip()]
    if not lines:
        raise UsageError(f"{variable} is not set, and {origin} needs its header. Set it to {example}.")
    headers = [found for line in lines if (found := _HEADER.fullmatch(line))]
    if len(headers) < len(lines):
        raise UsageError(f"{variable} doesn't hold a header. Set it to {example}, in ASCII.")
    if ApiSettings(path=Path(), base_url=origin).is_exposed:
        raise UsageError(f"The header in {variable} would go to {origin} unencrypted. Use the site's https address.")
    return {found[1]: found[2] for found in headers}


def secrets_in(headers: Mapping[str, str]) -> list[str]:
    """What must be taken out of a reply that echoes the headers: each token or cookie, without its name or scheme."""
    parts = (part.split()[-1] for value in headers.values() for part in value.split(";") if part.strip())
    tokens = {re.sub(r"^[\w-]+=(?=[^=])", "", part) for part in parts}
    return sorted((token for token in tokens if len(token) >= _SHORTEST_SECRET), key=len, reverse=True)
