"""Whether text that a model says it copied really stands in a passage."""

import re
import unicodedata
from collections.abc import Sequence

from quoth.markup.statements import Line, prose, read

FEWEST_WORDS = 3
"""A span with fewer backs nothing, unless it is a whole paragraph, table row or line of code."""
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no space between words. Two of their characters count as one."""
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['_.-]+[^\W_{_UNSPACED}]+)*|[^\s*_`|#\[\]]")
_TYPOGRAPHY = str.maketrans("’‘“”‹", "''\"\"<")


class SpanFinder:
    """Finds spans in Markdown passages. Only whitespace and markup may differ, and no word may be cut."""

    def __init__(self, passages: Sequence[str]) -> None:
        self._passages = [form for passage in passages for form in _forms(passage)]
        lines = (line for passage in passages for line in read(passage) if line.place != "heading")
        self._whole = {_tokens(part) for line in lines for part in (_shown(line), *_shown(line).split("\n"))}

    def has(self, span: str) -> bool:
        return any(form in passage for form in _forms(span) for passage in self._passages)

    def is_substantial(self, span: str) -> bool:
        """Whether the span is long enough to state something."""
        spaced, unspaced = re.subn(f"[{_UNSPACED}]", " ", span)
        words = sum(any(map(str.isalnum, word)) for word in spaced.split()) + unspaced // 2
        return words >= FEWEST_WORDS or not self._whole.isdisjoint(_forms(span))


def _forms(markdown: str) -> set[str]:
    """The tokens as they are written, and as they are shown."""
    shown = "\n".join(map(_shown, read(markdown)))
    return {form for form in (_tokens(markdown), _tokens(shown)) if any(map(str.isalnum, form))}


def _shown(line: Line) -> str:
    return line.markdown if line.kind in ("fence", "code_block") else " ".join(map(prose, line.cells))


def _tokens(text: str) -> str:
    """Words and signs between spaces, without the marks of Markdown, or a last stop."""
    plain = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).replace("\\", "")
    return f" {' '.join(_TOKEN.findall(plain)).rstrip(' .,;:。')} "
