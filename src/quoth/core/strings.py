"""What Quoth says to readers in its own words. Owners reword or translate it in quoth.toml."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache

from quoth.core.errors import UsageError
from quoth.core.resources import DATA

_SLOT = re.compile(r"\{([a-z_]+)\}")
_UNUSED = {
    "reply.which_page",
    "live.computed",
    "live.defaults",
    "live.filtered",
    "live.unfiltered",
    "live.unused",
    "live.whose",
    "writing.claims_unchecked",
    "writing.code_marked",
}
"""Strings that a released quoth.toml may reword, and that Quoth no longer says."""


@cache
def shipped() -> dict[str, dict[str, str]]:
    """Quoth's own strings by area, then key: `quote.again` is the key `again` of data/strings/quote.toml."""
    files = sorted((DATA / "strings").glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in files}


class Strings:
    def __init__(self, overrides: Mapping[str, Mapping[str, str]] | None = None) -> None:
        self.areas = {area: dict(texts) for area, texts in shipped().items()}
        for area, texts in (overrides or {}).items():
            for key, text in texts.items():
                if f"{area}.{key}" in _UNUSED:
                    continue
                if key not in self.areas.get(area, {}):
                    known = ", ".join(self.areas.get(area, self.areas))
                    raise UsageError(f"strings.{area}.{key} is no string of Quoth's. Use one of: {known}.")
                if unknown := set(_SLOT.findall(text)) - set(_SLOT.findall(self.areas[area][key])):
                    raise UsageError(f"strings.{area}.{key} has no value {{{min(unknown)}}}. Take it out.")
                self.areas[area][key] = text

    def __call__(self, name: str, /, **values: object) -> str:
        """Fills the {slots}. The caller escapes values that must not be read as Markdown."""
        area, _, key = name.partition(".")
        return _SLOT.sub(lambda slot: str(values[slot[1]]), self.areas[area][key])
