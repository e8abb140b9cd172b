"""HTML content as headings and CommonMark blocks."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import groupby
from textwrap import dedent
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from quoth.markup import commonmark as md
from quoth.markup.examples import MISSING_TEXT
from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable
from quoth.sources.html.inline import INLINE, Inline, children, classes, verbatim, words
from quoth.sources.html.tables import data_table
from quoth.sources.outline import Close, Heading, Item, flatten
from quoth.sources.unpublished import SEARCH_EXCLUDE

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ASIDES = {
    "admonition", "note", "tip", "warning", "caution", "important", "danger", "example", "alert", "callout", "sidebar",
}  # fmt: skip
_LABEL_TAGS = frozenset({"summary", "caption", "figcaption", "legend", "th", "dt"})
_LABEL_CLASS = re.compile(
    r"(?:^| )(?:(?:admonition-|topic-|sidebar-|custom-block-|\S+aside__)?title|rubric|filename|code-block-caption"
    r"|admonitionHeading\S*|codeBlockTitle\S*|sd-tab-label)(?: |$)"
)
_LANGUAGE = re.compile(r"(?:^| )(?:language|lang|highlight|hl)-(?!ipynb)([\w+#-]+)")
_BLOCK_IN_INLINE = (
    f":is({', '.join(sorted(INLINE - {'code', 'tt'}))}) > :is(p, div, pre, table, ul, ol, dl, h1, h2, h3, h4)"
)
_REAL_BODY = 20
_DEFINITION_LEVEL = 10


class Blocks:
    def __init__(
        self,
        root: LexborNode,
        link: Callable[[str], str],
        permalinks: Mapping[int, str],
        prose: Callable[[str], str] | None,
    ) -> None:
        self._root, self._permalinks = root.mem_id, permalinks
        self._inline = Inline(link, prose)
        self._depth = 0
        self._wrappers: set[int] = set()
        for block in root.css(_BLOCK_IN_INLINE):
            above = block.parent
            while above and above.tag in INLINE and above.mem_id not in self._wrappers:
                self._wrappers.add(above.mem_id)
                above = above.parent
        self._tabs = _tab_labels(root)

    def of(self, node: LexborNode) -> list[Item]:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        items: list[Item] = []
        for is_inline, run in groupby(children(node), self._is_inline):
            if is_inline:
                nodes = list(run)
                text = "\\\n".join(map(md.paragraph, self._inline.lines(nodes)))
                items += [text] if text else [MISSING_TEXT] if any(map(_has_picture, nodes)) else []
            else:
                items += [item for child in run for item in self._block(child) if item]
        self._depth -= 1
        return items

    def _is_inline(self, node: LexborNode) -> bool:
        return node.tag in ("-text", "-comment") or (node.tag in INLINE and node.mem_id not in self._wrappers)

    def _block(self, node: LexborNode) -> list[Item]:
        tag = node.tag or ""
        if tag in _HEADINGS:
            return [self._heading(node, _HEADINGS[tag])]
        if tag == "pre":
            return [md.fence(dedent(_code(node)), _language(node))]
        if tag in ("ul", "ol"):
            return self._list(node)
        if tag == "dl":
            return self._definitions(node)
        if tag == "blockquote":
            return [md.quotation(flatten(self.of(node)))]
        if tag == "table" and (table := data_table(node, self._inline)) is not None:
            return [*table]
        is_label = tag in _LABEL_TAGS or _LABEL_CLASS.search(node.attributes.get("class") or "")
        if is_label and not node.css_first("h1, h2, h3, h4, h5, h6, pre, ul, table"):
            return [self._label(node)]
        return [md.bold(md.escape(self._tabs.get(node.mem_id, ""))), *self.of(node)] if self._tabs else self.of(node)

    def _label(self, node: LexborNode) -> str:
        return md.bold(self._inline.line(children(node)))

    def _heading(self, node: LexborNode, level: int) -> Item:
        if SEARCH_EXCLUDE in node.attributes:
            return Heading(level, "", excluded=True)
        if node.parent and _ASIDES.intersection(classes(node.parent)) and node.parent.tag != "section":
            return self._label(node)
        text = " ".join(verbatim(node).split())
        return Heading(level, text, self._anchor(node) or self._anchor_around(node)) if text else ""

    def _anchor(self, node: LexborNode) -> str:
        if own := unquote(self._permalinks.get(node.mem_id, "")) or node.id:
            return own
        inner = node.css_first("a[name], a[id]:not([href]), a[id]:empty, span[id]")
        return (inner.id or inner.attributes.get("name") or "") if inner else ""

    def _anchor_around(self, node: LexborNode) -> str:
        """The id of a wrapper that the heading opens, or of an empty anchor just before it."""
        before = ""
        while node.parent and node.mem_id != self._root:
            sibling = node.prev
            while sibling:
                if sibling.tag != "-comment" and sibling.text().strip():
                    return before
                if sibling.tag in ("a", "span"):
                    before = before or sibling.id or sibling.attributes.get("name") or ""
                sibling = sibling.prev
            node = node.parent
            if node.id and node.tag != "body":
                return node.id
        return before

    def _list(self, node: LexborNode) -> list[Item]:
        start = node.attributes.get("start") or ""
        first = int(start) if re.fullmatch("[0-9]{1,8}", start) else 1
        entries = [
            self.of(child) if child.tag == "li" else self._block(child)
            for child in node.iter()
            if child.is_element_node
        ]
        entries = [entry for entry in entries if entry]
        if any(isinstance(item, Heading) and item.anchor and item.level < 7 for entry in entries for item in entry):
            return [item for entry in entries for item in entry]
        marked = ((f"{n}." if node.tag == "ol" else "-", flatten(entry)) for n, entry in enumerate(entries, first))
        return [md.listing(list(marked))]

    def _definitions(self, node: LexborNode) -> list[Item]:
        items: list[Item] = []
        terms: list[LexborNode] = []
        parts = [part for child in node.iter() for part in (child.iter() if child.tag == "div" else [child])]
        for is_term, run in groupby((part for part in parts if part.is_element_node), lambda part: part.tag == "dt"):
            if is_term:
                terms = list(run)
                continue
            body = [item for part in run for item in (self.of(part) if part.tag == "dd" else self._block(part))]
            anchor = next(filter(None, map(self._anchor, terms)), "")
            is_note = {"footnote", "citation"}.intersection(classes(node))
            if anchor and not is_note and sum(map(len, flatten(body))) >= _REAL_BODY:
                level = _DEFINITION_LEVEL + self._depth
                items += [Heading(level, ", ".join(map(words, terms)), anchor), *body, Close(level)]
            else:
                items += [self._term(terms), *body]
            terms = []
        return [*items, self._term(terms)]

    def _term(self, terms: list[LexborNode]) -> str:
        if any("sig" in classes(term) or term.css_first(".descname") for term in terms):
            return ", ".join(md.code(words(term)) for term in terms)
        return md.bold(", ".join(filter(None, (self._inline.line(children(term)) for term in terms))))


def _has_picture(node: LexborNode) -> bool:
    return node.tag == "img" or (node.tag in INLINE and node.css_first("img") is not None)


def _tab_labels(root: LexborNode) -> dict[int, str]:
    """Each tab panel's label, taken out of the row of labels that themes put above the panels."""
    labels: dict[int, str] = {}
    rows = root.css(".tabbed-labels, [role=tablist], .vp-code-group > .tabs")
    panels_by_id = _panels_by_id(root) if rows else {}
    for row in rows:
        if row.css_first("[role=tabpanel]"):  # An accordion, whose labels are in place.
            continue
        names = [words(label) for label in row.iter() if words(label)]
        following = [node for node in _after(row) if node.is_element_node]
        panels = following if len(following) >= len(names) else [p for n in following for p in n.iter()]
        tied = {panel: words(tab) for tab in row.css("[role=tab]") if (panel := _panel_of(tab, panels_by_id))}
        labels |= tied or {panel.mem_id: name for panel, name in zip(panels, names, strict=False)}
        row.decompose(recursive=False)
    return labels


