"""A built site, from any generator."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from quoth.core.section import Standing
from quoth.sources.files import PDF
from quoth.sources.generator import Generator
from quoth.sources.generators.mike import Deployed, deployed_versions
from quoth.sources.html.search_index import unsearched
from quoth.sources.outline import Document
from quoth.sources.page_reader import PageReader
from quoth.sources.site import HTML, MARKDOWN, NOT_A_PAGE, Overrides

_UTILITY_PATH = re.compile(
    r"(^|/)(_static|_sources|_modules|_images|_downloads)/"
    r"|(^|/)(404|genindex(-[^/]+)?|py-modindex|modindex|bookindex)(/index)?\.html?$",
    re.I,
)
_SEARCH = re.compile(r"search(/index)?\.html")
UTILITY_PAGE = "an error, search, index or source page"
PDF_IN_SITE = "in PDF, which a site's folder gives only as a source of its own"
NOT_IN_SEARCH = "not in the site's own search index"


@dataclass(frozen=True, kw_only=True)
class BuiltHtml(Generator):
    name = "html"
    trusts_canonical: bool = False
    deployed: tuple[Deployed, ...] = ()
    has_search_page: bool = field(default=False, repr=False)
    unsearched: frozenset[str] = field(default=frozenset(), repr=False)

    @staticmethod
    def fits(paths: Sequence[str]) -> bool:
        names = [path.lower() for path in paths if not _UTILITY_PATH.search(path)]
        sources = {name.rpartition(".")[0] for name in names if name.endswith((*MARKDOWN, ".mdx", ".rst"))}
        built = {name.rpartition(".")[0] for name in names if name.endswith(HTML)}
        # Sites publish a Markdown copy beside each page, and checkouts have a README; neither makes it a source folder.
        own = {name for name in sources - built if f"{name}/index" not in built and name not in ("readme", "license")}
        return len(built) > 4 * len(own)

    @classmethod
    def load(cls, folder: Path, overrides: Overrides) -> Self:
        given = overrides.base_url
        return cls(
            root=folder, home=folder, base=overrides.base("/"), style=overrides.url_style, trusts_canonical=not given
        )

    def survey(self, paths: Sequence[str]) -> Self:
        # A page called "search" is as likely to be about searching, unless the generator's own index lies beside it.
        signs = ("searchindex.js", "genindex.html", "search/search_index.json", "opensearch.xml")
        site = replace(
            self, has_search_page=any(sign in paths for sign in signs), deployed=deployed_versions(self.root, paths)
        )
        return replace(site, unsearched=unsearched(self.root, (path for path in paths if not site.leaves_out(path))))

    def leaves_out(self, path: str) -> str:
        if path.lower().endswith(PDF):
            return PDF_IN_SITE
        if not path.lower().endswith(HTML):
            return "not HTML, in a built site" if path.lower().endswith((*MARKDOWN, ".rst", ".txt")) else NOT_A_PAGE
        if any(path.startswith(each.copies) for each in self.deployed):
            return "a copy of a version, under its alias"
        if path in self.unsearched:
            return NOT_IN_SEARCH
        return UTILITY_PAGE if _UTILITY_PATH.search(path) or (self.has_search_page and _SEARCH.fullmatch(path)) else ""

    def route(self, path: str) -> str:
        if self.style == "source" or not path.endswith(".html"):
            return path
        return self.styled(path.removesuffix(".html")) if self.style or path.split("/")[-1] == "index.html" else path

    def _deployed(self, path: str) -> Deployed | None:
        return next((each for each in self.deployed if path.startswith(each.folder)), None)

    def edition(self, path: str) -> tuple[str, str]:
        return self.lang, found.version if (found := self._deployed(path)) else ""

    def standing(self, path: str) -> Standing:
        return found.standing if (found := self._deployed(path)) else Standing()

    def read(self, page: PageReader) -> Document:
        from quoth.sources.html.page import canonical, has_noindex, parse, read_html

        tree = parse(page.data)
        page.obey_noindex(has_noindex(tree))
        address = canonical(tree) if self.trusts_canonical else ""
        # It names the site's root only where it is this very page's address.
        for own in (page.url, "/" + page.path):
            if address.endswith(own):
                page.site = replace(self, base=address.removesuffix(own) + "/")
                page.url = page.site.url(page.path)
                break
        tags = {tag.attributes.get("name"): tag.attributes.get("content") or "" for tag in tree.css("meta[name]")}
        version, group = tags.get("docusaurus_version", ""), tags.get("docusaurus_tag", "")
        # Docusaurus warns on the pages of all but its current version.
        is_current = not tree.css_first(".theme-doc-version-banner")
        standing = Standing(
            group.removesuffix(f"-{version}"), is_current, ("next",) if version == "current" and not is_current else ()
        )
        document = read_html(tree, page.link, page.notice)
        return replace(document, version=version, standing=standing) if version else document
