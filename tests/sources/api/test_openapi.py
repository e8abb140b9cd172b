"""What real OpenAPI and Swagger files do, and readers get wrong."""

import pytest
from support.descriptions import array, content, get, openapi, parameter, read, ref, saved, thing
from support.needs import shared

from quoth.api.client.arguments import bind
from quoth.config.api import ApiSettings
from quoth.core.errors import UsageError
from quoth.sources.api import read_description, read_descriptions


def body_of(schema, **schemas):
    (operation,) = read(openapi({"/a": {"post": {"requestBody": content(schema)}}}, schemas)).operations
    return {field.name: field for field in operation.body}


@pytest.mark.parametrize(
    ("file", "operations", "reads"),
    [
        ("tmdb.openapi.json", 54, 54),
        ("spotify.openapi.json", 40, 23),
        ("gitea.swagger.json", 467, 243),
        ("adyen-balance-platform.openapi.json", 91, 45),
        ("adyen-balance-platform.postman.json", 91, 45),
    ],
)
def test_real_descriptions_load_whole(file, operations, reads):
    found = read_description(shared(f"data/apis/{file}"))
    assert (len(found.operations), sum(each.is_read for each in found.operations)) == (operations, reads)
    assert found.notices == ()


def test_two_formats_of_one_api_give_the_same_routes():
    files = (shared(f"data/apis/adyen-balance-platform.{kind}.json") for kind in ("openapi", "postman"))
    first, second = (read_description(file) for file in files)
    assert {each.key for each in first.operations} == {each.key for each in second.operations}
    assert first.server == second.server


def test_a_circular_reference_is_named_and_not_followed():
    fields = body_of(ref("Node"), Node=thing("id", parent=ref("Node"), children=array(ref("Node"))))
    assert {name: field.type for name, field in fields.items()} == {
        "": "Node",
        "id": "string",
        "parent": "Node (as above)",
        "children": "array of Node (as above)",
    }


def test_references_to_local_files_are_followed_and_the_others_reported():
    saved("limit: {name: limit, in: query, schema: {$ref: '#/count'}}\ncount: {type: integer}", "api/parts/common.yml")
    saved({"name": "private", "in": "query"}, "outside.json")
    targets = [
        "parts/common.yml#/limit",
        "https://127.0.0.1:1/a.json",
        "gone.json",
        "#/no/such",
        "../outside.json",
        "#x",
    ]
    parameters = [*({"$ref": target} for target in targets), parameter("kept")]
    found = read(openapi({"/a": get("", None, *parameters)}), "api/main.json")
    assert [(each.name, each.type) for each in found.operations[0].parameters] == [
        ("limit", "integer"),
        ("kept", "string"),
    ]
    assert [notice.rpartition(": ")[2] for notice in found.notices] == [
        "it is remote.",
        "there is no such file.",
        "its target is missing.",
        "it is outside the project.",
        "it is not a JSON pointer.",
    ]


def test_a_pointer_may_have_escapes_and_list_positions():
    paths = {"/a/b": get("", None, parameter("q")), "/c": get("", None, {"$ref": "#/paths/~1a~1b/get/parameters/0"})}
    assert read(openapi(paths)).operations[1].parameters[0].name == "q"


def test_yaml_keeps_dates_and_words_as_written():
    (operation,) = read(
        """
        openapi: 3.0.0
        x-base: &base {in: query, required: true}
        paths:
          /a:
            get:
              parameters:
                - {<<: *base, name: on, example: 2024-01-02, schema: {enum: [NO, yes, off, 1.10, 007, 3]}}
              responses:
                200: {content: {application/json: {schema: {properties: {no: {type: string}}}}}}
        """,
        "api.yaml",
    ).operations
    (field,) = operation.parameters
    assert (field.name, field.example, field.required) == ("on", "2024-01-02", True)
    assert field.schema["enum"] == ["NO", "yes", "off", "1.10", "007", 3]
    assert operation.response[1].name == "no"


def test_a_bare_operation_is_named_by_its_route_and_given_no_host():
    found = read({"openapi": "3.0.0", "paths": {"/pets/{id}": {"get": {}}, "x-note": {"get": {}}}})
    (operation,) = found.operations
    assert (operation.title, operation.server, found.server) == ("GET /pets/{id}", "", "")
    assert [(each.name, each.location, each.required) for each in operation.parameters] == [("id", "path", True)]


