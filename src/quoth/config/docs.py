"""Where the docs are: the [[sources]] of quoth.toml."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from quoth.config.table import SettingsTable


def site_address(docs: str | os.PathLike[str]) -> str:
    """The address that an argument gives, or nothing if it is a path. One that went through `Path` has lost a slash."""
    found = re.fullmatch(r"(https?):[/\\]+(.*)", os.fspath(docs).strip(), re.I | re.S)
    return f"{found[1].lower()}://{found[2]}".replace("\\", "/") if found else ""


class SourceSettings(SettingsTable):
    path: Path | None = None
    """A folder or a single file."""
    url: str = ""
    """The address of a site to crawl, in place of `path`."""
    type: str = ""
    """The name under which another package adds the source. Empty for Quoth's own reader of `path`."""
    options: dict[str, Any] = Field(default={})
    """That package's own settings."""
    base_url: str = ""
    """The address of the site's root, with its base path."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """Both hold gitignore-style globs, relative to `path` or `url`."""
    generator: str = ""
    """mkdocs, docusaurus, vitepress, sphinx, starlight, mdbook, mintlify, html or plain. Empty means to detect it."""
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
    header_env: str = ""
    """The environment variable that holds a private site's headers, each as a line `Name: value`."""
    max_pages: int = Field(default=10_000, ge=1)
    """How many addresses a crawl asks for."""
    max_depth: int = Field(default=20, ge=0)
    """How many links in a row a crawl follows."""
    max_seconds: float = Field(default=1800, gt=0)
    """How long a crawl may take."""

    @model_validator(mode="before")
    @classmethod
    def _takes_an_address_as_path(cls, given: Any) -> Any:
        path = given.get("path") if isinstance(given, dict) and not (given.get("type") or given.get("url")) else None
        address = site_address(path) if isinstance(path, str | Path) else ""
        return given | {"path": None, "url": address} if address else given

    @field_validator("url")
    @classmethod
    def _is_a_site(cls, value: str) -> str:
        if not value:
            return value
        address = site_address(value).partition("#")[0]
        if "@" in address.partition("//")[2].partition("/")[0] or "?" in address:
            raise ValueError("write the address with no password or query; a credential goes in header_env")
        try:
            parts = urlsplit(address)
            if parts.hostname and parts.port != 0 and not re.search(r"\s", parts.netloc):
                return address
        except ValueError:
            pass
        raise ValueError("write a full address, such as https://docs.example.com/")

    @field_validator("header_env")
    @classmethod
    def _names_a_variable(cls, value: str) -> str:
        if not re.fullmatch(r"(?:[A-Z_][A-Z0-9_]*)?", value):
            raise ValueError("write the name of an environment variable in capitals, not the header itself")
        return value

    @model_validator(mode="after")
    def _names_docs(self) -> Self:
        if not self.type and not self.path and not self.url:
            raise ValueError("it needs a path, a url, or the type of a source that another package adds")
        if self.url and (self.path or self.type):
            raise ValueError("a url is a source of its own, so it takes no path or type")
        if self.options and not self.type:
            raise ValueError("options are for a source that another package adds, so it needs a type")
        if self.current and not self.version:
            raise ValueError("current says which version answers by default, so it needs a version")
        return self

    @property
    def name_prefix(self) -> str:
        """`prefix` as it stands before a page's name, with forward slashes."""
        return "".join(f"{part}/" for part in re.split(r"[/\\]", self.prefix) if part)
