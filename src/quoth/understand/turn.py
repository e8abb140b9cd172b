"""A turn as its steps see it: a message that never changes, and what they collect while they answer it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from quoth.core.answer import Answer, Status
from quoth.core.request import HistoryMessage
from quoth.models.chat import Chat
from quoth.search.searcher import SearchResult


@dataclass
class TurnReport:
    """Collects what the steps tell the reader: notices go with the answer, and a status goes out at once."""

    notices: list[str] = field(default_factory=list)
    on_status: Callable[[Status], None] = lambda _: None

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def status(self, step: str, text: str, passages: Answer | None = None) -> None:
        self.on_status(Status(step, text, passages))


@dataclass
class Searched:
    """Where `Lookup` has searched: the scope, narrowed to one edition. The later steps keep to the same pages."""

    pages: NDArray[np.bool_] | None = None
    """None for all."""


@dataclass(frozen=True)
class Turn:
    """A message that has passed the screen: within the limits, and with no credential in any text."""

    question: str
    history: Sequence[HistoryMessage] = ()
    scope: Sequence[str] = ()
    selection: str = ""
    state: str | None = None
    escalate: bool = False
    """Whether the reader has turned down this question's quote."""
    page: str = field(default="", repr=False)
    """The address of the page that the reader is on. It is only looked up: never logged, nor shown to a model."""
    credential: str | None = field(default=None, repr=False)
    """The asking user's, for the live API alone."""
    chat: Chat | None = None
    """The chat model, metered for this turn."""
    report: TurnReport = field(default_factory=TurnReport)
    searched: Searched = field(default_factory=Searched, repr=False)
    searches: dict[Hashable, SearchResult] = field(default_factory=dict, repr=False)
    """What `Lookup` has found so far. Like the `report`, it is shared with every copy of the turn."""
