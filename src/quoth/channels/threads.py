"""What Quoth remembers of a thread. It is in the database, so that any replica can go on with it, at any time."""

import hashlib
import json
from dataclasses import asdict, dataclass, field

from quoth.channels.messages import Origin
from quoth.core.answer import MessageDict
from quoth.store.database import Database
from quoth.store.replica_state import SharedNotes
from quoth.store.tables import DAY

LIFETIME = 7 * DAY


@dataclass(frozen=True)
class Participant:
    """One person's part in a thread. Each has their own, so that nobody answers a question put to another."""

    invited: bool = False
    """Whether they turned to Quoth. If not, they only spoke in the thread, or were answered unasked."""
    live: bool = False
    """Whether they could ask for live data here."""
    history: list[MessageDict] = field(default_factory=list)
    state: str | None = None
    is_asked: bool = False
    """Whether Quoth awaits their reply."""
    turn: str = ""
    choices: list[str] = field(default_factory=list)
    """The buttons under `turn`, their latest answer."""


@dataclass(frozen=True)
class ThreadView:
    """A thread as it stands for one reader."""

    own: Participant | None = None
    others: list[Participant] = field(default_factory=list)
    """Latest first."""
    interrupted: bool = False
    """Whether someone has spoken, and not to Quoth, since the reader's last answer."""

    @property
    def is_talking(self) -> bool:
        """Whether the reader's next message is for Quoth, even with no mention."""
        return bool(self.own and self.own.invited and (self.own.is_asked or not self.interrupted))

    @property
    def history(self) -> list[MessageDict]:
        """The reader's own. A newcomer starts from another's, unless that may tell of live data."""
        known = [*([self.own] if self.own else []), *(other for other in self.others if not other.live)]
        return next((each.history for each in known if each.history), [])


class Threads:
    def __init__(self, database: Database, platform: str) -> None:
        self._notes, self._platform = SharedNotes(database, LIFETIME), platform

    async def view(self, origin: Origin) -> ThreadView:
        key, reader = self._names(origin)
        own, interrupted = None, False
        others: list[Participant] = []
        for name, note in await self._notes.read(key):
            participant = Participant(**json.loads(note))
            if name == reader:
                own, interrupted = participant, any(not other.invited for other in others)
            else:
                others.append(participant)
        return ThreadView(own, others, interrupted)

    async def keep(self, origin: Origin, participant: Participant) -> None:
        await self._notes.write(*self._names(origin), json.dumps(asdict(participant)))

    def _names(self, origin: Origin) -> tuple[str, str]:
        """What the thread and its reader are stored under, which names neither."""
        thread = f"{self._platform} {origin.channel} {origin.thread}"
        key, reader = (hashlib.sha256(text.encode()).hexdigest() for text in (thread, f"{thread} {origin.reader}"))
        return f"thread:{key}", reader
