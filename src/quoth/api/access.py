"""What may be sent to one API: which operations, and which addresses."""

import re
import unicodedata
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote, urlsplit

from quoth.config.api import ApiSettings
from quoth.core.errors import UsageError
from quoth.sources.api import Description, Field, Operation
from quoth.sources.api.operation import PLACEHOLDER

_ESCAPE = re.compile(r"%(?:[0-9a-f]{2}|u[0-9a-f]{4})", re.IGNORECASE)
OVERRIDES = re.compile(r"_method|(?:x-)?(?:http-)?method-override|x-http-method", re.IGNORECASE)
"""Names by which a GET is passed off as another method."""
_RESERVED_HEADERS = re.compile(
    r"host|cookie|connection|upgrade|te|expect|forwarded|authorization|accept-encoding|transfer-encoding"
    r"|(?:content|proxy|x-forwarded|x-original|x-rewrite)-.*|.*[^a-z0-9_.-].*",
    re.IGNORECASE | re.DOTALL,
)


def origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or {"https": 443}.get(parts.scheme, 80)


def is_plain_segment(segment: str) -> bool:
    """Whether no server or proxy could read a decoded path segment as a step up, as two segments or as none."""
    text = unicodedata.normalize("NFKC", segment)
    is_dots = not text.partition(";")[0].strip(". ")
    return text.isprintable() and not (is_dots or "/" in text or "\\" in text or _ESCAPE.search(text))


def wire_path(operation: Operation) -> str:
    """The path as it is sent, without the #this or ?that by which descriptions tell two uses of a route apart."""
    return "/" + re.split("[?#]", operation.path)[0].lstrip("/")


class Access:
    """Holds one API's allow and deny rules, and tells which operations an address reaches."""

    def __init__(self, api: ApiSettings, description: Description) -> None:
        self.api, self._description = api, description
        self._operations = {operation: operation for operation in description.operations}
        for pattern in (*api.allow, *api.deny):
            # A misspelt rule would leave open what it was meant to close.
            if not any(_is_named(operation, pattern) for operation in description.operations):
                raise UsageError(
                    f"{pattern!r} in allow or deny matches no operation of {api.path}. "
                    "Write an operation id, or a path as the description has it, such as GET /admin/*."
                )

    def described(self, operation: Operation) -> Operation | None:
        """The operation as the description has it, whatever else the given one claims."""
        return self._operations.get(operation)

    def allows(self, operation: Operation) -> bool:
        allowed = not self.api.allow or any(_is_named(operation, pattern) for pattern in self.api.allow)
        return allowed and not any(_is_named(operation, pattern) for pattern in self.api.deny)

    def refusal(self, operation: Operation) -> str | None:
        """The reason why an operation is never sent, or None if it may be."""
        if not operation.is_read:
            return "write"
        if operation not in self._operations or not self.allows(operation):
            return "denied"
        return None if self.base(operation) else "not_live"

    def base(self, operation: Operation) -> str:
        """What goes before the operation's path. Empty if that would not be on the configured origin."""
        configured, server = self.api.base_url, operation.server
        if not configured:
            return ""
        root = _root(configured)
        is_relative = "//" not in server and "{" not in server
        if server == self._description.server and (configured != root or not is_relative):
            return configured
        if is_relative:
            return f"{root}/{server.lstrip('./')}".rstrip("/")
        host = _root(server)
        return root + server.removeprefix(host) if host in (root, *self._described_root) else ""

    @cached_property
    def _described_root(self) -> list[str]:
        return [_root(self._description.server)] if "//" in self._description.server else []

    @cached_property
    def _templates(self) -> list[tuple[Operation, list[list[str]]]]:
        """Each operation's segments, each as the literal pieces around its placeholders."""
        bases = ((op, self.base(op)) for op in self._operations)
        paths = ((op, unquote(urlsplit(base).path) + wire_path(op)) for op, base in bases if base)
        return [(op, [PLACEHOLDER.split(part.lower())[::2] for part in _segments(path)]) for op, path in paths]

    def reached(self, url: str) -> list[Operation]:
        """The operations, of any method, that a server would take an address for. Empty if it is off the origin."""
        try:
            parts = urlsplit(url)
            if origin(url) != origin(self.api.base_url) or "@" in parts.netloc:
                return []
            segments = [unquote(segment, errors="strict") for segment in _segments(parts.path)]
        except ValueError:
            return []
        split = [piece for segment in segments for piece in segment.split("/")]
        if not all(map(is_plain_segment, split)):
            return []
        found = self._best(segments)
        if split == segments:
            return found
        # Some servers decode %2F before they route, so both readings must be harmless.
        slashed = [op for op in found if set(self.api.allow_slashes) & set(PLACEHOLDER.findall(op.path))]
        return slashed if set(self._best(split)) <= set(found) else []

    def _best(self, segments: list[str]) -> list[Operation]:
        """The best matches: literal text outranks a placeholder. Case and ;parameters are ignored, as some do."""
        bare = [segment.lower().partition(";")[0] for segment in segments]
        ranked = [
            ([(len(pieces) == 1, len("".join(pieces))) for pieces in template], operation)
            for operation, template in self._templates
            if len(template) == len(bare) and all(map(_fits, bare, template))
        ]
        best = max((rank for rank, _ in ranked), default=None)
        return [operation for rank, operation in ranked if rank == best]


def _root(url: str) -> str:
    return "/".join(url.split("/")[:3])


def _segments(path: str) -> list[str]:
    return path.removesuffix("/").split("/")[1:]


def _fits(segment: str, pieces: list[str]) -> bool:
    return segment == pieces[0] if len(pieces) == 1 else fnmatchcase(segment, "?*".join(map(_literal, pieces)))


def _literal(piece: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", piece)


def _is_named(operation: Operation, pattern: str) -> bool:
    """Whether an allow or deny pattern names the operation. `/admin/*` covers `/admin` too."""
    names = (operation.operation_id, operation.key, operation.path, f"{operation.key}/", f"{operation.path}/")
    return any(fnmatchcase(name.lower(), pattern.strip().lower()) for name in names if name)


def settable(operation: Operation, api: ApiSettings) -> dict[str, Field]:
    """The parameters that an argument may fill, by the argument's name: `id`, or `query.id` if the path has one too."""
    found: dict[str, Field] = {}
    for each in operation.parameters:
        is_credential = each.location == api.auth and each.name.lower() == api.auth_name.lower()
        is_reserved = each.location == "header" and _RESERVED_HEADERS.fullmatch(each.name)
        is_override = each.location != "path" and OVERRIDES.fullmatch(each.name)
        if each.location in ("path", "query", "header") and not (is_credential or is_reserved or is_override):
            found[f"{each.location}.{each.name}" if each.name in found else each.name] = each
    return found
