"""Where the docs are: the [[sources]] of quoth.toml."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from quoth.config.table import SettingsTable


class SourceSettings(SettingsTable):
    path: Path | None = None
    """A folder or a single file."""
    type: str = ""
    """The name under which another package adds the source. Empty for Quoth's own reader of `path`."""
    options: dict[str, Any] = Field(default={})
    """That package's own settings."""
    base_url: str = ""
    """The address of the site's root, with its base path."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """Both hold gitignore-style globs, relative to `path`."""
    generator: str = ""
    """mkdocs, docusaurus, vitepress, sphinx, html or plain. Empty means the one that is detected."""
    url_style: Literal["", "source", "html", "directory", "clean"] = ""
    """Whether a/b.md is published at a/b.md, a/b.html, a/b/ or a/b. Empty means as the generator's settings say."""
    lang: str = ""
    version: str = ""
    current: bool = False
    """Makes this source's `version` the one that answers by default, in place of the highest release."""
    prefix: str = ""
    """A folder name put before each page's name, so that the pages of several sources can't collide."""
    keep_noindex: bool = False
    """Reads pages marked noindex too, for a site that is hidden from search engines as a whole."""

    @model_validator(mode="after")
    def _names_docs(self) -> Self:
        if not self.type and not self.path:
            raise ValueError("it needs a path, or the type of a source that another package adds")
        if self.options and not self.type:
            raise ValueError("options are for a source that another package adds, so it needs a type")
        if self.current and not self.version:
            raise ValueError("current says which version answers by default, so it needs a version")
        return self

    @property
    def name_prefix(self) -> str:
        """`prefix` as it stands before a page's name, with forward slashes."""
        return "".join(f"{part}/" for part in re.split(r"[/\\]", self.prefix) if part)
