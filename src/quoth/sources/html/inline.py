"""A run of HTML text as one line of CommonMark."""

import re
from collections.abc import Callable, Iterable, Iterator

from selectolax.lexbor import LexborNode

from quoth.markup import commonmark as md
from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable

INLINE = {
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "br", "button", "cite", "code", "data", "del", "dfn", "em",
    "font", "i", "img", "ins", "kbd", "label", "mark", "math", "nobr", "q", "rp", "rt", "ruby", "s", "samp", "small",
    "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
}  # fmt: skip
BREAK = "\x07"

_CODE = frozenset({"code", "tt", "kbd", "samp", "pre"})
_STRESS = {"b": md.STRONG, "strong": md.STRONG, "i": md.EMPHASIS, "em": md.EMPHASIS, "var": md.EMPHASIS}
_AROUND = {"q": ("“", "”"), "del": ("~~", "~~"), "s": ("~~", "~~"), "strike": ("~~", "~~")}


def classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def children(node: LexborNode) -> Iterator[LexborNode]:
    return node.iter(include_text=True)


def words(node: LexborNode) -> str:
    return " ".join(md.CONTROLS.sub("", node.text()).split())


def verbatim(node: LexborNode) -> str:
    for line_break in node.css("br"):
        line_break.replace_with("\n")
    return md.CONTROLS.sub("", node.text()).replace("\xa0", " ")


class Inline:
    def __init__(self, link: Callable[[str], str], prose: Callable[[str], str] | None) -> None:
        self._link, self._prose = link, prose or md.escape

    def line(self, nodes: Iterable[LexborNode]) -> str:
        return " ".join(self.lines(nodes))

    def lines(self, nodes: Iterable[LexborNode]) -> list[str]:
        text = "".join(self._of(node, 0) for node in nodes)
        return [line for part in text.split(BREAK) if (line := md.finish(" ".join(part.split())).strip())]

    def _of(self, node: LexborNode, depth: int) -> str:
        tag = node.tag or ""
        if tag == "-text":
            return self._prose(md.CONTROLS.sub("", node.text_content or ""))
        if depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        if tag == "br":
            return BREAK
        if tag == "img":
            return _symbol(node)
        if tag in _CODE:
            return self._code(node)
        return self._wrap(node, tag, "".join([self._of(child, depth + 1) for child in children(node)]))

    def _wrap(self, node: LexborNode, tag: str, text: str) -> str:
        if tag == "a":
            return md.link(text.replace(BREAK, " "), self._link(node.attributes.get("href") or ""))
        if tag in _STRESS:
            return BREAK.join(md.mark(part, _STRESS[tag]) for part in text.split(BREAK))
        if tag in _AROUND and text.strip():
            return text.strip().join(_AROUND[tag])
        if tag == "sup" and re.fullmatch(r"[-−+]?\d+|[a-z]", text):
            return "^" + text  # Or 2<sup>32</sup> would read as 232.
        return text if tag in INLINE else f" {text} "

    def _code(self, node: LexborNode) -> str:
        text = md.mark(verbatim(node), md.CODE)
        only = node.first_child
        if only and only.tag == "a" and not only.next:
            return md.link(text, self._link(only.attributes.get("href") or ""))
        return f" {text} " if node.tag == "pre" else text


def _symbol(image: LexborNode) -> str:
    """An image's alt text, if it stands for a sign or a word of the sentence, such as a tick or a button."""
    alt = " ".join((image.attributes.get("alt") or "").split())
    if re.search(r"\.\w{3,4}$|^\[.*\]$", alt) or len(alt) > 40 or not image.parent:
        return ""
    beside = (node for node in (image.prev, image.next) if node and node.is_text_node)
    in_text = image.parent.tag == "td" or any(map(words, beside))
    return md.escape(md.CONTROLS.sub("", alt)) if in_text else ""
