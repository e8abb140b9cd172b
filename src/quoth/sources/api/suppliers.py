"""Which operations return the ids that others need, told from the description's structure alone.

A parameter names a resource: `/pets/{id}` and `pet_id` both name a pet. An operation supplies it if its response holds
objects of that resource, known by their path, their property's name, their schema's name or their fields.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from quoth.language.terms import stem
from quoth.language.tokens import name_words
from quoth.sources.api.operation import PLACEHOLDER, Field, Operation

_IDS = frozenset({"id", "ids", "uuid", "guid", "uid", "gid", "sid"})
_KEYS = _IDS | {"key", "name", "slug", "number", "index", "code", "sha"}
_WRAPPERS = frozenset({"data", "item", "result", "record", "valu", "entri", "node", "edg", "content"})
_SEARCH_TEXT = frozenset({"q", "query", "search", "keyword", "keywords", "term", "searchterm", "searchtext"})
LIKENESS = 0.35
"""The share of an object's fields, weighted by rarity, that a resource must have for the object to be one."""
NESTED = 0.3
ENVELOPE = 5


@dataclass(frozen=True)
class Need:
    parameter: str
    resource: str
    """Stemmed, as `balanc account`."""
    is_id: bool
    """False for a name, such as a user's, which a question may well give itself."""
    suppliers: Mapping[Operation, float]
    """With 1 for those that return the resource as their own subject, and less for those that mention it."""


@dataclass(frozen=True)
class _Object:
    holder: str
    model: str
    keys: frozenset[str]
    is_subject: bool


def search_parameter(operation: Operation) -> Field | None:
    """The parameter that takes free text to look for."""
    found = (each for each in operation.parameters if "".join(name_words(each.name)) in _SEARCH_TEXT)
    return next(found, None)


def find_needs(operations: Sequence[Operation]) -> dict[Operation, tuple[Need, ...]]:
    """The required parameters of each of an API's operations that its reads can supply."""
    wanted = {operation: dict(_resources(operation)) for operation in operations}
    objects = {operation: list(_objects(operation)) for operation in operations if operation.method == "GET"}
    kinds = _Kinds(wanted, objects)
    supply: dict[str, dict[Operation, float]] = defaultdict(dict)
    for operation, held in objects.items():
        for resource, strength in kinds.supplied(operation, held):
            supply[resource][operation] = max(strength, supply[resource].get(operation, 0))
    # One that needs the very thing can't be where it comes from.
    usable = {
        resource: {each: strength for each, strength in found.items() if resource not in wanted[each].values()}
        for resource, found in supply.items()
    }
    return {
        operation: tuple(
            Need(name, resource, bool(_IDS & set(name_words(name))), usable[resource])
            for name, resource in resources.items()
            if usable.get(resource)
        )
        for operation, resources in wanted.items()
    }


def _noun(name: str) -> str:
    return " ".join(stem(word) for word in name_words(name) if word not in _IDS)


def _resources(operation: Operation) -> Iterator[tuple[str, str]]:
    """Each identifying parameter's name, with its resource."""
    for parameter in operation.parameters:
        words = name_words(parameter.name)
        if not words or not parameter.required or "enum" in parameter.schema:
            continue
        own = _noun(" ".join(words[:-1] if words[-1] in _KEYS else words))
        if f"{{{parameter.name}}}/{{" in operation.path:
            continue  # In /repos/{owner}/{repo}, whatever supplies the repo supplies its owner too.
        if parameter.location == "path":
            before = _literals(operation.path.partition(f"{{{parameter.name}}}")[0])
            follows = before[-1] if before else ""
            by_segment = not own or (follows and "".join(words).startswith(follows.replace(" ", "")))
            yield parameter.name, follows if by_segment else own
        elif parameter.location == "query" and words[-1] in _IDS:
            yield parameter.name, own or next(reversed(_literals(operation.path)), "")


def _literals(path: str) -> list[str]:
    return [noun for segment in path.split("/") if "{" not in segment and (noun := _noun(segment))]


def _objects(operation: Operation) -> Iterator[_Object]:
    keys = defaultdict(set)
    for field in operation.response:
        parent, _, key = field.name.rpartition(".")
        keys[parent.removesuffix("[]")].add("_".join(name_words(key)))
    for field in operation.response:
        if own := keys[field.name] - {""}:
            steps = [noun for step in field.name.split(".") if (noun := _noun(step)) and noun not in _WRAPPERS]
            parts = field.name.split(".") if field.name else []
            around = (keys[".".join(parts[:end]).removesuffix("[]")] for end in range(len(parts)))
            # A response is about its root, and about what stands in envelopes: objects with few fields or no id.
            is_subject = all(len(outer) <= ENVELOPE or not outer & _IDS for outer in around)
            yield _Object(steps[-1] if steps else "", _noun(field.model), frozenset(own), is_subject)


class _Kinds:
    """Tells which resource an object is, by comparing it with what each resource's own operation returns."""

    def __init__(self, wanted: Mapping[Operation, Mapping[str, str]], objects: Mapping[Operation, list[_Object]]):
        self._resources = {resource for each in wanted.values() for resource in each.values()}
        self._models: dict[str, set[str]] = defaultdict(set)
        self._fields: dict[str, frozenset[str]] = {}
        for operation, held in sorted(objects.items(), key=lambda pair: len(pair[0].path)):
            last = PLACEHOLDER.fullmatch(operation.path.rstrip("/").rpartition("/")[2])
            resource = wanted[operation].get(last[1]) if last else None
            if resource and held and resource not in self._fields:
                self._fields[resource] = held[0].keys
                self._models[held[0].model].add(resource)
        counts = Counter(key for keys in self._fields.values() for key in keys)
        self._rarity = {key: math.log(1 + len(self._fields) / count) for key, count in counts.items()}
        self._alike: dict[frozenset[str], set[str]] = {}

    def supplied(self, operation: Operation, held: Sequence[_Object]) -> Iterator[tuple[str, float]]:
        literals = _literals(operation.path)
        last = literals[-2] if literals[1:] and literals[-1] == "search" else "".join(literals[-1:])
        if not operation.path.rstrip("/").endswith("}"):
            yield last, 1.0
        for each in held:
            strength = 1.0 if each.is_subject else NESTED
            # What /search/pets or /pets/{id} returns is a pet, whatever else it resembles.
            if each.keys & _KEYS and not (each.is_subject and last in self._resources and not each.holder):
                yield from ((resource, strength) for resource in self._of(each))
            for key in each.keys if each.is_subject else ():
                if "_" in key and key.rpartition("_")[2] in _IDS:
                    yield _noun(key), NESTED

    def _of(self, held: _Object) -> set[str]:
        named = {held.holder, held.model} & self._resources | (self._models[held.model] if held.model else set())
        named = named or set(held.model.split()[-2:]) & self._resources
        if held.keys not in self._alike and not named:
            self._alike[held.keys] = self._by_fields(held.keys)
        return named or self._alike[held.keys]

    def _by_fields(self, keys: frozenset[str]) -> set[str]:
        whole = sum(self._rarity.get(key, math.log(2 + len(self._fields) / 2)) for key in sorted(keys))
        shares = {
            resource: sum(self._rarity[key] for key in sorted(keys & own)) / whole
            for resource, own in self._fields.items()
            if len((keys & own) - _KEYS) > 1
        }
        best = max([LIKENESS, *shares.values()])
        return {resource for resource, share in shares.items() if share >= best}
