"""Opening the index that a setting names: a folder, or the address of one on a static host."""

from pathlib import Path

from quoth.search.index import Index
from quoth.search.storage import manifest_bytes, version_of


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def open_index(location: str) -> Index:
    if is_address(location):
        from quoth.search.remote import mirror

        return Index(mirror(location))
    return Index(Path(location))


def current_version(location: str) -> str:
    """The `Index.version` that opening would give now, at the cost of reading the manifest."""
    if is_address(location):
        from quoth.search.remote import fetch_manifest

        return version_of(fetch_manifest(location))
    return version_of(manifest_bytes(Path(location)))
