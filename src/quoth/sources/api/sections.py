"""Each operation as a page of the index. Code writes all of it, from the description alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from quoth.config import Settings
from quoth.core.section import Page, Section
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.markup.blocks import plain
from quoth.markup.commonmark import CONTROLS, code, escape, paragraph, pipe_table
from quoth.sources.api.descriptions import read_descriptions
from quoth.sources.api.operation import PLACEHOLDER, Description, Field, Operation
from quoth.sources.api.schemas import CUT
from quoth.sources.api.suppliers import Need, find_needs
from quoth.sources.source import Corpus, ReadProgress

MAX_PURPOSE = 4000
MAX_NOTE = 200
MAX_ROWS = 80
MAX_RELATED = 6
MAX_CHOICES = 12


@dataclass(frozen=True)
class ApiSource:
    """The operations of all [[apis]], as a source."""

    settings: Settings

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        apis, strings = self.settings.apis, Strings(self.settings.strings)
        described = list(zip(apis, read_descriptions(apis), strict=True))
        pages = [page for api, each in described for page in api_pages(each, api.docs_url, strings).values()]
        return Corpus(pages, notices=[notice for _, each in described for notice in each.notices], generators=["api"])


def api_pages(description: Description, docs_url: str, strings: Strings) -> dict[Operation, Page]:
    """Each operation's page, which has one section and a name such as api/NAME/get-pets-id."""
    needs = find_needs(description.operations)
    family: dict[str, list[Operation]] = defaultdict(list)
    for operation in description.operations:
        family[_collection(operation)].append(operation)
    wanted = {need.resource: need for each in needs.values() for need in each}
    sources = {resource: _plainest_supplier(need) for resource, need in wanted.items()}
    pages: dict[Operation, Page] = {}
    repeats: dict[str, int] = defaultdict(int)
    for operation in description.operations:
        slug = "-".join(re.findall(r"[^\W_]+", operation.key.lower()))
        repeats[slug] += 1
        name = f"api/{description.name}/{slug}" + (f"_{repeats[slug]}" if repeats[slug] > 1 else "")
        near = [
            *(sources[need.resource] for need in needs[operation]),
            *family[_collection(operation)][: MAX_RELATED + 1],
        ]
        related = [each for each in dict.fromkeys(near) if each != operation][:MAX_RELATED]
        body = "\n\n".join(filter(None, _blocks(operation, related, strings)))
        title = _line(re.split(r"(?<=\w{3})\.(?: (?=[A-Z])|$)", operation.summary)[0] or operation.key, MAX_NOTE)
        url, text = docs_link(operation, docs_url), CONTROLS.sub("", body)
        section = Section(name, url, title, _line(operation.key), text, api=description.name)
        pages[operation] = Page(name, (section,))
    return pages


def docs_link(operation: Operation, docs_url: str) -> str:
    """An operation's address in the published reference. Empty if the owner has named none."""
    tag = operation.tags[0] if operation.tags else ""
    values = {"operation_id": operation.operation_id, "tag": tag, "method": operation.method.lower()}
    slots = {name: quote(value, safe="") for name, value in values.items()} | {"path": quote(operation.path)}
    return PLACEHOLDER.sub(lambda slot: slots.get(slot[1], slot[0]), docs_url)


def _collection(operation: Operation) -> str:
    """The path that /pets and /pets/{id} share."""
    parent, _, last = operation.path.rstrip("/").rpartition("/")
    return parent if "{" in last else operation.path.rstrip("/")


def _plainest_supplier(need: Need) -> Operation:
    return min(need.suppliers, key=lambda each: (-need.suppliers[each], each.path.count("{"), len(each.path)))


def _line(text: str, most: int = MAX_PURPOSE) -> str:
    return " ".join(CONTROLS.sub("", text[:most]).split()) + (CUT if len(text) > most else "")


def _prose(text: str, most: int = MAX_PURPOSE) -> str:
    """A description's Markdown and HTML as plain words, so that it can't break out of its place."""
    return escape(_line(plain(re.sub(r"</?(?:a|b|i|p|br|em|strong|code|span|div|ul|li)\b[^<>]*>", " ", text)), most))


def _blocks(operation: Operation, related: Sequence[Operation], strings: Strings) -> Iterator[str]:
    summary = _prose(operation.summary, MAX_NOTE)
    yield code(_line(operation.key)) + (f": {summary}" if summary else "")
    purpose = operation.description[:MAX_PURPOSE] + (CUT if operation.description[MAX_PURPOSE:] else "")
    if purpose != operation.summary:
        yield from (paragraph(_prose(part)) for part in re.split(r"\n[ \t]*\n", purpose))
    if operation.deprecated:
        yield strings("operation.deprecated")
    if not operation.is_read:
        yield strings("operation.write")
    yield from _fields(operation, strings)
    if returned := [code(_line(each.name)) for each in operation.response if _is_outer(each.name)][:MAX_ROWS]:
        yield strings("operation.returns", fields=", ".join(returned))
    if operation.server:
        yield strings("operation.server", server=code(_line(operation.server)))
    if related:
        yield strings("operation.related")
        yield "\n".join(f"- {code(_line(each.key))} {_prose(each.summary, MAX_NOTE)}".rstrip() for each in related)


def _is_outer(name: str) -> bool:
    return name not in ("", CUT) and "." not in name.removeprefix("[].")


def _fields(operation: Operation, strings: Strings) -> Iterator[str]:
    # An object body's own row would say nothing that its fields don't.
    body = [each for each in operation.body if each.name or len(operation.body) == 1 or each.type.startswith("array")]
    every = [each for each in (*operation.parameters, *body) if each.name != CUT]
    if not every:
        yield strings("operation.no_fields")
        return
    by_weight = sorted(range(len(every)), key=lambda at: (every[at].name.count("."), not every[at].required))
    fields = [every[at] for at in sorted(by_weight[:MAX_ROWS])]
    header = [strings(f"operation.{key}") for key in ("field", "required", "type", "example")]
    yield pipe_table([header, *(_row(field, strings) for field in fields)])
    if len(fields) < len(operation.parameters) + len(body):
        yield strings("operation.more_fields", count=len(fields))
    others = [field for field in every if field.location != "path"]
    if others and not any(field.required for field in others):
        yield strings("operation.none_required" if others == every else "operation.only_path_required")
    notes = {(field.name, field.description): None for field in fields if field.name and field.description}
    firsts = ((name, next(iter(sentences(note[: 2 * MAX_NOTE])), "")) for name, note in notes)
    yield "\n".join(f"- {code(_line(name))}: {_prose(note, MAX_NOTE)}" for name, note in firsts)


def _row(field: Field, strings: Strings) -> list[str]:
    required = strings("operation.yes" if field.required else "operation.no")
    if field.condition:
        required = strings("operation.required_with", parent=code(_line(field.condition)))
    kind = escape(_line(field.type))
    if field.enum:
        written = [code(_line(ascii(each) if not str(each).isprintable() else str(each))) for each in field.enum]
        written[MAX_CHOICES:] = [CUT] if written[MAX_CHOICES:] else []
        kind = f"{kind}: {', '.join(written)}".removeprefix(": ")
    name = f"{code(_line(field.name))} ({escape(_line(field.location))})"
    return [name if field.name else strings("operation.whole_body"), required, kind, code(_line(field.example))]
