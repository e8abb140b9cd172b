"""Which operations a question needs, and whether it asks for a change."""

from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.descriptions import SHOP, catalog, get, openapi, saved
from support.needs import shared

import quoth
from quoth.api.routing.purpose import read_purpose
from quoth.config import Settings
from quoth.config.api import ApiSettings
from quoth.core.errors import UsageError
from training.fit_routes import FILES, questions


@pytest.fixture(scope="module")
def real():
    return cache(lambda api, vectors: quoth.Catalog.load(shared(f"data/apis/{FILES[api]}"), vectors=vectors))


@pytest.fixture(params=[False, True], ids=["words", "vectors"])
def shop(request):
    return quoth.Catalog.load(saved(SHOP), vectors=request.param)


def keys(route):
    return [each.key for each in route.operations]


@pytest.mark.parametrize(
    ("question", "chain"),
    [
        ("Which vaccinations has Biscuit had?", ["GET /pets/{id}/vaccinations", "GET /pets/search"]),
        ("Show the invoice of my last order", ["GET /orders/{id}/invoice", "GET /me/orders"]),
    ],
)
def test_the_read_that_supplies_an_id_comes_too(shop, question, chain):
    route = shop.route(question, limit=2)
    assert keys(route) == chain and route.matched and not route.refused
    assert 0 < route.scores[0] <= 1


def test_an_id_is_supplied_best_by_the_reads_that_list_its_resource():
    shop = catalog()
    (pet,) = shop.needs(shop.find("GET /pets/{id}/vaccinations"))
    assert {each.path: strength for each, strength in pet.suppliers.items()} == {"/pets": 1, "/pets/search": 1}
    (keeper,) = shop.needs(shop.find("GET /keepers/{id}"))
    assert shop.find("getPet") in keeper.suppliers


@pytest.mark.parametrize(
    ("question", "first"),
    [("Delete pet 12", "DELETE /pets/{id}"), ("Please adopt pet 12 for me", "POST /pets/{id}/adopt")],
)
def test_a_change_is_refused_with_its_operation(shop, question, first):
    route = shop.route(question)
    assert route.refused and keys(route)[0] == first


def test_asking_how_to_make_a_change_is_not_refused(shop):
    route = shop.route("How do I delete a pet?")
    assert (route.refused, route.purpose, keys(route)[0]) == (False, "docs", "DELETE /pets/{id}")


def test_a_change_to_an_api_with_no_writes_is_refused_all_the_same():
    route = catalog(openapi({"/pets": get("List pets")})).route("Delete pet 12")
    assert (route.refused, route.matched, route.operations) == (True, False, ())


def test_a_question_about_something_else_matches_nothing(shop):
    route = shop.route("What is the weather in Oslo today?")
    assert not route.matched and len(route.operations) == 8


def test_data_is_never_routed_to_a_denied_read():
    shop = catalog(deny=("/admin/*", "/pets/search"), base_url="http://127.0.0.1:1")
    for question in ("List the access keys", "Which vaccinations has Biscuit had?"):
        assert all(map(shop.can_call, shop.route(question, purpose="data").operations))


def test_several_descriptions_are_one_catalog():
    both = quoth.Catalog.load(saved(SHOP, "shop.json"), saved(openapi({"/rain": get("Get the rainfall")}), "sky.yaml"))
    assert both.route("How much rainfall was there today?").operations[0].api == "sky"
    assert both.find("GET /rain", "shop") is None
    with pytest.raises(UsageError, match="No API description"):
        quoth.Catalog.load()


def test_without_the_model_it_routes_by_words_and_says_so(tmp_path):
    shop = quoth.Catalog(Settings(apis=(ApiSettings(path=saved(SHOP)),), models_dir=tmp_path))
    assert keys(shop.route("List my orders"))[0] == "GET /me/orders"
    assert "by their words alone" in shop.notices[0]


def test_a_damaged_vector_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr("quoth.api.routing.relevance.cache_folder", lambda: tmp_path)
    first = catalog(vectors=True).route("List my orders")
    (stored,) = tmp_path.glob("operations/*")
    assert catalog(vectors=True).route("List my orders") == first
    stored.write_bytes(b"")
    assert catalog(vectors=True).route("List my orders") == first and stored.stat().st_size


def test_any_message_gets_a_route(shop):
    @given(
        st.lists(st.sampled_from([*"\"'`?/#. \n\0\ud800İß猫1", "pet", "Rex", "my ", "Delete ", "a" * 2000]), max_size=9)
    )
    def check(pieces):
        route = shop.route("".join(pieces))
        assert 0 < len(set(route.operations)) == len(route.scores) <= 8 and all(0 <= s <= 1 for s in route.scores)

    check()


@pytest.mark.parametrize(("vectors", "least"), [(True, 0.88), (False, 0.72)])
def test_the_shipped_weights_fit_the_development_questions(real, vectors, least):
    routes = [(real(api, vectors).route(question), paths) for api, question, paths in questions()]
    whole = [set(paths) <= {each.path for each in route.operations} for route, paths in routes]
    assert sum(whole) / len(whole) >= least
    assert sum(route.refused for route, _ in routes) / len(routes) <= 0.04


def test_changes_to_real_apis_are_told_from_reads(real):
    lines = Path(__file__).with_name("purposes.txt").read_text(encoding="utf-8").splitlines()[1:]
    counts = Counter()
    for api, purpose, message in (line.split(" | ") for line in lines):
        counts[purpose == "change", real(api, False).route(message).refused] += 1
    assert counts[True, True] >= 4 * counts[True, False] and counts[False, True] <= 1


@pytest.mark.parametrize(
    ("message", "purpose"),
    [
        ("get issue 2 in acme/api", "data"),
        ("get user bob", "data"),
        ("Get issue 2 closed", "change"),
        ("issues in acme/api that are not closed", "data"),
        ("I want the issues closed last week", "data"),
        ("I want acme/api made private", "change"),
        ("Can repos be made private?", "docs"),
    ],
)
def test_wanting_a_thing_is_told_from_wanting_it_changed(real, message, purpose):
    assert real("gitea", False).route(message).purpose == purpose


@pytest.mark.parametrize(
    ("message", "alike"), [("Email O'Brien", "Email Brien"), ("Fine... close it", "Fine. close it")]
)
def test_an_apostrophe_in_a_name_or_an_ellipsis_leaves_the_purpose_alone(message, alike):
    assert read_purpose(message) == read_purpose(alike)
