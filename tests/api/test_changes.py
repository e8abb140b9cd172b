"""The purpose of a message, and the write that a change means, on an API that no model was fitted to."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth import Catalog
from quoth.api.query.reading.changes import writes_for

OPERATIONS = {
    "GET /plots": ("List plots", ""),
    "GET /gardeners": ("List gardeners", ""),
    "GET /tools": ("List tools", ""),
    "GET /sheds": ("List sheds", ""),
    "PATCH /plots/{id}": ("Update a plot", "gardener_id rent"),
    "POST /plots": ("Create a plot", "rent"),
    "DELETE /plots/{id}": ("Delete a plot", ""),
    "POST /gardeners/{id}": ("Update a gardener", "phone email"),
    "DELETE /gardeners/{id}": ("Delete a gardener", ""),
    "DELETE /plots/{id}/tools/{tool}": ("Remove a tool from a plot", ""),
    "POST /applications/{id}/approve": ("Approve an application", ""),
    "POST /applications/{id}/decline": ("Decline an application", ""),
}


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    paths = {}
    for key, (summary, fields) in OPERATIONS.items():
        method, path = key.split()
        schema = {"type": "object", "properties": {name: {"type": "string"} for name in fields.split()}}
        body = {"requestBody": {"content": {"application/json": {"schema": schema}}}} if fields else {}
        paths.setdefault(path, {})[method.lower()] = {"summary": summary, **body}
    file = tmp_path_factory.mktemp("allotments") / "openapi.json"
    file.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "Allotments"}, "paths": paths}))
    return Catalog.load(file, vectors=False)


def named(catalog, message):
    route = writes_for(message, catalog.route(message, 40, purpose="change"), catalog.operations)
    return route.matched, [each.key for each in route.operations]


@pytest.mark.parametrize(
    ("message", "purpose"),
    [
        ("Plot count by site", "data"),
        ("Edith Marlow phone", "data"),
        ("plots that rent for more than £90", "data"),
        ("Plot 12 was put in twice, get rid of it", "change"),
        ("Give plot 4 to Edith", "change"),
        ("How do I give plot 4 to Edith?", "docs"),
        ("watering rules", "docs"),
    ],
)
def test_terse_and_indirect_messages_keep_their_purpose(catalog, message, purpose):
    assert catalog.route(message).purpose == purpose


@pytest.mark.parametrize(
    ("message", "write"),
    [
        ("Give plot 4 to Edith", "PATCH /plots/{id}"),
        ("Plot 12 was entered twice, delete it", "DELETE /plots/{id}"),
        ("Change Edith's phone to 555-0100", "POST /gardeners/{id}"),
        ("Remove the email from gardener 3", "POST /gardeners/{id}"),
        ("add a plot with a rent of £40", "POST /plots"),
        ("turn down application 9", "POST /applications/{id}/decline"),
        ("Remove tool 2 from plot 4", "DELETE /plots/{id}/tools/{tool}"),
    ],
)
def test_the_write_that_is_meant_is_named_alone(catalog, message, write):
    assert named(catalog, message) == (True, [write])


@pytest.mark.parametrize("message", ["Change the rent of shed 2 to £5", "Delete application 9", "Water everything"])
def test_no_write_is_sure_where_the_api_has_none(catalog, message):
    assert not named(catalog, message)[0]


@pytest.mark.parametrize(
    "message",
    [
        "Delete tool 2",
        "Close plot 4",
        "Don't delete plot 4",
        "I don't want plot 4 deleted",
        "Gardener 3's email is wrong, delete it",
        "Gardener 3 has an old phone, remove it",
        "Gardener 3 is on the waiting list, remove her",
        "I want gardener 3 removed from the rota",
        "Remove gardener 3 from plot 4",
        "Drop plot 4 to £30",
    ],
)
def test_no_delete_is_offered_unless_that_very_thing_is_to_go(catalog, message):
    assert not any(key.startswith("DELETE") for key in named(catalog, message)[1])


def test_any_message_gets_an_answer(catalog):
    @given(st.lists(st.sampled_from([*"\"',.;/ \n\0猫4", "delete ", "it ", "plot ", "was ", "needs "]), max_size=8))
    def check(pieces):
        is_sure, writes = named(catalog, "".join(pieces))
        assert len(writes) == 1 if is_sure else set(writes) <= set(OPERATIONS)

    check()
