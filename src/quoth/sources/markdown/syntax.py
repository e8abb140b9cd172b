"""The block parser: CommonMark, and the admonitions, tabs and tables that dialects add to it."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin

from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable
from quoth.sources.unpublished import SEARCH_EXCLUDE

_INDENTED = re.compile(r"""(?:!!!|\?\?\?\+?) *+([\w-]+)([^"]*+)(?:"(.*)")?|===[!+]* +["'](.*)["']""")
_MARKER = re.compile(r"(?::{3,}+|/{3,}+) *+(?:\{?([\w.-]++)\}?(.*))?")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]: *(.*)")
_NO_TEXT = re.compile(r"\[TOC\]|\[\[_?toc_?\]\]|\*\[[^\]]+\]:.*|\{:[^{}]*\}|\{ *[.#][\w-][^{}]*\}", re.I)
_DELIMITER = re.compile(r"\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|?")
_WHOLE = re.compile(r"<(table|ul|ol|dl)[\s>]", re.I)
_UNTITLED = {
    "code-group", "tabs", "tab-set", "v-pre", "raw", "html", "caption", "figure-caption", "table-caption", "grid",
    "div", "define",
}  # fmt: skip
_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]


@cache
def parser(indented_code: bool, tight_headings: bool, myst: bool, html: bool) -> MarkdownIt:
    reader = MarkdownIt("commonmark", {"maxNesting": 10 * MAX_DEPTH, "html": html}).use(deflist_plugin)
    reader.disable(["inline", "text_join", *([] if indented_code else ["code"])])
    # Links are checked when they are resolved.
    reader.normalizeLink = str  # type: ignore[method-assign, assignment]
    rules = reader.block.ruler
    rules.before("code", "depth", _refuse_deep)
    rules.before("fence", "extension", _extension, {"alt": _INTERRUPTS})
    rules.after("heading", "pipes", _table, {"alt": ["paragraph", "reference"]})
    rules.before("html_block", "whole_html", _whole_html)
    if tight_headings:
        rules.after("heading", "tight_heading", _tight_heading, {"alt": _INTERRUPTS})
    if myst:
        reader.use(myst_block_plugin)
        rules.before("extension", "myst_fence", _myst_fence(), {"alt": _INTERRUPTS})
    return reader


def _myst_fence() -> RuleFuncBlockType:
    ruler = MarkdownIt().use(colon_fence_plugin).block.ruler
    return ruler.getRules("")[ruler.get_active_rules().index("colon_fence")]


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _push(state: StateBlock, kind: str, content: str, end: int) -> Token:
    token = state.push(kind, "", 0)
    token.content, state.line = content, end
    return token


def _refuse_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.level > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    return False


def _extension(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    place = state.bMarks[start] + state.tShift[start]
    if state.src[place : place + 1] not in "!?=:/[*{" or state.is_code_block(start):
        return False
    line = _line(state, start)
    match = _INDENTED.match(line) or _MARKER.fullmatch(line) or _FOOTNOTE.match(line) or _NO_TEXT.fullmatch(line)
    if match and match.re is _NO_TEXT and SEARCH_EXCLUDE in line.lower():
        return False  # It stays with the paragraph that it excludes.
    if silent or not match:
        return bool(match)
    state.line = start + 1
    if match.re is _INDENTED:
        title = match[4] if match[1] is None else match[3]
        _push(state, "label", _title(match[1], match[2]) if title is None else title, start + 1)
        _indented_body(state, start, end)
    elif match.re is _FOOTNOTE:
        _push(state, "inline", f"\\[{match[1]}] {match[2]}", start + 1)
        _indented_body(state, start, end)
    elif match.re is _MARKER and match[1]:
        _marker(state, start, end, line, match[1], match[2].strip())
    return True


def _title(kind: str, rest: str) -> str:
    rest = rest.strip()
    return rest if rest[:1].isupper() else kind.capitalize()


def _marker(state: StateBlock, start: int, end: int, line: str, kind: str, rest: str) -> None:
    """Opens a ::: or /// container. Its body is read as if it stood outside, so its end needs no finding."""
    following = start + 1
    while following < end and re.match(r":?[\w-]+:( |$)", _line(state, following)):
        if state.sCount[following] < state.sCount[start] + 4 and _line(state, following)[0] != ":":
            break
        following += 1
    if "colon_ends" not in state.env:
        state.env["colon_ends"] = bool(re.search(r"^[ \t>]*:{3,}[ \t]*$", state.src, re.M))
    if line.startswith("::: ") and not rest and ("." in kind or not state.env["colon_ends"] or kind[:6] == "mkdocs"):
        while following < end and (state.isEmpty(following) or state.sCount[following] > state.sCount[start]):
            following += 1
        _push(state, "generated", line, following)
        return
    if named := re.search(r"""title=["']([^"']*)""", rest):
        rest = named[1]
    rest = re.sub(r"\{[^{}]*\}$", "", rest).lstrip("| ").rstrip()
    rest = rest[1:-1] if rest[:1] + rest[-1:] == "[]" else rest
    _push(state, "label", "" if kind in _UNTITLED else rest or kind.capitalize(), following)


def _indented_body(state: StateBlock, start: int, end: int) -> None:
    first = state.skipEmptyLines(start + 1)
    if first >= end or state.sCount[first] <= state.sCount[start]:
        return
    outer, state.blkIndent = state.blkIndent, min(state.sCount[first], state.sCount[start] + 4)
    state.level += 1
    state.md.block.tokenize(state, first, end)
    state.level -= 1
    state.blkIndent = outer


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keeps the rows as lines. Unlike GitHub's rule, it lets a code span hold a pipe."""
    if start + 1 >= end or state.sCount[start + 1] < state.blkIndent:
        return False
    second = _line(state, start + 1)
    if "|" not in second or not _DELIMITER.fullmatch(second.replace("\t", " ")) or "|" not in _line(state, start):
        return False
    last = start + 2
    while not silent and last < end and state.sCount[last] >= state.blkIndent and "|" in _line(state, last):
        last += 1
    if not silent:
        _push(state, "table", "\n".join(_line(state, n) for n in range(start, last) if n != start + 1), last)
    return True


def _whole_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Reads an HTML table or list as one block, though it has blank lines in it."""
    opening = _WHOLE.match(state.src, state.bMarks[start] + state.tShift[start])
    if not opening or state.env.get("unclosed_html"):
        return False
    depth, name = 0, opening[1].lower()
    for number in range(start, end):
        line = _line(state, number).lower()
        if line.startswith("```"):
            return False
        depth += line.count(f"<{name}") - line.count(f"</{name}")
        if depth <= 0:
            _push(state, "html_block", state.getLines(start, number + 1, state.blkIndent, True), number + 1)
            return True
    state.env["unclosed_html"] = True
    return False


def _tight_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = re.match(r"(#{1,6}+)([^#\s].*)", _line(state, start)) if state.sCount[start] == state.blkIndent else None
    if match and not silent:
        state.push("heading_open", f"h{len(match[1])}", 1)
        _push(state, "inline", match[2].rstrip("# "), start + 1)
        state.push("heading_close", "", -1)
    return bool(match)
