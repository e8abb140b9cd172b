"""Sphinx, with reStructuredText and MyST."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from quoth.ingest.files import Unreadable, read_text
from quoth.ingest.outline import Document
from quoth.ingest.reading import Reading
from quoth.ingest.rst.references import References, scan
from quoth.ingest.settings import UNKNOWN, string, strings, table
from quoth.ingest.site import EXCLUDED, NOT_A_PAGE, Overrides, Site, anchored, matches, unreadable

_SIGNS = frozenset({"project", "extensions", "master_doc", "root_doc", "html_theme", "exclude_patterns"})
_OPTIONS = {"html_baseurl": "--base-url", "exclude_patterns": "--exclude", "language": "--lang"}


@dataclass(frozen=True, kw_only=True)
class Sphinx(Site):
    name = "sphinx"
    config = "conf.py"

    suffixes: tuple[str, ...]
    references: References
    excluded: tuple[str, ...] = field(repr=False)
    included: tuple[str, ...] = field(repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if not (folder / "conf.py").is_file():
            return None
        config = _assignments(read_text(folder / "conf.py"))
        if not _SIGNS.intersection(config) and not (folder / "index.rst").is_file():
            return None
        extensions = config.get("extensions")
        has_markdown = extensions is UNKNOWN or any(re.match("myst|recommonmark|m2r", e) for e in strings(extensions))
        suffixes = strings(config.get("source_suffix")) or tuple(table(config.get("source_suffix"))) or (".rst",)
        version = string(config.get("version")) or string(config.get("release"))
        names = {
            "version": version,
            "release": string(config.get("release"), version),
            "project": string(config.get("project")),
        }
        unknown = [
            key for key in _OPTIONS if config.get(key) is UNKNOWN and not (overrides.base_url and key == "html_baseurl")
        ]
        return cls(
            root=folder,
            home=folder,
            base=overrides.base(string(config.get("html_baseurl"))),
            style=overrides.url_style or "html",
            lang=string(config.get("language")),
            version=version,
            notices=tuple(unreadable(cls.config, key, _OPTIONS[key]) for key in unknown),
            suffixes=(*suffixes, *[".md"] * has_markdown),
            references=References(
                prolog=string(config.get("rst_prolog")),
                epilog=string(config.get("rst_epilog")),
                substitutions=names | {k: string(v) for k, v in table(config.get("myst_substitutions")).items()},
                external={k: strings(v) for k, v in table(config.get("extlinks")).items()},
                default_role=string(config.get("default_role")),
            ),
            excluded=(
                "_sources/",
                "/_build/",
                *anchored(strings(config.get("exclude_patterns")) + strings(config.get("templates_path"))),
            ),
            included=anchored(strings(config.get("include_patterns"))),
        )

    def survey(self, paths: Sequence[str]) -> Self:
        pages = {posixpath.splitext(path)[0]: path for path in sorted(paths) if not self.leaves_out(path)}
        titles, nav = {}, []
        labels: dict[str, tuple[str, str]] = {}
        for name, path in pages.items():
            try:
                title, found, listed = scan(read_text(self.root / path))
            except Unreadable:
                continue  # Reading the page will name the cause.
            titles[name] = (path, title)
            labels |= {label: (path, text) for label, text in found.items()}
            for entry in listed:
                target = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), entry)).lstrip("/")
                nav.append(pages.get(target) or pages.get(posixpath.splitext(target)[0], target))
        return replace(self, references=replace(self.references, documents=titles, labels=labels), nav=tuple(nav))

    def leaves_out(self, path: str) -> str:
        if not path.endswith(self.suffixes) or path.endswith(".ipynb"):
            return "Markdown, and conf.py has no myst_parser" if path.endswith(".md") else NOT_A_PAGE
        return EXCLUDED if matches(self.excluded, path) or (self.included and not matches(self.included, path)) else ""

    def route(self, path: str) -> str:
        if not path.endswith(self.suffixes) or self.style == "source":
            return path
        stem = posixpath.splitext(path)[0]
        return f"{stem}.html" if self.style == "html" else self.styled(stem)

    def read(self, page: Reading) -> Document:
        if page.path.endswith(".md"):
            from quoth.ingest.markdown.blocks import read_markdown
            from quoth.ingest.rst.myst import Myst

            return read_markdown(Myst(page, self.references))
        from quoth.ingest.rst.reader import read_rst

        return read_rst(page, self.references)


def _assignments(source: str) -> dict[str, Any]:
    """What conf.py assigns outright. A name that is set under a condition, or by a call, is UNKNOWN."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        values: dict[str, Any] = {}
        for statement in module.body:
            values |= dict(_effects(statement, values))
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise Unreadable("it is not valid Python") from error
    return values


def _effects(statement: ast.stmt, values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    match statement:
        case ast.Assign(targets, value):
            yield from ((target.id, _value(value, values)) for target in targets if isinstance(target, ast.Name))
        case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            yield name, _value(value, values)
        case ast.AugAssign(ast.Name(name), ast.Add(), value) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "extend"), [value])
        ):
            yield name, _sum(values.get(name), _value(value, values))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [value])):
            yield name, _sum(values.get(name), [_value(value, values)])
        case ast.If() | ast.Try() | ast.With() | ast.For():
            stored = (
                node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            )
            yield from ((node.id, UNKNOWN) for node in stored if not isinstance(values.get(node.id), list))


def _value(node: ast.expr, values: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return values.get(name, UNKNOWN)
        case ast.List(items) | ast.Tuple(items):
            return [_value(item, values) for item in items]
        case ast.Dict(keys, items):
            return {
                str(k.value): _value(v, values) for k, v in zip(keys, items, strict=True) if isinstance(k, ast.Constant)
            }
        case ast.BinOp(left, ast.Add(), right):
            return _sum(_value(left, values), _value(right, values))
        case ast.JoinedStr(parts):
            texts = [_value(part.value if isinstance(part, ast.FormattedValue) else part, values) for part in parts]
            return "".join(texts)[:100_000] if all(isinstance(text, str) for text in texts) else UNKNOWN
    return UNKNOWN


def _sum(left: Any, right: Any) -> Any:
    is_alike = isinstance(left, str | list) and type(left) is type(right)
    return (left + right)[:100_000] if is_alike else UNKNOWN
