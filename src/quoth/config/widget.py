"""Settings for the widget."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from quoth.config.table import SettingsTable

Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


def _address(value: str) -> str:
    if value and not value.lower().startswith(("/", "http://", "https://")):
        raise ValueError("write a whole address or a path, such as https://docs.example.com or /docs/")
    return value


class WidgetSettings(SettingsTable):
    title: str = ""
    """The heading of the chat. Empty means the string `widget.title`."""
    starters: tuple[Question, ...] = Field((), max_length=8)
    """Questions offered before the first message."""
    docs_url: Annotated[str, AfterValidator(_address)] = ""
    """Where the docs are published. Links in answers that name no host are resolved against it."""
    theme: Literal["auto", "light", "dark"] = "auto"
