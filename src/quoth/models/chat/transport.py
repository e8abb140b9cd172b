"""One streamed POST to a provider. Whatever goes wrong leaves here as a `ModelError` without the key.

Whether to try again, and after how long, is decided in client.py.
"""

import json
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

import httpx2

from quoth.core.errors import UsageError
from quoth.core.http import may_be_proxied, retry_after, tls
from quoth.models.chat.messages import Json, ModelError, Reply, Usage
from quoth.models.chat.streaming import PartialReply
from quoth.models.chat.tokens import estimate_tokens

MAX_BYTES = 16_000_000
_ERROR_BYTES = 16_000
_TIMEOUT = httpx2.Timeout(None, connect=10)  # The deadline for the rest is the caller's.
_PASSING_FAULTS = ("overloaded", "rate_limit", "server_error", "api_error", "unavailable")
_ADVICE = {401: "Check the key.", 403: "Check the key.", 404: "Check the model's name and the URL."}


class Refused(ModelError):
    """A 400 or 422: the server objects to something in the request, and `complaint` may say what."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint


def address(base: str, path: str, without: tuple[str, ...] = ()) -> httpx2.URL:
    """`path` under `base`, keeping its query. People also paste the whole path, or an ending in `without`."""
    try:
        url = httpx2.URL(base)
    except httpx2.InvalidURL:
        raise UsageError("The model's URL is not valid. Write one such as http://127.0.0.1:8080/v1.") from None
    root = url.path.rstrip("/")
    for ending in (path, *without):
        root = root.removesuffix(ending)
    return url.copy_with(path=root + path)


def with_options(body: Json, options: Mapping[str, Any]) -> Json:
    """The body with the owner's options laid over it, table by table."""
    merged = dict(body)
    for name, value in options.items():
        both = isinstance(value, dict) and isinstance(body.get(name), dict)
        merged[name] = with_options(body[name], value) if both else value
    return merged


@dataclass(frozen=True, repr=False)
class Endpoint:
    """The address and the key at which one model is asked."""

    model: str
    url: httpx2.URL
    key: str
    headers: dict[str, str] = field(default_factory=dict)

    async def post(self, body: Json, read: Callable[[Json, PartialReply], None]) -> Reply:
        """Sends a request and returns its reply. `read` adds each event of the response to the draft."""
        content = json.dumps(body)
        draft = PartialReply()
        try:
            await self._stream(content, read, draft)
            return draft.finish()
        except Refused as error:
            raise Refused(self._line(str(error)), _masked(error.complaint, self.key, self.url.password)) from None
        except ModelError as error:
            cause, retry_after = str(error), error.retry_after
        except httpx2.TransportError as error:
            cause, retry_after = f"{type(error).__name__} {error}. Check the URL, and that the server is up.", 0
        except Exception as error:  # noqa: BLE001 - events of the wrong shape fail in many ways
            cause, retry_after = f"{type(error).__name__} {error}. Check that the URL serves this API.", None
        billed = Usage(draft.prompt_tokens or estimate_tokens(content), draft.reply_tokens or draft.characters // 3)
        raise ModelError(self._line(cause), retry_after=retry_after, usage=billed if draft.characters else None)

    async def _stream(self, content: str, read: Callable[[Json, PartialReply], None], draft: PartialReply) -> None:
        headers = {"content-type": "application/json", "accept-encoding": "identity", **self.headers}
        # A client belongs to one event loop, and successive calls may each have their own.
        async with (
            httpx2.AsyncClient(verify=tls(), timeout=_TIMEOUT, trust_env=may_be_proxied(self.url.host)) as client,
            client.stream("POST", self.url, content=content, headers=headers) as response,
        ):
            if not response.is_success:
                raise await _failure(response)
            async with aclosing(_events(response)) as events:
                async for event in events:
                    if event.get("error") or event.get("object") == "error":
                        raise _reported(json.dumps(event.get("error") or event, ensure_ascii=False))
                    read(event, draft)

    def _line(self, cause: str) -> str:
        return f"{self.model} at {self.url.netloc.decode()} failed: {log_line(cause, self.key, self.url.password)}"


def _masked(text: str, *secrets: str) -> str:
    for secret in filter(None, secrets):
        text = text.replace(secret, "[key]").replace(secret.replace("/", r"\/"), "[key]")
    return text


def log_line(text: str, *secrets: str) -> str:
    """The start of a provider's text, as one printable line without the secrets."""
    return " ".join("".join(each if each.isprintable() else " " for each in _masked(text, *secrets)[:500]).split())


def _reported(error: str) -> ModelError:
    passing = any(fault in error for fault in _PASSING_FAULTS)
    return ModelError(f"its stream reported {error}", retry_after=0 if passing else None)


async def _failure(response: httpx2.Response) -> ModelError:
    body = b""
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > _ERROR_BYTES:
            break
    status, text = response.status_code, body.decode(errors="replace")
    advice = "Set the URL that it redirects to." if status < 400 else _ADVICE.get(status, "")
    message = f"HTTP {status}. {advice} {text}"
    if status in (400, 422):
        return Refused(message, text)
    passing = status in (408, 409, 429) or status >= 500
    return ModelError(message, retry_after=retry_after(response.headers) if passing else None)


async def _events(response: httpx2.Response) -> AsyncGenerator[Json, None]:
    """The response's server-sent events or JSON lines. httpx's reader would drop llama.cpp's `error:` lines."""
    data: list[str] = []
    stray, found = "", False
    async with aclosing(_lines(response)) as lines:
        async for line in lines:
            name, _, value = line.partition(":")
            if name == "error":
                raise _reported(value)
            if name == "data":
                if value.strip() == "[DONE]":
                    return
                found = True
                data.append(value)
            elif not line:
                if event := "\n".join(data).strip():
                    yield json.loads(event)
                data.clear()
            elif line.startswith("{") and line.endswith("}"):
                found = True
                yield json.loads(line)
            elif name and len(stray) < _ERROR_BYTES:
                stray += line
    if stray and not found:
        raise ModelError(f"it did not stream a reply. Check the URL. It sent: {stray}")
    try:
        last = json.loads("\n".join(data))
    except ValueError:
        return  # Nothing is left, or an event that was cut off; the reply then lacks its ending, and is incomplete.
    yield last


async def _lines(response: httpx2.Response) -> AsyncGenerator[str, None]:
    """The response's lines. They are split as bytes, or one would also end at a U+2028 inside a JSON string."""
    pending, size = bytearray(), 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > MAX_BYTES:
            raise ModelError(f"the response is over {MAX_BYTES:,} bytes")
        pending += chunk
        if b"\n" in chunk:
            *lines, pending = pending.split(b"\n")
            for line in lines:
                yield line.decode("utf-8-sig", "replace").rstrip("\r")
    if pending:
        yield pending.decode("utf-8-sig", "replace")
