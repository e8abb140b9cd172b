"""Settings for the static build."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from quoth.config.table import SettingsTable

_ADDRESS = re.compile(r"(?:https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?|(?!//))(?:/[\w.~/-]*)?", re.I | re.ASCII)


def _public_address(value: str) -> str:
    if not _ADDRESS.fullmatch(value := value.strip()):
        raise ValueError("write an address or a path, such as /ask/, with no password or query: every reader sees it")
    return value and value.rstrip("/") + "/"


class ExportSettings(SettingsTable):
    exclude: tuple[str, ...] = ()
    """Gitignore-style globs of a built site's files, for the plugins and `quoth export --site`."""
    keep_noindex: bool = False
    """Reads pages marked noindex too, for a site that is marked so throughout."""
    server: Annotated[str, AfterValidator(_public_address)] = ""
    """A `quoth serve` that takes the questions which the browser can't quote an answer to."""
    proxy: Annotated[str, AfterValidator(_public_address)] = ""
    """A reverse proxy that attaches the model's key. The browser posts to `chat/completions` under it."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.server and self.proxy:
            raise ValueError("set server or proxy, not both")
        return self
