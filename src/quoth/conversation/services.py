"""What a conversation needs of the assistant that it runs in."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from quoth.core.answer import Answer
from quoth.core.pending import Pending
from quoth.understand.turn import Turn


@dataclass(frozen=True)
class Services:
    search: Callable[[Turn], Awaitable[Answer]]
    """Answers from the docs, and asks nothing back."""
    call: Callable[[Turn, str, Mapping[str, str]], Awaitable[Answer]]
    """Calls a read-only operation with these arguments."""
    resume: Callable[[Turn, Pending, str | None], Awaitable[Answer | Pending]]
    """Gives the reply to the step that asked for a page or a parameter. None is a page that wasn't chosen."""