def test_swagger_has_a_base_path_and_body_parameters():
    body = {"name": "body", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    form = {"name": "photo", "in": "formData", "type": "file", "required": True}
    tags = {"name": "tag", "in": "query", "type": "array", "items": {"type": "string"}, "collectionFormat": "pipes"}
    paths = {"/pets": {"post": {"parameters": [body, tags]}, "put": {"parameters": [form]}}}
    document = {"swagger": "2.0", "basePath": "/v2/", "paths": paths}
    found = read(document | {"definitions": {"Pet": thing("name") | {"required": ["name"]}}})
    post, put = found.operations
    assert found.server == "/v2"
    assert [(each.name, each.required) for each in post.body] == [("", False), ("name", True)]
    assert [(each.name, each.type, each.separator) for each in post.parameters] == [("tag", "array of string", "|")]
    assert [(each.name, each.location) for each in put.body] == [("photo", "body")]
    assert read(document | {"host": "pets.example", "schemes": ["http"]}).server == "http://pets.example/v2"


def test_an_operation_inherits_from_its_path_and_overrides_it():
    item = {
        "parameters": [parameter("a"), parameter("b")],
        "servers": [{"url": "https://me:secret@{region}.example/", "variables": {"region": {"default": "eu"}}}],
        **get("", None, parameter("b", "integer", required=True)),
        "put": {"servers": [{"url": "/upload"}]},
    }
    first, second = read(openapi({"/a": item}, servers=[{"url": "https://all.example"}])).operations
    assert [(each.name, each.type) for each in first.parameters] == [("a", "string"), ("b", "integer")]
    assert (first.server, second.server) == ("https://eu.example", "/upload")


def test_fields_of_one_name_keep_their_places_and_an_array_body_its_fields():
    put = {"parameters": [parameter("id", "integer", "path")], "requestBody": content(thing("id"))}
    one, many = read(
        openapi({"/a/{id}": {"put": put, "post": {"requestBody": content(array(thing("id")))}}})
    ).operations
    assert [(each.location, each.type) for each in (*one.parameters, *one.body) if each.name == "id"] == [
        ("path", "integer"),
        ("body", "string"),
    ]
    assert [(each.name, each.type) for each in many.body] == [("", "array of object"), ("[].id", "string")]


@pytest.mark.parametrize(
    ("style", "query"),
    [
        ({"explode": False}, [("tag", "a,b")]),
        ({"explode": True}, [("tag", "a"), ("tag", "b")]),
        ({"explode": "false", "style": "pipeDelimited"}, [("tag", "a|b")]),
    ],
)
def test_an_array_is_written_in_its_style(style, query):
    (operation,) = read(openapi({"/a": get("", None, parameter("tag", "array") | style)})).operations
    assert list(bind(operation, {"tag": ["a", "b"]}, ApiSettings(path="api.json")).query) == query


def test_all_of_is_merged_and_alternatives_are_listed():
    fields = body_of(
        {"allOf": [ref("Named"), thing(age={"type": ["integer", "null"]}, pay={"oneOf": [ref("Card"), ref("Bank")]})]},
        Named=thing("name") | {"required": ["name"]},
        Card=thing("number") | {"required": ["number"]},
        Bank=thing("iban"),
    )
    assert [(name, field.type, field.required, field.condition) for name, field in fields.items()][1:] == [
        ("name", "string", True, ""),
        ("age", "integer or null", False, ""),
        ("pay", "Card or Bank", False, ""),
        ("pay.number", "string", True, "Card"),
        ("pay.iban", "string", False, ""),
    ]


def test_required_written_as_text_is_read_by_its_meaning():
    parameters = [parameter("a", required="false"), parameter("b", required="true")]
    (operation,) = read(openapi({"/a": get("", None, *parameters)})).operations
    assert [each.required for each in operation.parameters] == [False, True]


def test_a_read_only_field_is_not_part_of_a_request():
    assert list(body_of(thing("name", id={"type": "integer", "readOnly": True}))) == ["", "name"]


def test_an_example_stands_in_for_a_missing_schema():
    reply = {"content": {"application/json": {"examples": {"one": {"value": {"items": [{"price": 2.5}]}}}}}}
    (operation,) = read(openapi({"/a": {"get": {"responses": {"200": reply}}}})).operations
    assert [(each.name, each.type, each.example) for each in operation.response][-1] == (
        "items[].price",
        "number",
        "2.5",
    )


def test_files_of_one_name_are_told_apart():
    first, second = (saved(openapi({"/a": get()}), f"{folder}/openapi.json") for folder in "xy")
    assert [each.name for each in read_descriptions([ApiSettings(path=first), ApiSettings(path=second)])] == [
        "openapi",
        "openapi-2",
    ]
    with pytest.raises(UsageError, match="Two APIs have the name a"):
        read_descriptions([ApiSettings(path=first, name="a"), ApiSettings(path=second, name="a")])
