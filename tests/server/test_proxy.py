"""Behind real nginx."""

import socket
import threading
from urllib.parse import urlsplit

import httpx2
import pytest
from server.calls import ROTATE, WRITING, HeldReply, ask, events, log_of, streaming
from support.mock_http import HANG, MockServer, sse
from support.nginx import nginx
from support.scripted import Scripted
from support.waiting import until

GZIP = "gzip on; gzip_proxied any; gzip_min_length 1; gzip_types *;"


def passing(url, more=""):
    return f"location / {{ proxy_pass {url}; proxy_http_version 1.1; {more} }}"


def assert_arrives_in_pieces(url, reply):
    with streaming(url) as response:
        lines = response.iter_lines()
        # The model is still held, so a proxy that waits for the end gives nothing here.
        assert "event: status" in lines
        reply.released.set()
        assert events("\n".join(lines) + "\n")[-1][1]["outcome"] == "written"
    assert response.headers["cache-control"] == "no-cache, no-transform"


@pytest.fixture
def slow(start):
    reply = HeldReply()
    return reply, start(**WRITING, pins=[], chat=Scripted(reply).chat(), server={"heartbeat": 0.1})


def test_p1_events_arrive_as_they_happen_through_gzip(slow):
    reply, server = slow
    with nginx(passing(server.url), http=GZIP) as url:
        assert_arrives_in_pieces(url, reply)


def test_p1_and_through_two_proxies_if_the_header_is_passed_on(slow):
    reply, server = slow
    with nginx(passing(server.url, "proxy_pass_header X-Accel-Buffering;")) as inner, nginx(passing(inner)) as url:
        assert_arrives_in_pieces(url, reply)


def test_p2_heartbeats_outlast_an_idle_timeout(slow):
    reply, server = slow
    with nginx(passing(server.url, "proxy_read_timeout 3s;")) as url, streaming(url) as response:
        threading.Timer(4, reply.released.set).start()
        text = response.read().decode()
    assert events(text)[-1][1]["outcome"] == "written"


@pytest.mark.parametrize("accept", ["text/event-stream", "application/json"])
def test_p3_a_reader_who_leaves_cancels_the_providers_request(start, accept):
    with MockServer(sse(HANG)) as provider:
        server = start(**WRITING, pins=[], model="openai:any", model_url=f"{provider.url}/v1")
        body = f'{{"question": "{ROTATE}"}}'
        head = f"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\nContent-Length: {len(body)}"
        with nginx(passing(server.url)) as url:
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as reader:
                reader.sendall(f"{head}\r\n\r\n{body}".encode())
                assert provider.hanging.wait(60)
            assert provider.client_left.wait(30)
    until(lambda: server.service.metrics.registry.get_sample_value("quoth_open_turns") == 0)
    assert log_of(server) == []


def test_p4_only_a_configured_proxy_is_believed_about_who_asks(start):
    def status(url, address, claim="192.0.2.1"):
        with httpx2.Client(transport=httpx2.HTTPTransport(local_address=address, verify=False), timeout=60) as client:
            return client.post(f"{url}/v1/ask", json={"question": "hi"}, headers={"X-Forwarded-For": claim}).status_code

    server = start(server={"rate": 1, "proxies": ["127.0.0.1"]})
    with nginx(passing(server.url, "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;")) as url:
        assert [status(url, "127.0.0.2"), status(url, "127.0.0.3"), status(url, "127.0.0.2", "192.0.2.2")] == [
            200,
            200,
            429,
        ]
    assert [status(server.url, "127.0.0.4"), status(server.url, "127.0.0.4", "192.0.2.3")] == [200, 429]


def test_p5_a_refusal_keeps_its_cors_headers(start):
    site = {"Origin": "https://docs.example.com"}
    with nginx(passing(start(server={"rate": 1, "origins": [site["Origin"]]}).url)) as url:
        refused = [ask(url, headers=site) for _ in range(2)][-1]
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (429, site["Origin"])
