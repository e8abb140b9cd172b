"""The JavaScript in MDX, made out without running it: tags, imports, exports and literal values."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from quoth.sources.javascript_config import literal
from quoth.sources.markdown.dialect import blank_code
from quoth.sources.yaml_values import UNKNOWN, string, table

LONGEST_TAG = 20_000

_TAG = re.compile(r"<(/?)([A-Z][\w.]*+|div|details)(?=[\s/>])")
_IN_TAG = re.compile(r""""[^"]{0,2000}"|'[^'\n]*'|`(?:\\.|[^`\\])*+`|[{}<>]""", re.S)
_PROP = re.compile(r"""([A-Za-z_][\w:-]*+)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\{)|([^\s>]+)))?""")
_MODULE = re.compile(
    r"""^(?:import(?=[ ]*+["'{*]|[ ]++[\w$]++(?:,\s*+[{*]|\s++from\s*+["']))
    |export[ ]+(?=(?:const|let|var|function|default|class|async)\b|[{*]))""",
    re.X | re.M,
)
_IN_MODULE = re.compile(r""""[^"\n]*"|'[^'\n]*'|`(?:\\.|[^`\\]){0,20000}+`|[{}()\[\]]|\n[ \t]*\n""", re.S)
_PROSE_START = re.compile(r"\n[ \t]*+\n(?=[^\s)\]}])")
_ENDS_BLOCK = re.compile(r"\s*+(?:|#{1,6} .*|[-*_=]{3,}|:::.*|(?:<[^<>]*>\s*+)++|/?>|.*\*/\}|.*-->)\s*+")
_IMPORT = re.compile(r"""^import\s*+([\w$]++)?[\s,]*+(?:\{([^{}]*+)\})?\s*+from\s*+["']([^"'\n]+)["']""", re.M)


@dataclass(frozen=True)
class Tag:
    """An opening or a closing tag."""

    name: str
    props: Mapping[str, Any]
    is_closing: bool = False
    is_empty: bool = False

    def text(self, *names: str) -> str:
        """The first of these props that has text, on one line."""
        return next(filter(None, (" ".join(string(self.props.get(name)).split()) for name in names)), "")


@dataclass(frozen=True)
class Import:
    path: str
    export: str = ""
    """Empty for the default one."""


def split_modules(text: str) -> tuple[str, str]:
    """A text's imports and exports, and the text without them. They start a block: none interrupts a paragraph."""
    prose = blank_code(text) if _MODULE.search(text) else ""
    modules, rest, place, kept = [], [], 0, 0
    is_balanced = True
    while match := _MODULE.search(prose, place):
        start, place = match.span()
        above = text[max(start - 500, 0) : max(start - 1, 0)].rpartition("\n")[2]
        if _ENDS_BLOCK.fullmatch(above) or above.lstrip().startswith(("```", "~~~")):
            rest.append(text[kept:start])
            end = _module_end(text, place) if is_balanced else 0
            is_balanced = bool(end)
            following = None if end else _PROSE_START.search(text, place)
            kept = place = end or (following.start() if following else len(text))
            modules.append(text[start:place])
    return "\n".join(modules), "".join([*rest, text[kept:]])


def _module_end(text: str, start: int) -> int:
    """Where an import or export ends: at the first blank line outside its brackets. 0 if they don't balance."""
    depth = 0
    for match in _IN_MODULE.finditer(text, start):
        depth += (match[0] in "{([") - (match[0] in "})]")
        if match[0][0] == "\n" and depth <= 0:
            return match.start()
    return 0 if depth > 0 else len(text)


def imports_of(modules: str) -> dict[str, Import]:
    """What is imported, by the name that it has in the importing file."""
    found = {}
    for default, named, path in _IMPORT.findall(modules):
        if default:
            found[default] = Import(path)
        for words in filter(None, map(str.split, named.split(","))):
            found[words[-1]] = Import(path, "" if words[0] == "default" else words[0])
    return found


