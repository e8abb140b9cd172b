"""A model's Markdown, written out again from the parser's tokens.

All text is escaped on the way out. So a link is one only if it is written here, however the model spelled it, and
a renderer that allows raw HTML or links bare addresses finds neither.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING
from urllib.parse import quote

from quoth.markup.commonmark import pipe_table, ticks
from quoth.markup.html import escape_inline, parser

if TYPE_CHECKING:
    from markdown_it.token import Token

CITATION = re.compile(r"[\[【]\^?([1-9][0-9]{0,2}(?: ?[,;–-] ?[1-9][0-9]{0,2}){0,20})[\]】]")
ADDRESS = re.compile(
    r"(?:(?:https?|ftp)://|www\.|mailto:|xmpp:)[^\s<>\"`，。]*[^\s<>\"`，。.,;:!?')\]*_~]"
    r"|(?<![\w.+-])[\w.+-]{1,200}@[\w-]{1,100}(?:\.[\w-]{1,100})+",
    re.IGNORECASE,
)
_SUBSCRIPT = re.compile(r"(?<![\w.$/À-ɏ])([A-Za-z_$][\w$]*(?:\.\w+|\([^()\s]*\)|\[[^\[\]\s]*\]){0,8}\[\d+\])", re.ASCII)
_SPACED_CITATION = re.compile(f" {CITATION.pattern}")
_INDEXED_NAME = re.compile(r"\b\w+(?=\\?\[(?!\^))", re.ASCII)
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_LINE_START = re.compile(r"^ *(\d{1,9}(?=[.)](?: |$))|(?=[-+#=:]|~~~))", re.MULTILINE)
_EMPHASIS = {"strong": "**", "em": "*", "s": "~~"}
_LANGUAGE = re.compile(r"[A-Za-z][\w+#-]{0,19}(?!\S)", re.ASCII)


@dataclass(frozen=True)
class RebuildRules:
    link: Callable[[str], str | None] = lambda _: None
    """The address to link to in place of the model's, or None for no link."""
    cite: Callable[[int], int | None] | None = None
    """The number to show in place of a citation's, or None to drop it. Unset, [1] is plain text."""
    is_subscript: Callable[[str], bool] = lambda _: False
    """Whether text such as `argv[2]` is code, and not a word with its citation."""

    def given(self, draft: str, passages: Sequence[str]) -> "RebuildRules":
        """Takes `argv[2]` for code if the passages index that name too, or the draft's citations follow a space."""
        pieces = (piece for token in parser().parse(draft) for piece in token.children or ())
        spaced = any(piece.type == "text" and _SPACED_CITATION.search(piece.content) for piece in pieces)
        names = {name for passage in passages for name in _INDEXED_NAME.findall(passage)}
        return replace(self, is_subscript=lambda text: spaced or not names.isdisjoint(_INDEXED_NAME.findall(text)))


def strip_links(markdown: str) -> str:
    """The same words and layout with no link, image or HTML."""
    return rebuild(markdown, RebuildRules())


def rebuild(markdown: str, rules: RebuildRules) -> str:
    return "\n\n".join(_blocks(iter(parser().parse(markdown)), rules))


def _blocks(tokens: Iterator["Token"], rules: RebuildRules) -> list[str]:
    """Reads up to the token that closes the present block."""
    found = []
    for token in tokens:
        if token.nesting < 0:
            break
        if token.type == "inline":
            found.append(_inline(token.children or [], rules))
        elif token.type in ("fence", "code_block"):
            found.append(_fenced(token))
        elif token.type == "table_open":
            rows = [[_inline(cell.children or [], rules) for cell in row] for row in table_rows(tokens)]
            found.append(pipe_table(rows))
        elif token.nesting > 0:
            found.append(_container(token, _blocks(tokens, rules)))
    return [block for block in found if block]


def _container(token: "Token", inner: Sequence[str]) -> str:
    text = "\n\n".join(inner)
    if token.type == "heading_open" and text:
        return f"{'#' * max(3, int(token.tag[1]))} {' '.join(text.split())}"
    if token.type == "blockquote_open" and text:
        return "> " + text.replace("\n", "\n> ")
    if token.type == "list_item_open" and text:
        marker = f"{token.info}{token.markup} "
        return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text)
    return "\n".join(inner) if token.type.endswith("list_open") else text


def _fenced(token: "Token") -> str:
    code = _HIDDEN.sub("", token.content).rstrip("\n")
    language = _LANGUAGE.match(token.info.strip())
    fence = ticks(code, 3)
    return f"{fence}{language[0] if language else ''}\n{code}\n{fence}"


