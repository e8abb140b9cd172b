"""MyST: Markdown with Sphinx's directives, roles and ids."""

import csv
import re
from textwrap import dedent
from typing import Any

from docutils.nodes import make_id

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_TEXT
from quoth.sources.markdown.dialect import Dialect, Parse, outside_code
from quoth.sources.outline import Close, Heading, Item, flatten
from quoth.sources.page_reader import PageReader
from quoth.sources.rst.directives import Body, Code, Directives, Label, Part, split_options
from quoth.sources.rst.references import CrossReferences
from quoth.sources.yaml_values import front_matter, string, table


class Myst(Dialect):
    myst = True

    def __init__(self, page: PageReader, references: CrossReferences) -> None:
        super().__init__(page)
        self._references = references
        self._handler = Directives(page)
        self._used: set[str] = set()
        self._number = self._depth = 0
        self._label = ""
        self._has_notes = False

    def expand(self, text: str, meta: dict[str, Any]) -> str:
        values = self._references.substitutions | table(table(meta.get("myst")).get("substitutions"))
        self._has_notes |= "[^" in text
        pattern = re.compile(r"`[^`\n]*`|\{\{ *(\w+) *\}\}")
        return outside_code(text, lambda prose: pattern.sub(lambda m: string(values.get(m[1]), m[0]), prose))

    def target(self, name: str) -> None:
        self._label = self._claim(name)

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        anchor, label, self._label = self._claim(explicit or text), self._label, ""
        return label if label and (not anchor or re.fullmatch(r"id\d+", anchor)) else anchor

    def _claim(self, name: str) -> str:
        anchor = make_id(name)
        if not anchor or anchor in self._used:
            self._number += 1
            # Footnotes draw on the same numbers, so with them the id can't be told.
            anchor = "" if self._has_notes else f"id{self._number}"
        self._used.add(anchor)
        return anchor

    def role(self, name: str, content: str) -> str:
        shown = self._references.role(self.page, name, content)
        return md.link(md.code(shown.text) if shown.kind == "code" else md.escape(shown.text), shown.url)

    def link(self, text: str, href: str) -> str:
        href = href.removeprefix("project:")
        if found := self._references.find(self.page, href.removeprefix("#")):
            return md.link(text or md.escape(found.text), found.url)
        path, _, slug = href.partition("#")
        is_own = slug and ":" not in path and (not path or path.endswith(".md"))
        return super().link(text, f"{path}#{make_id(slug)}" if is_own else href)

    def directive(self, name: str, argument: str, body: str, parse: Parse) -> list[Item]:
        if name == "eval-rst":
            from quoth.sources.rst.reader import parse_rst

            return parse_rst(body, self._references, self._handler)
        meta, body = front_matter(body) if body.startswith("---") else ({}, body)
        options = {key: string(value) for key, value in meta.items()}
        if re.match(r":[\w-]+:", body):
            _, options, body = split_options(body)
        if name == "include":
            with self.page.including(*self._handler.place(argument)) as text:
                text = self._handler.select(text, options) or MISSING_TEXT
                is_code = "literal" in options or "code" in options
                return [md.fence(text)] if is_code else parse(self.expand(front_matter(text)[1], {}))
        if name in ("list-table", "csv-table"):
            return [md.bold(md.escape(argument)), _table(name, options, body, parse)]
        return [
            item for part in self._handler.parts(name, argument, options, body) for item in self._items(part, parse)
        ]

    def _items(self, part: Part, parse: Parse) -> list[Item]:
        if isinstance(part, Label):
            return [md.bold(" ".join(flatten(parse(md.paragraph(part.text)))))]
        if isinstance(part, Code):
            return [md.fence(part.text, part.language)]
        if isinstance(part, Body):
            return parse(part.text)
        self._depth += 1
        with self._handler.inside(part):
            body, level = parse(part.body), 10 + self._depth
        self._depth -= 1
        if part.anchor and body:
            return [Heading(level, part.signature, part.anchor), *body, Close(level)]
        return [md.code(part.signature), *body]


def _table(name: str, options: dict[str, str], body: str, parse: Parse) -> str:
    if name == "csv-table":
        lines = [options["header"]] if "header" in options else []
        rows = list(csv.reader([*lines, *body.strip().split("\n")], skipinitialspace=True))
    else:
        entries = (dedent("  " + row) for row in re.split(r"(?m)^[*-][ \n]", dedent(body))[1:])
        rows = [re.split(r"(?m)^[*-](?: |$)", entry)[1:] for entry in entries]
    cells = [[" ".join(" ".join(flatten(parse(cell))).split()) for cell in row] for row in rows]
    has_header = "header" in options or options.get("header-rows", "0") != "0"
    return md.pipe_table(cells if has_header else [[], *cells])
