"""Finding the pages that are another page under a second address."""

from collections.abc import Mapping

from quoth.core.section import Page
from quoth.sources.editions import editions_by_folder
from quoth.sources.web.memo import Visit
from quoth.sources.web.scope import page_key

COPY = "a copy of another page"


def copies(pages: Mapping[str, Page], visits: Mapping[str, Visit]) -> set[str]:
    """The keys of the pages that name another as canonical, or have the text of one with a better address."""

    def defers(key: str) -> bool:
        """Some themes name the front page on every page, so the titles must agree."""
        other = page_key(visits[key].canonical)
        if other == key or other not in pages or page_key(visits[other].canonical) not in ("", other):
            return False
        return pages[key].sections[0].title == pages[other].sections[0].title

    def rank(key: str) -> tuple[bool, bool, int, int, str]:
        return page_key(visits[key].canonical) != key, "?" in key, key.rstrip("/").count("/"), len(key), key

    left = sorted((key for key in pages if not defers(key)), key=rank)
    kept: dict[object, str] = {}
    names: set[str] = set()
    # A page that two versions or languages share is needed in both.
    for key, edition in zip(left, editions_by_folder([pages[key].name for key in left]), strict=True):
        page = pages[key]
        identity = visits[key].text, edition, page.sections[0].lang, page.sections[0].version
        if page.name not in names and kept.setdefault(identity, key) == key:
            names.add(page.name)
    return pages.keys() - kept.values()
