"""What the log keeps of a turn. No earlier message, address, credential or live data is among it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from quoth.answers.lookup import leans_on_history
from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.core.answer import Answer, Citation, Outcome, Retrieved
from quoth.core.request import AskRequest
from quoth.core.section import Section
from quoth.search.index import Index
from quoth.store import tables
from quoth.store.log_writer import TurnRow
from quoth.understand.masking import masked

CLOSEST_PAGES = 3
REPLY_CHARS = 20_000


def log_entry(
    turn: str, channel: str, ask: AskRequest, answer: Answer, assistant: Assistant, credential: str | None
) -> TurnRow:
    index, settings = assistant.index, assistant.settings
    private, mask = _is_private(ask, answer, settings), partial(masked, settings=settings, credential=credential)
    closest: dict[str, Retrieved] = {}
    for hit in [] if private else answer.retrieved:
        closest.setdefault(hit.page, hit)
    keeps_reply = settings.log.replies and not private and not _may_hold_live_data(ask, answer, settings)
    return TurnRow(
        id=turn,
        at=tables.now(),
        channel=channel,
        question=None if private else mask(ask.question.strip()),
        context=[name for name in ("history", "selection", "scope") if getattr(ask, name)],
        outcome=answer.outcome.value,
        reason=answer.reason and str(answer.reason),
        top_score=float(answer.retrieved[0].score) if answer.retrieved else None,
        confidence=float(answer.confidence),
        calibrated=answer.calibrated,
        sources=places(filter(None, (_in_docs(source, index) for source in answer.sources))),
        closest=places(closest.values())[:CLOSEST_PAGES],
        model_calls=answer.model_calls,
        tokens=answer.tokens,
        ms=answer.ms,
        index_version=index.version,
        checked=answer.outcome is Outcome.WRITTEN and not answer.partial and all(each.passed for each in answer.checks),
        # A notice may come from a look at the API that ended in the docs.
        reply=shown(replace(answer, notices=[]) if settings.apis else answer, mask) if keeps_reply else None,
    )


def unshown(entry: TurnRow) -> TurnRow:
    """The entry of a turn whose reader is shown a quote or nothing."""
    if entry.outcome in (Outcome.POINTED, Outcome.DECLINED):
        return replace(entry, outcome=tables.SILENT, sources=[], reply=None)
    return entry if entry.outcome == Outcome.QUOTED else replace(entry, reply=None)


def shown(answer: Answer, mask: Callable[[str], str] = str) -> dict[str, Any]:
    """The words that an answer puts before its reader, and its checks."""
    text = mask(answer.text)
    return {
        "text": f"{text[:REPLY_CHARS]}…" if len(text) > REPLY_CHARS else text,
        **{name: list(map(mask, getattr(answer, name))) for name in ("choices", "suggestions", "notices")},
        "checks": [asdict(check) | {"findings": list(map(mask, check.findings))} for check in answer.checks],
    }


def is_follow_up(turn: Mapping[str, Any]) -> bool:
    """Whether a logged question was searched for together with something that the log doesn't keep."""
    return "selection" in turn["context"] or ("history" in turn["context"] and leans_on_history(turn["question"]))


def _is_for_docs(answer: Answer) -> bool:
    return bool(answer.retrieved) and answer.outcome is not Outcome.FETCHED


def _is_private(ask: AskRequest, answer: Answer, settings: Settings) -> bool:
    """Whether to log no text: a blocked message, a reply to our question, or a follow-up that may hold API data."""
    is_reply = ask.state and (settings.apis or not _is_for_docs(answer))
    follows_live_data = settings.apis and not _is_for_docs(answer) and (ask.history or ask.selection)
    return bool(answer.outcome is Outcome.BLOCKED or is_reply or follows_live_data)


def _may_hold_live_data(ask: AskRequest, answer: Answer, settings: Settings) -> bool:
    """Whether a reply may come from an API, or from a model that read a conversation with an API's data in it."""
    if not settings.apis:
        return False
    if _is_for_docs(answer):
        return bool(answer.model_calls and (ask.history or ask.selection))
    is_fixed = (answer.outcome, answer.reason) in ((Outcome.ASKED, "guide"), (Outcome.DECLINED, "not_covered"))
    return bool(answer.model_calls) or not is_fixed


def _in_docs(source: Citation, index: Index) -> Section | None:
    """The section in the index's own words. A live source is headed by its request, which names the reader's data."""
    number = index.find(f"{source.page}#{source.url.partition('#')[2]}")
    return None if number is None else index.section(number)


def places(sections: Iterable[Section | Retrieved | Citation]) -> list[dict[str, str]]:
    return [
        {"page": s.page, "url": s.url, "title": s.title, "heading": s.heading}
        | ({"above": s.above} if not isinstance(s, Retrieved) and s.above else {})
        for s in sections
    ]
