"""Sphinx, with reStructuredText and MyST."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from quoth.sources.files import NOTEBOOK, Unreadable, read_text, settings_file
from quoth.sources.generator import Generator
from quoth.sources.generators.notebooks import FILTERED, PAIRED, Nbsphinx, markdown_cells
from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.python_config import assignments
from quoth.sources.rst.references import CrossReferences, scan
from quoth.sources.site import EXCLUDED, NOT_A_PAGE, Overrides, anchored, matches
from quoth.sources.yaml_values import UNKNOWN, is_computed, string, strings, table

_SIGNS = frozenset({"project", "extensions", "master_doc", "root_doc", "html_theme", "exclude_patterns"})
_SELECTORS = ("exclude_patterns", "include_patterns")
_NOTEBOOK_EXTENSIONS = ("nbsphinx", "myst_nb")
_NOTEBOOK_FILTERS = ("nb_remove_code_source", "nb_remove_code_outputs")


@dataclass(frozen=True, kw_only=True)
class Sphinx(Generator):
    name = "sphinx"
    config = "conf.py"
    has_drafts = False

    suffixes: tuple[str, ...]
    references: CrossReferences
    excluded: tuple[str, ...] = field(repr=False)
    included: tuple[str, ...] = field(repr=False)
    notebooks: str
    """The extension that publishes them, if any does."""
    filters_notebooks: bool
    marked_up: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self | None:
        if not (file := settings_file(folder, "conf.py")):
            return None
        source = read_text(file)
        config = assignments(source, _SELECTORS if "include_patterns" in source else _SELECTORS[:1])
        if not any(sign in config and sign in source for sign in _SIGNS) and not (folder / "index.rst").is_file():
            return None
        extensions = config.get("extensions")
        has_markdown = is_computed(extensions) or any(re.match("myst|recommonmark|m2r", e) for e in strings(extensions))
        suffixes = strings(config.get("source_suffix")) or tuple(table(config.get("source_suffix"))) or (".rst",)
        notebooks = next((name for name in strings(extensions) if name in _NOTEBOOK_EXTENSIONS), "")
        suffixes += (NOTEBOOK,) if notebooks else ()
        version = string(config.get("version")) or string(config.get("release"))
        names = {
            "version": version,
            "release": string(config.get("release"), version),
            "project": string(config.get("project")),
        }
        return cls(
            root=folder,
            home=folder,
            base=overrides.base(string(config.get("html_baseurl"))),
            style=overrides.url_style or "html",
            lang=string(config.get("language")),
            version=version,
            notices=overrides.notices(
                cls.config, (key for key in ("html_baseurl", "language") if config.get(key) is UNKNOWN)
            ),
            undecided=tuple(key for key in _SELECTORS if is_computed(config.get(key))),
            suffixes=(*suffixes, ".md") if has_markdown else suffixes,
            references=CrossReferences(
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
            notebooks=notebooks,
            filters_notebooks=any(key in source and config.get(key) is not False for key in _NOTEBOOK_FILTERS),
        )

    def survey(self, paths: Sequence[str]) -> Self:
        notebooks_first = sorted(paths, key=lambda path: (not path.endswith(NOTEBOOK), path))
        pages = {posixpath.splitext(path)[0]: path for path in notebooks_first if not self.leaves_out(path)}
        titles, nav = {}, []
        labels: dict[str, tuple[str, str]] = {}
        for name, path in pages.items():
            try:
                title, found, listed = scan(
                    (markdown_cells if path.endswith(NOTEBOOK) else read_text)(self.root / path)
                )
            except Unreadable:
                continue  # Reading the page will name the cause.
            titles[name] = (path, title)
            labels |= {label: (path, text) for label, text in found.items()}
            for entry in listed:
                target = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), entry)).lstrip("/")
                nav.append(pages.get(target) or pages.get(posixpath.splitext(target)[0], target))
        references = replace(self.references, documents=titles, labels=labels)
        marked_up = frozenset(name for name, path in pages.items() if not path.endswith(NOTEBOOK))
        return replace(self, references=references, nav=tuple(nav), marked_up=marked_up)

    def leaves_out(self, path: str) -> str:
        if not path.endswith(self.suffixes) or (path.endswith(NOTEBOOK) and not self.notebooks):
            return "Markdown, and conf.py has no myst_parser" if path.endswith(".md") else NOT_A_PAGE
        if matches(self.excluded, path) or (self.included and not matches(self.included, path)):
            return EXCLUDED
        if not path.endswith(NOTEBOOK):
            return ""
        return PAIRED if path.removesuffix(NOTEBOOK) in self.marked_up else FILTERED if self.filters_notebooks else ""

    def route(self, path: str) -> str:
        if not path.endswith(self.suffixes) or self.style == "source":
            return path
        stem = posixpath.splitext(path)[0]
        return f"{stem}.html" if self.style == "html" else self.styled(stem)

    def read(self, page: PageReader) -> Document:
        if page.path.endswith(NOTEBOOK):
            from quoth.sources.notebook import read_notebook
            from quoth.sources.rst.myst import Myst

            return read_notebook(Myst(page, self.references) if self.notebooks == "myst_nb" else Nbsphinx(page))
        if page.path.endswith(".md"):
            from quoth.sources.markdown.blocks import read_markdown
            from quoth.sources.rst.myst import Myst

            return read_markdown(Myst(page, self.references))
        from quoth.sources.rst.reader import read_rst

        return read_rst(page, self.references)
