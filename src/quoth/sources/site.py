"""Where a site publishes its files, and the globs that choose them."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, urlsplit

from pathspec import GitIgnoreSpec

from quoth.core.errors import QuothError
from quoth.core.section import Standing

MARKDOWN = (".md", ".markdown", ".mdown", ".mkdn", ".mkd")
HTML = (".html", ".htm", ".xhtml")
NOT_A_PAGE = "not a kind of page that is read"
EXCLUDED = "excluded by the site's settings"
BLOG_POST = "in a blog, which is read only from built HTML"
OWN_SLUGS = "anchors with its own function"

_FLAG_FOR = {
    **dict.fromkeys(("site", "site_url", "html_baseurl", "url", "baseUrl", "base"), "--base-url"),
    **dict.fromkeys(("use_directory_urls", "trailingSlash", "cleanUrls"), "--url-style"),
    "language": "--lang",
}


@dataclass(frozen=True)
class Overrides:
    """What the user said, which outranks the generator's settings."""

    base_url: str = ""
    url_style: str = ""

    def base(self, configured: str) -> str:
        """The site's root. A bare host is put before a configured base path that has none."""
        if self.base_url and configured.startswith("/") and not urlsplit(self.base_url).path.strip("/"):
            return self.base_url.rstrip("/") + configured.rstrip("/") + "/"
        return (self.base_url or configured).rstrip("/") + "/"

    def notices(self, config: str, computed: Iterable[str]) -> tuple[str, ...]:
        """What to do about each setting that only a build knows, unless the user has given its value."""
        given = {"--base-url": self.base_url, "--url-style": self.url_style}
        options = ((setting, _FLAG_FOR.get(setting, "the built HTML instead")) for setting in computed)
        return tuple(
            f"{config} computes {setting}, and Quoth never runs it. Pass {option} if the links come out wrong."
            for setting, option in options
            if not given.get(option)
        )


@dataclass(frozen=True, kw_only=True)
class Site:
    """The addresses of a site's files, whose paths are relative to `root`.

    The repr holds all that a page depends on besides its own files.
    """

    index_names: ClassVar[tuple[str, ...]] = ("index",)
    has_drafts: ClassVar[bool] = True
    """False for a generator that publishes a page whatever its front matter says."""

    root: Path = field(repr=False)
    home: Path = field(repr=False)
    """The folder of the settings file."""
    base: str = "/"
    style: str = "html"
    lang: str = ""
    version: str = ""

    def route(self, path: str) -> str:
        """Where a file is published, below the base."""
        if self.style == "source" or not path.lower().endswith((*MARKDOWN, ".mdx", ".rst")):
            return path
        return self.styled(posixpath.splitext(path)[0])

    def styled(self, stem: str) -> str:
        folder, name = posixpath.split(stem)
        if name in self.index_names:
            return f"{folder}/" if folder else ""
        return stem + {"html": ".html", "directory": "/"}.get(self.style, "")

    def url(self, path: str) -> str:
        return self.base + quote(self.route(path), safe="/@+,=")

    def rooted(self, path: str) -> str:
        """Where a link that starts with a slash leads."""
        host = re.match(r"\w+://[^/]+", self.base)
        return (host[0] if host else "") + quote(path, safe="/@+,=:")

    def linked(self, source: str, target: str) -> str:
        """Where a relative link on the page `source` leads."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        return self.url("" if path == "." else f"{path}/" if target.endswith("/") else path)

    def edition(self, path: str) -> tuple[str, str]:
        """A page's language and version."""
        return self.lang, self.version

    def standing(self, path: str) -> Standing:
        return Standing()


def anchored(globs: Sequence[str]) -> tuple[str, ...]:
    """Shell globs, which start at the root and may have {a,b}, as gitignore lines."""
    lines: list[str] = []
    pending = list(globs)
    while pending and len(lines) + len(pending) < 10_000:
        glob = pending.pop()
        if choice := re.search(r"\{([^{}]*)\}", glob):
            pending += [glob[: choice.start()] + option + glob[choice.end() :] for option in choice[1].split(",")]
        else:
            lines.append("/" + re.sub(r"\*\*(?=[^/])", "**/*", glob.removeprefix("./").lstrip("/")))
    return tuple(lines)


def matches(lines: tuple[str, ...], path: str) -> bool:
    return _spec(lines).match_file(path)


@lru_cache(64)
def _spec(lines: tuple[str, ...]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(line for line in lines if line.strip() != "!" and not line.endswith("\\"))
    except (ValueError, re.error) as error:
        raise QuothError(f"The site's config has a bad glob ({error}). Fix it, or pass --generator plain.") from error
