"""YAML as data: site settings and front matter. No tag is ever run."""

import re
from collections.abc import Mapping
from typing import Any

from quoth.sources.files import MAX_BYTES, MAX_DEPTH, TOO_DEEP, Unreadable

MAX_VALUES = 200_000
MAX_YAML = 1_000_000

_FRONT = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.S | re.M)
_KEY = re.compile(r"""^["']?[\w-][\w .-]{0,80}["']?[ \t]*[:=]""", re.M)
_WORDS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Unknown:
    """A setting that only running the user's config would give."""

    def __repr__(self) -> str:
        return "UNKNOWN"


UNKNOWN = Unknown()


class Fallback(str):
    """The default of an !ENV, which the build's environment may replace."""


class BadYaml(Unreadable):
    pass


def load_yaml(text: str) -> Any:
    """Scalars stay strings, so that version 1.10 is not 1.1. A Python tag gives its dotted name."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text) > MAX_YAML:
        raise Unreadable("its YAML is larger than 1 MB; shorten it")
    if _brackets(text) > MAX_DEPTH:
        raise Unreadable(TOO_DEEP)
    try:
        return _Values().of(YAML(typ="base", pure=True).compose(text), 0)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise BadYaml("its YAML is not valid" + (f" at line {mark.line + 1}" if mark else "")) from error
    except RecursionError as error:
        raise Unreadable(TOO_DEEP) from error


def _brackets(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[\[\]{}]", text):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        deepest = max(deepest, depth)
    return deepest


class _Values:
    def __init__(self) -> None:
        self.count = self.characters = 0

    def of(self, node: Any, depth: int) -> Any:
        self.count += 1
        if self.count > MAX_VALUES:
            raise Unreadable(f"its YAML aliases expand to more than {MAX_VALUES:,} values; write them out")
        if depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        if node is None:
            return None
        tag = str(node.tag)
        if node.id == "mapping":
            values = {self._text(key): self.of(value, depth + 1) for key, value in node.value if key.id == "scalar"}
            shared = values.pop("<<", None)
            for other in shared if isinstance(shared, list) else [shared]:
                values = table(other) | values
            return {**values, "!": tag.rpartition(":")[2]} if "python/" in tag else values
        if node.id == "sequence":
            items = [self.of(item, depth + 1) for item in node.value]
            if tag != "!ENV":
                return items
            default = items[-1] if len(items) > 1 else UNKNOWN
            return Fallback(default) if isinstance(default, str) else default
        if "python/" in tag:
            return tag.rpartition(":")[2]
        if tag.startswith("!"):
            return UNKNOWN
        return None if not node.style and node.value in ("", "~", "null") else self._text(node)

    def _text(self, node: Any) -> str:
        self.characters += len(node.value)
        if self.characters > MAX_BYTES:
            raise Unreadable("its YAML aliases expand to more than 10 MB; write them out")
        # Tools that write JSON's escapes give an emoji as two halves.
        return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
    return dict(value) if isinstance(value, Mapping) else {}


def string(value: Any, default: str = "") -> str:
    return value if isinstance(value, str) else default


def strings(value: Any) -> tuple[str, ...]:
    return tuple(item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, str))


def flag(value: Any, default: bool = False) -> bool:
    return value if isinstance(value, bool) else _WORDS.get(string(value).lower(), default)
