"""The link that stands in a section's text where the page has an example that could not be included."""

import re

from quoth.markup.html import escape

# Readers leave these noncharacters, each as a block of its own, until the section's address is known.
MISSING_CODE, MISSING_TEXT = "\ufdd0", "\ufdd1"
PLACEHOLDER = re.compile(f"[{MISSING_CODE}{MISSING_TEXT}]")

# The docs' own links lose their titles when they are read, so the title tells a mark from them in any wording.
_TITLE = ' "…")'
_LABEL = r"\[(?:[^\[\]\\\n]|\\.){0,999}\]"
_MARK = re.compile(rf'{_LABEL}(\([^()\s]* "…"\))')
_MARK_AND_GAP = re.compile(rf"(?=[\n\[])(?:\A{_MARK.pattern}\n\n|(?:\n[ >]*){{0,2}}{_MARK.pattern})")
_ALONE = re.compile(rf"[ >]*{_MARK.pattern}")


def mark(label: str, url: str) -> str:
    target = re.sub(r"[()<>\\\s]", lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), url)
    return f"[{escape(label)}]({target or '#'}{_TITLE}"


def is_mark(block: str) -> bool:
    return block.endswith(_TITLE) and bool(_ALONE.fullmatch(block))


def mark_spans(text: str) -> list[tuple[int, int]]:
    """Where the marks are, each with the blank line that sets it apart."""
    return [match.span() for match in _MARK_AND_GAP.finditer(text)] if _TITLE in text else []


def without_marks(text: str) -> str:
    """The docs' own words."""
    return _MARK_AND_GAP.sub("", text) if _TITLE in text else text


def reworded(text: str, label: str) -> str:
    return _MARK.sub(lambda match: f"[{escape(label)}]{match[1]}", text) if _TITLE in text else text
