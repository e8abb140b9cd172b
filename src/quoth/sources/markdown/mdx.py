"""MDX as Markdown: imports, exports, comments and components go; what they show stays."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_CODE, MISSING_TEXT
from quoth.sources.files import MAX_BYTES, TOO_LARGE, Unreadable
from quoth.sources.javascript_config import declared, literal
from quoth.sources.markdown import jsx
from quoth.sources.markdown.dialect import Dialect, indent, outside_code
from quoth.sources.markdown.jsx import Import, Tag
from quoth.sources.page_reader import GENERATED
from quoth.sources.yaml_values import UNKNOWN, front_matter

_WRAPPED = re.compile(r"^(`{3,})mdx-code-block[ \t]*\n((?:(?!```mdx-code-block).)*?)^\1[ \t]*$", re.S | re.M)
_TOKEN = re.compile(
    r"""(?P<keep>\\.|``(?:[^`\n]|`(?!`)){1,999}+``|`[^`\n]*+`|\$\$[^$]{1,2000}+\$\$)
    | (?P<comment>\{[ ]*/\*(?![ ]*\#\S+[ ]*\*/\}[ ]*$)(?:(?!\{[ ]*/\*).)*?\*/[ ]*\})
    | (?P<value>(?<![{$])\{[ ]*+(?:'[^'\n]*'|"[^"\n]*"|[A-Za-z_$][\w$.?]*+)[ ]*+\})
    | (?P<script>^[ \t]*+\{(?=\s*+[\w$(\[!][^{}\n]{0,200}?(?:=>|&&|\?\s*+[(<])))
    | (?P<tag></?(?:(?:[A-Z][\w.]*+|div|details)(?=[\s/>])|>)|<[a-z]\w*+(?=\s[^<>{]*+\{))""",
    re.X | re.S | re.M,
)
_ONLY_CHILD = re.compile(r"\s*+\{\s*+(\w+)\s*+\}\s*+</([\w.]+)>")
_RAW = re.compile(r"raw-loader|\?raw$")
_EXAMPLE = re.compile("Code|Example|Snippet|Demo|Playground|Sandbox")
_PAGES = (".md", ".mdx")
_CALLOUTS = frozenset({"Note", "Tip", "Info", "Warning", "Danger", "Caution", "Admonition", "Callout", "Aside"})


@dataclass(frozen=True)
class _Scope:
    """The names that one file can use."""

    imports: Mapping[str, Import]
    values: Mapping[str, Any]


class Mdx(Dialect):
    """Subclasses know their generator's components, and where it finds imported files."""

    indented_code = False
    components = True
    _shown = 0
    """How many characters the page's values have added."""

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        return self.expand_file(text, meta, {})

    def expand_file(self, text: str, meta: dict[str, Any], props: Mapping[str, Any]) -> str:
        """A page, or a partial with the props that it is given, as Markdown."""
        modules, text = jsx.split_modules(_WRAPPED.sub(r"\2", text))
        imports = jsx.imports_of(modules)
        given = {**props, "props": props, "frontMatter": meta, "frontmatter": meta}
        scope = _Scope(imports, dict(self._imported_values(imports, text)) | declared(modules) | given)
        return outside_code(jsx.unindented(text), lambda prose: self._prose(prose, scope))

    def locate(self, path: str) -> tuple[str, Path]:
        """An imported file's name, and the folder that it is relative to."""
        return path.removeprefix("@site/"), self.page.site.home if path.startswith("@site/") else self.page.folder

    def component(self, tag: Tag) -> str | None:
        """What a tag shows; None if that is not known. Blocks end in a line break."""
        if tag.name == "Link":
            return hyperlink(tag)
        if tag.name != "TabItem" and tag.name not in _CALLOUTS:
            return None
        default = tag.text("value") if tag.name == "TabItem" else (tag.text("type") or tag.name).capitalize()
        return "\n" if tag.is_closing else md.bold(tag.text("label", "title") or default) + "\n"

    def partial(self, path: str, props: Mapping[str, Any]) -> str:
        def expand(text: str) -> str:
            meta, body = front_matter(text)
            return self.expand_file(body, meta, props)

        name, folder = self.locate(path)
        return (self.page.include(name, [folder], expand) or MISSING_TEXT) + "\n"

    def count(self, value: str) -> str:
        """Returns a value that is put into the page, unless such values make it too large."""
        self._shown += len(value)
        if self._shown > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        return value

    def _imported_values(self, imports: Mapping[str, Import], text: str) -> Iterator[tuple[str, Any]]:
        """The imported constants, data and file texts that the page has a use for."""
        used = set(re.findall(r"\{\s*+([\w$]++)", text)) if imports else set()
        for name in sorted(used.intersection(imports)):
            path, export = imports[name].path, imports[name].export
            file, folder = self.locate(path.rpartition("!")[2].removesuffix("?raw"))
            if _RAW.search(path):
                yield name, self.page.include(file, [folder]) or MISSING_CODE
            elif path.endswith(".json"):
                data = literal(self.page.include(file, [folder]), {})
                yield name, jsx.value_of(f"data.{export}", {"data": data}) if export else data
            elif export and path.endswith((*_PAGES, ".js", ".jsx", ".mjs", ".ts", ".tsx")):
                source = self.page.include(file, [folder])
                modules = jsx.split_modules(front_matter(source)[1])[0] if path.endswith(_PAGES) else source
                yield name, declared(modules).get(export, UNKNOWN)

    def _prose(self, text: str, scope: _Scope) -> str:
        out, place = [], 0
        while match := _TOKEN.search(text, place):
            out.append(text[place : match.start()])
            place = match.end()
            if match["value"]:
                out.append(self._value(match[0], scope))
            elif match["script"] and (end := jsx.expression_end(text, place - 1)):
                self.page.notice(GENERATED, " ".join(text[place - 1 : end].split())[:40])
                out.append(match[0][:-1] + MISSING_TEXT)
                place = end
            elif match["tag"] and (end := place if match[0].endswith(">") else jsx.tag_end(text, place)):
                line = text[max(match.start() - 200, 0) : match.start()].rpartition("\n")[2]
                shown, place = self._tag(match, end, scope)
                out.append(_placed(shown, line))
            elif not match["comment"]:
                out.append(match[0])
        return "".join(out) + text[place:]

    def _value(self, written: str, scope: _Scope) -> str:
        """What {name} shows. Braces around a name that the file doesn't know are left, as a placeholder."""
        value = jsx.value_of(written[1:-1], scope.values)
        if isinstance(value, str):
            return self.count(value)
        name = written.strip("{ }").partition(".")[0]
        if name in scope.imports or name in scope.values:
            self.page.notice(GENERATED, written)
        return "" if name in ("props", "frontMatter", "frontmatter") else written

    def _tag(self, match: re.Match[str], end: int, scope: _Scope) -> tuple[str, int]:
        """What a tag shows, and where reading goes on."""
        text, name, attributes = match.string, match[0].strip("</>"), match.string[match.end() : end]
        is_alone = _stands_alone(text, match.start(), end)
        tag = Tag(name, jsx.props_of(attributes, scope.values), match[0][1] == "/", attributes.endswith("/>"))
        if name[:1].islower():
            written = _html(tag) if "{" in attributes else text[match.start() : end]
            return written + ("\n" if is_alone and name in ("div", "details") else ""), end
        if _shows_code(name, text, end, scope) and (close := text.find(f"</{name}>", end, end + jsx.LONGEST_TAG)) > 0:
            code = self.count(_written_code(text[end:close].strip(), scope))
            return md.fence(code, tag.text("language")) + "\n", close + len(f"</{name}>")
        source = scope.imports.get(name, Import(""))
        if source.path.endswith(_PAGES) and source.export in ("", "Content"):
            return "" if tag.is_closing else self.partial(source.path, tag.props), end
        if source.export and source.path.endswith((*_PAGES, ".jsx")) and tag.is_empty:
            file, folder = self.locate(source.path)
            with self.page.including(file, [folder]) as module:
                if template := jsx.template_of(module, source.export):
                    return self.expand_file(template, {}, tag.props) + ("\n" if is_alone else ""), end
        if (shown := self.component(tag)) is not None:
            return self.count(shown), end
        if not tag.is_empty:
            label = self.count(tag.text("label", "title"))
            return md.bold(label) + "\n" if label else "", end
        if (source.path and not source.path.startswith("@theme")) or name in scope.values:
            self.page.notice(GENERATED, f"<{name} />")
        return (MISSING_CODE if _EXAMPLE.search(name) else MISSING_TEXT) + "\n" if is_alone else "", end


def hyperlink(tag: Tag) -> str:
    """The HTML for a component that links its children."""
    return "</a>" if tag.is_closing else f'<a href="{html.escape(tag.text("to", "href"))}">'


def card(tag: Tag) -> str:
    """A card's title, which links to where the card leads, and its description."""
    title = md.bold(md.link(tag.text("title"), tag.text("href")))
    return "\n\n".join(filter(None, [title, tag.text("description")])) + "\n"


def _html(tag: Tag) -> str:
    """An HTML tag with the attributes that have text or are set."""
    values = ((name, "" if value is True else value) for name, value in tag.props.items())
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in values if isinstance(value, str))
    return f"<{tag.name}{attributes}{' /' if tag.is_empty else ''}>"


def _placed(shown: str, before: str) -> str:
    """What a tag shows, set apart if it is a block. `before` is what precedes the tag on its line."""
    if not shown.endswith("\n"):
        return shown
    if before.lstrip().startswith(("|", "#")):
        return " ".join(shown.split()) + " "  # A table's row and a heading must stay on one line.
    marker = re.match(r"[ \t]*+(?:(?:[-*+]|\d+[.)]) +)?", before)
    margin = re.sub(r"\S", " ", marker[0]) if marker else ""
    block = indent(shown, margin)
    opens_item = before.strip() and len(before) == len(margin)
    return (block.lstrip() if opens_item else f"\n\n{block}") + f"\n\n{margin}"


def _shows_code(name: str, text: str, end: int, scope: _Scope) -> bool:
    """Whether a component is the theme's code block, or any other that holds only the text of an imported file."""
    child = _ONLY_CHILD.match(text, end)
    source = scope.imports.get(child[1]) if child and child[2] == name else None
    return name == "CodeBlock" or bool(source and _RAW.search(source.path))


def _written_code(body: str, scope: _Scope) -> str:
    """The code between a code block's tags. Most expressions have no value before a build."""
    if not re.fullmatch(r"\{\s*[\w.]+\s*\}", body):
        return re.sub(r"^\{\s*`|`\s*\}$", "", body)
    value = jsx.value_of(body[1:-1], scope.values)
    return value if isinstance(value, str) else MISSING_CODE


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 200, 0) : start].rpartition("\n")[2], text[end : end + 200].partition("\n")[0]
    return not before.strip() and not after.strip()