def _panels_by_id(root: LexborNode) -> dict[str, int]:
    """The tab panels, by their own ids and those of their labels. An id that two of them claim tells nothing."""
    claims: defaultdict[str, set[int]] = defaultdict(set)
    for panel in root.css("[role=tabpanel]"):
        for name in filter(None, (panel.id, panel.attributes.get("aria-labelledby"))):
            claims[name].add(panel.mem_id)
    return {name: panels.pop() for name, panels in claims.items() if len(panels) == 1}


def _panel_of(tab: LexborNode, panels_by_id: Mapping[str, int]) -> int | None:
    names = (tab.attributes.get("aria-controls"), (tab.attributes.get("href") or "").removeprefix("#"), tab.id)
    return next((panels_by_id[name] for name in names if name and name in panels_by_id), None)


def _after(node: LexborNode) -> list[LexborNode]:
    siblings: list[LexborNode] = []
    while node.next and len(siblings) < 100:
        node = node.next
        siblings.append(node)
    return siblings


def _code(node: LexborNode) -> str:
    """A code block's text. Some highlighters end a line only with the end of an element."""
    for line in node.css("div.token-line, div.ec-line, div.line, div.cm-line"):
        if not line.css_first("br") and not line.text().endswith("\n"):
            line.insert_after("\n")
    return verbatim(node)


def _language(node: LexborNode) -> str:
    if re.fullmatch(r"[\w+#-]+", named := node.attributes.get("data-language") or ""):
        return named
    for near in (node.first_child, node, node.parent, node.parent and node.parent.parent):
        if near and near.is_element_node and (match := _LANGUAGE.search(near.attributes.get("class") or "")):
            return "" if match[1] in ("default", "none") else match[1]
    return ""
