"""The marks by which an author keeps a page, or a part of one, from readers or from search."""

import re
from collections.abc import Mapping
from typing import Any

from quoth.sources.yaml_values import flag, listed, strings, table

DRAFT = "a draft or unlisted"
UNSEARCHED = "kept out of the site's search"
NOINDEX = "marked noindex"
SEARCH_EXCLUDE = "data-search-exclude"
"""Material's attribute for a section or a block."""


class Withheld(Exception):
    """Why a page is not for readers. It is counted among the files left out, and is no fault."""


def withheld_by(settings: Mapping[str, Any], has_drafts: bool = True) -> str:
    """Why a page's own settings keep it from readers or from search; empty if they don't."""
    meta = _lowered(settings)
    is_draft = flag(meta.get("draft")) or flag(meta.get("unlisted")) or not flag(meta.get("published"), True)
    if has_drafts and is_draft:
        return DRAFT
    excludes = (
        _lowered(meta.get("search")).get("exclude"),
        *map(meta.get, ("search.exclude", "nosearch", "no-search")),
    )
    if any(map(flag, excludes)) or not flag(meta.get("search"), True):
        return UNSEARCHED
    return ""


def withhold(settings: Mapping[str, Any], has_drafts: bool = True) -> None:
    """Raises Withheld if a page's own settings keep it from readers or from search."""
    if why := withheld_by(settings, has_drafts):
        raise Withheld(why)


def asks_noindex(settings: Mapping[str, Any]) -> bool:
    """Whether front matter asks for a robots tag with noindex, in any generator's spelling."""
    meta = _lowered(settings)
    head = listed(meta.get("head"))
    tags = [
        _lowered(entry[1] if isinstance(entry, list) and entry[1:] else table(entry).get("attrs")) for entry in head
    ]
    rules = [tag.get("content") for tag in tags if str(tag.get("name")).lower() == "robots"]
    for holder in (meta, meta.get("html_meta"), table(meta.get("myst")).get("html_meta")):
        rules.append(_lowered(holder).get("robots"))
    return flag(meta.get("noindex")) or any(is_noindex(text) for rule in rules for text in strings(rule))


def is_noindex(rule: str) -> bool:
    """Whether the content of a robots tag forbids indexing. "max-image-preview: none" doesn't."""
    return bool(re.search(r"\bnoindex\b|(?:^|,)\s*none\s*(?:,|$)", rule, re.I))


def _lowered(value: Any) -> dict[str, Any]:
    return {key.lower(): inner for key, inner in table(value).items()}
