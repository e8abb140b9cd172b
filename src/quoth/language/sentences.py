"""Where sentences end."""

import re
from collections.abc import Iterator

_SENTENCE_END = re.compile(r"`[^`\n]*`|\[[^\[\]]*\]\([^()\s]*\)|([.!?][\"'”’)*_]{0,3}\s+(?![a-z\s])|[。！？]\s*)")
_ABBREVIATION = re.compile(r"(?:\b(?:e\\?\.g|i\\?\.e|vs|approx|cf|etc|Mr|Mrs|Ms|Dr|No|St|[A-Z])|^\s*\d{1,3})\\?$")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. It never cuts inside inline code or a link."""
    start = 0
    for match in _SENTENCE_END.finditer(text):
        if match[1] and not _ABBREVIATION.search(text[max(start, match.start() - 8) : match.start()]):
            yield start, match.start() + len(match[1].rstrip())
            start = match.end()
    if text[start:].strip():
        yield start, len(text.rstrip())


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
