"""What the reply gate finds."""

from dataclasses import dataclass
from typing import Literal

ReplyStatus = Literal["answered", "clarification_required", "redirect_required", "boundary_set"]
Quality = Literal[
    "good_faith", "partial", "unclear", "symbolic", "playful_evasive", "non_answer", "hostile", "off_topic"
]


@dataclass(frozen=True)
class ReplyVerdict:
    status: ReplyStatus
    quality: Quality
    on_topic: bool
    reason: str
    """One sentence for the owner. No reader is shown it."""
    new_request: bool = False
    """The reply asks for something else, in place of an answer."""
    judged_by: Literal["model", "local"] = "local"
