"""The parsed descriptions that an index keeps."""

import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from support.cli import quoth
from support.descriptions import SHOP, get, openapi, read, saved, thing
from support.needs import shared

from quoth import Assistant, Catalog, build_index
from quoth.config import Settings
from quoth.config.api import ApiSettings
from quoth.search.index import Index
from quoth.sources.api import descriptions, read_description, stored


@pytest.fixture
def parsed(monkeypatch):
    """The descriptions that were parsed, rather than taken from an index."""
    paths = []
    monkeypatch.setattr(
        descriptions, "read_description", lambda *given: paths.append(given) or read_description(*given)
    )
    return paths


def built(document=SHOP, folder="."):
    build_index(out=f"{folder}/index", apis=[saved(document, f"{folder}/api.json")], vectors=False)
    return Index(Path(folder, "index"))


def opened(index, location="index", **api):
    return Catalog(Settings(apis=(ApiSettings(path=Path("api.json"), **api),), vectors=False, index=location), index)


@pytest.mark.parametrize("file", ["spotify.openapi.json", "adyen-balance-platform.postman.json"])
def test_a_real_description_comes_back_whole(file):
    path = shared(f"data/apis/{file}")
    whole = read_description(path)
    assert asdict(stored.restore(list(stored.stored_lines([whole])), path, "api")) == asdict(whole)


def test_the_fields_marked_as_secret_come_back():
    whole = read(openapi({"/a": get("A", thing("id", pin={"format": "password"}))}))
    (operation,) = stored.restore(list(stored.stored_lines([whole])), Path("api.json"), "api").operations
    assert operation.secret_fields == frozenset({"pin"})


def test_a_question_parses_nothing(parsed):
    saved(SHOP)
    saved('vectors = false\n[[apis]]\npath = "api.json"\n', "quoth.toml")
    assert quoth("index").status == 0 and parsed.pop()
    assert "POST /pets" in Assistant.open().ask("How do I create a pet?").text
    assert parsed == []


def test_todays_rules_apply(parsed):
    index = built()
    apis = opened(index, base_url="https://shop.test", deny=("/admin/*",))
    assert [apis.can_call(apis.find(name)) for name in ("GET /pets", "GET /admin/keys")] == [True, False]
    assert len(parsed) == 1


def test_a_changed_description_is_read_again():
    index = built(openapi({"/a": get("A")}))
    saved(openapi({"/b": get("A")}))
    assert [each.path for each in opened(index).operations] == ["/b"]


@pytest.mark.parametrize("before", [thing("old"), None], ids=["changed", "was missing"])
def test_so_is_one_whose_referenced_file_has_changed(before):
    if before:
        saved(before, "parts/row.json")
    index = built(openapi({"/a": get("A", {"$ref": "parts/row.json"})}))
    saved(thing("new"), "parts/row.json")
    assert list(opened(index).operations[0].row_fields()) == ["new"]


def test_another_versions_result_and_a_downloaded_one_are_not_used(parsed, monkeypatch):
    index = built()
    opened(index, "https://shop.test/index")
    monkeypatch.setattr(stored, "_reader_digest", lambda: "another")
    opened(index)
    assert len(parsed) == 3


def test_an_index_without_them_works():
    saved("# Hello\n\nSome words.", "docs/a.md")
    build_index("docs", "index", vectors=False)
    saved(SHOP)
    assert opened(Index(Path("index"))).find("GET /pets")


def test_a_build_is_the_same_wherever_it_is_made():
    saved(thing("id"), "one/row.json")
    shutil.copytree("one", "deeper/two")
    document = openapi({"/a": get("A", {"$ref": "row.json"})})
    assert built(document, "one").version == built(document, "deeper/two").version


def test_a_static_export_has_none_of_it():
    index = built(openapi({"/a": get("A", thing(id={"description": "unpublished"}))}))
    assert "unpublished" in "".join(index.reader.lines(stored.ROLE))
    run = quoth("export", "--index", "index", "--out", "site")
    assert run.status == 0, run.err
    files = [path for path in Path("site").rglob("*") if path.is_file()]
    assert files and not any("catalog" in path.name or b"unpublished" in path.read_bytes() for path in files)
