"""Serving files that are held in memory."""

import gzip
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import Response

# Not the system's table, which on some machines calls JavaScript plain text.
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
REVALIDATE = {"Cache-Control": "no-cache"}
IMMUTABLE = {"Cache-Control": "public, max-age=31536000, immutable"}


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    headers: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def _gzipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)

    @cached_property
    def _etag(self) -> str:
        return f'"{hashlib.sha256(self.content).hexdigest()[:16]}"'

    async def response(self, request: Request) -> Response:
        headers = {**self.headers, "ETag": f"W/{self._etag}", "Vary": "Accept-Encoding"}
        if self._etag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        kind = TYPES.get(PurePosixPath(self.name).suffix, "application/octet-stream")
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self._gzipped, headers=headers | {"Content-Encoding": "gzip"}, media_type=kind)
        return Response(self.content, headers=headers, media_type=kind)


def widget_files(bundle: Mapping[str, bytes]) -> dict[str, File]:
    """The widget's files by path. Any origin may load them: modules need CORS, and these hold nothing private."""
    anyone = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}
    files = {
        name: File(name, body, anyone | (IMMUTABLE if "/" in name else REVALIDATE)) for name, body in bundle.items()
    }
    return files | {"": files["index.html"]}
