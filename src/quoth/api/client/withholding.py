"""Withholds the secrets in a reply: by a field's name, by the description's marks, and by the look of a value."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import translate
from functools import lru_cache
from typing import Any

from quoth.api.client.result import Failure
from quoth.config.api import ApiSettings
from quoth.core.resources import load_json
from quoth.language.tokens import name_words
from quoth.sources.api import Operation
from quoth.sources.api.secret_fields import EVERYTHING
from quoth.understand.screen import REDACTED, holds_credential, redact

MAX_DEPTH = 100
NAME_CHARS = 200
SHORTEST_BY_LOOK = 8
"""No shorter text can be told for a secret by its look."""

_WORDS = {kind: frozenset(words.split()) for kind, words in load_json("secret_fields.json").items()}
_SECRET = re.compile(f"(?:{'|'.join(sorted(_WORDS['secret']))})s?$")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+ ?(?:Z|[+-][\d:]+)?)?")
_PASSWORD_HASH = re.compile(r"(?:\$(?:2[abxy]|argon2\w*|scrypt|pbkdf2[\w-]*|[156y])|\bpbkdf2_\w+)\$[\w$./+=,-]{20,}")
_IN_ADDRESS = re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)")
_SETTING = re.compile(
    r"""(?<![\w.-])(?P<lead>(?P<name>[\w.-]{1,60})(?:=|["']? ?[:=] ?(?=["'])|: (?=\S{1,200}\r?$)))"""
    r"""(?P<value>"(?:[^"\\\n]|\\.){1,2000}"|'[^'\n]{1,2000}'|[^\s&"'<>]{1,2000})""",
    re.MULTILINE,
)
"""A name with its value, as in a query, an environment file, JSON or YAML."""
_ONE_WORD = re.compile(r"[\w+/.=-]{12,}", re.ASCII)
_MIXED_CASE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/-]{32,}=*", re.ASCII)


def _folded(name: str) -> str:
    """A name without case or separators, so that api_key, apiKey and API-Key are one."""
    return name.lower().replace("_", "").replace("-", "")


def _words(name: str) -> list[str]:
    return [bare for word in name_words(name[-NAME_CHARS:]) if (bare := word.rstrip("0123456789"))] or [""]


def names_a_secret(name: str) -> bool:
    """Whether a field's name is a secret's, as `clientSecret` is. `token_type` only describes one."""
    words = _words(name)
    if _SECRET.search("".join(words)) or "".join(words) in _WORDS["secret_field"]:
        return True
    if words[-1] in _WORDS["descriptive"]:
        return False
    starts = ("".join(words[:end]) for end in range(1, len(words)))
    return any(map(_SECRET.search, starts)) or not _WORDS["secret_word"].isdisjoint(words) or words[-1] == "pass"


def _without_settings(text: str) -> str:
    """The text without the value of any setting that names a secret. One setting's value may hold another."""
    parts, done = [], 0
    setting = _SETTING.search(text)
    while setting:
        is_secret = names_a_secret(setting["name"]) or _words(setting["name"])[-1] in ("signature", "sig")
        if is_secret:
            parts += [text[done : setting.end("lead")], REDACTED]
            done = setting.end()
        setting = _SETTING.search(text, done if is_secret else setting.end("lead"))
    return "".join(parts) + text[done:]


def _masked(name: str, text: str) -> str:
    """The text without what looks like a secret. Ids and digests look as random, so the field's name counts too."""
    if len(text) < SHORTEST_BY_LOOK or _DATE.fullmatch(text):
        return text
    if _ONE_WORD.fullmatch(text):
        last = _words(name)[-1]
        if last in ("key", "keys") and holds_credential(f"{'_'.join(_words(name)).removesuffix('s')}={text}"):
            return REDACTED
        if last not in _WORDS["descriptive"] and _MIXED_CASE.fullmatch(text) and holds_credential(f"key={text}"):
            return REDACTED
    text = _PASSWORD_HASH.sub(REDACTED, redact(text))
    return _without_settings(_IN_ADDRESS.sub(rf"\1{REDACTED}", text))


def _field_pattern(patterns: Iterable[str]) -> Callable[[Sequence[str]], bool]:
    globs = [translate(f"*.{_folded(pattern.strip().replace('[]', ''))}") for pattern in patterns]
    listed = re.compile("|".join(globs))
    return lambda path: bool(globs and listed.match("." + _folded(".".join(path[-8:]))))


class Withholding:
    """Cleans the replies to one call. `scrub` takes Quoth's own credentials out of a text."""

    def __init__(self, api: ApiSettings, scrub: Callable[[str], str]) -> None:
        self._scrub = scrub
        self._is_redacted, self._is_revealed = _field_pattern(api.redact), _field_pattern(api.reveal)
        # Rows repeat their names and many values. The caches end with the call, since they hold secrets.
        self._masked, self._names_a_secret = lru_cache(4096)(_masked), lru_cache(4096)(names_a_secret)

    def clean(self, body: Any, operations: Sequence[Operation], *, is_error: bool = False) -> Any:
        """The body without its secrets. `operations` are the one that was called and any that it redirected to."""
        marked = frozenset(_folded(name) for each in operations for name in each.secret_fields)
        if is_error:
            return self._value(body, (), marked - {EVERYTHING}, False, 0)
        if EVERYTHING in marked and not self._is_revealed([""]):
            return REDACTED
        return self._value(body, (), marked, any(map(_serves_secrets, operations)), 0)

    def _value(self, value: Any, path: tuple[str, ...], marked: frozenset[str], in_secret: bool, depth: int) -> Any:
        """A value without its secrets. Within one, such as `credentials: {…}`, only descriptive texts are kept."""
        if depth > MAX_DEPTH:
            raise Failure("unreadable")
        if isinstance(value, list):
            return [self._value(item, path, marked, in_secret, depth + 1) for item in value]
        if isinstance(value, dict):
            paired = _WORDS["pair_values"] if self._is_secret_pair(value) else frozenset()
            return {
                self._masked("id", self._scrub(key)): self._field(
                    item, (*path, key), marked, in_secret, depth + 1, is_paired=key.lower() in paired
                )
                for key, item in value.items()
            }
        if type(value) is int:
            return REDACTED if self._scrub(str(value)) == REDACTED else value
        if not isinstance(value, str):
            return value
        name = path[-1] if path else ""
        if self._is_revealed(path):
            return self._scrub(value)
        if in_secret and value and _words(name)[-1] not in _WORDS["descriptive"] and not _DATE.fullmatch(value):
            return REDACTED
        return self._masked(name, self._scrub(value))

    def _field(
        self, value: Any, path: tuple[str, ...], marked: frozenset[str], in_secret: bool, depth: int, *, is_paired: bool
    ) -> Any:
        name = path[-1]
        if self._is_redacted(path):
            return REDACTED
        if self._is_revealed(path) or value in (None, "") or isinstance(value, bool):
            return self._value(value, path, marked, False, depth)
        if is_paired or _folded(name) in marked:
            return REDACTED
        if not self._names_a_secret(name):
            return self._value(value, path, marked, in_secret, depth)
        if isinstance(value, dict) or (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
            return self._value(value, path, marked, True, depth)
        is_count = isinstance(value, int | float) and name != "token" and not _WORDS["counted"].isdisjoint(_words(name))
        return value if is_count or (isinstance(value, str) and _DATE.fullmatch(value)) else REDACTED

    def _is_secret_pair(self, record: Mapping[str, Any]) -> bool:
        """Whether a record names a secret and holds it, as in `{"name": "DB_PASSWORD", "value": …}`."""
        names = (item for key, item in record.items() if key.lower() in _WORDS["pair_names"] and isinstance(item, str))
        return any(self._names_a_secret(name) for name in names)


def _serves_secrets(operation: Operation) -> bool:
    """Whether the operation's resource is a secret, as those of `/secrets/{name}` and `/user/api-keys` are."""
    return bool(operation.literals and _SECRET.search("".join(_words(operation.literals[-1]))))
