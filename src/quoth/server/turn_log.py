"""What the log keeps of a turn. No answer, quote, earlier message, address, credential or live data is among it."""

from collections.abc import Iterable
from dataclasses import replace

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


def log_entry(
    turn: str, channel: str, ask: AskRequest, answer: Answer, assistant: Assistant, credential: str | None
) -> TurnRow:
    index, private = assistant.index, _is_private(ask, answer, assistant.settings)
    closest: dict[str, Retrieved] = {}
    for hit in [] if private else answer.retrieved:
        closest.setdefault(hit.page, hit)
    return TurnRow(
        id=turn,
        at=tables.now(),
        channel=channel,
        question=None if private else masked(ask.question.strip(), assistant.settings, credential),
        context=[name for name in ("history", "selection", "scope") if getattr(ask, name)],
        outcome=answer.outcome.value,
        reason=answer.reason and str(answer.reason),
        top_score=float(answer.retrieved[0].score) if answer.retrieved else None,
        confidence=float(answer.confidence),
        calibrated=answer.calibrated,
        sources=_places(filter(None, (_in_docs(source, index) for source in answer.sources))),
        closest=_places(closest.values())[:CLOSEST_PAGES],
        model_calls=answer.model_calls,
        tokens=answer.tokens,
        ms=answer.ms,
        index_version=index.version,
    )


def unshown(entry: TurnRow) -> TurnRow:
    """The entry of a turn whose reader is shown a quote or nothing."""
    is_unanswered = entry.outcome in (Outcome.POINTED, Outcome.DECLINED)
    return replace(entry, outcome=tables.SILENT, sources=[]) if is_unanswered else entry


def _is_private(ask: AskRequest, answer: Answer, settings: Settings) -> bool:
    """Whether to log no text: a blocked message, a reply to our question, or a follow-up that may hold API data."""
    for_docs = bool(answer.retrieved) and answer.outcome is not Outcome.FETCHED
    is_reply = ask.state and (settings.apis or not for_docs)
    follows_live_data = settings.apis and not for_docs and (ask.history or ask.selection)
    return bool(answer.outcome is Outcome.BLOCKED or is_reply or follows_live_data)


def _in_docs(source: Citation, index: Index) -> Section | None:
    """The section in the index's own words. A live source is headed by its request, which names the reader's data."""
    number = index.find(f"{source.page}#{source.url.partition('#')[2]}")
    return None if number is None else index.section(number)


def _places(sections: Iterable[Section | Retrieved]) -> list[dict[str, str]]:
    return [{"page": s.page, "url": s.url, "title": s.title, "heading": s.heading} for s in sections]
