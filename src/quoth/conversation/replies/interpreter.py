"""A reply to one of Quoth's questions, read as a move. Whoever asked decides what follows from it."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from quoth.config import Settings
from quoth.conversation.replies.classify import judge
from quoth.conversation.replies.local import EMBEDDER, shipped_classifier
from quoth.conversation.replies.responses import Responses
from quoth.conversation.replies.values import ReplyParser, key
from quoth.conversation.replies.verdict import ReplyVerdict
from quoth.core.pending import Pending
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.search.searcher import Searcher
from quoth.understand.screen import social_kind
from quoth.understand.turn import Turn


@dataclass(frozen=True)
class Interpretation:
    move: Literal["answer", "skip", "cancel", "back", "change", "aside", "again"]
    """An aside is a message of its own, to be answered as if nothing had been asked."""
    value: str = ""
    """Of an answer: the choice, or the number, or all of the reply."""
    words: str = ""
    """Of an answer: how the reader put it."""
    say: str = ""
    """Quoth's response to a reply that was no answer, or how it has read one that was indirect."""
    reason: str | None = None
    keepable: bool = False
    """The reply was turned away, but the reader may insist on it: the gate can be wrong."""


class ReplyInterpreter:
    """Reads replies. It uses the embedder if the index is searched with the one that the classifier knows."""

    def __init__(self, settings: Settings, prompts: Prompts, strings: Strings, searcher: Searcher | None) -> None:
        self._settings, self._prompts, self._strings = settings, prompts, strings
        self.parser = ReplyParser(strings)
        self._embedder = None
        if searcher and searcher.semantic and searcher.index.manifest.models["embedder"].name == EMBEDDER:
            self._embedder = searcher.semantic.embedder if settings.vectors else None

    async def interpret(self, turn: Turn, pending: Pending, last: str) -> Interpretation:
        """The move that the turn's message makes. `last` is the reader's previous try, which they may insist on."""
        reply = turn.question
        if last and key(reply) == key(self._strings("reply.keep")):
            return Interpretation("answer", last, last)
        if plain := self._plain(reply, pending):
            return plain
        model = turn.chat if self._settings.replies.use_model else None
        verdict = await judge(pending.question, reply, pending.topic, model, self._prompts, self._embedder)
        responses = Responses(model, self._prompts, self._strings, self._settings.replies.locale)
        if verdict.status == "boundary_set":
            return Interpretation("skip", say=await responses.boundary(), reason=verdict.status)
        if self._is_new(reply, pending, verdict):
            return Interpretation("aside")
        if (value := self._value(reply, pending, verdict)) is not None:
            return Interpretation("answer", value, reply)
        if (
            pending.expects == "yes_no"
            and verdict.status == "answered"
            and (meant := await self._meant(reply, pending))
        ):
            choice = pending.choices[("yes", "no").index(meant)]
            return Interpretation("answer", choice, reply, say=self._strings(f"reply.taken_as_{meant}"))
        free = pending.is_free_text
        if verdict.status == "redirect_required":
            return Interpretation("again", say=await responses.redirect(pending), reason=verdict.status, keepable=free)
        explain = verdict.status == "clarification_required" and verdict.quality == "good_faith"
        say = await responses.clarify(pending, reply, explain=explain)
        return Interpretation("again", say=say, reason="clarification_required", keepable=free and not explain)

    async def _meant(self, reply: str, pending: Pending) -> str | None:
        """Whether an indirect answer comes to "yes" or "no", if the local classifier is sure."""
        return await asyncio.to_thread(
            lambda: shipped_classifier(self._embedder).yes_or_no(pending.question, reply, pending.topic)
        )

    def _plain(self, reply: str, pending: Pending) -> Interpretation | None:
        """The move of a reply that needs no judging. A choice called "Not sure" is a choice before it is a command."""
        says, social = self.parser.says, social_kind(reply)
        if key(reply) not in map(key, pending.choices):
            if says(reply, "cancel") or social == "farewell":
                return Interpretation("cancel")
            if pending.kind == "guide" and says(reply, "back"):
                return Interpretation("back")
            if pending.kind == "guide" and says(reply, "change"):
                return Interpretation("change")
            if says(reply, "unknown"):
                return Interpretation("skip", say=self._strings("reply.no_matter"), reason="unknown")
            if says(reply, "skip"):
                return Interpretation("skip", reason="skipped")
            if says(reply, "decline") and pending.expects != "yes_no":
                return Interpretation("skip", say=self._strings("reply.boundary"), reason="boundary_set")
            if social and pending.expects != "yes_no":
                return None if pending.kind == "guide" else Interpretation("aside")
        value = self.parser.bare_value(reply, pending)
        return None if value is None else Interpretation("answer", value, value if pending.choices else reply)

    def _is_new(self, reply: str, pending: Pending, verdict: ReplyVerdict) -> bool:
        strays = verdict.judged_by == "local" and not verdict.on_topic
        return verdict.new_request or (strays and reply.endswith("?"))

    def _value(self, reply: str, pending: Pending, verdict: ReplyVerdict) -> str | None:
        """The value that the reply gives. A named choice or an address outweighs the local classifier's doubt."""
        telling = pending.choices or pending.expects in ("email", "date")
        overrules = telling and verdict.judged_by == "local" and "?" not in reply
        return self.parser.value_in(reply, pending) if verdict.status == "answered" or overrules else None
