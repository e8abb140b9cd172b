"""Recognises pasted credentials, and messages that are only a greeting.

The patterns in data/screen.json are read by the browser too. They are compiled as ASCII and never ignore case, so
they mean the same there under the `u` flag alone.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal

from quoth.core.resources import load_json

Social = Literal["greeting", "thanks", "farewell"]

REDACTED = "[redacted]"

_DATA = load_json("screen.json")
_TOKEN = re.compile(rf"(?<![\w-])(?:{'|'.join(_DATA['tokens'])})", re.ASCII)
_RULES = [(rule["value"], re.compile(rule["pattern"], re.ASCII)) for rule in _DATA["rules"]]
_HARMLESS_NAME, _PLACEHOLDER, _REFERENCE, _ORDINARY = (
    re.compile(_DATA[name], re.ASCII) for name in ("harmless_name", "placeholder", "reference", "ordinary")
)
_WIDE_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]")
_UUID = re.compile("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_CAMEL_CASE = re.compile("(?:[A-Z]{0,5}[a-z]{2,20}(?![a-z])[0-9]{0,3}){1,12}")
_SOCIAL_WORD = re.compile("[\u0e00-\u0e7f\u3040-\u9fff👋🙏👍]|[^ \u0e00-\u0e7f\u3040-\u9fff👋🙏👍]+")
_JUDGED_CHARS = 200  # A value is judged by its start, and redacted whole.
_LONGEST_SOCIAL = 200
_SOCIAL_ORDER: tuple[Social, ...] = ("farewell", "thanks", "greeting")


def holds_credential(text: str) -> bool:
    return any(_secret_spans(text))


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(_secret_spans(text)):
        if start >= done:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(parts) + text[done:]


def social_kind(text: str) -> Social | None:
    """What the message is, if it is nothing but pleasantries. "Thanks, bye" is a farewell."""
    if len(text) > _LONGEST_SOCIAL:
        return None
    words = _social_words(text)
    kinds = set()
    while words:
        size = next((size for size in range(len(words), 0, -1) if words[:size] in _PHRASES), 0)
        if not size:
            return None
        kinds.add(_PHRASES[words[:size]])
        words = words[size:]
    return next((kind for kind in _SOCIAL_ORDER if kind in kinds), None)


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    text = _WIDE_SPACE.sub(" ", text)
    for match in _TOKEN.finditer(text):
        if not _PLACEHOLDER.search(match[0].lower()) and (match[0].isupper() or _is_generated(match[0])):
            yield match.span()
    # The dotted capital I is the only letter that grows when lowered, which would shift every offset after it.
    lowered = text.replace("İ", "I").lower()
    for test, pattern in _RULES:
        for match in pattern.finditer(lowered):
            start, end = match.span(1)
            value = text[start:end].rstrip(".,;:?)}")
            judged = value[:_JUDGED_CHARS]
            if test == "random" and _HARMLESS_NAME.search(lowered[max(0, match.start() - 16) : match.start()]):
                continue
            if not _PLACEHOLDER.search(judged.lower()) and _TESTS[test](judged):
                yield start, start + len(value)


def _is_generated(value: str) -> bool:
    """Whether a machine drew the value: words have vowels, and seldom switch between letters, capitals and digits."""
    # Short parts are a name's words, dates and versions, unless their case is scrambled too.
    shortest = 1 if len(re.findall("[a-z0-9][A-Z]", value)) >= 3 else 8
    body = "".join(part for part in re.findall("[A-Za-z0-9]+", value) if len(part) >= shortest)
    if len(body) < 12 or (_CAMEL_CASE.fullmatch(body) and _vowel_share(body) >= 0.25):
        return False
    switches = sum(a.isdigit() != b.isdigit() or (a.islower() and b.isupper()) for a, b in pairwise(body))
    return switches >= 0.25 * len(body) or _vowel_share(body) <= 0.25 or (len(body) >= 20 and switches >= 5)


def _vowel_share(text: str) -> float:
    return sum(letter in "aeiouy" for letter in text.lower()) / len(text)


def _is_encoded(value: str) -> bool:
    """Whether it is a secret, after a name that can only be a secret's. There even a UUID is one."""
    return not _REFERENCE.search(value.lower()) and (bool(_UUID.fullmatch(value)) or _is_generated(value))


def _is_random(value: str) -> bool:
    """Whether it is a secret, after a name such as "key" or "token", which ids go by as well."""
    return not _UUID.search(value) and _is_encoded(value)


def _is_literal(value: str) -> bool:
    """Whether it is a password, in a place where only a password, or a stand-in for one, can be."""
    return len(value) >= 5 and not _REFERENCE.search(value.lower()) and not _ORDINARY.search(value.lower())


def _is_strong(value: str) -> bool:
    """Whether it is a password in prose, where what follows "the password is" is more often an ordinary word."""
    marked = re.search(r"[A-Za-z].*[0-9]|[0-9@#$%^&*!+].*[A-Za-z]|^[0-9]{6,}$|^(?:[a-z]{3,}-){3}", value)
    return len(value) >= 6 and _is_literal(value) and (bool(marked) or (value.isascii() and _is_generated(value)))


def _social_words(text: str) -> tuple[str, ...]:
    """Words without case, accents or stretched letters. Scripts that have no spaces give a word a character."""
    plain = unicodedata.normalize("NFKD", re.sub("['’]|[:;]-?[DP]|<3", "", text)).lower()
    kept = "".join(
        char if char.isalnum() or char in "👋🙏👍" else " " for char in plain if unicodedata.category(char)[0] != "M"
    )
    return tuple(_SOCIAL_WORD.findall(re.sub(r"(.)\1+", r"\1", kept)))


_TESTS: dict[str, Callable[[str], bool]] = {
    "encoded": _is_encoded,
    "random": _is_random,
    "literal": _is_literal,
    "strong": _is_strong,
}
_PHRASES = {_social_words(phrase): kind for kind, phrases in _DATA["social"].items() for phrase in phrases.split("|")}
