"""Mintlify's MDX: its anchors, snippets and components."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from quoth.markup import commonmark as md
from quoth.sources.markdown import jsx
from quoth.sources.markdown.dialect import Anchors, outside_code
from quoth.sources.markdown.jsx import Tag
from quoth.sources.markdown.mdx import Mdx, card
from quoth.sources.page_reader import GENERATED, PageReader
from quoth.sources.unpublished import DRAFT, UNSEARCHED, Withheld
from quoth.sources.yaml_values import flag, string

_VARIABLE = re.compile(r"\{\{\s*+([\w.-]++)\s*+\}\}")
_HEADING = re.compile(r"^([ \t]*+)<(Heading|h[1-6])(\s[^<>]*+)?>((?:(?!<\2).){1,500}?)</\2>", re.M | re.S)
_PROP = re.compile(r"\{\s*+([\w$]++)\s*+\}")
_NOT_IN_IDS = re.compile(
    "[?,;:!'\"()\\[\\]{}\xa9\xae\u200d\u203c\u2049\u2122\u2139\u2194-\u2199\u21a9\u21aa\u231a\u231b\u23e9-\u23fa"
    "\u25b6\u25c0\u2600-\u2712\u2714\u2716\u271d-\u2767\u2795-\u27bf\u2b05-\u2b55\ufe0e\ufe0f\U0001f000-\U0001faff]"
)
_FENCE_OPTION = re.compile(
    r"""[\w-]++=(?:"[^"]*"|'[^']*'|\{[^{}]*\}|\S*)|\{[^{}]*\}"""
    r"|(?<!\S)(?:\[expandable\]|expandable|lines|wrap|twoslash|nocopy)(?!\S)"
)
_DEEPEST_ANCHOR = 4


class MintlifyMdx(Mdx):
    smart_punctuation = True
    dashes = ("\u2014", "---")

    def __init__(self, page: PageReader, variables: Mapping[str, Any], indexes_hidden: bool) -> None:
        super().__init__(page)
        self.anchors = Anchors(second=2)
        self._variables, self._indexes_hidden = variables, indexes_hidden
        self._has_anchors = True

    def admit(self, meta: dict[str, Any]) -> None:
        if flag(meta.get("hidden")) and not self._indexes_hidden:
            raise Withheld(DRAFT)
        if not flag(meta.get("searchable"), True):
            raise Withheld(UNSEARCHED)
        if meta.get("groups") and not flag(meta.get("public")):
            raise Withheld("only for some signed-in readers")
        if meta.get("url"):
            raise Withheld("a link to another site")

    def lead(self, meta: dict[str, Any]) -> str:
        for key in {"openapi", "openapi-schema", "asyncapi"}.intersection(meta):
            self.page.notice(GENERATED, f"{key}: {string(meta[key])}")
        endpoint = string(meta.get("api")) or string(meta.get("openapi"))
        request = re.search(r"\b[A-Za-z]+ +(?:/|https?:)\S*", endpoint)
        description = self._filled(_VARIABLE, string(meta.get("description")), self._variables)
        return "\n\n".join(filter(None, [description, request and md.code(request[0])]))

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        self._has_anchors = meta.get("mode") not in ("custom", "frame")
        return super().expand(text, meta)

    def expand_file(self, text: str, meta: dict[str, Any], props: Mapping[str, Any]) -> str:
        text = _for_everyone(self._filled(_VARIABLE, text, self._variables))
        text = outside_code(text, lambda prose: _HEADING.sub(_as_markdown, prose))
        # A snippet's props are filled in within its code too.
        return self._filled(_PROP, super().expand_file(text, meta, props), props)

    def _filled(self, pattern: re.Pattern[str], text: str, values: Mapping[str, Any]) -> str:
        return pattern.sub(lambda match: self.count(string(values.get(match[1]), match[0])), text) if values else text

    def locate(self, path: str) -> tuple[str, Path]:
        return path.lstrip("/"), self.page.site.root if path.startswith("/") else self.page.folder

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        if not explicit and (level > _DEEPEST_ANCHOR or not self._has_anchors):
            return ""
        slug = explicit or _slug(text)
        return _NOT_IN_IDS.sub("", self.anchors.unique(slug)) if slug else ""

    def fence_title(self, info: str) -> str:
        named = re.search(r"""\b(?:title|filename)=["']([^"']*)""", info[:300])
        return named[1] if named else " ".join(_FENCE_OPTION.sub("", info[:300]).split()[1:]).strip("\"'")

    def component(self, tag: Tag) -> str | None:
        if tag.is_closing:
            return super().component(tag)
        match tag.name:
            case "Snippet":
                folder = "snippets" if not (self.page.site.root / "_snippets").is_dir() else "_snippets"
                return self.partial(f"/{folder}/{tag.text('file')}", {})
            case "ParamField" | "ResponseField" | "Param":
                return _field(tag) + "\n"
            case "Card" | "Tile":
                return card(tag)
            case "Update" if tag.text("label"):
                return f"# {tag.text('label')}\n\n{tag.text('description')}\n"
            case "Frame" | "Prompt":
                return tag.text("caption", "description") + "\n"
            case "Check":
                return "\n"
            case "Tree.Folder" | "Tree.File" | "Color.Item":
                return " ".join(filter(None, [md.code(tag.text("name")), tag.text("value")])) + "\n"
            case "Icon" | "Tooltip":
                return ""
        return super().component(tag)


def _slug(text: str) -> str:
    """A heading's id. The signs that an address must escape are kept, and the others part words."""
    escaped = quote("-".join(text.lower().split()), safe="!*'()", errors="replace")
    words = re.sub(r"[^A-Za-z0-9%_]+", "-", escaped)
    return unquote(re.sub(r"(?<=[A-Za-z0-9])-([ts])(?=-|$)", r"\1", words).strip("-"))


def _as_markdown(heading: re.Match[str]) -> str:
    """A heading that is written as a tag."""
    margin, name, attributes, text = heading.groups("")
    tag = Tag(name, jsx.props_of(attributes, {}))
    level = re.search("[1-6]", tag.text("level") + name)
    own = f" {{#{tag.text('id')}}}" if tag.text("id") else ""
    return f"{margin}{'#' * int(level[0] if level else 2)} {' '.join(text.split())}{own}\n"


def _field(tag: Tag) -> str:
    """A parameter's or a response field's name, with what the page shows beside it."""
    default = tag.props.get("default")
    shown = json.dumps(default) if isinstance(default, bool) else tag.text("default")
    marks = [mark for mark in ("required", "deprecated") if flag(tag.props.get(mark))]
    facts = ", ".join(filter(None, [md.escape(tag.text("type")), *marks, shown and f"default: {md.code(shown)}"]))
    name = md.code(tag.text("name", "path", "query", "body", "header", "cookie"))
    return f"{name} ({facts})" if facts else name


def _for_everyone(text: str) -> str:
    """The text without what is shown only to agents or to signed-in readers."""
    kept, place = [], 0
    for each in sorted(jsx.elements(text) if "<Visibility" in text else (), key=lambda each: each.start):
        if each.name == "Visibility" and each.start >= place:
            audience = jsx.props_of(text[each.start : each.inside], {}).get("for")
            if audience not in ("humans", "signed-out"):
                kept.append(text[place : each.start])
                place = each.end
    return "".join([*kept, text[place:]])
