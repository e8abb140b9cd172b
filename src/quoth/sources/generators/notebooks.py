"""Notebooks as the plugins of MkDocs and Sphinx publish them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from quoth.sources.files import NOTEBOOK, Unreadable, decode, project_of, read_inside
from quoth.sources.markdown.dialect import Dialect
from quoth.sources.page_reader import PageReader
from quoth.sources.yaml_values import flag, is_computed, strings, table

PAIRED = "a notebook beside a page of the same name"
FILTERED = "a notebook that the build filters; index the built site"


class Nbsphinx(Dialect):
    """An anchor is its heading with hyphens for spaces. A repeated heading has none of its own."""

    def __init__(self, page: PageReader) -> None:
        super().__init__(page)
        self._taken: set[str] = set()

    def anchor(self, text: str, level: int, explicit: str, named: str) -> str:
        slug = self._slug(text)
        is_repeated = slug in self._taken
        self._taken.add(slug)
        return named if is_repeated else slug

    def _slug(self, text: str) -> str:
        return text.replace(" ", "-")


class MkDocsJupyter(Nbsphinx):
    """Anchors are those of Python-Markdown, whatever mkdocs.yml says of slugs."""

    def _slug(self, text: str) -> str:
        from markdown.extensions.toc import slugify

        return slugify(text, "-")


@dataclass(frozen=True)
class JupyterPlugin:
    """The options of mkdocs-jupyter."""

    include: tuple[str, ...]
    ignore: tuple[str, ...]
    filters: bool

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        include = strings(options["include"]) if "include" in options else (f"*{NOTEBOOK}",)
        return cls(include, strings(options.get("ignore")), _filters(options))

    def publishes(self, file: Path) -> bool:
        def fits(globs: tuple[str, ...]) -> bool:
            return any(file.match(glob) for glob in globs if Path(glob).parts)

        return file.suffix == NOTEBOOK and fits(self.include) and not fits(self.ignore)


def _filters(options: dict[str, Any]) -> bool:
    """Whether mkdocs-jupyter's options may withhold more than the usual `remove-` tags do."""
    usual = {"remove_cell_tags": "remove-cell", "remove_input_tags": "remove-input"}
    usual["remove_all_outputs_tags"] = "remove-output"
    return (
        any(
            is_computed(options.get(key))
            for key in ("include", "ignore", "no_input", "show_input", "remove_tag_config")
        )
        or flag(options.get("no_input"))
        or not flag(options.get("show_input"), True)
        or any(
            is_computed(tags) or any(tag.replace("_", "-") != usual.get(key) for tag in strings(tags))
            for key, tags in table(options.get("remove_tag_config")).items()
            if key.endswith("_tags")
        )
    )


def markdown_cells(file: Path) -> str:
    """A notebook's Markdown, in which to look for its title and labels."""
    try:
        cells = json.loads(decode(read_inside(file, project_of(file.parent))))["cells"]
        return "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Unreadable("it is not a notebook") from error
