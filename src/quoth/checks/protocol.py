"""The interface of a check. Quoth's own checks have it, and so do those that other packages add."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from quoth.core.answer import CheckResult


@dataclass(frozen=True)
class Draft:
    """A model's answer that no reader has seen yet."""

    text: str
    """Markdown, in which `[1]` cites the first of `evidence`. An answer from live data has no citations."""
    question: str
    evidence: Sequence[str]
    """The cited passages, or the API's results as the model may read them."""


class Check(Protocol):
    def __call__(self, draft: Draft, /) -> CheckResult:
        """Passes or fails a draft. It may block, and is called from several threads at once."""
