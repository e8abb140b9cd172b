"""Where the docs are: the [[sources]] of quoth.toml."""

from pathlib import Path
from typing import Literal

from quoth.config.table import SettingsTable


class SourceSettings(SettingsTable):
    path: Path
    """A folder or a single file."""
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
    prefix: str = ""
    """A folder name put before each page's name, so that the pages of several sources can't collide."""
    keep_noindex: bool = False
    """Reads pages marked noindex too, for a site that is hidden from search engines as a whole."""
