"""What the log keeps of a turn. No answer, quote, earlier message, address, credential or live data is among it."""

import os
import re
from collections.abc import Iterable
from ipaddress import ip_address

from quoth.answer import Answer, Outcome, Retrieved, Source
from quoth.config import Settings
from quoth.gate.screen import redact
from quoth.index.index import Index
from quoth.section import Section
from quoth.store import tables
from quoth.store.journal import TurnRow
from quoth.turn import Ask

CLOSEST_PAGES = 3
SHORTEST_SECRET = 6
_IPV4 = r"\d{1,3}(?:\.\d{1,3}){3}"
_ADDRESS = re.compile(
    rf"(?<!\w)(?:[0-9a-f]{{1,4}}|(?=::))(?::[0-9a-f]{{0,4}}){{1,6}}(?::{_IPV4}|:[0-9a-f]{{1,4}}|:)(?!\w)"
    rf"|(?<![\w.]){_IPV4}(?!\.?\d)",
    re.IGNORECASE | re.ASCII,
)


def log_entry(turn: str, channel: str, ask: Ask, answer: Answer, index: Index, secrets: Iterable[str]) -> TurnRow:
    # A reply to a question of ours, or a follow-up on live data, may repeat what the API said.
    live = answer.outcome is Outcome.FETCHED
    private = answer.outcome is Outcome.BLOCKED or bool(ask.state) or (live and bool(ask.history or ask.selection))
    closest: dict[str, Retrieved] = {}
    for hit in [] if private else answer.retrieved:
        closest.setdefault(hit.page, hit)
    return TurnRow(
        id=turn,
        at=tables.now(),
        channel=channel,
        question=None if private else cleaned(ask.question, secrets),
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


def own_secrets(settings: Settings) -> list[str]:
    """The screen knows a credential by its look. These are known for what they are."""
    keys = (settings.model_key, settings.model_fallback_key, settings.server.admin_token, *settings.server.tokens)
    lent = [os.environ.get(api.credential_env, "") for api in settings.apis]
    return [*(key.get_secret_value() for key in keys if key), *lent]


def cleaned(text: str, secrets: Iterable[str]) -> str:
    # A credential may come with its scheme, as in `Bearer TOKEN`.
    for secret in (secret.split()[-1] for secret in secrets if secret.strip()):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "[credential]")
    return _ADDRESS.sub(_masked, redact(text.strip()))


def _masked(match: re.Match[str]) -> str:
    """127.0.0.1 and 0.0.0.0 are nobody's, and docs are full of them."""
    try:
        address = ip_address(match[0])
    except ValueError:
        return match[0]
    return match[0] if address.is_loopback or address.is_unspecified else "[address]"


def _in_docs(source: Source, index: Index) -> Section | None:
    """The section in the index's own words. A live source is headed by its request, which names the reader's data."""
    number = index.find(f"{source.page}#{source.url.partition('#')[2]}")
    return None if number is None else index.section(number)


def _places(sections: Iterable[Section | Retrieved]) -> list[dict[str, str]]:
    return [{"page": s.page, "url": s.url, "title": s.title, "heading": s.heading} for s in sections]
