"""APIs that are slow, large or down."""

import asyncio
import gzip
import itertools
import threading
import tracemalloc

import pytest
from support.descriptions import call, calls, catalog
from support.mock_http import DROP, HANG, MockServer, Response, json_response

from quoth.api.client.caller import Caller

PETS = ("GET /pets", {})
JSON = {"content-type": "application/json"}


def test_calls_are_counted_over_the_turn_even_in_parallel():
    async def turn(apis):
        async with Caller(apis) as caller:
            results = await asyncio.gather(*(caller.call(apis.find("GET /pets")) for _ in range(10)))
            return [each.reason for each in results], caller.calls

    with MockServer(then=json_response([])) as server:
        apis = catalog(base_url=server.url, max_calls=3)
        reasons, counted = asyncio.run(turn(apis))
        assert (reasons.count(None), reasons.count("calls"), counted, len(server.requests)) == (3, 7, 3, 3)
        assert calls(apis, PETS)[0].ok


def test_parallel_calls_are_open_together():
    both = threading.Barrier(2, timeout=20)

    async def turn(apis):
        async with Caller(apis) as caller:
            return await asyncio.gather(*(caller.call(apis.find("GET /pets")) for _ in range(2)))

    with MockServer(then=lambda _: json_response([both.wait()])) as server:
        assert sorted(each.rows for each in asyncio.run(turn(catalog(base_url=server.url)))) == [[0], [1]]


def test_an_endless_reply_is_dropped_and_spends_the_turns_bytes():
    with MockServer(Response(itertools.repeat("1," * 5000), headers=JSON)) as server:
        results = calls(catalog(base_url=server.url, max_bytes=100_000), PETS, PETS)
        assert [(each.ok, each.reason) for each in results] == [(False, "size")] * 2
        assert server.client_left.wait(20) and len(server.requests) == 1


@pytest.mark.parametrize("layers", [1, 2])
def test_a_small_reply_that_unpacks_to_a_huge_one_is_not_unpacked(layers):
    body = b" " * 50_000_000
    for _ in range(layers):
        body = gzip.compress(body, 6)
    with MockServer(
        json_response([]), Response(body, headers={"content-encoding": ", ".join(["gzip"] * layers)})
    ) as server:
        call(server)
        tracemalloc.start()
        result = call(server, max_bytes=100_000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert result.reason == "size" and peak < 20_000_000


@pytest.mark.parametrize("body", [[HANG], itertools.cycle([" ", 0.02])], ids=["silent", "dripping"])
def test_a_reply_that_never_ends_is_given_up(body):
    with MockServer(Response(body)) as server:
        result = call(server, timeout=0.3)
    assert (result.ok, result.reason, result.rows) == (False, "time", None)


def test_once_the_turns_time_is_spent_nothing_more_is_sent():
    with MockServer(then=Response([HANG])) as server:
        results = calls(catalog(base_url=server.url, max_seconds=0.3), PETS, PETS, PETS)
    assert [each.reason for each in results] == ["time"] * 3 and len(server.requests) <= 1


def test_an_api_that_hangs_and_fails_is_used_again_once_it_is_back():
    down = json_response({"errors": [{"message": "Down for\nrepairs"}]}, 503)
    with MockServer(Response([HANG]), Response(["[1,", DROP]), down, json_response([1])) as server:
        results = calls(catalog(base_url=server.url, timeout=2), *[PETS] * 4)
    assert [(each.reason, each.rows) for each in results] == [
        ("time", None),
        ("network", None),
        ("status", None),
        (None, [1]),
    ]
    assert results[2].message == "The API answered with status 503. Down for repairs"


def test_an_api_that_is_not_listening_is_a_failure():
    with MockServer() as server:
        pass
    assert call(server).message == "The API could not be reached (ConnectError)."


def test_a_turn_that_is_cancelled_hangs_up():
    async def turn(apis):
        async with Caller(apis) as caller:
            task = asyncio.create_task(caller.call(apis.find("GET /pets")))
            await asyncio.to_thread(server.hanging.wait, 20)
            task.cancel()
            return await asyncio.to_thread(server.client_left.wait, 20)

    with MockServer(Response([HANG])) as server:
        assert asyncio.run(turn(catalog(base_url=server.url, timeout=60, max_seconds=60)))


@pytest.mark.parametrize(
    "reply",
    [
        Response("<h1>Sign in</h1>", headers={"content-type": "text/html"}),
        Response('[{"id": 1', headers=JSON),
        Response(b"\x89PNG\0"),
        Response("not gzip", headers={"content-encoding": "gzip"}),
        Response("[" * 150 + "]" * 150, headers=JSON),
        Response("[" * 100_000, headers=JSON),
    ],
)
def test_a_reply_that_is_not_data_is_a_failure(reply):
    with MockServer(reply) as server:
        result = call(server)
    assert (result.ok, result.reason) == (False, "unreadable")


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        (Response("\ufeffplain text"), "plain text"),
        (Response('\ufeff{"a": NaN, "b": 1e999, "c": "\\ud800"}', headers=JSON), {"a": None, "b": None, "c": "?"}),
    ],
)
def test_odd_replies_become_plain_values(reply, data):
    with MockServer(reply) as server:
        assert call(server, "GET /files/{name}", {"name": "a"}).data == data
