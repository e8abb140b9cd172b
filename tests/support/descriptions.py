"""Small API descriptions, and a pet shop's API to call on a mock server."""

import asyncio
import json
from pathlib import Path

from quoth import Catalog
from quoth.api.client.caller import Caller
from quoth.config import Settings
from quoth.config.api import ApiSettings
from quoth.sources.api import read_description


def saved(document, name="api.json"):
    """Writes text as it is, and anything else as JSON, in the test's own folder."""
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document), encoding="utf-8")
    return path


def openapi(paths, schemas=None, **more):
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas or {}}, **more}


def read(document, name="api.json"):
    return read_description(saved(document, name))


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def thing(*names, **properties):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names} | properties}


def array(items):
    return {"type": "array", "items": items}


def parameter(name, kind="string", place="query", *, required=False, explode=True, **schema):
    return {"name": name, "in": place, "required": required, "explode": explode, "schema": {"type": kind, **schema}}


def get(summary="", returns=None, *parameters, **more):
    responses = {"200": content(returns)} if returns else {}
    return {"get": {"summary": summary, "parameters": list(parameters), "responses": responses, **more}}


SHOP = openapi(
    {
        "/pets": get(
            "List pets",
            array(ref("Pet")),
            parameter("status", enum=["available", "sold"]),
            parameter("tag", "array", items={"type": "string"}),
            parameter("age", "integer", minimum=0, maximum=50),
            parameter("neutered", "boolean"),
            parameter("note"),
            parameter("_method"),
            parameter("X-Trace", place="header"),
            parameter("Host", place="header"),
            parameter("X-HTTP-Method-Override", place="header"),
            operationId="listPets",
        )
        | {"post": {"summary": "Create a pet", "operationId": "createPet", "requestBody": content(ref("Pet"))}},
        "/pets/search": get("Search pets", array(ref("Pet")), parameter("q", required=True)),
        "/pets/{id}": get("Get a pet", ref("Pet"), operationId="getPet", tags=["Pets"])
        | {"head": {"summary": "Check that a pet exists"}, "delete": {"summary": "Delete a pet"}},
        "/pets/{id}/vaccinations": get("List the vaccinations of a pet", array(thing("vaccine", "date"))),
        "/pets/{id}/adopt": {"post": {"summary": "Adopt a pet"}},
        "/keepers/{id}": get("Get a keeper", thing("id", "name", "email", "shift")),
        "/me/orders": get("List the current user's orders", array(thing("id", "price"))),
        "/orders/{id}/invoice": get("Get the invoice of an order", thing("amount", "due")),
        "/files/{name}": get("Get a file"),
        "/files/{name}/lock": get("Get a file's lock"),
        "/admin/keys": get("List access keys"),
    },
    {"Pet": thing("id", "name", "breed", keeper=thing("id", "name", "email")) | {"required": ["name"]}},
)


def catalog(document=SHOP, *, vectors=False, **api):
    return Catalog(Settings(apis=(ApiSettings(path=saved(document), **api),), vectors=vectors))


def calls(apis, *requests, credential=None, max_rows=None):
    """The results of one turn's calls, each given as an operation's name and its arguments."""

    async def turn():
        async with Caller(apis, credential) as caller:
            return [await caller.call(apis.find(name), given, max_rows=max_rows) for name, given in requests]

    return asyncio.run(turn())


def call(server, name="GET /pets", arguments=None, *, document=SHOP, credential=None, max_rows=None, **api):
    apis = catalog(document, **{"base_url": server.url} | api)
    return calls(apis, (name, arguments), credential=credential, max_rows=max_rows)[0]


def sent(server):
    return [f"{request.method} {request.path}" for request in server.requests]