def table_rows(tokens: Iterator["Token"]) -> list[tuple["Token", ...]]:
    """The cells of each row, read up to the end of the present table."""
    rows: list[tuple[Token, ...]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append(())
        elif token.type == "inline":
            rows[-1] += (token,)
    return rows


@dataclass(frozen=True)
class _Piece:
    text: str
    kind: str = "text"
    """Or `code`, or `markup`, which is written as it is."""


def _inline(tokens: Sequence["Token"], rules: RebuildRules) -> str:
    written = ""
    for piece in _merged(_subscripts(_merged(_pieces(iter(tokens), rules)), rules)):
        for part in _split(piece.text, rules) if piece.kind == "text" else [piece]:
            written = _joined(written, part)
    return _LINE_START.sub(r"\1\\", written.strip())


def _pieces(tokens: Iterator["Token"], rules: RebuildRules) -> Iterator[_Piece]:
    """Reads up to the end of the present link."""
    for token in tokens:
        if token.type == "link_close":
            return
        if token.type == "link_open":
            yield from _link(str(token.attrs["href"]), list(_pieces(tokens, rules)), rules)
        elif token.tag in _EMPHASIS:
            yield _Piece(_EMPHASIS[token.tag], "markup")
        elif token.type == "hardbreak":
            yield _Piece("  \n", "markup")
        else:
            # An image leaves its description.
            text = " " if token.type == "softbreak" else re.sub(r"[\n\r\t]", " ", token.content)
            yield _Piece(_HIDDEN.sub("", text), "code" if token.type == "code_inline" else "text")


def _link(address: str, label: Sequence[_Piece], rules: RebuildRules) -> Sequence[_Piece]:
    words = "".join(piece.text for piece in label if piece.kind != "markup")
    if rules.cite and CITATION.fullmatch(mark := f"[{words.strip('[]')}]"):
        return [_Piece(mark)]
    if not words.strip() or CITATION.search(words) or not (target := rules.link(address)):
        return label
    inner = ""
    for piece in _merged(iter(label)):
        inner = _joined(inner, piece)
    return [_linked(inner, target)]


def _linked(label: str, target: str) -> _Piece:
    address = quote(target, safe="%/:?#@!$&+,;=~").replace("&", r"\&")
    return _Piece(f"[{label}]({address})", "markup")


def _merged(pieces: Iterator[_Piece]) -> list[_Piece]:
    """Joins text that a dropped link had parted, since it will be shown as one."""
    merged: list[_Piece] = []
    for piece in pieces:
        if merged and piece.kind == merged[-1].kind == "text":
            merged[-1] = _Piece(merged[-1].text + piece.text)
        elif piece.text.strip() or piece.kind != "code":
            merged.append(piece)
    return merged


def _subscripts(pieces: Sequence[_Piece], rules: RebuildRules) -> Iterator[_Piece]:
    for piece in pieces:
        for at, part in enumerate(_SUBSCRIPT.split(piece.text) if piece.kind == "text" else [piece.text]):
            if part:
                yield _Piece(part, "code" if at % 2 and rules.is_subscript(part) else piece.kind)


def _split(text: str, rules: RebuildRules) -> list[_Piece]:
    """Text, citations and bare addresses. An address that may not be a link becomes code, which nothing links."""
    if not rules.cite:
        return list(_addresses(_Piece(text), rules))
    pieces = []
    for at, part in enumerate(CITATION.split(text)):
        if not at % 2:
            pieces.append(_Piece(part))
        elif marks := "".join(f"[{number}]" for number in dict.fromkeys(map(rules.cite, _numbers(part))) if number):
            pieces.append(_Piece(marks, "markup"))
        else:
            pieces[-1] = _Piece(pieces[-1].text.rstrip())
    return [part for piece in _merged(iter(pieces)) for part in _addresses(_uncited(piece), rules)]


def _uncited(piece: _Piece) -> _Piece:
    """Puts what looks like a citation in round brackets, since what is left of "[[9]7]" must not pass for one."""
    return _Piece(CITATION.sub(r"(\1)", piece.text)) if piece.kind == "text" else piece


def _numbers(listed: str) -> Iterator[int]:
    for part in re.split("[,;]", listed):
        ends = [int(end) for end in re.findall(r"\d+", part)]
        yield from range(ends[0], ends[-1] + 1) if 0 < ends[-1] - ends[0] < 10 else ends


def _addresses(piece: _Piece, rules: RebuildRules) -> Iterator[_Piece]:
    start = 0
    for match in ADDRESS.finditer(piece.text) if piece.kind == "text" else ():
        yield _Piece(piece.text[start : match.start()])
        target = rules.link(match[0]) if match[0].lower().startswith("http") else None
        yield _linked(_joined("", _Piece(match[0])), target) if target else _Piece(match[0], "code")
        start = match.end()
    yield _Piece(piece.text[start:], piece.kind)


def _joined(written: str, piece: _Piece) -> str:
    """Keeps two harmless neighbours from making markup together, as "!" and a link would make an image."""
    if piece.kind == "code":
        fence, pad = ticks(piece.text, 1), " " if "`" in piece.text else ""
        gap = " " if written.endswith("`") else ""
        return f"{written}{gap}{fence}{pad}{piece.text}{pad}{fence}"
    if piece.kind == "markup":
        bang = written.endswith("!") and piece.text.startswith("[")
        return (f"{written[:-1]}\\!" if bang else written) + piece.text
    after_bracket = written.endswith("]") and piece.text.startswith(("(", ":"))
    return written + ("\\" if after_bracket else "") + escape_inline(piece.text)
