"""Paragraphs in Discord's own Markdown, with their text escaped so that it stays text."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from quoth.channels.cutting import utf16_length
from quoth.channels.paragraphs import Paragraph, Span

MESSAGE_CHARS = 2000
MARKS = (("bold", "**"), ("italic", "*"), ("strike", "~~"))

# Discord makes a link of a bare address, and would take a backslash for a part of it.
_SPECIAL = re.compile(r"(https?://[\w./:?#=&%+-]+)|[\\*_~`|<>\[\]@]|(?:^|(?<=\n)) *[#-]")
_TICK_PAIR = re.compile("`(?=`)")


def fits(paragraphs: Sequence[Paragraph]) -> bool:
    return utf16_length(content(paragraphs)) <= MESSAGE_CHARS


def content(paragraphs: Sequence[Paragraph]) -> str:
    runs = [(quoted, _joined(list(run))) for quoted, run in groupby(paragraphs, attrgetter("quoted"))]
    return "\n\n".join(re.sub("(?m)^", "> ", text) if quoted else text for quoted, text in runs)


def _joined(paragraphs: Sequence[Paragraph]) -> str:
    rest = (before.gap_before(paragraph) + _paragraph(paragraph) for before, paragraph in pairwise(paragraphs))
    return _paragraph(paragraphs[0]) + "".join(rest)


def _paragraph(paragraph: Paragraph) -> str:
    if paragraph.language is None:
        return _styled(paragraph.spans, MARKS)
    language = paragraph.language if re.fullmatch(r"[\w+-]{1,20}", paragraph.language) else ""
    # Discord has no longer fence, so three backticks inside are parted by a character of no width.
    return "```{}\n{}\n```".format(language, re.sub("`(?=``)", "`\u200b", paragraph.text))


def _styled(spans: Sequence[Span], marks: Sequence[tuple[str, str]]) -> str:
    """Marks each run of a style once, since marks that touch are misread."""
    if not marks:
        return "".join(_link(url, list(run)) for url, run in groupby(spans, attrgetter("url")))
    (style, mark), *inner = marks
    runs = ((is_set, _styled(list(run), inner)) for is_set, run in groupby(spans, attrgetter(style)))
    return "".join(_between(mark, text) if is_set else text for is_set, text in runs)


def _between(mark: str, text: str) -> str:
    return text.replace(words, f"{mark}{words}{mark}", 1) if (words := text.strip()) else text


def _link(url: str, spans: Sequence[Span]) -> str:
    label = "".join(map(_literal, spans))
    if not url:
        return label
    address = url.replace("(", "%28").replace(")", "%29")
    # Discord shows no link whose label is itself an address.
    if "://" in label:
        return f"<{address}>" if "".join(span.text for span in spans) == url else f"{label} (<{address}>)"
    return f"[{label}](<{address}>)"


def _literal(span: Span) -> str:
    if not span.code:
        return _SPECIAL.sub(lambda match: match[1] or f"{match[0][:-1]}\\{match[0][-1]}", span.text)
    return "`` {} ``".format(_TICK_PAIR.sub("`\u200b", span.text)) if "`" in span.text else f"`{span.text}`"
