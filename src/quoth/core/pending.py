"""Questions back to the reader, and what each needs in order to go on."""

from dataclasses import dataclass, field
from typing import Any, Literal

Expected = Literal["text", "yes_no", "number", "email", "date", "id"]


@dataclass(frozen=True)
class Pending:
    """A question back to the reader. It travels in the answer's signed `state`, so it holds nothing secret."""

    kind: Literal["parameter", "page", "guide"]
    question: str
    """In plain text."""
    choices: list[str] = field(default_factory=list)
    topic: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    """JSON: whatever the asker needs in order to go on."""
    expects: Expected = "text"
    """With "yes_no", the choices are the words for yes and no, in that order."""
    simpler: str = ""
    """The question in plainer words."""
    clarify: str = ""
    """What to ask after an unclear reply."""
