"""Descriptions that are broken, oddly saved or far too large."""

import copy
import json
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.descriptions import SHOP, array, content, get, openapi, parameter, read, ref, saved, thing
from support.timing import allowed

from quoth import Catalog, QuothError
from quoth.sources.api import files, read_description, schemas


@contextmanager
def quickly(seconds=5):
    """In processor time, which other work on the machine doesn't stretch."""
    started = time.process_time()
    yield
    assert time.process_time() - started < allowed(seconds)


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", BOMB, "aliases expand to more than"),
        ("a.yaml", "a: &a [*a]", "no finished anchor"),
        ("a.yaml", "[" * 100_000, "nested more than 200"),
        ("a.json", '{"a":' * 100_000, "nested more than 200"),
        ("a.json", '{"item": [' * 250 + "]}" * 250, "nested more than 200"),
        ("a.yaml", "a: 1\nb: [}", "not valid at line 2"),
        ("a.json", '{\n"a": 1,\n}', "not valid at line 3"),
        ("a.yaml", "", "it is empty"),
        ("a.json", '{"swaggerVersion": "1.2"}', "not OpenAPI 3, Swagger 2.0 or a Postman"),
        ("a.json", '{"openapi": "3.1.0", "webhooks": {}}', "no operations"),
        ("a.json", '{"openapi": "3.1.0", "paths": {"$ref": "#/paths"}}', "leads only to itself"),
        ("a.json", json.dumps(openapi({f"/{n}": {"get": {}} for n in range(60_000)})), "more than 20,000 operations"),
        ("a.json", json.dumps(openapi({"/a": get("", None, *[parameter("a")] * 501)})), "more than 500 parameters"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_is_refused_quickly_in_one_line(name, text, cause):
    with quickly(), pytest.raises(QuothError, match=cause) as error:
        read(text, name)
    assert name in str(error.value) and "\n" not in str(error.value)


def test_a_huge_file_is_refused_unread():
    with Path("a.json").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(QuothError, match="larger than 50 MB"):
        read_description(Path("a.json"))


@pytest.mark.parametrize(
    ("name", "cause"), [("gone.json", "no such file"), ("x" * 300, "can't be opened|no such file")]
)
def test_a_missing_file_is_named(name, cause):
    with pytest.raises(QuothError, match=cause):
        read_description(Path(name))


@pytest.mark.parametrize("name", ["a.json", "A.JSON", "a.yaml", "description"])
def test_a_file_saved_on_windows_reads_the_same(name):
    Path(name).write_bytes(json.dumps(SHOP, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert list(map(vars, read_description(Path(name)).operations)) == list(map(vars, read(SHOP).operations))


@pytest.mark.parametrize("keyword", ["allOf", "oneOf", "anyOf"])
def test_schemas_that_all_refer_to_each_other_end(keyword):
    names = [f"S{n}" for n in range(40)]
    knot = {name: thing(**{other: ref(other) for other in names}) | {keyword: list(map(ref, names))} for name in names}
    with quickly():
        (operation,) = read(openapi({"/a": get("", ref("S0"))}, knot)).operations
    assert len(operation.response) == schemas.MAX_FIELDS + 1 and operation.response[-1].name == schemas.CUT


def test_schemas_that_expand_too_far_are_refused(monkeypatch):
    monkeypatch.setattr(schemas, "MAX_STEPS", 10)
    with pytest.raises(QuothError, match="expand to more than 10 parts"):
        read(SHOP)


def test_references_that_go_round_through_files_are_reported():
    saved({"$ref": "c.json"}, "b.json")
    saved({"$ref": "b.json"}, "c.json")
    assert read(openapi({"/a": get("", {"$ref": "b.json"})})).notices == (
        "api.json: $ref b.json was left out: it leads only to itself.",
    )


def test_a_reference_with_a_line_break_is_reported_in_one_line():
    assert "\n" not in read(openapi({"/a": get("", ref("A\nB"))})).notices[0]


def test_many_broken_references_are_counted():
    found = read(openapi({f"/{n}": get("", ref(f"S{n}")) for n in range(25)}))
    assert len(found.notices) == 11 and "15 more parts" in found.notices[-1]


def test_thousands_of_operations_are_routed():
    paths = {}
    for word in ("".join("bcdfghklmn"[int(digit)] + "o" for digit in f"{n:04}") for n in range(1500)):
        paths[f"/{word}"] = get(f"List {word}", array(thing("id", "name", "created", "updated", f"{word}_size")))
        paths[f"/{word}/{{id}}"] = get(
            f"Get {word}", thing("id", "created", "updated", extra=thing("id", "created", word))
        )
    with quickly(10):
        route = Catalog.load(saved(openapi(paths)), vectors=False).route("List bococodo")
    assert route.operations[0].path == "/bococodo"


SWAGGER = {
    "swagger": "2.0",
    "host": "a.example",
    "schemes": ["https"],
    "paths": {"/a/{id}": {"put": {"parameters": [{"in": "body", "name": "b", "schema": thing("x")}, parameter("q")]}}},
}
POSTMAN = {
    "variable": [{"key": "base", "value": "https://a.example"}],
    "item": [
        {"name": "A", "request": {"url": {"raw": "{{base}}/a/:id?b=1"}, "body": {"raw": "[{}]"}}, "response": [{}]}
    ],
}
KNOTTED = openapi(
    {"/a": {"post": {"requestBody": content({"allOf": [ref("A")], "example": {"b": [1]}})}, **get("A", ref("A"))}},
    {"A": thing(b={"oneOf": [array(ref("A")), {"type": "null"}]}, c={"enum": ["x"], "description": "C."})},
    servers=[{"url": "/{v}", "variables": {"v": {"default": "1"}}}],
)
KEYS = [
    "$ref",
    "allOf",
    "oneOf",
    "items",
    "properties",
    "type",
    "enum",
    "required",
    "example",
    "schema",
    "name",
    "in",
    "",
]
TEXTS = [
    "",
    "#",
    "#/paths",
    "#/components/schemas/A",
    "\ud800",
    "\0",
    "{",
    "{}",
    "/{a}{a}",
    "array",
    "path",
    "//[",
    "…",
]
JUNK = st.recursive(
    st.sampled_from([None, True, 0, -1, 1e400, 10**400, *TEXTS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS + TEXTS), inner, max_size=3),
    max_leaves=5,
)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("document", [SHOP, SWAGGER, POSTMAN, KNOTTED], ids=["shop", "swagger", "postman", "knotted"])
@given(edits=st.lists(st.tuples(st.integers(0, 10_000), JUNK, st.sampled_from([None] * 20 + KEYS + TEXTS)), max_size=6))
def test_a_damaged_description_is_usable_or_refused(document, edits):
    document = copy.deepcopy(document)
    for at, junk, new_key in edits:
        holder, key = (every := list(places(document)))[at % len(every)]
        if new_key is None or isinstance(holder, list):
            holder[key] = copy.deepcopy(junk)
        else:
            holder[new_key] = holder[key] if at % 2 else copy.deepcopy(junk)
    try:
        catalog = Catalog.load(saved(document), vectors=False)
    except QuothError as error:
        assert "\n" not in str(error)
        return
    for operation in catalog.operations:
        assert repr(catalog.section(operation)).encode() and catalog.section(operation).text.encode()
    assert set(catalog.route("Which pets does Ana have?").operations) <= set(catalog.operations)


@given(st.lists(st.sampled_from([*"[]{}:,-?#|>'\"\n \t%", "&a ", "*a ", "<<", "!!str ", "!x ", "---\n", "a", "\x85"])))
def test_any_yaml_is_a_value_or_refused(pieces):
    try:
        assert json.dumps(files.DescriptionFiles(saved("".join(pieces), "a.yaml")).load())
    except files.Unreadable as error:
        assert "YAML" in str(error) or not "".join(pieces).strip()
