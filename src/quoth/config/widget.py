"""Settings for the widget."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from quoth.config.table import Table

Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Widget(Table):
    title: str = ""
    """The heading of the chat. Empty means the string `widget.title`."""
    starters: tuple[Question, ...] = Field((), max_length=8)
    """Questions offered before the first message."""
    docs_url: str = Field("", pattern=r"^(?:$|/|https?://)")
    """Where the docs are published. Links in answers that name no host are resolved against it."""
    theme: Literal["auto", "light", "dark"] = "auto"
