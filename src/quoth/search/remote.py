"""Keeps a verified local copy of an index that is published on a static host or an object store."""

import hashlib
import logging
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from quoth.core.errors import QuothError
from quoth.core.http import may_be_proxied, tls
from quoth.core.resources import cache_folder
from quoth.search.storage import MANIFEST, parse_manifest, writing

MANIFEST_BYTES = 1 << 20
TIMEOUT = 30

log = logging.getLogger(__name__)


def _shown(address: str) -> str:
    """The address without its password or signature."""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _download(address: str, name: str, limit: int) -> Iterator[bytes]:
    parts = urlsplit(address)
    url = parts._replace(path=f"{parts.path.removesuffix(MANIFEST).rstrip('/')}/{name}").geturl()
    advice = "Check the address, and that the whole index folder is published there."
    try:
        headers = {"Cache-Control": "no-cache"} if name == MANIFEST else {}
        with (
            httpx2.Client(verify=tls(), timeout=TIMEOUT, trust_env=may_be_proxied(parts.hostname or "")) as client,
            client.stream("GET", url, headers=headers, follow_redirects=True) as response,
        ):
            if not response.is_success:
                raise QuothError(f"{_shown(url)} answered {response.status_code}. {advice}")
            for chunk in response.iter_bytes():
                if (limit := limit - len(chunk)) < 0:
                    raise QuothError(f"{_shown(url)} is larger than it should be. {advice}")
                yield chunk
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise QuothError(f"Can't fetch {_shown(url)}: {type(error).__name__}. {advice}") from None


def fetch_manifest(address: str) -> bytes:
    return b"".join(_download(address, MANIFEST, MANIFEST_BYTES))


def mirror(address: str) -> Path:
    """Fetches the files that the copy lacks. If that fails, the last good copy is used, so that a replica can start."""
    folder = cache_folder() / f"index-{hashlib.sha256(_shown(address).encode()).hexdigest()[:16]}"
    try:
        with writing(folder) as writer:
            raw = fetch_manifest(address)
            for stored in parse_manifest(raw, _shown(address)).files.values():
                if not stored.is_intact(folder):
                    writer.copy(stored, _download(address, stored.name, stored.size), _shown(address))
            writer.commit_bytes(raw)
    except QuothError as error:
        if not (folder / MANIFEST).is_file():
            raise
        log.warning("%s Until then, the last copy is used.", error)
    return folder
