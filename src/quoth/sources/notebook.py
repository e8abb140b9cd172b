"""A Jupyter notebook as a document: its Markdown, its code, and the short text that the code gave."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from quoth.core.inputs import first_fault
from quoth.core.request import Text
from quoth.markup import commonmark as md
from quoth.sources.files import MAX_BYTES, TOO_LARGE, Unreadable, decode
from quoth.sources.markdown.blocks import Converter
from quoth.sources.markdown.dialect import Dialect
from quoth.sources.markdown.unpublished import without_excluded_elements
from quoth.sources.outline import Document, Item
from quoth.sources.unpublished import withhold
from quoth.sources.yaml_values import front_matter, string

OUTPUT_LINES = 20
OUTPUT_CHARS = 1000

_OBJECT = re.compile(r"\[?<[^\n]*>\]?")
"""What Python prints for an object that has no text of its own."""


def _joined(value: object) -> object:
    return "".join(value) if isinstance(value, list) and all(isinstance(line, str) for line in value) else value


_Lines = Annotated[Text, BeforeValidator(_joined)]


class _Output(BaseModel):
    name: str = ""
    text: _Lines = ""
    data: dict[str, Any] = {}


class _CellSettings(BaseModel):
    tags: list[str] = []
    nbsphinx: Any = None


class _NotebookCell(BaseModel):
    cell_type: str
    source: _Lines = ""
    outputs: list[_Output] = []
    metadata: _CellSettings = _CellSettings()

    def removes(self, part: str) -> bool:
        """Whether a tag keeps the `cell`, `input` or `output` from being published."""
        tags = {tag.lower().replace("_", "-") for tag in self.metadata.tags}
        return f"remove-{part}" in tags or self.metadata.nbsphinx == "hidden"


class _Notebook(BaseModel):
    cells: list[_NotebookCell]
    metadata: dict[str, Any] = {}

    @property
    def language(self) -> str:
        named = ((self.metadata.get("language_info"), "name"), (self.metadata.get("kernelspec"), "language"))
        return next(
            (string(table[key]).lower() for table, key in named if isinstance(table, dict) and key in table), ""
        )


class Jupyter(Dialect):
    """Markdown as Jupyter shows it, where an anchor is its heading with hyphens for spaces."""

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        return explicit or named or text.replace(" ", "-")


def read_notebook(dialect: Dialect) -> Document:
    notebook = _parse(decode(dialect.page.data))
    if sum(len(cell.source) for cell in notebook.cells) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    converter = Converter(dialect)
    items: list[Item] = []
    meta: dict[str, Any] = {}
    for place, cell in enumerate(notebook.cells):
        source = md.CONTROLS.sub("", cell.source.replace("\r\n", "\n"))
        if not place and cell.cell_type != "code":
            meta, source = front_matter(source)
            withhold(meta, dialect.page.site.has_drafts)
        if cell.removes("cell"):
            continue
        if cell.cell_type == "markdown":
            items += converter.parse(without_excluded_elements(source))
        elif cell.cell_type == "code":
            items += [] if cell.removes("input") else [md.fence(source, notebook.language)]
            items += [] if cell.removes("output") else _short_output(cell)
    return Document(items, " ".join(string(meta.get("title")).split()), string(meta.get("lang")))


def _parse(text: str) -> _Notebook:
    try:
        fields = json.loads(text)
        if isinstance(fields, dict) and "worksheets" in fields:
            raise Unreadable("it is a notebook of format 3 or older; open it in Jupyter and save it")
        return _Notebook.model_validate(fields)
    except ValidationError as error:
        raise Unreadable(f"it is not a notebook ({first_fault(error, 'the file')}); save it from Jupyter") from error
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno:,} is not JSON; repair it, or save it from Jupyter") from error


def _short_output(cell: _NotebookCell) -> list[str]:
    """What a cell printed and returned, whole or not at all."""
    text = md.CONTROLS.sub("", "".join(_texts(cell))).replace("\r\n", "\n").rstrip()
    is_short = len(text) <= OUTPUT_CHARS and text.count("\n") < OUTPUT_LINES
    return [md.fence(re.sub(r"[^\n]*\r", "", text), "text")] if is_short else []


def _texts(cell: _NotebookCell) -> Iterator[str]:
    for output in cell.outputs:
        if output.name == "stdout":
            yield output.text
        elif not any(kind.startswith(("image/", "application/")) for kind in output.data):
            text = string(_joined(output.data.get("text/plain"))).encode(errors="replace").decode()
            if text and not _OBJECT.fullmatch(text):
                yield text + "\n"
