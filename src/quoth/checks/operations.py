"""A model's rewording of API operations: its methods, paths and field names must be the reference's, in code too."""

import re
from collections.abc import Iterator, Sequence

from quoth.core.section import Section
from quoth.markup.statements import code_blocks, lines

_METHOD = r"(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE)"
_ADDRESS = r"(?:https?://[^\s/\"']*|\$\{?\w+\}?)?(/[^\s\"'`?,;)|]*)"
_REQUEST = re.compile(rf"\b({_METHOD})\b(?:,| request| call)?(?: to| on| at)? +[\"']?{_ADDRESS}")
_CALL = re.compile(rf"\.((?i:{_METHOD}))\(\s*f?[\"'`]{_ADDRESS}")
_CURL_ADDRESS = re.compile(rf"(?<=[\s\"'])(?=http|\$\{{?\w+\}}?/){_ADDRESS}")
_NAMES = (
    re.compile(r'"([\w.-]+)"\s*:'),
    re.compile(r"(?<=\S)[?&]([\w.-]+)(?:\[\])?="),
    re.compile(r"(?:`|\*\*)([\w.-]+)(?:`|\*\*) (?:\w+ )?(?:field|parameter|property)\b"),
)
_FIELD_TABLE = re.compile(
    r"^\| \W*(?:field|parameter|name)s?\W* \|.*\n\|.*\n((?:\|.*\n?)+)", re.IGNORECASE | re.MULTILINE
)
_CLIENTS_OWN = frozenset({"authorization", "content-type", "accept", "method", "headers", "body"})


def wrong_details(markdown: str, cited: Sequence[Section]) -> list[str]:
    """The requests, methods and field names that none of the cited sections has."""
    reference = "\n".join(f"{section.heading}\n{section.text}" for section in cited)
    routes = list(_requests(reference))
    bases = {"", *(found.rstrip("/") for found in re.findall(rf"`{_ADDRESS}`", reference))}
    code = "\n".join(code_blocks(markdown))
    text = "\n".join([*(line.text for line in lines(markdown)), code])
    wrong = [
        f"{method} {path}"
        for method, path in _requests(text)
        if not any(method == own and _fits(path, template, bases) for own, template in routes)
    ]
    wrong += [method for method in re.findall(rf"\b{_METHOD}\b", text) if not re.search(rf"\b{method}\b", reference)]
    spans = " ".join([*(span for line in lines(reference) for span in line.code), *code_blocks(reference)])
    known = {*re.findall(r"[\w-]+", spans), *re.findall(r"[\w.-]+", spans.replace("[]", ""))}
    wrong += [name for name in _field_names(markdown) if name not in known and name.lower() not in _CLIENTS_OWN]
    return list(dict.fromkeys(wrong))


def _requests(text: str) -> Iterator[tuple[str, str]]:
    for method, path in [*_REQUEST.findall(text), *_CALL.findall(text)]:
        yield method.upper(), path.rstrip(".:")
    for command in re.findall(r"\bcurl\b.*", text.replace("\\\n", " ")):
        if address := _CURL_ADDRESS.search(command):
            named = re.search(rf"(?:-X|--request) *[\"']?({_METHOD})", command)
            has_data = re.search(r" (?:-d|-F|--data\S*|--json|--form)\b", command)
            sends = has_data and not re.search(r" (?:-G|--get)\b", command)
            yield named[1] if named else "POST" if sends else "GET", address[1]


def _fits(path: str, template: str, bases: set[str]) -> bool:
    """Whether a path is the template's. A placeholder may be filled in, and the base path may come first."""
    pattern = "[^/]+".join(map(re.escape, re.split(r"\{[^{}]*\}", template.rstrip("/"))))
    return any(re.fullmatch(pattern, path.removeprefix(base).rstrip("/")) for base in bases)


def _field_names(markdown: str) -> Iterator[str]:
    text = markdown.replace("\\", "")
    for pattern in _NAMES:
        yield from pattern.findall(text)
    for rows in _FIELD_TABLE.findall(text):
        yield from re.findall(r"^\| [`*]*([\w.-]+)", rows.replace("[]", ""), re.MULTILINE)
