"""Opening the index that a setting names: a folder, or the address of one on a static host."""

from pathlib import Path

from quoth.index.folder import manifest_bytes, version_of
from quoth.index.index import Index


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def open_index(location: str) -> Index:
    if is_address(location):
        from quoth.index.remote import mirror

        return Index(mirror(location))
    return Index(Path(location))


def current_version(location: str) -> str:
    """The `Index.version` that opening would give now, at the cost of reading the manifest."""
    if is_address(location):
        from quoth.index.remote import fetch_manifest

        return version_of(fetch_manifest(location))
    return version_of(manifest_bytes(Path(location)))
