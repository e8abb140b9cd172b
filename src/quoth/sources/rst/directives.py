"""What each of Sphinx's directives shows, whichever markup it is written in."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from quoth.markup.examples import MISSING_CODE, MISSING_TEXT
from quoth.sources.page_reader import BAD_INCLUDE, GENERATED, PageReader
from quoth.sources.unpublished import is_noindex

_OPTION = re.compile(r":([\w-]+):(?: +(.*))?")
_ADMONITIONS = {
    "attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning", "seealso",
}  # fmt: skip
_CHANGES = {
    "versionadded": "Added in version", "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version", "versionremoved": "Removed in version",
}  # fmt: skip
_CODE = {
    "code", "code-block", "sourcecode", "code-cell", "doctest", "testcode", "testoutput", "math", "console",
    "productionlist",
}  # fmt: skip
_TITLED = {
    "admonition", "topic", "sidebar", "rubric", "tab", "tab-item", "group-tab", "dropdown", "card", "grid-item-card",
    "table",
}  # fmt: skip
_SILENT = {
    "toctree", "index", "highlight", "meta", "todo", "todolist", "tabularcolumns", "sectionauthor", "moduleauthor",
    "codeauthor", "testsetup", "testcleanup", "default-domain", "program", "image", "raw", "contents", "graphviz",
    "digraph", "mermaid", "uml", "youtube", "date", "sectnum",
}  # fmt: skip
_PYTHON = {
    "function", "class", "method", "attribute", "data", "exception", "property", "classmethod", "staticmethod",
    "decorator",
}  # fmt: skip
_DESCRIBED = _PYTHON | {"envvar", "confval", "option", "cmdoption", "describe", "object"}


@dataclass(frozen=True)
class Label:
    text: str


@dataclass(frozen=True)
class Code:
    text: str
    language: str


@dataclass(frozen=True)
class Body:
    """Markup that is yet to be parsed."""

    text: str


@dataclass(frozen=True)
class Entry:
    """A described object, such as a function."""

    signature: str
    anchor: str
    body: str
    module: str
    scope: str
    """The module and class that its body describes the members of."""


Part = Label | Code | Body | Entry


def split_options(text: str) -> tuple[str, dict[str, str], str]:
    """The lines that continue a directive's argument, its options, and its body."""
    head, _, body = ("\n" + text).partition("\n\n")
    lines = head.split("\n")[1:]
    first = next((n for n, line in enumerate(lines) if _OPTION.fullmatch(line)), len(lines))
    last = next((n for n in range(first, len(lines)) if lines[n][:1] not in ": "), len(lines))
    options = {match[1]: (match[2] or "").strip() for line in lines[first:last] if (match := _OPTION.fullmatch(line))}
    return "\n".join(lines[:first]), options, "\n".join([*lines[last:], "", body]) if lines[last:] else body


def _holds_for_html(condition: str) -> bool:
    """Whether the condition of an `only` is true in an HTML build that is given no tags."""

    def holds(node: ast.expr) -> bool:
        match node:
            case ast.Name(tag):
                return tag in ("html", "format_html", "builder_html")
            case ast.UnaryOp(ast.Not(), operand):
                return not holds(operand)
            case ast.BoolOp(operator, operands):
                return (all if isinstance(operator, ast.And) else any)(map(holds, operands))
        return False

    try:
        return holds(ast.parse(" ".join(condition.replace("-", "_").split()), mode="eval").body)
    except SyntaxError:
        return False


