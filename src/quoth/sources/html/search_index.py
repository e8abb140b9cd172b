"""The pages of a built site that its own search leaves out: excluded ones, and what an earlier build left behind."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from quoth.core.errors import QuothError
from quoth.sources.files import Unreadable, read_bytes


def _mkdocs_pages(text: str) -> set[str]:
    return {listed_name(unquote(entry["location"].partition("#")[0])) for entry in json.loads(text)["docs"]}


def _sphinx_pages(text: str) -> set[str]:
    """The pages that Sphinx searches. One with :nosearch: has no title. Before Sphinx 5, keys had no quotes."""
    lists = (re.split(rf'[{{,] ?"?{key}"?: ?(?=\[(?:"|\]))', text, maxsplit=1)[1] for key in ("docnames", "titles"))
    names, titles = (json.JSONDecoder().raw_decode(rest)[0] for rest in lists)
    return {listed_name(f"{name}.html") for name, title in zip(names, titles, strict=True) if title}


def listed_name(address: str) -> str:
    """A page's path, the same for a/b.html, a/b/ and a/b/index.html."""
    return posixpath.normpath(re.sub(r"(?:(?:^|/)index)?\.x?html?$", "", address).lstrip("/"))


@dataclass(frozen=True)
class SearchFormat:
    file: str
    pages: Callable[[str], set[str]]
    sign: re.Pattern[bytes]
    """Tells the generator's own pages from files that it only copied, which its search never lists."""


SEARCH_FORMATS = (
    SearchFormat("search/search_index.json", _mkdocs_pages, re.compile(rb"""content=["']?mkdocs-|var base_url =""")),
    SearchFormat("searchindex.js", _sphinx_pages, re.compile(rb"_static/documentation_options\.js")),
)


def unsearched(root: Path, paths: Iterable[str]) -> frozenset[str]:
    """Those of the HTML files that MkDocs or Sphinx made, and that the nearest search index doesn't list."""

    @cache
    def listed(kind: SearchFormat, folder: PurePosixPath) -> set[str]:
        file = root / folder / kind.file
        try:
            return kind.pages(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise QuothError(
                f"{file} can't be read, and it tells which pages are published. Build the site again, or delete it."
            ) from error

    def is_left_out(kind: SearchFormat, path: PurePosixPath) -> bool:
        folder = next((folder for folder in path.parents if has_index(kind, folder)), None)
        if folder is None:
            return False
        try:
            if not kind.sign.search(read_bytes(root / path)):
                return False
        except Unreadable:
            return False  # Reading the page will name the cause.
        return listed_name(str(path.relative_to(folder))) not in listed(kind, folder)

    @cache
    def has_index(kind: SearchFormat, folder: PurePosixPath) -> bool:
        return (root / folder / kind.file).is_file()

    return frozenset(path for path in paths if any(is_left_out(kind, PurePosixPath(path)) for kind in SEARCH_FORMATS))
