"""The first step of a turn: what may go further, and in what form."""

from quoth.core.strings import Strings
from quoth.core.turn import (
    HISTORY_MESSAGES,
    MESSAGE_CHARS,
    QUESTION_CHARS,
    SELECTION_CHARS,
    AskRequest,
    HistoryMessage,
    Turn,
)
from quoth.understand.screen import holds_credential, redact

OVERLAP = 4000
"""Text is screened this far past where it is cut, so that no half of a credential gets through."""


def why_blocked(ask: AskRequest) -> str | None:
    if len(ask.question) > QUESTION_CHARS:
        return "too_long"
    pasted = (ask.question, (ask.selection or "")[: SELECTION_CHARS + OVERLAP], " ".join(ask.scope)[:MESSAGE_CHARS])
    return "credential" if any(map(holds_credential, pasted)) else None


def admit(ask: AskRequest, strings: Strings) -> Turn:
    recent = [(message.role, message.content[: MESSAGE_CHARS + OVERLAP]) for message in ask.history[-HISTORY_MESSAGES:]]
    clean = [(role, redact(content)) for role, content in recent]
    selection = (ask.selection or "").strip()
    notices = []
    if len(ask.history) > HISTORY_MESSAGES:
        notices.append(strings("answer.history_cut", count=HISTORY_MESSAGES))
    if clean != recent:
        notices.append(strings("answer.history_redacted"))
    if len(selection) > SELECTION_CHARS:
        notices.append(strings("answer.selection_cut", limit=SELECTION_CHARS))
    history = [HistoryMessage(role=role, content=content[:MESSAGE_CHARS]) for role, content in clean]
    return Turn(ask.question.strip(), history, ask.scope, selection[:SELECTION_CHARS], ask.state, notices=notices)
