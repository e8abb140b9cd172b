"""Finds what other packages add to Quoth by entry point. Nothing is loaded unless the settings name it."""

from importlib.metadata import entry_points
from typing import Any, Literal

from quoth.core.errors import QuothError, UsageError

Group = Literal["sources", "providers", "embedders", "rerankers", "checks"]


def load_extension(group: Group, name: str) -> Any:
    """The factory that an installed package registers under this name, in the entry point group `quoth.GROUP`."""
    registered = entry_points(group=f"quoth.{group}")
    if name not in registered.names:
        known = ", ".join(sorted(registered.names)) or "none"
        raise UsageError(f"No installed package adds {name!r} to Quoth's {group} (added: {known}). Install it.")
    try:
        return registered[name].load()
    except Exception as error:
        raise QuothError(f"The extension {name!r} could not be loaded: {error!r}. Install it again.") from error
