"""Writing CommonMark, with no more escapes than it needs."""

import re
import unicodedata
from collections.abc import Sequence

from quoth.markup.examples import MISSING_CODE, PLACEHOLDER

# Whether a delimiter works depends on its neighbours, so a line carries these marks until `finish` sees all of it.
STRONG, EMPHASIS, CODE = "\x01\x02", "\x03\x04", "\x05\x06"
CONTROLS = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0b\x0e-\x1f\x7f\ufeff\u200b]")

_MARKS = re.compile("[\x01-\x06]")
_SPECIAL = re.compile(
    r"[`]|\\(?![\w ])|\\(?=_)|\*(?! )|(?<! )\*|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?]|$)|&(?=#?\w{1,32};)"
    r"|(?<=\])\(|~(?=~)"
)
_BLOCK_START = re.compile(r"#{1,6}(?: |$)|>|[-+*](?: |$)|[-=][-= ]*$|~~~|`{3,}+[^`]*$|\[[^\[\]]*\]:")
_NUMBER_START = re.compile(r"\d{1,9}(?=[.)](?: |$))")


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def paragraph(line: str) -> str:
    """Keeps a line of prose from being read as the start of another kind of block."""
    if number := _NUMBER_START.match(line):
        return f"{number[0]}\\{line[number.end() :]}"
    return "\\" + line if _BLOCK_START.match(line) else line


def mark(text: str, marks: str) -> str:
    body = text.replace(marks[0], "").replace(marks[1], "")
    if not body.strip():
        return body
    return _spaced_as(body, marks[0] + body.strip() + marks[1])


def _spaced_as(text: str, written: str) -> str:
    """`written`, with a space at each end where `text` has one."""
    return (" " if text[0].isspace() else "") + written + (" " if text[-1].isspace() else "")


def finish(text: str) -> str:
    if not _MARKS.search(text):
        return text
    for marks in (STRONG, EMPHASIS, CODE):
        text = text.replace(marks[::-1], "")
    text = re.sub("\x05([^\x05\x06]*)\x06", lambda match: code(match[1]), text)
    text = re.sub("\x03([^\x03\x04]*)\x04", lambda match: _delimit(match, "*"), text)
    text = re.sub("\x01([^\x01\x02]*)\x02", lambda match: _delimit(match, "**"), text)
    return _MARKS.sub("", text)


def _delimit(match: re.Match[str], stars: str) -> str:
    body = match[1].strip()
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    if not any(character.isalnum() for character in body):
        return match[1]
    if (before.isalnum() and _is_sign(body[0])) or (after.isalnum() and _is_sign(body[-1])):
        return match[1]
    return match[1].replace(body, stars + body + stars, 1)


def _is_sign(character: str) -> bool:
    return unicodedata.category(character)[0] in "PSC"


def ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in `text`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    pad = " " if "`" in (text[:1], text[-1:]) else ""
    return f"{ticks(text, 1)}{pad}{text}{pad}{ticks(text, 1)}" if text.strip() else text


def bold(text: str) -> str:
    text = PLACEHOLDER.sub("", text).strip()
    if re.fullmatch(r"`[^`]*`", text):
        return text
    text = re.sub(r"(`[^`]*`|\\.)|\*\*", lambda match: match[1] or "", text).strip()
    return f"**{text}**" if text else ""


def link(text: str, url: str) -> str:
    if not url or not text.strip():
        return text
    body = text.strip()
    if body.count("[") != body.count("]"):
        body = re.sub(r"(\x05[^\x05\x06]*\x06|`[^`]*`|\\.)|[\[\]]", lambda match: match[1] or "\\" + match[0], body)
    target = re.sub(r"[ ()<>\\|`\n\t]", lambda match: f"%{ord(match[0]):02X}", url)
    return _spaced_as(text, f"[{body}]({target})")


def fence(text: str, language: str = "") -> str:
    if PLACEHOLDER.search(text):
        return f"{fence(PLACEHOLDER.sub('', text), language)}\n\n{MISSING_CODE}".lstrip()
    text = text.rstrip()
    text = text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]
    language = language if re.fullmatch(r"[\w+#.-]+", language) else ""
    return f"{ticks(text, 3)}{language}\n{text}\n{ticks(text, 3)}" if text else ""


def quotation(blocks: Sequence[str]) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in "\n\n".join(blocks).split("\n")) if blocks else ""


def listing(items: Sequence[tuple[str, Sequence[str]]]) -> str:
    """A list, from each item's marker and blocks."""
    written = []
    for marker, blocks in items:
        if blocks:
            text = blocks[0] + "".join(("\n" if b[:2] in ("- ", "* ", "+ ") else "\n\n") + b for b in blocks[1:])
            written.append(f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), text))
    return ("\n\n" if any("\n\n" in item for item in written) else "\n").join(written)


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header."""
    if not any(any(row) for row in rows):
        return ""
    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    lines = [header, ["---"] * width, *(row for row in rows[1:] if any(row))]
    return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in line) + " |" for line in lines)
