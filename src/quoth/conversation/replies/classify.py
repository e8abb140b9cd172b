"""The reply gate: can the conversation go on from this reply? It decides nothing else."""

import asyncio
import json
from typing import Self

from pydantic import BaseModel, model_validator

from quoth.conversation.replies.local import shipped_classifier
from quoth.conversation.replies.verdict import Quality, ReplyStatus, ReplyVerdict
from quoth.core.prompts import Prompts, as_data
from quoth.core.request import MESSAGE_CHARS
from quoth.models.chat import ChatProvider, Message, ModelError, Request, ask_json
from quoth.models.encoders import LoadedEmbedder
from quoth.understand.screen import redact

REASON_CHARS = 200


class ReplyJudgement(BaseModel):
    reason: str
    status: ReplyStatus
    quality: Quality
    on_topic: bool
    new_request: bool = False

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.status == "answered" and self.quality in ("unclear", "non_answer", "off_topic"):
            raise ValueError(f"a reply can't be both answered and {self.quality}")
        return self


async def judge(
    question: str, reply: str, topic: str, model: ChatProvider | None, prompts: Prompts, embedder: LoadedEmbedder | None
) -> ReplyVerdict:
    """The chat model's verdict, or failing that the local classifier's."""
    verdict = await judge_by_model(question, reply, topic, model, prompts) if model else None
    return verdict or await asyncio.to_thread(lambda: shipped_classifier(embedder).judge(question, reply, topic))


async def judge_by_model(
    question: str, reply: str, topic: str, model: ChatProvider, prompts: Prompts
) -> ReplyVerdict | None:
    """The chat model's verdict. None if it fails, or if the reply is empty."""
    if not reply.strip():
        return None
    request = Request(prompts("reply_gate"), [exchange(topic=topic, question=question, reply=reply)])
    try:
        found = await ask_json(model, request, ReplyJudgement)
    except ModelError:
        return None  # It is in the log, and is not the reader's fault.
    reason = " ".join(found.reason.split())[:REASON_CHARS]
    new_request = found.new_request and found.status == "redirect_required"
    return ReplyVerdict(found.status, found.quality, found.on_topic, reason, new_request, "model")


def exchange(**parts: str) -> Message:
    """A message that shows the parts as JSON, so that no part can pass for another."""
    shown = {name: redact(text)[:MESSAGE_CHARS] for name, text in parts.items() if text}
    return Message("user", as_data("conversation", json.dumps(shown, ensure_ascii=False)))
