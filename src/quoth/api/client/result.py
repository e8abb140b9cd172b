"""What a call gives back."""

from dataclasses import dataclass
from typing import Any

from quoth.sources.api import Operation


class Failure(Exception):
    """Why a request was not sent, or gave nothing. The reason is a key of data/strings/call.toml."""

    def __init__(self, reason: str, **values: object) -> None:
        super().__init__(reason)
        self.reason, self.values = reason, values


@dataclass(frozen=True)
class CallResult:
    """A call's data or failure, with no credential or redacted value. Its texts are plain, not Markdown."""

    operation: Operation
    url: str = ""
    """The address of the first request. Empty if the call was refused before it had one."""
    ok: bool = False
    """Whether there is data. A failed call is not an empty list."""
    status: int | None = None
    data: Any = None
    """The reply as JSON, or else as text. The rows of later pages are joined to the first page's list."""
    rows: list[Any] | None = None
    """The list within `data`, if the reply is a list."""
    total: int | None = None
    """How many rows there are in all, if the API said so or all were fetched."""
    pages: int = 0
    complete: bool = False
    reason: str | None = None
    """Why it failed or stopped short, as a stable code."""
    message: str = ""
    """The same for a reader, with how much was covered."""

    @property
    def request(self) -> str:
        """The method and path, as in `GET /api/pets?tag=a`."""
        return f"{self.operation.method} /{self.url.split('/', 3)[-1]}" if self.url else self.operation.key
