"""The reply gate without a chat model.

Linear models read what form the reply has and, if it is a statement, whether it bears on the question.
`python -m training.fit_replies` writes data/replies.json.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from quoth.config.search import EncoderSettings
from quoth.conversation.replies import features
from quoth.conversation.replies.verdict import Quality, ReplyStatus, ReplyVerdict
from quoth.core.resources import load_json
from quoth.language.detection import is_english
from quoth.models.encoders import LoadedEmbedder
from quoth.models.messages import MessageClassifier, ends

EMBEDDER = EncoderSettings().embedder
"""The one embedder that the models were fitted with."""
EDGE = 300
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
    """Judges a reply by its form, and by how it fits the question."""

    models: Sequence[MessageClassifier]
    """One that reads words alone, then any that reads embeddings too. Their mean judges a form better than either."""
    benefit: float
    """How many times an answer's chance counts: to turn a real answer away is the worse mistake."""
    embed: features.Embed | None

    def judge(self, question: str, reply: str, topic: str) -> ReplyVerdict:
        question, reply, topic = (ends(text, EDGE) for text in (question, reply, topic))
        if not reply.strip():
            return ReplyVerdict("redirect_required", "non_answer", False, "It is empty.")
        if any(map(str.isalpha, reply)) and not (is_english(reply) and is_english(question)):
            return _judge_foreign(reply)
        found = features.read(question, reply, topic, self.models[0].classes, self.embed)
        each = [model.probabilities(found.form) for model in self.models]
        mean = {name: fmean(chances[name] for chances in each) for name in (*FORMS, *TONES)}
        chances = {name: mean[name] for name in FORMS}
        fits = self.models[-1].heads["fits"].probability(found.fit)
        statement = chances.pop("statement")
        kind = likeliest(chances | {"answer": statement * fits * self.benefit, "tangent": statement * (1 - fits)})
        status, quality, reason = KINDS[kind]
        tone = max(TONES, key=mean.__getitem__)
        if mean[tone] >= 0.5 and (tone != "partial" or status == "answered"):
            quality = tone
        return ReplyVerdict(status, quality, kind not in ("tangent", "request"), reason, kind == "request")


def likeliest(chances: Mapping[str, float]) -> str:
    """The likeliest kind of the likeliest status."""
    totals = {kind: sum(c for other, c in chances.items() if KINDS[other][0] == KINDS[kind][0]) for kind in chances}
    kind = max(chances, key=lambda kind: (totals[kind], chances[kind]))
    return kind if totals[kind] >= DOUBT * sum(chances.values()) else "unclear"


def _judge_foreign(reply: str) -> ReplyVerdict:
    """The verdict on a reply in another language. The models can't read it, so a statement is taken at its word."""
    if not reply.rstrip().endswith(("?", "？", "؟")):
        return ReplyVerdict("answered", "good_faith", True, "It is not in English, and is taken as an answer.")
    if len(reply.split()) <= 3 and len(reply) <= 24:
        return ReplyVerdict("clarification_required", "unclear", True, "It is a short question, not in English.")
    return ReplyVerdict("redirect_required", "off_topic", False, "It is a question, not in English.", new_request=True)


@cache
def shipped_classifier(embedder: LoadedEmbedder | None) -> ReplyClassifier:
    """The fitted classifier. `embedder` is the one that EMBEDDER names, or None to go by words alone."""
    stored = load_json("replies.json")
    profiles = [stored["words"], stored["vectors"]] if embedder else [stored["words"]]
    models = [MessageClassifier.from_dict(stored | profile) for profile in profiles]
    return ReplyClassifier(models, profiles[-1]["benefit"], embedder.embed if embedder else None)
