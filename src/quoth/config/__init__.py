"""Settings: from arguments, then QUOTH_* variables, then quoth.toml. None is required."""

from quoth.config.settings import Settings, load_settings

__all__ = ["Settings", "load_settings"]