def template_of(module: str, name: str) -> str:
    """The JSX of an exported component that only fills its props into it. Empty for any other."""
    arrow = rf"^export const {re.escape(name)} *= *\([^()=]*+\) *=> *\(\n((?:[ \t].*+\n|\n)++)\)"
    body = match[1] if (match := re.search(arrow, module, re.M)) else ""
    return "" if re.search(r"(?<![={])\{(?! *[\w.]+ *\}|' '\})", body) else re.sub(r"(?m)^[ \t]+", "", body)


def value_of(expression: str, names: Mapping[str, Any]) -> Any:
    """The value of a literal, or of a name such as `limits.days`. Anything else is UNKNOWN."""
    if not re.fullmatch(r"[A-Za-z_$][\w$]*+(?:\??\.[\w$]++)++", expression := expression.strip()):
        return literal(expression, names)
    value: Any = dict(names)
    for key in expression.replace("?", "").split("."):
        value = table(value).get(key, UNKNOWN)
    return value


def props_of(attributes: str, names: Mapping[str, Any]) -> dict[str, Any]:
    props: dict[str, Any] = {}
    place = 0
    while match := _PROP.search(attributes, place):
        place = match.end()
        if match[4]:
            place = expression_end(attributes, match.start(4)) or len(attributes)
            props[match[1]] = value_of(attributes[match.end() : place - 1], names)
        else:
            props[match[1]] = True if match.lastindex == 1 else html.unescape(match[2] or match[3] or match[5] or "")
    return props


def tag_end(text: str, start: int) -> int:
    """Where the tag whose attributes begin at `start` ends; 0 if it doesn't."""
    depth = 0
    for match in _IN_TAG.finditer(text, start, start + LONGEST_TAG):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0] in ("<", ">") and depth <= 0:
            return match.end() if match[0] == ">" else 0
        if depth > 20:
            break
    return 0


def expression_end(text: str, start: int) -> int:
    """Where the braces that open at `start` are closed; 0 if they aren't."""
    depth = 0
    for match in _IN_TAG.finditer(text, start, start + LONGEST_TAG):
        depth += (match[0] == "{") - (match[0] == "}")
        if not 0 < depth <= 20:
            return 0 if depth else match.end()
    return 0


@dataclass(frozen=True)
class Element:
    """A component with children: where its opening tag starts and ends, and its closing one."""

    name: str
    start: int
    inside: int
    closing: int
    end: int


def elements(text: str) -> Iterator[Element]:
    """The components outside code, inner ones first. One that is never closed runs to the end."""
    prose, place = blank_code(text), 0
    opened: dict[str, list[tuple[int, int]]] = {}
    while match := _TAG.search(prose, place):
        end = tag_end(text, match.end())
        place = end or match.end()
        if end and not match[1] and text[end - 2] != "/":
            opened.setdefault(match[2], []).append((match.start(), end))
        elif end and match[1] and opened.get(match[2]):
            yield Element(match[2], *opened[match[2]].pop(), match.start(), end)
    yield from (Element(name, *tag, len(text), len(text)) for name, tags in opened.items() for tag in tags)


def unindented(text: str) -> str:
    """The text with each component's children at the margin of its tag. To MDX, their indentation means nothing."""
    closed = (each for each in elements(text) if each.closing < each.end)
    pending = sorted(closed, key=lambda each: each.inside, reverse=True)
    around: list[tuple[int, str, str]] = []  # Where the children end, their margin, and the margin that they get.
    margins: dict[int, str] = {}  # Of each line, by the place of its first character.
    lines, place = [], 0
    for line in text.split("\n"):
        body = line.lstrip(" \t")
        margin = line.removesuffix(body)
        first = place + len(margin)
        while around and around[-1][0] < first:
            around.pop()
        while body and pending and pending[-1].inside <= place:
            if (each := pending.pop()).closing >= first and each.start in margins:
                around.append((each.closing, margin, margins[each.start]))
        if around and body:
            _, written, given = around[-1]
            margin = given + margin[len(written) :]
        margins[first] = margin
        lines.append(margin + body)
        place += len(line) + 1
    return "\n".join(lines)
