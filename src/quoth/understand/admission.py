"""The first step of a turn: what may go further, and in what form."""

from quoth.core.request import (
    HISTORY_MESSAGES,
    MESSAGE_CHARS,
    PAGE_CHARS,
    QUESTION_CHARS,
    SELECTION_CHARS,
    AskRequest,
    HistoryMessage,
)
from quoth.core.strings import Strings
from quoth.understand.screen import holds_credential, redact
from quoth.understand.turn import Turn, TurnReport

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
    report = TurnReport()
    if len(ask.history) > HISTORY_MESSAGES:
        report.notice(strings("answer.history_cut", count=HISTORY_MESSAGES))
    if clean != recent:
        report.notice(strings("answer.history_redacted"))
    if len(selection) > SELECTION_CHARS:
        report.notice(strings("answer.selection_cut", limit=SELECTION_CHARS))
    history = [HistoryMessage(role=role, content=content[:MESSAGE_CHARS]) for role, content in clean]
    return Turn(
        ask.question.strip(),
        history,
        ask.scope,
        selection[:SELECTION_CHARS],
        ask.state,
        ask.escalate,
        (ask.page or "").strip()[:PAGE_CHARS],
        report=report,
    )
