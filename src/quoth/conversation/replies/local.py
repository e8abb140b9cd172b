"""The reply gate without a chat model.

Linear models read what form the reply has and, if it is a statement, whether it bears on the question.
`python -m training.fit_replies` writes data/replies.json.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any, Self

from quoth.config import Settings
from quoth.conversation.replies import features
from quoth.conversation.replies.similarity import embedder_at_hand
from quoth.conversation.replies.verdict import Quality, ReplyStatus, ReplyVerdict
from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.models.encoders import LoadedEmbedder
from quoth.models.linear import LinearClassifier
from quoth.understand.intent import word_classes

FORMS = ("statement", "unclear", "explain", "boundary", "evasive", "request")
TONES: tuple[Quality, ...] = ("hostile", "playful_evasive", "symbolic", "partial")
KINDS: Mapping[str, tuple[ReplyStatus, Quality, str]] = {
    "answer": ("answered", "good_faith", "It answers the question."),
    "unclear": ("clarification_required", "unclear", "Its meaning is unclear."),
    "explain": ("clarification_required", "good_faith", "It asks what the question means."),
    "boundary": ("boundary_set", "good_faith", "It declines, or asks for another approach."),
    "evasive": ("redirect_required", "non_answer", "It holds no answer."),
    "tangent": ("redirect_required", "off_topic", "It is about something else."),
    "request": ("redirect_required", "off_topic", "It is a new request."),
}
DOUBT = 0.35
"""If no status has this chance, the reader is asked to clarify."""


@dataclass(frozen=True)
class ReplyClassifier:
    classes: Mapping[str, str]
    heads: Sequence[Mapping[str, LinearClassifier]]
    """Those that read words alone, then any that read embeddings too. Their mean judges a form better than either."""
    benefit: float
    """How many times an answer's chance counts: to turn a real answer away is the worse mistake."""
    embed: features.Embed | None

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any], embed: features.Embed | None) -> Self:
        profiles = [stored["words"], stored["vectors"]] if embed else [stored["words"]]
        heads = [{name: LinearClassifier.from_dict(head) for name, head in each["heads"].items()} for each in profiles]
        return cls(word_classes(stored["classes"]), heads, profiles[-1]["benefit"], embed)

    def judge(self, question: str, reply: str, topic: str) -> ReplyVerdict:
        question, reply, topic = map(features.ends, (question, reply, topic))
        if not reply.strip():
            return ReplyVerdict("redirect_required", "non_answer", False, "It is empty.")
        if any(map(str.isalpha, reply)) and not (is_english(reply) and is_english(question)):
            return _unread(reply)
        found = features.read(question, reply, topic, self.classes, self.embed)
        chances = {name: self._chance(name, found) for name in FORMS}
        fits = self.heads[-1]["fits"].probability(found.fit)
        statement = chances.pop("statement")
        kind = likeliest(chances | {"answer": statement * fits * self.benefit, "tangent": statement * (1 - fits)})
        status, quality, reason = KINDS[kind]
        tone = max(TONES, key=lambda name: self._chance(name, found))
        if self._chance(tone, found) >= 0.5 and (tone != "partial" or status == "answered"):
            quality = tone
        return ReplyVerdict(status, quality, kind not in ("tangent", "request"), reason, kind == "request")

    def _chance(self, name: str, found: features.Features) -> float:
        return fmean(heads[name].probability(found.form) for heads in self.heads)


def likeliest(chances: Mapping[str, float]) -> str:
    """The likeliest kind of the likeliest status."""
    totals = {kind: sum(c for other, c in chances.items() if KINDS[other][0] == KINDS[kind][0]) for kind in chances}
    kind = max(chances, key=lambda kind: (totals[kind], chances[kind]))
    return kind if totals[kind] >= DOUBT * sum(chances.values()) else "unclear"


def _unread(reply: str) -> ReplyVerdict:
    """The models know only English, which is not the reader's fault. So a statement is taken at its word."""
    if not reply.rstrip().endswith(("?", "？", "؟")):
        return ReplyVerdict("answered", "good_faith", True, "It is not in English, and is taken as an answer.")
    if len(reply.split()) <= 3 and len(reply) <= 24:
        return ReplyVerdict("clarification_required", "unclear", True, "It is a short question, not in English.")
    return ReplyVerdict("redirect_required", "off_topic", False, "It is a question, not in English.", new_request=True)


@cache
def shipped_classifier(embedder: LoadedEmbedder | None) -> ReplyClassifier:
    return ReplyClassifier.from_dict(load_json("replies.json"), embedder.embed if embedder else None)


def judge_locally(question: str, reply: str, topic: str, settings: Settings) -> ReplyVerdict:
    embedder = embedder_at_hand(settings.models_dir) if settings.vectors else None
    return shipped_classifier(embedder).judge(question, reply, topic)
