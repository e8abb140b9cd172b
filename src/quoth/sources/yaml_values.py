"""YAML as data: site settings and front matter. No tag is ever run."""

import re
from typing import Any

from quoth.sources.files import MAX_DEPTH, TOO_DEEP, BadYaml, Unreadable

MAX_VALUES = 200_000
MAX_YAML = 1_000_000

_FRONT = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.S | re.M)
_KEY = re.compile(r"""^["']?[\w-][\w .-]{0,80}["']?[ \t]*[:=]""", re.M)
_HALVES = re.compile(r"\\\\|((?:\\u[dD][89a-fA-F][0-9a-fA-F]{2})+)")
_WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Unknown:
    """A setting that only running the user's config would give."""

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN = Unknown()


class Fallback(str):
    """The default of an !ENV, which the build's environment may replace."""


def load_yaml(text: str) -> Any:
    """A YAML text as settings. Scalars stay strings, so that version 1.10 is not 1.1."""
    from quoth.sources.yaml_events import parse_yaml

    if len(text) > MAX_YAML:
        raise Unreadable("its YAML is larger than 1 MB; shorten it")
    # Tools that write JSON's escapes give an emoji as two halves, which libyaml refuses.
    text = _HALVES.sub(lambda match: _joined(match[1]) if match[1] else match[0], text)
    try:
        return parse_yaml(text, _setting, max_depth=MAX_DEPTH, max_aliased=MAX_VALUES)
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error


def _joined(halves: str) -> str:
    return bytes.fromhex(halves.replace("\\u", "")).decode("utf-16-be", "replace")


def _setting(value: Any, tag: str, is_plain: bool) -> Any:
    """What a value means under MkDocs's tags. A Python tag gives its dotted name."""
    if isinstance(value, list):
        default = value[-1] if len(value) > 1 else UNKNOWN
        return value if tag != "!ENV" else Fallback(default) if isinstance(default, str) else default
    if "python/" in tag:
        name = tag.rpartition(":")[2]
        return {**value, "!": name} if isinstance(value, dict) else name
    if tag.startswith("!") and isinstance(value, str):
        return UNKNOWN
    return None if is_plain and value in ("", "~", "null") else value


def front_matter(text: str) -> tuple[dict[str, Any], str]:
    """A page's settings and the rest of it. Two rules with prose between them are not front matter."""
    match = _FRONT.match(text)
    if not match or (match[2].strip() and not _KEY.search(match[2])):
        return {}, text
    try:
        if match[1] == "---":
            return table(load_yaml(match[2])), text[match.end() :]
    except BadYaml:
        pass
    # TOML, or YAML with a slip such as a colon in the title: the one-line settings still tell what is meant.
    return _line_by_line(match[2]), text[match.end() :]


def _line_by_line(text: str) -> dict[str, Any]:
    """The settings that fit on a line, and those one level below a key or a [table]."""
    values: dict[str, Any] = {}
    inner: dict[str, Any] | None = None
    in_table = False
    for line in text.split("\n"):
        if header := re.fullmatch(r"\[([\w.-]+)\]\s*", line):
            inner = values[header[1]] = {}
            in_table = True
        elif pair := re.fullmatch(r"""(\s*+)["']?([\w.-]++)["']?\s*+[:=](.*)""", line):
            value = re.split(r"\s#(?![^\"']*[\"']$)", pair[3], maxsplit=1)[0].strip().strip("\"'")
            if inner is not None and (pair[1] or in_table):
                inner[pair[2]] = value
            elif not value:
                inner = values[pair[2]] = {}
            elif not pair[1] or pair[2] not in values:
                inline = dict(re.findall(r"([\w-]++)\s*+[:=]\s*+(\w+)", value)) if value.startswith("{") else {}
                values[pair[2]], inner = inline or value, None
    return values


def merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    both = {key for key, value in child.items() if isinstance(value, dict) and isinstance(parent.get(key), dict)}
    return parent | child | {key: merged(parent[key], child[key]) for key in both}


def is_computed(value: Any) -> bool:
    """Whether a setting, or an item of it, is known only to a build."""
    if isinstance(value, list):
        return any(isinstance(item, Unknown | Fallback | list | dict) for item in value)
    return isinstance(value, Unknown | Fallback)


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: Any, default: str = "") -> str:
    return value if isinstance(value, str) else default


def strings(value: Any) -> tuple[str, ...]:
    return tuple(item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, str))


def flag(value: Any, default: bool = False) -> bool:
    return value if isinstance(value, bool) else _WORDS.get(string(value).lower(), default)
