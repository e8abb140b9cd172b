"""The base of every table in quoth.toml."""

from pydantic import BaseModel, ConfigDict


class SettingsTable(BaseModel):
    """A table of settings. It refuses unknown keys, so that a misspelt setting is named and not ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)
