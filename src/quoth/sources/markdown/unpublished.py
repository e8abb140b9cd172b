"""Finding, in Markdown but not in its code, the HTML and attribute lists that keep text out of search."""

import re

from quoth.sources.markdown.dialect import blank_code
from quoth.sources.markdown.inline import attribute
from quoth.sources.unpublished import SEARCH_EXCLUDE, is_noindex

_ATTRIBUTE_LIST = re.compile(rf"\{{[^{{}}\n]*?\b{SEARCH_EXCLUDE}\b[^{{}}\n]*\}}", re.I)
_OPENING = re.compile(rf"<([a-z][\w-]*+)[^<>]*?\s{SEARCH_EXCLUDE}\b[^<>]*>", re.I)
_HEAD = re.compile(r"^ {0,3}(?:<head>(?:(?!<head>).)*?</head>|<meta\s[^<>]*>)", re.I | re.M | re.S)
_VOID = frozenset({"img", "br", "hr", "input", "source", "embed"})


def has_noindex_tag(text: str) -> bool:
    if not re.search("robots", text, re.I):
        return False
    tags = (tag for head in _HEAD.findall(blank_code(text)) for tag in re.findall(r"<meta\s[^<>]*>", head, re.I))
    return any(attribute(tag, "name").lower() == "robots" and is_noindex(attribute(tag, "content")) for tag in tags)


def is_search_excluded(source: str) -> bool:
    """Whether a heading, paragraph or cell has { data-search-exclude }."""
    return SEARCH_EXCLUDE in source.lower() and bool(_ATTRIBUTE_LIST.search(blank_code(source)))


def without_excluded_elements(text: str) -> str:
    """The text without each HTML element that has data-search-exclude. One that is never closed runs to the end."""
    if SEARCH_EXCLUDE not in text.lower():
        return text
    prose, kept, place = blank_code(text), [], 0
    while opening := _OPENING.search(prose, place):
        kept.append(text[place : opening.start()])
        place = _end(prose, opening)
    return "".join([*kept, text[place:]])


def _end(prose: str, opening: re.Match[str]) -> int:
    name, depth = opening[1].lower(), 1
    if name in _VOID or opening[0].endswith("/>"):
        return opening.end()
    if re.fullmatch("h[1-6]", name):
        following = re.compile(r"^#{1,6} |<h[1-6][\s>]", re.I | re.M).search(prose, opening.end())
        return following.start() if following else len(prose)
    for tag in re.compile(rf"<(/?){name}(?:\s[^<>]*)?>", re.I).finditer(prose, opening.end()):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end()
    return len(prose)
