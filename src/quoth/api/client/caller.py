"""Calls reads on behalf of one turn, and walks their pages."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from quoth.api.access import settable
from quoth.api.catalog import Catalog
from quoth.api.client import paging
from quoth.api.client.arguments import bind
from quoth.api.client.result import CallResult, Failure
from quoth.api.client.secrets import Secrets
from quoth.api.client.transport import ApiTransport, RawResponse, encoded, joined
from quoth.api.client.withholding import Withholding
from quoth.config.api import ApiSettings
from quoth.core.strings import Strings
from quoth.sources.api import Operation

MAX_EXPLANATION = 300


class Caller:
    """Calls an API's reads for one turn, with its budgets and its user's credential. Calls may run in parallel.

    With a `credential` of None, the turn is the owner's. An empty one is a user's that went missing.

    async with Caller(catalog, credential) as caller:
        result = await caller.call(operation, {"owner": "acme"})
    """

    def __init__(self, catalog: Catalog, credential: str | None = None, strings: Strings | None = None) -> None:
        self._catalog, self._credential, self._strings = catalog, credential, strings or Strings()
        self._transports: dict[str, ApiTransport] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for transport in self._transports.values():
            await transport.close()

    @property
    def calls(self) -> int:
        """Requests sent so far."""
        return sum(transport.calls for transport in self._transports.values())

    async def call(
        self, operation: Operation, arguments: Mapping[str, Any] | None = None, *, max_rows: int | None = None
    ) -> CallResult:
        """Fetches every page, or enough for `max_rows`. A refusal or a failure is a result, never an exception."""
        try:
            transport = self._transport_for(operation)
        except Failure as failure:
            return CallResult(operation, reason=failure.reason, message=self._message(failure))
        pager = _Pager(transport, transport.access.described(operation) or operation, arguments or {}, max_rows)
        try:
            await pager.run()
        except Failure as failure:
            result = pager.result()
            covered = "call.covered" if result.total is None else "call.covered_of"
            said = [self._strings(covered, count=len(result.rows), total=result.total)] if result.rows else []
            message = transport.secrets.text(" ".join([*said, self._message(failure)]))
            return replace(result, reason=failure.reason, message=message)
        result = pager.result()
        return replace(result, complete=True, total=None if result.rows is None else len(result.rows))

    def _message(self, failure: Failure) -> str:
        return self._strings(f"call.{failure.reason}", **failure.values).strip()

    def _transport_for(self, operation: Operation) -> ApiTransport:
        access = self._catalog.access.get(operation.api)
        if access is None:
            raise Failure("denied")
        if refusal := access.refusal(operation):
            raise Failure(refusal)
        if operation.api not in self._transports:
            known = [os.environ.get(each.api.credential_env, "") for each in self._catalog.access.values()]
            secrets = Secrets(access.api, self._credential_for(access.api), [*known, self._credential or ""])
            if (secrets.headers or secrets.query) and access.api.is_exposed:
                raise Failure("plain_http")
            self._transports[operation.api] = ApiTransport(access, secrets)
        return self._transports[operation.api]

    def _credential_for(self, api: ApiSettings) -> str:
        """The credential to send, or "" for none. A user's turn gets the owner's only where the owner has said so."""
        if self._credential is not None and api.user_credential is not False:
            # A user's credential is meant for one service, and must not be shown to the others.
            is_alone = sum(bool(each.api.base_url) for each in self._catalog.access.values()) == 1
            is_meant = api.user_credential or is_alone
            own = self._credential.strip() if is_meant else ""
            if api.credential_env and not own:
                raise Failure("no_user_credential" if is_meant else "whose_credential")
            return own
        owners = os.environ.get(api.credential_env, "").strip()
        if api.credential_env and not owners:
            raise Failure("no_credential", variable=api.credential_env)
        return owners


class _Pager:
    """Fetches the pages of one call. What it has gathered stands even if a later page fails."""

    def __init__(
        self, transport: ApiTransport, operation: Operation, arguments: Mapping[str, Any], max_rows: int | None
    ) -> None:
        self._transport, self._operation, self._max_rows = transport, operation, max_rows
        self._fields = settable(operation, transport.access.api)
        self._withholding = Withholding(transport.access.api, transport.secrets.text)
        self._roles = paging.paging_parameters(self._fields)
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        self._arguments = paging.first_arguments(self._fields, self._roles, max_rows) | given
        self._starts_late = any(self._is_late(role, given) for role in ("page", "offset", "cursor"))
        self._result = CallResult(operation)
        self._first: paging.ResponsePage | None = None
        self._rows: list[Any] = []
        self._seen: set[str] = set()
        self._is_probing = False

    def _is_late(self, role: str, given: Mapping[str, Any]) -> bool:
        if (name := self._roles.get(role, "")) not in given:
            return False
        first = paging.first_number(self._fields[name])
        return str(given[name]) not in ("0", str(int(role == "page") if first is None else first))

    def result(self) -> CallResult:
        if self._first is None or self._first.where is None:
            return self._result
        rows = self._rows[: self._max_rows]
        return replace(self._result, rows=rows, data=paging.with_rows(self._result.data, self._first.where, rows))

    def _address(self) -> tuple[str, Mapping[str, str]]:
        bound = bind(self._operation, self._arguments, self._transport.access.api)
        url = self._transport.access.base(self._operation) + bound.path
        return f"{url}?{encoded(bound.query)}" if bound.query else url, bound.headers

    async def run(self) -> None:
        url, headers = self._address()
        self._result = replace(self._result, url=self._transport.secrets.text(url))
        limit = self._transport.access.api.max_pages
        for _ in range(limit):
            reply = await self._transport.fetch(self._operation, url, headers)
            page, is_new = await asyncio.to_thread(self._add_page, reply)
            has_more = self._has_more(page, is_new)
            if self._max_rows is not None and len(self._rows) + has_more > self._max_rows:
                raise Failure("enough")
            if not has_more:
                if self._starts_late or len(self._rows) < (self._result.total or 0):
                    raise Failure("short")
                return
            url = self._next(page, reply.url, url)
        raise Failure("pages", limit=limit)

    def _add_page(self, reply: RawResponse) -> tuple[paging.ResponsePage, bool]:
        """Adds a page to the result, and tells whether it had rows that the earlier ones didn't."""
        root = self._operation.response[:1]
        if reply.body is None and self._operation.method == "GET" and root and root[0].type.startswith("array"):
            reply = replace(reply, body=[])  # Many servers write an empty list as null.
        is_error = not 200 <= reply.status < 300
        operations = [self._operation, *self._transport.access.reached(reply.url)]
        data = self._withholding.clean(reply.body, [each for each in operations if each.is_read], is_error=is_error)
        if self._first is None:
            self._result = replace(self._result, status=reply.status)
        if is_error:
            raise Failure("status", status=reply.status, explanation=_explanation(data))
        if not reply.is_json and self._transport.access.api.redact:
            raise Failure("unredactable")
        page = paging.read_page(reply.body, reply.headers, reply.links, bool(self._roles))
        if self._first is None:
            # With its list redacted, a reply is only an object.
            hidden = page.where is not None and len(paging.rows_at(data, page.where)) != len(page.rows)
            page = self._first = paging.ResponsePage(None, [], more=page.more) if hidden else page
            self._result = replace(self._result, ok=True, data=data)
        elif page.where != self._first.where and reply.body:
            raise Failure("short")
        # Rows move between pages while a list is being read. Only those with an id can be told to be the same.
        keys = [_identity(row) for row in page.rows]
        whole = str(hash(repr(page.rows)))
        rows = paging.rows_at(data, page.where or ())
        new = [row for row, key in zip(rows, keys, strict=False) if key not in self._seen and whole not in self._seen]
        self._seen.update(filter(None, [whole, *keys]))
        self._rows += new
        total = self._result.total if page.total is None else page.total
        self._result = replace(self._result, pages=self._result.pages + bool(new or page is self._first), total=total)
        return page, bool(new)

    def _has_more(self, page: paging.ResponsePage, is_new: bool) -> bool:
        was_probing, self._is_probing = self._is_probing, False
        if page.rows and not is_new and not was_probing:
            raise Failure("short")
        if page.more is not None or not page.rows:
            return bool(page.more)
        if self._result.total is not None:
            return len(self._rows) < self._result.total
        if self._roles.keys() & {"page", "offset"}:
            # A server may give fewer rows than were asked for, so only a page shorter than the first is the last.
            return self._first is not None and len(page.rows) >= len(self._first.rows)
        size = self._fields.get(self._roles.get("size", ""))
        asked = size and self._arguments.get(self._roles["size"], size.schema.get("default"))
        return paging.may_be_cut(page, self._roles, asked)

    def _next(self, page: paging.ResponsePage, answered: str, asked: str) -> str:
        link = joined(answered, page.link) if page.link else ""
        on_route = link and self._operation in self._transport.access.reached(link)
        paths = (urlsplit(url).path.rstrip("/") for url in (asked, answered))
        if on_route and urlsplit(link).path.rstrip("/") in paths:
            self._arguments |= self._advance(page)
            return link
        # Behind a proxy, an API's links often name another host. Its own paging parameters still work.
        linked = dict(parse_qsl(urlsplit(link).query))
        onward = {name: linked[name] for name in self._roles.values() if name in linked}
        if not onward.keys() - {self._roles.get("size")}:
            onward = self._advance(page)
        if page.where is None or not onward:
            raise Failure("off_route" if link else "short")
        self._arguments |= onward
        return self._address()[0]

    def _advance(self, page: paging.ResponsePage) -> dict[str, Any]:
        last = page.rows[-1] if page.rows else None
        if (name := self._roles.get("cursor")) and page.cursor:
            return {name: page.cursor}
        if name and page.more is not False and "after" in name.lower() and isinstance(last, dict) and "id" in last:
            return {name: last["id"]}
        for role, step in (("page", 1), ("offset", len(page.rows))):
            if name := self._roles.get(role):
                known = (self._arguments.get(name), page.number if role == "page" else None)
                now = next((each for each in known if each is not None), paging.first_number(self._fields[name]))
                # Where nothing says whether pages count from 0 or from 1, page 1 is asked for, and may be a repeat.
                self._is_probing = now is None and role == "page" and not page.link
                start = int(role == "page" and bool(page.link))
                return {name: (int(str(now)) if str(now).isdecimal() else start) + step}
        return {}


def _identity(row: Any) -> str:
    return str(hash(repr(row))) if isinstance(row, dict) and "id" in row else ""


def _explanation(data: Any) -> str:
    """The API's own words for an error."""
    for _ in range(3):
        data = data[0] if isinstance(data, list) and data else data
        if isinstance(data, dict):
            keys = ("message", "detail", "error_description", "error", "errors", "title", "status_message")
            data = next((data[key] for key in keys if data.get(key)), None)
    said = data[:MAX_EXPLANATION] if isinstance(data, str) else ""
    return " ".join("".join(each if each.isprintable() else " " for each in said).split())