class Directives:
    """Keeps the module and class that a page's descriptions belong to."""

    def __init__(self, page: PageReader) -> None:
        self.page = page
        self.module = self.scope = ""
        self._anchors: set[str] = set()

    def parts(self, name: str, argument: str, options: dict[str, str], body: str) -> list[Part]:
        name = name.lower().removeprefix("py:")
        caption: list[Part] = [Label(options["caption"])] if options.get("caption") else []
        if name in ("module", "currentmodule"):
            self.module = argument.removeprefix("None")
            return [Body(body)]
        if name == "meta":
            self.page.obey_noindex(any(is_noindex(rule) for key, rule in options.items() if key.lower() == "robots"))
        if name in _SILENT:
            return []
        if name == "ifconfig" or (name == "only" and not _holds_for_html(argument)):
            if not re.fullmatch("not html|latex|man|epub|text|texinfo", argument):
                self.page.notice(GENERATED, f"{name} {argument}")
            return []
        if name.startswith(("auto", "doxygen")) or name in ("click", "argparse", "program-output"):
            self.page.notice(GENERATED, f"{name} {argument.partition(chr(10))[0]}".strip())
            return [Body(MISSING_TEXT)]
        if name in _CODE:
            return [*caption, Code(body, argument) if name != "math" else Code(f"{argument}\n{body}", "math")]
        if name == "literalinclude":
            text = self.select(self.page.include(*self.place(argument)), options) or MISSING_CODE
            return [*caption, Code(dedent(text) if "dedent" in options else text, options.get("language", ""))]
        if name in _DESCRIBED or ":" in name:
            return [self._entry(name, argument, options, body)]
        return self._prose(name, argument, body)

    def _prose(self, name: str, argument: str, body: str) -> list[Part]:
        if name in _ADMONITIONS:
            return [Label(name.replace("seealso", "see also").capitalize()), Body(f"{argument}\n\n{body}")]
        if change := _CHANGES.get(name.replace("version-", "version").replace("versiondeprecated", "deprecated")):
            version, *rest = argument.split(None, 1) or [""]
            return [Label(f"{change} {version}"), Body("\n\n".join([*rest, body]))]
        return [Label(argument), Body(body)] if name in _TITLED else [Body(body)]

    def _entry(self, kind: str, signature: str, options: dict[str, str], body: str) -> Entry:
        match = re.match(r"[\w.]+(?=$| *\(.*\)(?: *->.*)?$)", signature.replace("\\\n", "").partition("\n")[0])
        name, anchor, scope = match[0] if match else "", "", self.scope
        if name and kind in _PYTHON:
            name = name if not scope or name.startswith(f"{scope}.") else f"{scope}.{name}"
            anchor = ".".join(filter(None, (options.get("module", self.module), name))).lstrip("_")
            scope = name if kind in ("class", "exception") else name.rpartition(".")[0]
        elif name == signature and kind in ("envvar", "confval"):
            anchor = f"{kind}-{name}"
        if {"noindex", "no-index"}.intersection(options) or anchor in self._anchors or not anchor.isascii():
            anchor = ""
        self._anchors.add(anchor)
        shown = ", ".join(signature.replace("\\\n", "").split("\n"))
        shown = f"{kind} {shown}" if kind in ("class", "exception") else shown
        fields = "".join(
            f"\n\n{key.capitalize()}: {options[key]}" for key in ("type", "default", "value") if key in options
        )
        return Entry(" ".join(shown.split()), anchor, f"{fields}\n\n{body}", options.get("module", self.module), scope)

    @contextmanager
    def inside(self, entry: Entry) -> Iterator[None]:
        outer, self.module, self.scope = (self.module, self.scope), entry.module, entry.scope
        yield
        self.module, self.scope = outer

    def place(self, path: str) -> tuple[str, list[Path]]:
        return (path.lstrip("/"), [self.page.site.root]) if path.startswith("/") else (path, [self.page.file.parent])

    def select(self, text: str, options: dict[str, str]) -> str:
        """The part of an included file that the options ask for."""
        lines = text.split("\n")
        if (name := options.get("pyobject")) and text:
            lines = self._python_object(text, name)
        bounds = [options.get(key, "") for key in ("start-line", "end-line")]
        lines = lines[slice(*(int(bound) if re.fullmatch(r"-?\d{1,9}", bound) else None for bound in bounds))]
        for key, shift in (("start-after", 1), ("start-at", 0), ("end-before", 0), ("end-at", 1)):
            if (wanted := options.get(key, "").strip("\"'")) and text:
                found = next((n for n, line in enumerate(lines) if wanted in line), None)
                if found is None:
                    self.page.notice(BAD_INCLUDE, f"{wanted} (the included file has no such line)")
                    return ""
                lines = lines[found + shift :] if key.startswith("start") else lines[: found + shift]
        spans = re.findall(r"(?=[\d-])(\d{0,9})(-?)(\d{0,9})", options.get("lines", ""))[:50]
        chosen = (lines[int(a or 1) - 1 : int(b or 0) or (None if dash else int(a))] for a, dash, b in spans)
        return "\n".join([line for part in chosen for line in part] if spans else lines)

    def _python_object(self, source: str, name: str) -> list[str]:
        try:
            node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef = ast.parse(source)
            for part in name.split("."):
                named = (n for n in node.body if isinstance(n, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef))
                node = found = next(n for n in named if n.name == part)
        except (SyntaxError, StopIteration):
            self.page.notice(BAD_INCLUDE, f"{name} (the included file has no such object)")
            return []
        start = min([found.lineno, *(decorator.lineno for decorator in found.decorator_list)])
        return source.split("\n")[start - 1 : found.end_lineno]
