"""Slack's side of the text: messages as Block Kit, and its markup as plain words.

Answers are rich text, in which a mention is an element of its own kind and text is never parsed. So none can ping.
"""

import json
import re
from collections.abc import Sequence
from html import escape
from itertools import groupby, pairwise
from typing import Any

from quoth.channels.cutting import utf16_length
from quoth.channels.messages import Button, Outgoing
from quoth.channels.paragraphs import Paragraph, Span

TEXT_CHARS = 3000
BLOCKS_CHARS = 9000
"""Slack documents no limit on all of a message's blocks, but has been seen to refuse about 12,000 characters."""
PREVIEW_CHARS = 300
STYLES = ("bold", "italic", "strike", "code")

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def fits(paragraphs: Sequence[Paragraph]) -> bool:
    length = sum(utf16_length(paragraph.text) + 2 for paragraph in paragraphs)
    return length <= TEXT_CHARS and len(json.dumps(_rich_text(paragraphs), ensure_ascii=False)) <= BLOCKS_CHARS


def arguments(message: Outgoing) -> dict[str, Any]:
    """What chat.postMessage and chat.postEphemeral take to show the message."""
    rows = [_actions(buttons) for buttons in (message.choices, message.thumbs) if buttons]
    preview = " ".join(paragraph.text for paragraph in message.paragraphs)[:PREVIEW_CHARS]
    return {
        "blocks": [_rich_text(message.paragraphs), *rows],
        # Notifications show this, and Slack does parse it.
        "text": escape(preview, quote=False).replace("@", "@\u200b"),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def mentioned(text: str) -> set[str]:
    """The people and user groups that a message mentions."""
    targets = (match[1] for match in _MARKUP.finditer(text))
    return {target[1:] for target in targets if target.startswith(("@", "!subteam"))}


def as_typed(text: str) -> str:
    """A message as its author typed it, less its mentions. A credential in a link is then seen for what it is."""

    def words(match: re.Match[str]) -> str:
        target, label = match[1], match[2] or ""
        if target.startswith(("@", "!")):
            return ""
        if target.startswith("#"):
            return label and f"#{label}"
        return label if label and target.partition(":")[2].removeprefix("//") == label else f"{label} {target}".strip()

    return _MARKUP.sub(words, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _rich_text(paragraphs: Sequence[Paragraph]) -> dict[str, Any]:
    elements: list[dict[str, Any]] = []
    for (is_code, quoted), run in groupby(paragraphs, lambda each: (each.language is not None, each.quoted)):
        if is_code:
            preformatted = {"type": "rich_text_preformatted", "border": int(quoted)}
            elements += [preformatted | {"elements": [_element(Span(each.text))]} for each in run]
        else:
            kind = "rich_text_quote" if quoted else "rich_text_section"
            elements.append({"type": kind, "elements": [_element(span) for span in _joined(list(run))]})
    return {"type": "rich_text", "elements": elements}


def _joined(paragraphs: Sequence[Paragraph]) -> list[Span]:
    spans = list(paragraphs[0].spans)
    for before, paragraph in pairwise(paragraphs):
        spans += [Span(before.gap_before(paragraph)), *paragraph.spans]
    return spans


def _element(span: Span) -> dict[str, Any]:
    element = {"type": "link", "url": span.url, "text": span.text} if span.url else {"type": "text", "text": span.text}
    style = {name: True for name in STYLES if getattr(span, name)}
    return {**element, "style": style} if style else element


def _actions(buttons: Sequence[Button]) -> dict[str, Any]:
    elements = [
        {"type": "button", "action_id": button.id, "text": {"type": "plain_text", "text": button.label}}
        for button in buttons
    ]
    return {"type": "actions", "elements": elements}
