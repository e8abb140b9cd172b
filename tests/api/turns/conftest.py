import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from support.gitea import gitea as start_gitea
from support.mock_http import MockServer, json_response

from quoth.assistant import Assistant
from quoth.config import Settings
from quoth.search.build import refresh
from quoth.search.location import open_index

NO_PASSES = dict.fromkeys(("self_review", "faithfulness", "responsiveness", "presentation"), False)


def _maker(folder, docs, api):
    """Assistants over one index, with the passes off unless a test gives `live` itself."""
    common = {"index": str(folder / "index"), "sources": [{"path": docs}], "vectors": False}
    refresh(Settings(**common, apis=[api]))
    index = open_index(common["index"])

    def make(model=None, /, *, api=api, limits=None, live=NO_PASSES, access=None, **settings):
        chat = model and model.chat(model_retries=0, **limits or {})
        return Assistant(index, Settings(**common, apis=[api | (access or {})], live=live, **settings), chat=chat)

    return make


@pytest.fixture(scope="session")
def gitea():
    with start_gitea() as server:
        yield server


@pytest.fixture(scope="session")
def forge(gitea, docs, tmp_path_factory):
    """Makes an assistant for Gitea and Larder's docs."""
    return _maker(tmp_path_factory.mktemp("forge"), docs, gitea.api(docs_url="https://docs.example/api#{operation_id}"))


ORDERS = [
    {"id": 1, "region": "north", "status": "paid", "amount": 100, "placed": "2024-01-05"},
    {"id": 2, "region": "south", "status": "paid", "amount": 300, "placed": "2024-01-20"},
    {"id": 3, "region": "north", "status": "paid", "amount": 450, "placed": "2024-02-02"},
    {
        "id": 4,
        "region": "south",
        "status": "refunded",
        "amount": 250,
        "placed": "2024-02-11",
        "reason": "late delivery",
    },
]
CUSTOMERS = [
    {"id": 7, "name": "Orla", "email": "orla@example.com", "visits": 31},
    {"id": 8, "name": "Piet", "email": "piet@example.com", "visits": 58},
]


def _operation(summary, *parameters):
    return {"summary": summary, "parameters": list(parameters), "responses": {"200": {"description": "OK"}}}


def _parameter(name, place="query", required=False, **schema):
    return {"name": name, "in": place, "required": required or place == "path", "schema": {"type": "string"} | schema}


_ID = _parameter("customer_id", "path", type="integer")
_REGION = _parameter("region") | {
    "description": "The part of the country that it goes to. Isles are north, and west is served by a partner."
}
_NEW_ORDER = {"required": ["sku"], "properties": {"sku": {"type": "string"}, "quantity": {"type": "integer"}}}
_PATHS = {
    "/orders": {
        "get": _operation("List orders", _parameter("status", enum=["paid", "refunded"]), _REGION),
        "post": _operation("Create an order")
        | {"requestBody": {"content": {"application/json": {"schema": _NEW_ORDER}}}},
    },
    "/customers": {"get": _operation("List customers")},
    "/customers/{customer_id}": {
        "get": _operation("Get a customer", _ID),
        "delete": _operation("Delete a customer", _ID),
    },
    "/customers/{customer_id}/tickets": {"get": _operation("List a customer's tickets", _ID)},
    "/forecast": {"get": _operation("Get the forecast", _parameter("span", required=True, enum=["week", "month"]))},
}


def _serve(request):
    address = urlsplit(request.path)
    query = dict(parse_qsl(address.query))
    if query.get("region") == "west":
        return json_response({"message": "region is offline"}, 503)
    replies = {
        "/v1/orders": [order for order in ORDERS if query.items() <= order.items()],
        "/v1/customers": CUSTOMERS,
        "/v1/customers/7": CUSTOMERS[0],
        "/v1/customers/7/tickets": [{"id": 1, "title": "Late"}, {"id": 2, "title": "Torn"}],
        "/v1/customers/8/tickets": [],
        "/v1/forecast": {"span": query.get("span"), "expected": 900},
    }
    return json_response(replies[address.path]) if address.path in replies else json_response({}, 404)


@pytest.fixture(scope="session")
def _shop(docs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    described = {"openapi": "3.0.3", "info": {"title": "Shop"}, "servers": [{"url": "/v1"}], "paths": _PATHS}
    (folder / "shop.json").write_text(json.dumps(described))
    with MockServer(then=_serve) as server:
        yield server, _maker(folder, docs, {"path": folder / "shop.json", "base_url": f"{server.url}/v1"})


@pytest.fixture
def server(_shop):
    """The shop's API. Queue a response to have it give that first."""
    _shop[0].requests.clear()
    _shop[0].steps.clear()
    return _shop[0]


@pytest.fixture
def shop(_shop, server):
    """Makes an assistant for a small mock API, for what Gitea can't be made to do."""
    return _shop[1]


@pytest.fixture(scope="session")
def rows():
    """The rows of the latest result in a request, as a model reads them."""

    def read(request):
        header, *body = map(json.loads, re.findall(r"(?m)^\[.*\]$", request.messages[-1].text))
        return [dict(zip(header[1:], row[1:], strict=True)) for row in body]

    return read
