"""reStructuredText, parsed by docutils as Sphinx sets it up, so that its ids are Sphinx's."""

import importlib
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, Parser, directives, roles
from docutils.parsers.rst.directives.tables import CSVTable
from docutils.parsers.rst.states import Inliner
from docutils.statemachine import StringList, string2lines
from docutils.utils import unescape
from docutils.writers.html5_polyglot import Writer

from quoth.markup.examples import MISSING_CODE, MISSING_TEXT
from quoth.sources.files import EXPANDS, Unreadable, decode
from quoth.sources.html.page import read_fragment
from quoth.sources.outline import Document, Item
from quoth.sources.page_reader import INCLUDE_LOOP, MAX_INCLUDE_DEPTH, PageReader
from quoth.sources.rst.directives import Body, Code, Directives, Label, Part, split_options
from quoth.sources.rst.references import CrossReferences
from quoth.sources.unpublished import withhold
from quoth.sources.yaml_values import front_matter

_SETTINGS = {
    "_disable_config": True, "file_insertion_enabled": False, "raw_enabled": False, "traceback": True,
    "report_level": 5, "halt_level": 5, "warning_stream": False, "auto_id_prefix": "id", "doctitle_xform": False,
    "docinfo_xform": False, "initial_header_level": 1, "syntax_highlight": "none", "embed_stylesheet": False,
    "stylesheet_path": [], "toc_backlinks": False, "footnote_backlinks": False,
}  # fmt: skip
_OWN_DIRECTIVES = {
    "list-table", "table", "replace", "unicode", "contents", "image", "epigraph", "parsed-literal",
}  # fmt: skip
_OWN_ROLES = frozenset(["emphasis", "strong", "literal", "title-reference"])
_LONGEST_LINE = 10_000
_LONGEST_PARAGRAPH = 50_000
_MOST_SUBSTITUTED = 1_000_000
_LOCK = threading.RLock()


def read_rst(page: PageReader, references: CrossReferences) -> Document:
    text = decode(page.data)
    withhold(front_matter(text)[0], page.site.has_drafts)
    return Document(parse_rst(text, references, Directives(page)))


def parse_rst(text: str, references: CrossReferences, handler: Directives) -> list[Item]:
    if max(map(len, text.split("\n"))) > _LONGEST_LINE:
        raise Unreadable(f"it has a line of more than {_LONGEST_LINE:,} characters; wrap it")
    # As in Sphinx, the page's own settings stay ahead of the prolog.
    settings = re.match(r"\n*(?::[\w-]+:(?: .*)?\n(?:[ \t]+\S.*\n)*)*", text)
    start = settings.end() if settings else 0
    source = f"{text[:start]}\n{references.prolog}\n\n{text[start:]}\n\n{references.epilog}\n"
    with _dispatch(handler, references):
        parser = _Parser(references, handler.page.site.has_drafts)
        parts = publish_parts(source, parser=parser, writer=_Writer(), settings_overrides=_SETTINGS)
    return read_fragment(
        parts["body"],
        lambda href: href.removeprefix("quoth:") if href.startswith("quoth:") else handler.page.link(href),
    )


class _Parser(Parser):
    def __init__(self, references: CrossReferences, has_drafts: bool) -> None:
        super().__init__(inliner=_inliner())
        self._references, self._has_drafts = references, has_drafts

    def parse(self, inputstring: str, document: nodes.document) -> None:
        super().parse(inputstring, document)
        first = next((node for node in document.children if not isinstance(node, nodes.PreBibliographic)), None)
        if isinstance(first, nodes.field_list):  # Settings such as :orphan:.
            document.remove(first)
            settings = {field[0].astext(): field[1].astext() or True for field in first.findall(nodes.field)}
            withhold(settings, self._has_drafts)
        for reference in list(document.findall(nodes.substitution_reference)):
            name = reference["refname"]
            if name not in document.substitution_defs and (value := self._references.substitutions.get(name)):
                reference.parent.replace(reference, nodes.Text(value))
        _refuse_swelling(document)


def _inliner() -> Inliner:
    """An inline parser that refuses long paragraphs, which take quadratic time. A subclass loses its patterns."""
    inliner: Any = Inliner()
    parse = inliner.parse

    def checked(text: str, *rest: Any) -> Any:
        if len(text) > _LONGEST_PARAGRAPH:
            raise Unreadable(f"it has a paragraph of more than {_LONGEST_PARAGRAPH:,} characters; split it")
        return parse(text, *rest)

    inliner.parse = checked
    return inliner  # type: ignore[no-any-return]


def _refuse_swelling(document: nodes.document) -> None:
    """Works out what the substitutions would come to, before docutils writes them out."""
    sizes: dict[str, int | None] = {}

    def size(reference: nodes.substitution_reference) -> int:
        name = reference["refname"]
        name = name if name in document.substitution_defs else document.substitution_names.get(name.lower(), "")
        if name and name not in sizes:
            sizes[name], definition = None, document.substitution_defs[name]
            sizes[name] = len(definition.astext()) + total(definition)
        if (found := sizes.get(name, 0)) is None:
            raise Unreadable(f"its substitutions form a loop at |{name}|; break it")
        return found

    def total(node: nodes.Element) -> int:
        return sum(map(size, node.findall(nodes.substitution_reference)))

    if total(document) > _MOST_SUBSTITUTED:
        raise Unreadable(EXPANDS)


