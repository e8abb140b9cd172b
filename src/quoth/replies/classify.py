"""The reply gate: can the conversation go on from this reply? It decides nothing else."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from pydantic import BaseModel, model_validator

from quoth.config import Settings, load_settings
from quoth.gate.screen import redact
from quoth.llm import Message, Model, ModelError, Request, ask_json, connect
from quoth.prompts import Prompts, as_data
from quoth.replies.local import judge_locally
from quoth.replies.verdict import Quality, ReplyStatus, ReplyVerdict
from quoth.turn import MESSAGE_CHARS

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


def classify_reply(question: str, reply: str, topic: str = "") -> ReplyVerdict:
    """Judges `reply` against the question that was asked, with the chat model if the settings name one."""
    settings = load_settings()
    if not (chat := connect(settings) if settings.replies.use_model else None):
        return judge_locally(question, reply, topic, settings)
    judging = judge(question, reply, topic, chat, Prompts(settings.writing.prompts_dir), settings)
    # In a thread of its own, so that it also works where a loop is running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, judging).result()


async def judge(
    question: str, reply: str, topic: str, model: Model | None, prompts: Prompts, settings: Settings
) -> ReplyVerdict:
    if model and reply.strip():
        request = Request(prompts("reply_gate"), [exchange(topic=topic, question=question, reply=reply)])
        try:
            found = await ask_json(model, request, ReplyJudgement)
        except ModelError:
            pass  # It is in the log, and is not the reader's fault.
        else:
            reason = " ".join(found.reason.split())[:REASON_CHARS]
            new_request = found.new_request and found.status == "redirect_required"
            return ReplyVerdict(found.status, found.quality, found.on_topic, reason, new_request, "model")
    return await asyncio.to_thread(judge_locally, question, reply, topic, settings)


def exchange(**parts: str) -> Message:
    """As JSON, so that no part can pass for another."""
    shown = {name: redact(text)[:MESSAGE_CHARS] for name, text in parts.items() if text}
    return Message("user", as_data("conversation", json.dumps(shown, ensure_ascii=False)))
