"""The judge of claims: a chat model points to the spans that back each claim, and code finds them in the passages."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from quoth.checks.spans import SpanFinder
from quoth.core.prompts import Prompts, as_data
from quoth.core.strings import Strings
from quoth.models.chat import Chat, Message, ModelError, Reply, Request, ask_json

log = logging.getLogger(__name__)

MOST_CLAIMS = 50
"""The most that the judge is asked about at once."""
PROBLEM_CHARS = 160
SCHEMA_TOKENS = 400
"""Left free for the schema of the reply."""


class Ruling(BaseModel):
    # The evidence and the objection come before the verdict, so that the model writes them first.
    claim: int
    spans: list[str]
    problem: str = ""
    backed: bool
    standalone: bool = False


class Rulings(BaseModel):
    rulings: list[Ruling]


@dataclass(frozen=True)
class _WholeReplies:
    """A chat model whose reply is an error if it was cut off, even where what came can be read."""

    chat: Chat

    async def reply(self, request: Request) -> Reply:
        if (reply := await self.chat.reply(request)).complete:
            return reply
        log.warning(message := "The judge's reply is empty or cut off. Check model_reply_tokens.")
        raise ModelError(message)


class ClaimJudge:
    """Judges the claims of one turn's drafts. It remembers its rulings, so a rewrite pays only for what is new."""

    def __init__(self, chat: Chat, prompts: Prompts, strings: Strings) -> None:
        self._chat, self._prompts, self._strings = chat.as_judge(), prompts, strings
        self._backed: dict[tuple[str, ...], Sequence[str]] = {}
        """Spans, by the claim that they back and the text that it leans on."""
        self._refused: dict[tuple[tuple[str, ...], frozenset[str]], str] = {}
        """Problems, by the same and the passages. To ask again would give a false claim a second chance."""

    async def faults(self, claims: Sequence[str], passages: Sequence[str], question: str, answer: str) -> list[str]:
        """For each claim of `answer`, why it fails, or "" if it is backed. Raises `ModelError` if the judge fails."""
        finder = await asyncio.to_thread(SpanFinder, passages)
        found = {claim: self._recalled(claim, answer, passages, finder) for claim in claims}
        if new := [claim for claim, fault in found.items() if fault is None]:
            request = self._request(new, passages, question, answer)
            rulings = (await ask_json(_WholeReplies(self._chat), request, Rulings)).rulings
            for number, claim in enumerate(new, 1):
                own = [ruling for ruling in rulings if ruling.claim == number]
                found[claim] = fault = await asyncio.to_thread(self._fault, own, finder)
                key = (claim,) if all(ruling.standalone for ruling in own) else (claim, answer)
                if not fault:
                    self._backed[key] = [span for ruling in own for span in ruling.spans]
                elif not all(ruling.backed for ruling in own):
                    self._refused[key, frozenset(passages)] = fault
        return [found[claim] or "" for claim in claims]

    def _recalled(self, claim: str, answer: str, passages: Sequence[str], finder: SpanFinder) -> str | None:
        """The earlier ruling, if it still holds. One on "It is optional" doesn't once the text around it changes."""
        for key in ((claim,), (claim, answer)):
            if key in self._backed and all(map(finder.has, self._backed[key])):
                return ""
            if fault := self._refused.get((key, frozenset(passages))):
                return fault
        return None

    def _request(self, claims: Sequence[str], passages: Sequence[str], question: str, answer: str) -> Request:
        """The request for rulings. The answer only gives context, and is left out if there is no room for it."""
        given = [as_data(f"passage {number}", text) for number, text in enumerate(passages, 1)]
        given.append(as_data("question", question))
        listed = [as_data(f"claim {number}", text) for number, text in enumerate(claims, 1)]
        full, short = (
            Request(self._prompts("judge"), [Message("user", "\n".join([*given, *context, *listed]))])
            for context in ([as_data("draft", answer)], [])
        )
        return full if self._chat.room(full) >= SCHEMA_TOKENS else short

    def _fault(self, rulings: Sequence[Ruling], finder: SpanFinder) -> str:
        if not rulings:
            return self._strings("writing.not_ruled")
        if refusal := next((ruling for ruling in rulings if not ruling.backed), None):
            return " ".join(refusal.problem.split())[:PROBLEM_CHARS] or self._strings("writing.not_backed")
        spans = [span for ruling in rulings for span in ruling.spans]
        if not all(map(finder.has, spans)):
            return self._strings("writing.span_absent")
        return "" if any(map(finder.is_substantial, spans)) else self._strings("writing.no_span")
