"""Opening the index that a setting names."""

from pathlib import Path

from quoth.index.index import Index


def open_index(location: str) -> Index:
    return Index(Path(location))
