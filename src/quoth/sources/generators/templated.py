"""Hugo and Jekyll, whose sources are recognised and not read: only their templates know a page's text and address."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.core.errors import QuothError
from quoth.sources.files import Unreadable, read_bytes, settings_file
from quoth.sources.site import HTML, MARKDOWN

_FORMATS = ("toml", "yaml", "yml", "json")
_JEKYLL_FOLDERS = ("_layouts", "_includes", "_posts", "_sass", "_plugins", "_site")
_JEKYLL_SETTINGS = re.compile(r"^(?:collections|permalink|defaults) *:", re.M)
_JEKYLL_PAGE = re.compile(
    r"\A\s*+---\s*\n(?:(?!---).*\n){0,100}?(?:layout|permalink|nav_order) *:"
    r"|\{%-? *(?:include|include_relative|link|post_url|highlight) |\{\{-? *site\."
)


@dataclass(frozen=True)
class _Project:
    generator: str
    command: str
    built: Path
    is_source: Callable[[Path], bool]


def refuse_templates(top: Path, homes: Iterable[Path], names: Sequence[str], is_built: Callable[[], bool]) -> list[str]:
    """Raises if any of the files under `top` is a source of Hugo or Jekyll. Otherwise returns the notices for them."""
    notices = []
    for home in dict.fromkeys(homes):
        project = _hugo(home) or _jekyll(home, top)
        if not project or top.is_relative_to(project.built) or (home in top.parents and is_built()):
            continue
        pages = (top / name for name in names if name.lower().endswith((*MARKDOWN, *HTML)))
        if any(project.is_source(page) for page in pages if not page.is_relative_to(project.built)):
            raise QuothError(
                f"{top} holds the sources of a {project.generator} site, whose text and addresses only a build knows. "
                f"Run `{project.command}` and index {project.built}, or pass the site's address. "
                "--generator plain reads the sources as they are, with links to the files."
            )
        if project.generator == "Jekyll" and home.is_relative_to(top) and not is_built():
            notices.append(
                "_config.yml is not followed: links lead to the files. For those of the site, pass its address."
            )
    return notices


def _hugo(home: Path) -> _Project | None:
    places = [(folder, stem) for stem in ("hugo", "config") for folder in (home, home / "config/_default")]
    files = (settings_file(folder, *(f"{stem}.{suffix}" for suffix in _FORMATS)) for folder, stem in places)
    if not (file := next(filter(None, files), None)):
        return None
    config = _text(file)
    # Many programs have a config.toml.
    is_own = file.stem.lower() == "hugo" or file.parent != home or _values(config, "baseURL")
    if not is_own and not any((home / name).is_dir() for name in ("archetypes", "layouts")):
        return None
    mounted = re.findall(r"""source\W{1,9}?([\w./-]+)["']?\s+target\W{1,9}content""", config)
    folders = [_below(home, name) for name in ("content", *_values(config, "contentDir"), *mounted)]
    built = _below(home, [*_values(config, "publishDir"), "public"][0])
    return _Project("Hugo", "hugo", built, lambda page: any(map(page.is_relative_to, folders)))


def _jekyll(home: Path, top: Path) -> _Project | None:
    """A _config.yml alone doesn't make a page Jekyll's: GitHub Pages adds one to any folder of plain Markdown."""
    file = settings_file(home, "_config.yml", "_config.yaml", "_config.toml")
    if not file or (home / "_toc.yml").is_file() or '"hexo"' in _text(home / "package.json"):
        return None  # Jupyter Book and Hexo name their settings so too.
    config = _text(file)
    is_certain = bool(
        any((home / name).is_dir() for name in _JEKYLL_FOLDERS)
        or re.search("jekyll|github-pages", _text(home / "Gemfile"))
        or _JEKYLL_SETTINGS.search(config)
    )

    def is_source(page: Path) -> bool:
        if not page.is_relative_to(home):
            return False
        if is_certain and home.is_relative_to(top) and page.suffix.lower() in MARKDOWN:
            return True
        text = _text(page)
        return text.startswith("---") and (is_certain or bool(_JEKYLL_PAGE.search(text)))

    built = _below(home, [*_values(config, "destination"), "_site"][0])
    return _Project("Jekyll", "jekyll build", built, is_source)


def _values(config: str, key: str) -> list[str]:
    """What a key is set to, in TOML, YAML or JSON."""
    return re.findall(rf"""(?im)(?:^|[{{,])[ \t]*+["']?{key}["']?[ \t]*+[:=][ \t]*+["']?([^"'\s,#]+)""", config)


def _below(home: Path, name: str) -> Path:
    return Path(os.path.normpath(home / name))


def _text(file: Path) -> str:
    try:
        return read_bytes(file).decode("utf-8-sig", "replace")
    except Unreadable:
        return ""
