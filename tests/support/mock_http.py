"""A loopback HTTP server that plays scripted responses and records what it was asked.

    with MockServer(openai_reply("Hello"), Response("slow down", 429)) as server:
        ...  # QUOTH_MODEL=openai:any, QUOTH_MODEL_URL=f"{server.url}/v1"
    assert server.requests[0].json["stream"]

A step is a `Response`, or a function from the `Received` request to one.
"""

import json
import select
import threading
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
DROP = object()


@dataclass
class Response:
    body: str | bytes | Iterable = ""
    """Or pieces, each sent as a chunk. Among them a number pauses, `HANG` waits for the client to leave,
    and `DROP` breaks the connection."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    """With names in lower case."""
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def json_response(value, status=200, headers=None):
    return Response(json.dumps(value), status, {"content-type": "application/json", **(headers or {})})


def sse(*events):
    """Each dict is sent as a `data:` event; any other piece is sent as it is."""
    pieces = [f"data: {json.dumps(e, ensure_ascii=False)}\n\n" if isinstance(e, dict) else e for e in events]
    return Response(pieces, headers={"content-type": "text/event-stream"})


def openai_chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def openai_reply(text="", *, calls=(), finish=None, usage=(20, 5)):
    """A streamed chat completion. `calls` are (name, arguments) pairs."""
    tool_calls = [
        {"index": n, "id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for n, (name, given) in enumerate(calls)
    ]
    return sse(
        openai_chunk(role="assistant"),
        *(openai_chunk(content=text[start : start + 16]) for start in range(0, len(text), 16)),
        *(openai_chunk(tool_calls=[call]) for call in tool_calls),
        openai_chunk(finish or ("tool_calls" if calls else "stop")),
        {"choices": [], "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}},
        "data: [DONE]\n\n",
    )


class MockServer:
    def __init__(self, *steps, then=None):
        """`then` answers every request after the last step; by default, with a 410."""
        self.steps = deque(steps)
        self.then = then or Response("the script has no more responses", 410)
        self.requests = []
        self.hanging = threading.Event()
        self.client_left = threading.Event()
        self.stopped = threading.Event()

    def queue(self, *steps):
        self.steps.extend(steps)
        return self

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def play(self):
        mock = self.server.mock
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        received = Received(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        mock.requests.append(received)
        try:
            step = mock.steps.popleft()
        except IndexError:
            step = mock.then
        try:
            self._send(step(received) if callable(step) else step, mock)
        except ConnectionError:
            mock.client_left.set()

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = play

    def _send(self, response, mock):
        self.send_response(response.status)
        for name, value in {"transfer-encoding": "chunked", "connection": "close", **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [response.body] if isinstance(response.body, str | bytes) else response.body:
            if piece is HANG:
                self._hang(mock)
            if piece is HANG or piece is DROP:
                return
            if isinstance(piece, int | float):
                time.sleep(piece)
            elif data := piece.encode() if isinstance(piece, str) else piece:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def _hang(self, mock):
        mock.hanging.set()
        while not mock.stopped.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                mock.client_left.set()
                return

    def log_message(self, *_):
        pass
