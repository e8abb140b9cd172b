"""Operations as sections of the index."""

import json

from markdown_it import MarkdownIt
from support.cli import quoth
from support.descriptions import SHOP, catalog, content, get, openapi, parameter, saved, thing


def text_of(name, document=SHOP):
    apis = catalog(document)
    return apis.section(apis.find(name)).text


def test_a_write_has_its_fields_and_says_that_it_is_not_run():
    assert text_of("POST /pets").split("\n\n") == [
        "`POST /pets`: Create a pet",
        "This operation may change data. Quoth can describe it, but won't run it.",
        "| Field | Required | Type | Example |\n| --- | --- | --- | --- |\n"
        "| `id` (body) | no | string |  |\n"
        "| `name` (body) | yes | string |  |\n"
        "| `breed` (body) | no | string |  |\n"
        "| `keeper` (body) | no | object |  |\n"
        "| `keeper.id` (body) | no | string |  |\n"
        "| `keeper.name` (body) | no | string |  |\n"
        "| `keeper.email` (body) | no | string |  |",
        "Related operations:",
        "- `GET /pets` List pets\n- `GET /pets/{id}` Get a pet\n"
        "- `HEAD /pets/{id}` Check that a pet exists\n- `DELETE /pets/{id}` Delete a pet",
    ]


def test_a_read_names_what_it_returns_and_where_its_id_comes_from():
    text = text_of("GET /pets/{id}/vaccinations")
    assert "The response has `[].vaccine`, `[].date`." in text and "- `GET /pets` List pets" in text
    assert "won't run" not in text


def test_it_says_when_the_description_marks_nothing_as_required():
    write = {"post": {"requestBody": content(thing("name")) | {"required": True}}}
    document = openapi({"/a": write, "/a/{id}": write, "/b": get()})
    assert "\nThe description marks no field as required." in text_of("POST /a", document)
    assert "Apart from those in the path, the description marks no field" in text_of("POST /a/{id}", document)
    assert "lists no fields" in text_of("GET /b", document)


def test_a_field_of_an_optional_object_is_required_only_with_it():
    body = content(thing(address=thing("city") | {"required": ["city"]}))
    assert "| `address.city` (body) | with `address` |" in text_of(
        "POST /a", openapi({"/a": {"post": {"requestBody": body}}})
    )


def test_a_cut_table_keeps_the_required_fields_and_says_so():
    body = content(thing(*(f"f{n}" for n in range(200))) | {"required": ["f199"]})
    text = text_of("POST /a", openapi({"/a": {"post": {"requestBody": body, "deprecated": True}}}))
    assert "| `f199` (body) | yes |" in text and "Only the outermost 80 fields" in text and "is deprecated" in text


def test_a_descriptions_own_words_stay_text():
    odd = "a | `b` <script>x</script> [c](javascript:d)\n\n# Heading\n\n```\n<img src=x>"
    field = parameter(odd, odd, enum=[odd]) | {"example": odd, "description": odd}
    text = text_of(
        "GET /a", openapi({"/a": get(odd, thing(odd), field, description=f"{odd}!")}, servers=[{"url": odd}])
    )
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert html.count("<td>") == 4
    assert not any(tag in html for tag in ("<script", "<img", "<a ", "<h1", "<pre"))


def test_the_link_leads_to_the_published_reference():
    apis = catalog(docs_url="https://docs.example/#{tag}/{operation_id}/{method}{path}")
    assert apis.section(apis.find("getPet")).url == "https://docs.example/#Pets/getPet/get/pets/%7Bid%7D"


def test_the_title_is_the_summarys_first_sentence():
    apis = catalog(openapi({"/a": get("List pets, e.g. Cats. Sold ones are left out."), "/b": get()}))
    assert [apis.section(each).title for each in apis.operations] == ["List pets, e.g. Cats", "GET /b"]


def test_routes_that_spell_alike_get_pages_of_their_own():
    apis = catalog(openapi({"/a/{id}": get(), "/a/id": get()}))
    assert [apis.section(each).page for each in apis.operations] == ["api/api/get-a-id", "api/api/get-a-id_2"]


def indexed():
    return {line["heading"]: line for line in map(json.loads, quoth("sections").out.splitlines())}


def test_the_index_holds_each_operation_beside_the_docs_and_follows_the_file():
    saved("# Guide\n\n## Feeding\n\nFeed twice a day.", "docs/guide.md")
    saved(SHOP, "shop.json")
    assert quoth("index", "docs", "--api", "shop.json", "--no-vectors").status == 0
    assert len(indexed().keys() - {"", "Guide", "Feeding"}) == 14 and "Feeding" in indexed()
    assert indexed()["POST /pets"]["text"] == text_of("POST /pets")

    saved(openapi({"/toys": get("List toys", {"$ref": "gone.json"})}), "shop.json")
    run = quoth("index", "docs", "--api", "shop.json", "--no-vectors")
    assert "gone.json was left out" in run.err
    assert "GET /toys" in indexed() and "POST /pets" not in indexed()

    saved("{", "shop.json")
    run = quoth("index", "docs", "--api", "shop.json", "--no-vectors")
    assert run.status == 1 and "not valid at line 1" in run.err and "GET /toys" in indexed()


def test_a_question_about_a_write_finds_its_section():
    saved(SHOP, "shop.json")
    saved('vectors = false\n[[apis]]\npath = "shop.json"', "quoth.toml")
    assert quoth("index").status == 0
    answer = json.loads(quoth("ask", "How do I adopt a pet?", "--json").out)
    assert answer["retrieved"][0]["heading"] == "POST /pets/{id}/adopt"
