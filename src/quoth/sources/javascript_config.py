"""The literal part of a JavaScript or TypeScript config, read without running it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from quoth.sources.files import MAX_DEPTH, TOO_DEEP, Unreadable, settings_file
from quoth.sources.yaml_values import UNKNOWN

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)
    | ( '(?:\\.|[^'\\\n])*+'? | "(?:\\.|[^"\\\n])*+"? | `(?:\\.|[^`\\])*+`?
      | (?:(?<=[(,=:])|(?<=[(,=:]\ ))/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}+\]|[^/\\\n]){1,500}+/
      | (?<![\w$)\]])-?\d++(?:\.\d++)?(?![\w$]) | [\w$]+ | \.\.\. | \S )""",
    re.X | re.S,
)
_CLOSERS = frozenset({")", "]", "}", ""})
_ENDS = _CLOSERS | {",", ";", "const", "let", "var", "export", "module", "import", "function", "async", "return"}
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
SPREAD = "..."
"""The key that stands in an object for keys that can't be known."""


class Numeral(str):
    """A number, as it is written."""


def script_file(folder: Path, stem: str) -> Path | None:
    return settings_file(folder, *(f"{stem}.{suffix}" for suffix in ("ts", "mts", "cts", "js", "mjs", "cjs")))


def exported(text: str) -> dict[str, Any] | None:
    """The object that the module exports. What is computed is UNKNOWN."""
    return _Script(text).exported()


def declared(text: str) -> dict[str, Any]:
    """A module's constants, as far as they can be made out."""
    script = _Script(text)
    with suppress(Unreadable):
        script.exported()
    return script.names


def literal(expression: str, names: Mapping[str, Any]) -> Any:
    """The value of an expression, which may use the names. UNKNOWN if it is computed."""
    script = _Script(expression)
    script.names = dict(names)
    with suppress(Unreadable):
        value = script.value(0)
        return UNKNOWN if script.peek() else value
    return UNKNOWN


def read_config(text: str) -> dict[str, Any]:
    """The exported object. Where none can be made out in a script, every setting is UNKNOWN."""
    config = exported(text)
    return config if config is not None else {SPREAD: UNKNOWN} if text.strip() else {}


def setting(values: dict[str, Any], name: str, default: Any = None) -> Any:
    return values.get(name, UNKNOWN if SPREAD in values else default)


class _Script:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = [token for token in _TOKEN.findall(text) if token]
        self.place = 0
        self.names: dict[str, Any] = {}

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.place + ahead] if self.place + ahead < len(self.tokens) else ""

    def take(self) -> str:
        self.place += 1
        return self.peek(-1)

    def exported(self) -> dict[str, Any] | None:
        results = []
        while token := self.take():
            if token in ("const", "let", "var"):
                name = self.take()
                while self.peek() not in ("=", ";", ""):
                    self.take()
                self.take()
                self.names[name] = self.value(0)
            elif (token, self.peek()) in (("export", "default"), ("exports", "=")):
                self.take()
                results.append((2, self.term(0)))
            elif token == "return":
                results.append((1, self.term(0)))
            elif token in self.names and self.peek(-2) != ".":
                self.change(self.names[token])
        objects = [(rank, len(value), value) for rank, value in results if isinstance(value, dict)]
        return max(objects, key=lambda found: found[:2])[2] if objects else None

    def change(self, target: Any) -> None:
        """Marks what a statement such as `a.b = c` or `a.b.push(c)` changes as UNKNOWN."""
        while self.peek() == "." and isinstance(target, dict | list):
            self.take()
            key = self.take()
            if isinstance(target, list):
                target += [UNKNOWN] if key in ("push", "unshift", "splice") else []
                return
            if self.peek() == "=" and self.peek(1) != "=":
                target[key] = UNKNOWN
            target = target.get(key)

    def value(self, depth: int) -> Any:
        start, result = self.place, self.term(depth)
        while self.peek() == "+" and type(result) is str and len(result) < 10_000:
            self.take()
            more = self.term(depth)
            result = result + more if isinstance(more, str) else UNKNOWN
        if depth and self.place > start and self.peek().isidentifier() and self.peek(1) == ":":
            raise Unreadable(f"a comma is missing before {self.peek()}")
        if self.peek() not in _ENDS or self.place == start:
            result = result if self.peek() in ("as", "satisfies") else UNKNOWN
            self.skip()
        return result

    def skip(self) -> None:
        """Moves to the end of an expression."""
        depth = 0
        while self.peek() and (depth or self.peek() not in _ENDS):
            token = self.take()
            depth += (token in "([{") - (token in _CLOSERS)

    def term(self, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        if self.peek() in _ENDS:
            return UNKNOWN
        token = self.take()
        if token == "{":
            return self.members(depth + 1)
        if token in "[(":
            items = self.items(depth + 1)
            return items if token == "[" else items[0] if len(items) == 1 else UNKNOWN
        if token[0] in "'\"`":
            return self.string(token)
        if re.fullmatch(r"-?\d[\d.]*", token):
            return Numeral(token)
        if self.peek() == "(":
            self.take()
            # defineConfig and its like hand on the object that they are given.
            return next((item for item in self.items(depth + 1)[:1] if isinstance(item, dict)), UNKNOWN)
        return _WORDS[token] if token in _WORDS else self.names.get(token, UNKNOWN)

    def string(self, token: str) -> Any:
        text = re.sub(r"\\(.)", lambda sign: {"n": "\n", "t": "\t"}.get(sign[1], sign[1]), token[1:-1])
        if token[0] != "`":
            return text
        parts = re.split(r"\$\{ *(\w+) *\}", text)
        parts[1::2] = [self.names.get(name) for name in parts[1::2]]
        known = all(isinstance(part, str) and "${" not in part and len(part) < 10_000 for part in parts)
        return "".join(parts) if known else UNKNOWN

    def items(self, depth: int) -> list[Any]:
        items = []
        while self.peek() not in _CLOSERS:
            items.append(self.value(depth))
            self.past_comma()
        self.take()
        return items

    def members(self, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while self.peek() not in _CLOSERS:
            key = self.peek().strip("'\"")
            if key == SPREAD:
                self.take()
                spread = self.value(depth)
                values |= spread if isinstance(spread, dict) else {SPREAD: UNKNOWN}
            elif self.peek(1) == ":":
                self.place += 2
                values[key] = self.value(depth)
            else:
                values[key] = self.names.get(key, UNKNOWN) if self.peek(1) in (",", "}") else UNKNOWN
            self.past_comma()
        self.take()
        return values

    def past_comma(self) -> None:
        while self.peek() not in _CLOSERS:
            self.skip()
            if self.peek() not in _CLOSERS and self.take() == ",":
                return
