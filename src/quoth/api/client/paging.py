"""Finds the list in a reply and the way to its next page. It sends nothing."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from quoth.sources.api import Field

MAX_PAGE_SIZE = 500


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


_ROLES = {
    "page": _names("page pagenumber pagenum pageno pageindex currentpage"),
    "offset": _names("offset skip startat startindex pageoffset start first from"),
    "cursor": _names("cursor pagetoken nexttoken nextpagetoken continuationtoken pagecursor startcursor nextcursor")
    + _names("marker startingafter pageafter after"),
    "size": _names("limit perpage pagesize maxresults pagelimit top size take maxitems pagelen max count first"),
}
_WEAK = _names("start first from max count")
"""Names that turn pages only as a pair of numbers, and only where they are not one end of a range."""
_LISTS = _names("data items results records values value entries content elements rows edges nodes result hits")
_TOTALS = _names("totalcount totalresults totalitems totalelements totalrecords totalsize totalentries odatacount")
_LAST_PAGE = _names("totalpages pagecount lastpage pages")
_MORE = _names("hasmore hasnext hasnextpage more moreresults hasmorepages istruncated")
_LAST = _names("islastpage islast last lastpage")
_CURSORS = _names("nextcursor nextpagetoken nexttoken continuationtoken nextmarker endcursor after")
_LINKS = _names("next nexturl nextlink nextpage nextpageurl nextpageuri odatanextlink")
_METADATA = _names("meta metadata pagination paging pageinfo page links cursors cursor responsemetadata resultinfo")
_ONWARD = re.compile("^(?:x|has)?next|continu|truncated|incomplete|hasmore|lastevaluated|scrollid")
"""Names that tell of more rows, even where the way to them is not understood."""


@dataclass(frozen=True)
class ResponsePage:
    """One reply, and what it says about the others."""

    where: tuple[str, ...] | None
    """The keys that lead to the list. None if the reply is not a list."""
    rows: list[Any]
    total: int | None = None
    link: str = ""
    cursor: str = ""
    more: bool | None = None
    number: int | None = None


def _folded(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _paging_name(field: Field) -> str:
    """A parameter's name or, for one as short as `p`, the opening of its description."""
    name = _folded(field.name)
    opening = _folded("".join(field.description.split()[:2]))
    return opening if len(name) < 3 and any(opening in names for names in _ROLES.values()) else name


def paging_parameters(fields: Mapping[str, Field]) -> dict[str, str]:
    """The names of the arguments that have the roles page, offset, cursor and size."""
    query = {_paging_name(field): name for name, field in fields.items() if field.location == "query"}
    usable = {key: name for key, name in query.items() if fields[name].schema.get("type") not in ("boolean", "array")}
    is_range = bool(query.keys() & {"to", "end", "until", "min"})
    for key in usable.keys() & _WEAK:
        if is_range or fields[usable[key]].schema.get("type") not in ("integer", "number"):
            del usable[key]
    found = {role: key for role, keys in _ROLES.items() for key in reversed(keys) if key in usable}
    # These words also name filters: a date to list from, a shirt's size.
    if found.get("cursor") == "after" and found.keys() & {"page", "offset"}:
        del found["cursor"]
    if found.get("offset") == "first" and found.get("size") == "first":
        del found["offset"]
    if found.get("offset") in _WEAK and ("size" not in found or "page" in found):
        del found["offset"]
    if found == {"size": "size"}:
        del found["size"]
    return {role: usable[key] for role, key in found.items()}


def first_arguments(fields: Mapping[str, Field], roles: Mapping[str, str], wanted: int | None) -> dict[str, Any]:
    """Large pages where the description says how large, and a value for a required paging parameter."""
    arguments: dict[str, Any] = {}
    if size := fields.get(roles.get("size", "")):
        largest = size.schema.get("maximum") or (size.schema.get("default", 20) if size.required else None)
        if isinstance(largest, int):
            most = min(largest, wanted or largest, MAX_PAGE_SIZE)
            arguments[roles["size"]] = max(most, size.schema.get("minimum", 1))
    for role in ("page", "offset"):
        if (field := fields.get(roles.get(role, ""))) and field.required:
            first = first_number(field)
            arguments[roles[role]] = int(role == "page") if first is None else first
    return arguments


def first_number(field: Field) -> int | None:
    """Where the parameter starts counting, if the description says."""
    said = re.search(
        r"\b(?:([01])[- ](?:based|indexed)|(zero)[- ]|start\w* (?:at|from|with) ([01])\b)", field.description
    )
    written = next(filter(None, said.groups())).replace("zero", "0") if said else None
    return _count(field.schema.get("default", field.schema.get("minimum", written)))


def _count(value: Any) -> int | None:
    return int(value) if type(value) in (int, str) and re.fullmatch("[0-9]{1,18}", str(value)) else None


