"""Each operation, and how to authenticate, as pages of the index. Code writes all of it, from the description alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote

from quoth.config import Settings
from quoth.core.section import Page, Section
from quoth.core.strings import Strings
from quoth.language.sentences import sentences
from quoth.markup.blocks import plain
from quoth.markup.commonmark import CONTROLS, code, escape, paragraph, pipe_table
from quoth.sources.api.descriptions import read_descriptions
from quoth.sources.api.operation import PLACEHOLDER, Description, Field, Flow, Operation, Requirement, Scheme
from quoth.sources.api.schemas import CUT
from quoth.sources.api.security import MAX_SCOPES
from quoth.sources.api.suppliers import Need, find_needs
from quoth.sources.source import Corpus, ReadProgress

MAX_PURPOSE = 4000
MAX_NOTE = 200
MAX_ROWS = 80
MAX_RELATED = 6
MAX_CHOICES = 12
_WORDED_SCHEMES = ("basic", "bearer", "oauth2", "openidconnect", "mutualtls")


@dataclass(frozen=True)
class ApiSource:
    """The operations of all [[apis]], as a source."""

    settings: Settings

    def read(self, previous: Mapping[str, Page], progress: ReadProgress) -> Corpus:
        apis, strings = self.settings.apis, Strings(self.settings.strings)
        described = read_descriptions(apis)
        writers = (ApiSections(each, api.docs_url, strings) for api, each in zip(apis, described, strict=True))
        pages = [Page(section.page, (section,)) for writer in writers for section in writer.all()]
        notices = [notice for each in described for notice in each.notices]
        return Corpus(pages, notices=notices, generators=["api"], descriptions=described)


class ApiSections:
    """Writes one API's sections, each only when it is asked for. Each is a page, such as api/NAME/get-pets-id."""

    def __init__(self, description: Description, docs_url: str, strings: Strings) -> None:
        self._description, self._docs_url, self._strings = description, docs_url, strings

    def all(self) -> Iterator[Section]:
        yield from map(self.section, self._description.operations)
        if self.authentication:
            yield self.authentication

    @cached_property
    def outlines(self) -> dict[Operation, Section]:
        """Each operation's section without its text, which is what takes time."""
        found: dict[Operation, Section] = {}
        repeats: dict[str, int] = defaultdict(int)
        for operation in self._description.operations:
            slug = "-".join(re.findall(r"[^\W_]+", operation.key.lower()))
            repeats[slug] += 1
            name = f"api/{operation.api}/{slug}" + (f"_{repeats[slug]}" if repeats[slug] > 1 else "")
            title = _line(re.split(r"(?<=\w{3})\.(?: (?=[A-Z])|$)", operation.summary)[0] or operation.key, MAX_NOTE)
            url = docs_link(operation, self._docs_url)
            found[operation] = Section(name, url, title, _line(operation.key), "", api=operation.api)
        return found

    @cached_property
    def needs(self) -> dict[Operation, tuple[Need, ...]]:
        return find_needs(self._description.operations)

    def section(self, operation: Operation) -> Section:
        near = [
            *(self._suppliers[need.resource] for need in self.needs[operation]),
            *self._families[_collection(operation)][: MAX_RELATED + 1],
        ]
        related = [each for each in dict.fromkeys(near) if each != operation][:MAX_RELATED]
        return replace(self.outlines[operation], text=_joined(_blocks(operation, related, self._strings)))

    @cached_property
    def _families(self) -> dict[str, list[Operation]]:
        families: dict[str, list[Operation]] = defaultdict(list)
        for operation in self._description.operations:
            families[_collection(operation)].append(operation)
        return families

    @cached_property
    def _suppliers(self) -> dict[str, Operation]:
        wanted = {need.resource: need for each in self.needs.values() for need in each}
        return {resource: _plainest_supplier(need) for resource, need in wanted.items()}

    @cached_property
    def authentication(self) -> Section | None:
        """How to authenticate, if the description says."""
        description, strings = self._description, self._strings
        if not description.schemes:
            return None
        api = _prose(description.title or description.name, MAX_NOTE)
        schemes = (block for scheme in description.schemes for block in _scheme_blocks(scheme, strings))
        text = _joined([strings("operation.auth_intro", api=api), *schemes])
        page, title = f"api/{description.name}/authentication", strings("operation.auth_title")
        return Section(page, _front_page(self._docs_url), title, "", text, api=description.name)


def _front_page(docs_url: str) -> str:
    """The published reference's address, up to the part that names an operation."""
    address = docs_url.partition("#")[0] if "{" in docs_url else docs_url
    before, slot, _ = address.partition("{")
    if not slot:
        return address
    return before.partition("?")[0] if "?" in before else before[: before.rfind("/") + 1]


def _joined(blocks: Iterable[str]) -> str:
    return CONTROLS.sub("", "\n\n".join(filter(None, blocks)))


def _scheme_blocks(scheme: Scheme, strings: Strings) -> Iterator[str]:
    if scheme.kind == "apikey":
        is_placed = scheme.parameter and scheme.location in ("header", "query", "cookie")
        key = f"key_{scheme.location}" if is_placed else "key"
    else:
        key = scheme.kind if scheme.kind in _WORDED_SCHEMES else "other"
    name, parameter, kind = (code(_line(each, MAX_NOTE)) for each in (scheme.name, scheme.parameter, scheme.kind))
    said = [f"{name}: " + strings(f"operation.auth_{key}", parameter=parameter, kind=kind or name)]
    said += _told(strings, format=scheme.token_format, discovery=scheme.discovery_url)
    yield paragraph(" ".join([*said, _prose(scheme.description)]).strip())
    yield "\n".join(_flow_line(flow, strings) for flow in scheme.flows)
    if scopes := list({scope: meaning for flow in scheme.flows for scope, meaning in flow.scopes}.items()):
        yield strings("operation.auth_scopes", name=name)
        lines = [f"- {code(_line(scope, MAX_NOTE))} {_prose(meaning, MAX_NOTE)}".rstrip() for scope, meaning in scopes]
        yield "\n".join(lines[:MAX_SCOPES] + ([f"- {CUT}"] if lines[MAX_SCOPES:] else []))


def _flow_line(flow: Flow, strings: Strings) -> str:
    told = _told(
        strings, flow=flow.name, sign_in=flow.authorization_url, token=flow.token_url, refresh=flow.refresh_url
    )
    return f"- {' '.join(told)}"


def _told(strings: Strings, **values: str) -> list[str]:
    """A sentence for each of a scheme's details that the description gives."""
    return [strings(f"operation.auth_{key}", value=code(_line(value))) for key, value in values.items() if value]


def _security(operation: Operation, strings: Strings) -> str:
    def named(requirement: Requirement) -> str:
        name, scopes = code(_line(requirement.scheme)), ", ".join(code(_line(each)) for each in requirement.scopes)
        return strings("operation.scoped", name=name, scopes=scopes) if scopes else name

    if not any(operation.security):
        return strings("operation.open") if operation.security else ""
    ways = (f" {strings('operation.and')} ".join(map(named, together)) for together in operation.security if together)
    schemes = f", {strings('operation.or')} ".join(ways)
    return strings("operation.secured" if all(operation.security) else "operation.optionally_secured", schemes=schemes)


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
    yield _security(operation, strings)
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