class _Writer(Writer):
    def translate(self) -> None:
        for section in self.document.findall(nodes.section) if self.document else ():
            if section["ids"][1:] and section["ids"][0].startswith("id"):
                section["ids"].append(section["ids"].pop(0))  # Sphinx prefers a label to a numbered id.
        for literal in self.document.findall(nodes.literal) if self.document else ():
            literal["classes"].append("code")  # Or it is written as a span.
        super().translate()


@contextmanager
def _dispatch(handler: Directives, references: CrossReferences) -> Iterator[None]:
    """Puts Quoth's directives and roles in docutils' module state, which a Sphinx build here may also use."""
    english = importlib.import_module("docutils.parsers.rst.languages.en")
    registry: Any = directives
    lookup: Any = roles

    def directive(name: str, language: Any, document: Any) -> Any:
        if name.lower() in _OWN_DIRECTIVES:
            module, attribute = registry._directive_registry[name.lower()]
            return getattr(importlib.import_module(f"{directives.__name__}.{module}"), attribute), []
        return type("Bound", (_Csv if name == "csv-table" else _Any,), {"handler": handler}), []

    def role(name: str, *_: Any) -> Any:
        name = name or references.default_role or "title-reference"
        if name in _OWN_ROLES:
            return lookup._role_registry[english.roles[name]], []

        def run(_name: str, raw: str, text: str, *_rest: Any) -> Any:
            shown = references.role(handler.page, name, unescape(text))
            node = nodes.literal(raw, shown.text) if shown.kind == "code" else nodes.inline(raw, shown.text)
            return [nodes.reference(raw, "", node, refuri="quoth:" + shown.url) if shown.url else node], []

        return run, []

    with _LOCK:
        saved = registry.directive, lookup.role
        registry.directive, lookup.role = directive, role
        try:
            yield
        finally:
            registry.directive, lookup.role = saved


class _Csv(CSVTable):
    handler: Directives

    def run(self) -> Any:
        if name := self.options.pop("file", "") or self.options.pop("url", ""):
            self.content = StringList(self.handler.page.include(*self.handler.place(name)).splitlines(), name)
        return super().run()


class _Any(Directive):
    """Takes any arguments and options, so that an extension's directive loses none of its text."""

    has_content = True
    handler: Directives

    def run(self) -> list[nodes.Node]:
        first, _, rest = self.block_text.partition("\n")
        more, options, body = split_options(dedent(rest))
        argument = f"{first.partition('::')[2]}\n{more}".strip()
        if self.name == "include":
            return self._include(argument, options)
        return [node for part in self.handler.parts(self.name, argument, options, body) for node in self._nodes(part)]

    @property
    def _source(self) -> str:
        """The chain of includes that led here."""
        return str(self.state_machine.get_source_and_line(self.lineno)[0])

    def _include(self, name: str, options: dict[str, str]) -> list[nodes.Node]:
        if name.startswith("<"):
            return self._standard(name.strip("<>"))
        if self._source.count("\n") > MAX_INCLUDE_DEPTH or self._source.split("\n").count(name) > 1:
            raise Unreadable(INCLUDE_LOOP.format(name))
        text = self.handler.select(self.handler.page.include(*self.handler.place(name)), options)
        if "literal" in options or "code" in options:
            return self._nodes(Code(text or MISSING_CODE, options.get("code", "")))
        if not text:
            return [nodes.paragraph("", MISSING_TEXT)]
        self.state_machine.insert_input([*string2lines(text, convert_whitespace=True), ""], f"{self._source}\n{name}")
        return []

    def _standard(self, name: str) -> list[nodes.Node]:
        """Includes one of docutils' own files of substitutions, such as isonum.txt."""
        from docutils.parsers.rst.directives.misc import Include

        for file in Include.standard_include_path.iterdir():
            if file.name == name:
                self.state_machine.insert_input(string2lines(file.read_text(encoding="utf-8")), name)
        return []

    def _nodes(self, part: Part) -> list[nodes.Node]:
        if isinstance(part, Label):
            return [nodes.rubric("", "", *self.state.inline_text(part.text, self.lineno)[0])] if part.text else []
        if isinstance(part, Code):
            return [nodes.literal_block(part.text, part.text, classes=[f"highlight-{part.language}"])]
        if isinstance(part, Body):
            return [self._parse(part.text, nodes.container())]
        with self.handler.inside(part):
            body = self._parse(part.body, nodes.definition())
        term = nodes.term("", "", nodes.literal("", part.signature), ids=[part.anchor] if part.anchor else [])
        return [nodes.definition_list("", nodes.definition_list_item("", term, body))]

    def _parse(self, text: str, into: nodes.Element) -> nodes.Element:
        self.state.nested_parse(
            StringList(text.split("\n"), self._source), 0, into, match_titles=self.name in ("only", "ifconfig")
        )
        return into
