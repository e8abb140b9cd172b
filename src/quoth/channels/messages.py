"""What passes between a platform's adapter and the responder."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from quoth.channels.paragraphs import Paragraph

LABEL_CHARS = 75
MOST_CHOICES = 20
"""The limits on buttons that both platforms take."""


@dataclass(frozen=True)
class Origin:
    """Who sent an event, and where."""

    id: str
    """The same for every delivery of the event, to any replica."""
    reader: str
    channel: str
    """For a thread, the channel that it is in."""
    thread: str
    """The thread that a reply goes to. It may not exist yet."""
    direct: bool


@dataclass(frozen=True)
class Post:
    """A person's message, without the platform's markup or the mention of Quoth."""

    origin: Origin
    text: str
    in_thread: bool
    mentions_quoth: bool
    mentions_others: bool


@dataclass(frozen=True)
class Button:
    id: str
    label: str


@dataclass(frozen=True)
class Outgoing:
    """One message of a reply. Only the last has buttons."""

    paragraphs: Sequence[Paragraph]
    choices: Sequence[Button] = ()
    thumbs: Sequence[Button] = ()


Send = Callable[[Outgoing], Awaitable[None]]
"""Posts a message in the event's thread."""
Whisper = Callable[[str], Awaitable[None]]
"""Shows a line to the person who pressed a button, and to nobody else."""


class Adapter(Protocol):
    async def listen(self, ready: Callable[[str], None]) -> None:
        """Connects, gives `ready` the bot's name, and hands on events until it is cancelled."""

    async def close(self) -> None:
        """Disconnects."""
