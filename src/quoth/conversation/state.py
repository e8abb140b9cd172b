"""What a conversation must remember, as a signed token that the reader carries. So any replica can continue it."""

import base64
import hmac
import json
import logging
import os
import secrets
import tempfile
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from quoth.config import Settings
from quoth.core.pending import Pending
from quoth.core.request import STATE_CHARS
from quoth.core.resources import cache_folder
from quoth.understand.masking import SHORTEST_SECRET
from quoth.understand.screen import REDACTED

log = logging.getLogger(__name__)

VERSION = "q1"
KEY_BYTES = 32


@dataclass(frozen=True)
class State:
    asked: Pending | None = None
    """The question that the next message replies to."""
    tries: int = 0
    """The replies so far that did not answer it."""
    last: str = ""
    """The latest of those."""
    held: Pending | None = None
    """A question that was put aside, or a guide on offer. The reader may take it up or pass it by."""
    offers: int = 0
    """How many more times `held` is offered."""
    as_user: bool = False
    """Whether a user's credential came with the conversation, which then never goes on as the owner."""
    expires: int | None = None
    """In seconds since 1970. Earlier releases' tokens have none, and were promised to go on."""

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and time.time() >= self.expires


class StateSigner:
    """Turns a `State` into a signed token, and back."""

    def __init__(self, settings: Settings, secret: bytes | None = None) -> None:
        self._given = settings.secret.get_secret_value().encode() if settings.secret else secret

    @cached_property
    def _key(self) -> bytes:
        return self._given or _own_key(cache_folder())

    def sign(self, state: State, credential: str | None = None) -> str | None:
        """The token, or None if it is over the limit. The asking user's `credential` is left out of it."""
        fields = _adapter().dump_python(state)
        if credential and len(credential) >= SHORTEST_SECRET:
            fields = _without(fields, credential)
        body = f"{VERSION}.{_base64(zlib.compress(json.dumps(fields, separators=(',', ':')).encode()))}"
        token = f"{body}.{self._signature(body)}"
        return token if len(token) <= STATE_CHARS else None

    def verify(self, token: str) -> State | None:
        """The state, if this version signed it with this key. Nothing is unpacked before the signature holds."""
        if len(token) > STATE_CHARS or not token.isascii() or not token.startswith(f"{VERSION}."):
            return None
        body, _, signature = token.rpartition(".")
        if not hmac.compare_digest(signature, self._signature(body)):
            return None
        try:
            packed = base64.urlsafe_b64decode(f"{body.partition('.')[2]}==")
            return _adapter().validate_python(json.loads(zlib.decompress(packed)))
        except ValidationError:
            return None

    def _signature(self, body: str) -> str:
        return _base64(hmac.digest(self._key, f"quoth state {body}".encode(), "sha256"))


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _without(value: Any, credential: str) -> Any:
    if isinstance(value, dict):
        return {name: _without(item, credential) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without(item, credential) for item in value]
    return value.replace(credential, REDACTED) if isinstance(value, str) else value


@cache
def _own_key(folder: Path) -> bytes:
    """The signing key kept in the cache folder, for where no secret is set. The first use makes it."""
    path, fresh = folder / "state.key", secrets.token_bytes(KEY_BYTES)
    try:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            # Only its owner can read a temporary file. Linking it shows it whole, and loses to an earlier process.
            with tempfile.NamedTemporaryFile(dir=folder, buffering=0) as file, suppress(FileExistsError):
                file.write(fresh)
                os.link(file.name, path)
        if len(key := path.read_bytes()) == KEY_BYTES:
            return key
        cause = "it is damaged"
    except OSError as error:
        cause = str(error.strerror)
    log.warning("Can't use %s (%s), so conversations end with this process. Set QUOTH_SECRET.", path, cause)
    return fresh
