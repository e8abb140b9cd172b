"""What the log keeps of a turn. No answer, quote, earlier message, address or live data is among it."""

from collections.abc import Iterable

from quoth.answer import Answer, Outcome, Retrieved, Source
from quoth.index.index import Index
from quoth.store import tables
from quoth.store.journal import TurnRow
from quoth.turn import Ask

CLOSEST_PAGES = 3


def log_entry(turn: str, channel: str, ask: Ask, answer: Answer, index: Index) -> TurnRow:
    # A message that carries `state` replies to a question of ours, and may be anything about the reader.
    private = answer.outcome is Outcome.BLOCKED or bool(ask.state)
    # A source that is no page of the docs is a request for live data, whose address names the reader's records.
    pages = [source for source in answer.sources if index.page_sections(source.page)]
    closest: dict[str, Retrieved] = {}
    for hit in [] if private else answer.retrieved:
        closest.setdefault(hit.page, hit)
    return TurnRow(
        id=turn,
        at=tables.now(),
        channel=channel,
        question=None if private else ask.question.strip(),
        context=[name for name in ("history", "selection", "scope") if getattr(ask, name)],
        outcome=answer.outcome.value,
        reason=answer.reason and str(answer.reason),
        top_score=answer.retrieved[0].score if answer.retrieved else None,
        confidence=float(answer.confidence),
        calibrated=answer.calibrated,
        sources=[] if answer.outcome is Outcome.FETCHED else _places(pages),
        closest=_places(closest.values())[:CLOSEST_PAGES],
        model_calls=answer.model_calls,
        tokens=answer.tokens,
        ms=answer.ms,
        index_version=index.version,
    )


def _places(sections: Iterable[Source | Retrieved]) -> list[dict[str, str]]:
    return [{"page": s.page, "url": s.url, "title": s.title, "heading": s.heading} for s in sections]