def read_page(
    data: Any, headers: Mapping[str, str], links: Mapping[Any, Mapping[str, str]], is_paged: bool
) -> ResponsePage:
    where = _list_in(data, is_paged)
    rows, meta = data, dict(_meta(data))
    for key in where or ():
        meta |= dict(_meta(rows))
        rows = rows[key]
    link = next((each["url"] for each in links.values() if "next" in each.get("rel", "").lower().split()), "")
    if where is None:
        inner = (dict(_meta(each)) for each in (data.values() if isinstance(data, dict) and not _has_id(data) else ()))
        has_next = bool(link) or any(_first(each, _LINKS, str) for each in (meta, *inner) if is_paged)
        return ResponsePage(None, [], more=has_next or (is_paged and _first(meta, _MORE, bool)))
    onward = _first(meta, _LINKS, str) or ""
    is_link = onward.startswith(("http://", "https://", "/", "?"))
    link = link or (onward if is_link else "")
    cursor = _first(meta, _CURSORS, str) or ("" if is_link else onward) or str(_first(meta, _CURSORS, int) or "")
    if not any(key in meta for key in (*_LINKS, *_CURSORS)):
        cursor = headers.get("x-next-cursor") or _first(meta, ("cursor",), str) or ""
    number = _count(_first(meta, ("page", "currentpage", "pagenumber", "number"), int))
    signs = meta | {_folded(name): value for name, value in headers.items() if value not in ("false", "0")}
    is_onward = bool(cursor) or any(value and _ONWARD.search(name) for name, value in signs.items())
    more = True if link else _more(meta, number, is_onward, any(rel in links for rel in ("prev", "first", "last")))
    return ResponsePage(where, rows, _total(meta, headers, len(rows), is_paged), link, cursor, more, number)


def _more(meta: Mapping[str, Any], number: int | None, is_onward: bool, has_links: bool) -> bool | None:
    if (said := _first(meta, _MORE, bool)) is not None:
        return bool(said)
    if (is_last := _first(meta, _LAST, bool)) is not None:
        return not is_last
    if is_onward:
        return True
    if any(key in meta for key in (*_LINKS, *_CURSORS)) or (has_links and not meta):
        return False
    last = _count(_first(meta, _LAST_PAGE, int))
    return True if number is not None and last is not None and number < last else None


def may_be_cut(page: ResponsePage, roles: Mapping[str, str], size: Any) -> bool:
    """Whether a page that says nothing of others, and has no number or offset, may not be all. `size` was asked for."""
    if "cursor" in roles and page.where:
        return False  # The last page's envelope has no cursor.
    return bool(roles) and not len(page.rows) < (_count(size) or 0)


def _total(meta: Mapping[str, Any], headers: Mapping[str, str], count: int, is_paged: bool) -> int | None:
    # Without paging, a bare "total" may as well be a sum of money; and "count" is often that of one page.
    said = [headers.get("x-total-count"), headers.get("x-total"), *(meta.get(key) for key in _TOTALS)]
    said += [meta.get("total")] if is_paged or any(key in meta for key in (*_LINKS, "offset", "page")) else []
    said += [meta.get("count")] if (_count(meta.get("count")) or 0) > count else []
    return next((total for total in map(_count, said) if total is not None), None)


def _first(meta: Mapping[str, Any], keys: tuple[str, ...], kind: type) -> Any:
    return next((meta[key] for key in keys if type(meta.get(key)) is kind and meta[key] != ""), None)


def _meta(envelope: Any, levels: int = 2) -> Iterator[tuple[str, Any]]:
    """The plain values of an envelope and of its paging objects. `next: {href: …}` counts as `next: …`."""
    for key, value in envelope.items() if isinstance(envelope, dict) else ():
        name = _folded(key)
        if isinstance(value, dict) and name in _LINKS:
            yield from _meta(value, 0)
            yield (
                name,
                value.get("href") or value.get("url") or value.get("link") or value.get("uri") or any(value.values()),
            )
        elif isinstance(value, dict) and name == "total" and value.get("relation") == "eq":
            yield name, value.get("value")
        elif isinstance(value, list) and name == "links":
            yield from (
                ("next", each.get("href")) for each in value if isinstance(each, dict) and each.get("rel") == "next"
            )
        elif isinstance(value, dict) and _ONWARD.search(name):
            yield name, bool(value)
        elif isinstance(value, dict) and name in _METADATA and levels:
            yield from _meta(value, levels - 1)
        elif not isinstance(value, dict | list):
            yield name, value


def _has_id(value: Mapping[str, Any]) -> bool:
    return any(_folded(key) in ("id", "uuid", "name", "title") for key in value)


def _list_in(data: Any, is_paged: bool, levels: int = 2) -> tuple[str, ...] | None:
    """The keys that lead to a reply's list. An object with an id merely has lists, unless its operation is paged."""
    if isinstance(data, list):
        return ()
    if not isinstance(data, dict) or (_has_id(data) and not is_paged):
        return None
    remarks = ("errors", "warnings", *(["messages"] if "result" in data else []))
    content = {key: value for key, value in data.items() if _folded(key) not in (*_METADATA, *_LINKS, *remarks)}
    lists = [key for key, value in content.items() if isinstance(value, list)]
    if usual := [key for key in lists if _folded(key) in _LISTS]:
        return (usual[0],)
    if len(lists) == 1 and (is_paged or len(content) <= 4):
        return (lists[0],)
    inner = [key for key, value in content.items() if isinstance(value, dict)]
    inner = [key for key in inner if _folded(key) in _LISTS] or inner
    if len(inner) == 1 and not lists and levels and (below := _list_in(data[inner[0]], is_paged, levels - 1)):
        return (inner[0], *below)
    return None


def with_rows(data: Any, where: tuple[str, ...], rows: list[Any]) -> Any:
    return data | {where[0]: with_rows(data[where[0]], where[1:], rows)} if where else rows


def rows_at(data: Any, where: tuple[str, ...]) -> list[Any]:
    """The list that the keys lead to. Empty if it is a redacted field."""
    for key in where:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, list) else []
