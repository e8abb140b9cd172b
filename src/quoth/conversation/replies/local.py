"""The reply gate without a chat model. `python -m training.fit_replies` writes its weights, data/replies.npz."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import cast

import numpy as np

from quoth.config.search import EncoderSettings
from quoth.conversation.replies import features
from quoth.conversation.replies.network import HEADS, ReplyNetwork
from quoth.conversation.replies.verdict import Quality, ReplyStatus, ReplyVerdict
from quoth.core.resources import DATA
from quoth.language.detection import is_english
from quoth.models.encoders import LoadedEmbedder
from quoth.models.messages import ends

EMBEDDER = EncoderSettings().embedder
"""The one embedder that the network was fitted with."""
EDGE = 300
KINDS: Mapping[str, tuple[ReplyStatus, Quality, str]] = {
    "answer": ("answered", "good_faith", "It answers the question."),
    "unclear": ("clarification_required", "unclear", "Its meaning is unclear."),
    "explain": ("clarification_required", "good_faith", "It asks what the question means."),
    "boundary": ("boundary_set", "good_faith", "It declines, or asks for another approach."),
    "evasive": ("redirect_required", "non_answer", "It holds no answer."),
    "tangent": ("redirect_required", "off_topic", "It is about something else."),
    "request": ("redirect_required", "off_topic", "It is a new request."),
}


@dataclass(frozen=True)
class ReplyThresholds:
    """The least chances that count. They are measured on questions that were left out of the fit."""

    answer: float
    """Well under a half: to turn a real answer away is the worse mistake."""
    fits: float
    polarity: float

    def kind(self, chances: Mapping[str, float]) -> str:
        """An answer if it may well be one, or else the likeliest kind of the likeliest other status."""
        if chances["answer"] >= self.answer:
            return "answer" if chances["fits"] >= self.fits else "tangent"
        others = [kind for kind in KINDS if kind != "answer"]

        def of_status(kind: str) -> float:
            return sum(chances[other] for other in others if KINDS[other][0] == KINDS[kind][0])

        return max(others, key=lambda kind: (of_status(kind), chances[kind]))

    def yes_or_no(self, chances: Mapping[str, float]) -> str | None:
        return next((name for name in ("yes", "no") if chances[name] >= self.polarity), None)


@dataclass(frozen=True)
class ReplyClassifier:
    """Judges a reply by its words, its meaning, and how it fits the question."""

    network: ReplyNetwork
    thresholds: ReplyThresholds
    embed: features.Embed | None

    def judge(self, question: str, reply: str, topic: str) -> ReplyVerdict:
        if not reply.strip():
            return ReplyVerdict("redirect_required", "non_answer", False, "It is empty.")
        if not (chances := self._chances(question, reply, topic)):
            return _judge_foreign(reply)
        kind = self.thresholds.kind(chances)
        status, quality, reason = KINDS[kind]
        tone = max(HEADS["tone"], key=chances.__getitem__)
        if tone != "plain" and (tone != "partial" or status == "answered"):
            quality = cast(Quality, tone)
        return ReplyVerdict(status, quality, kind not in ("tangent", "request"), reason, kind == "request")

    def yes_or_no(self, question: str, reply: str, topic: str) -> str | None:
        """What an answer comes to, "yes" or "no". None if it is neither, or in doubt."""
        chances = self._chances(question, reply, topic)
        return self.thresholds.yes_or_no(chances) if chances else None

    def _chances(self, question: str, reply: str, topic: str) -> dict[str, float] | None:
        """None for another language, which the network can't read."""
        question, reply, topic = (ends(text, EDGE) for text in (question, reply, topic))
        if any(map(str.isalpha, reply)) and not (is_english(reply) and is_english(question)):
            return None
        return self.network.chances(features.read(question, reply, topic, self.embed))


def _judge_foreign(reply: str) -> ReplyVerdict:
    """The verdict on a reply in another language. A statement is taken at its word."""
    if not reply.rstrip().endswith(("?", "？", "؟")):
        return ReplyVerdict("answered", "good_faith", True, "It is not in English, and is taken as an answer.")
    if len(reply.split()) <= 3 and len(reply) <= 24:
        return ReplyVerdict("clarification_required", "unclear", True, "It is a short question, not in English.")
    return ReplyVerdict("redirect_required", "off_topic", False, "It is a question, not in English.", new_request=True)


@cache
def shipped_classifier(embedder: LoadedEmbedder | None) -> ReplyClassifier:
    """The fitted classifier. `embedder` is the one that EMBEDDER names, or None to go by words alone."""
    profile = "vectors" if embedder else "words"
    with np.load(DATA / "replies.npz") as stored:
        names = [f"{profile}.{field.name}" for field in fields(ReplyNetwork)]
        network = ReplyNetwork(*(stored[name] * stored[f"{name}.step"] for name in names))
        thresholds = ReplyThresholds(*stored[f"{profile}.thresholds"].tolist())
    return ReplyClassifier(network, thresholds, embedder.embed if embedder else None)
