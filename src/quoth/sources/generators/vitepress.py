"""VitePress."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import dedent
from typing import Any, Self

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_CODE
from quoth.sources.files import read_text
from quoth.sources.generator import Generator
from quoth.sources.javascript_config import SPREAD, read_config, script_file, setting
from quoth.sources.markdown.blocks import read_markdown
from quoth.sources.markdown.dialect import EMOJI, Dialect, indent, outside_code
from quoth.sources.outline import Document
from quoth.sources.page_reader import BAD_INCLUDE, PageReader, placeholder
from quoth.sources.site import EXCLUDED, NOT_A_PAGE, OWN_SLUGS, Overrides, anchored, matches
from quoth.sources.yaml_values import UNKNOWN, flag, front_matter, is_computed, string, strings, table

_INCLUDE = re.compile(r"`[^`\n]*`|<!-- *@include: *+([^#{}<>\n]+?)(?:#([\w-]+))?(?:\{(\d{0,9}),(\d{0,9})\})? ?-->")
_CODE = re.compile(r"^([ \t]*)<<< *([^#{\[\n]+)(?:#([\w-]+))? *(?:\{([^}\n]*)\})? *(?:\[(.*)\])?.*$", re.M)
_REGION = re.compile(r"\W*+#?(end)?region\b *([\w-]*)", re.I)
_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_PARAMETER = re.compile(r"(:\w+(?:\(\.[*+]\)|[*+])?)")


@dataclass(frozen=True, kw_only=True)
class VitePress(Generator):
    name = "vitepress"
    config = ".vitepress folder"
    has_drafts = False

    rewrites: tuple[tuple[str, str], ...]
    locales: tuple[tuple[str, str], ...]
    excluded: tuple[str, ...] = field(repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if not (folder / ".vitepress").is_dir():
            return None
        file = script_file(folder / ".vitepress", "config") or script_file(folder / ".vitepress/config", "index")
        name = file.relative_to(folder).as_posix() if file else ""
        config = read_config(read_text(folder / name)) if name else {}
        if "extends" in config:
            base = config["extends"] if isinstance(config["extends"], dict) else {SPREAD: UNKNOWN}
            # VitePress joins the lists of the two.
            lists = (setting(each, "srcExclude", []) for each in (base, config))
            joined = [glob for globs in lists for glob in (globs if isinstance(globs, list) else [UNKNOWN])]
            config = base | config | {"srcExclude": joined}
        computed = [key for key in ("base", "cleanUrls") if setting(config, key) is UNKNOWN]
        computed += ["rewrites"] if config.get("rewrites") is UNKNOWN else []
        computed += [OWN_SLUGS] if "slugify" in table(table(config.get("markdown")).get("anchor")) else []
        selectors = {"srcDir": config.get("srcDir"), "srcExclude": setting(config, "srcExclude")}
        host = re.match(r"https?://[^/]+", string(table(config.get("sitemap")).get("hostname")))
        locales = {key: string(table(value).get("lang"), key) for key, value in table(config.get("locales")).items()}
        return cls(
            root=(folder / string(config.get("srcDir"), ".")).resolve(),
            home=folder,
            base=overrides.base((host[0] if host else "") + "/" + string(config.get("base")).strip("./")),
            style=overrides.url_style or ("clean" if flag(config.get("cleanUrls")) else "html"),
            lang=locales.pop("root", "root").removeprefix("root") or string(config.get("lang")),
            nav=tuple(_links(table(config.get("themeConfig")).get("sidebar"), set())),
            notices=overrides.notices(name, computed),
            undecided=tuple(key for key, value in selectors.items() if is_computed(value)),
            rewrites=tuple(
                (key, value) for key, value in table(config.get("rewrites")).items() if isinstance(value, str)
            ),
            locales=tuple(locales.items()),
            excluded=("/public/", "dist/", *anchored(strings(config.get("srcExclude")))),
        )

    def survey(self, paths: Sequence[str]) -> Self:
        sources = {self._rewritten(path): path for path in paths}
        return replace(self, nav=tuple(sources.get(link, link) for link in self.nav))

    def leaves_out(self, path: str) -> str:
        if not path.endswith(".md"):
            return NOT_A_PAGE
        if matches(self.excluded, path):
            return EXCLUDED
        return "a template for generated routes" if re.search(r"\[\w+\]", path) else ""

    def _rewritten(self, path: str) -> str:
        for source, target in self.rewrites:
            parts = _PARAMETER.split(source)
            pattern = "".join(
                re.escape(p) if n % 2 == 0 else "(.*)" if p[-1] in ")*+" else "([^/]+)" for n, p in enumerate(parts)
            )
            if len(parts) < 10 and (match := re.fullmatch(pattern, path)):
                values = {
                    re.sub(r"\W", "", part): value for part, value in zip(parts[1::2], match.groups(), strict=True)
                }
                pieces = enumerate(_PARAMETER.split(target))
                return "".join(values.get(re.sub(r"\W", "", p), "") if n % 2 else p for n, p in pieces)
        return path

    def route(self, path: str) -> str:
        path = self._rewritten(path)
        is_page = path and not path.endswith("/") and not re.search(r"\.(?!html$)[a-z]\w{1,4}$", path)
        return self.styled(path.removesuffix(".html")) if is_page else super().route(path)

    def rooted(self, path: str) -> str:
        return self.url(path.lstrip("/"))

    def linked(self, source: str, target: str) -> str:
        return super().linked(self._rewritten(source), target)

    def edition(self, path: str) -> tuple[str, str]:
        return dict(self.locales).get(self._rewritten(path).partition("/")[0], self.lang), ""

    def read(self, page: PageReader) -> Document:
        return read_markdown(_VitePressMarkdown(page))


class _VitePressMarkdown(Dialect):
    components = True

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", EMOJI.sub("", text)))
        slug = _SEPARATORS.sub("-", bare).strip("-").lower()
        return self.anchors.unique(explicit or re.sub("^(?=[0-9])", "_", slug))

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        return outside_code(_INCLUDE.sub(self._include, text), lambda prose: _CODE.sub(self._code, prose))

    def _place(self, path: str) -> tuple[str, list[Path]]:
        return (path[1:].lstrip("/"), [self.page.site.root]) if path.startswith("@") else (path, [self.page.folder])

    def _include(self, match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        with self.page.including(*self._place(match[1].strip())) as text:
            text = self._region(text, match[2], match[1]) if match[2] else text
            if not text:
                return placeholder(match[1])
            if match[3] is None:
                return self.expand(front_matter(text)[1], {})
            return self.expand(
                "\n".join(text.split("\n")[max(int(match[3] or 1) - 1, 0) : int(match[4] or 0) or None]), {}
            )

    def _code(self, match: re.Match[str]) -> str:
        path = match[2].strip()
        text = self.page.include(*self._place(path))
        language = re.search(r"[a-z][\w#+]*", match[4] or "")
        code = md.fence(
            (self._region(text, match[3], path) if match[3] else text) or MISSING_CODE,
            language[0] if language else posixpath.splitext(path)[1][1:],
        )
        return indent(f"{md.bold(md.escape(match[5] or ''))}\n\n{code}", match[1])

    def _region(self, text: str, name: str, path: str) -> str:
        """A part between #region and #endregion, or under the heading with this anchor."""
        lines = text.split("\n")
        marks = {n: mark for n, line in enumerate(lines) if (mark := _REGION.match(line))}
        if (start := next((n for n, mark in marks.items() if not mark[1] and mark[2] == name), None)) is not None:
            end = next((n for n, mark in marks.items() if n > start and mark[1] and mark[2] in (name, "")), len(lines))
            return dedent("\n".join(lines[n] for n in range(start + 1, end) if n not in marks))
        slugs = _VitePressMarkdown(self.page)
        for heading in re.finditer(r"^(#+) (.*)", text, re.M):
            if f"{{#{name}}}" in heading[2] or slugs.anchor(heading[2], 0, "", "") == name:
                return re.split(rf"(?m)^#{{1,{len(heading[1])}}} ", text[heading.end() :])[0]
        if text:
            self.page.notice(BAD_INCLUDE, f"{path}#{name} (there is no such region)")
        return ""


def _links(entry: Any, seen: set[int], base: str = "/") -> Iterator[str]:
    """The files that a sidebar leads to."""
    if not isinstance(entry, list | dict) or id(entry) in seen:
        return
    seen.add(id(entry))
    if isinstance(entry, dict):
        base, link = string(entry.get("base"), base), string(entry.get("link")).partition("#")[0]
        if link and ":" not in link:
            stem = re.sub(r"\.(md|html)$", "", f"{base}/{link}".lstrip("/"))
            yield posixpath.normpath(stem + ("index.md" if link.endswith("/") else ".md"))
    for inner in entry.values() if isinstance(entry, dict) else entry:
        yield from _links(inner, seen, base)
