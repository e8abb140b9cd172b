"""What the server's tests ask, and how they read the replies."""

import asyncio
import json
import re
import threading
from contextlib import closing, contextmanager

import httpx2
from support.scripted import DOCS_WORDS
from support.waiting import until

from quoth.store.database import Database
from quoth.store.reports import Filter, logged_turns

ROTATE = "How do I rotate an API key?"
OFF_TOPIC = "Who won the football match in Paris?"
QUOTING = {"pins": [{"question": ROTATE, "section": "account/keys.md#rotate-an-api-key"}], "gate": {"decline": 0.5}}
WRITING = {"gate": {"quote": 1, "decline": 0, "thin": 10**6}}
"""Under these settings every question goes to the model."""
ADMIN = "the-owners-token"
OWNER = {"Authorization": f"Bearer {ADMIN}"}
STREAM = {"Accept": "text/event-stream"}

# One client, since making one loads the certificates. It keeps no connection, so none outlives its server.
http = httpx2.Client(timeout=60, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))


def ask(url, question=ROTATE, headers=None, **fields):
    return http.post(f"{url}/v1/ask", json={"question": question, **fields}, headers=headers)


def streaming(url, question=ROTATE, headers=None):
    return http.stream("POST", f"{url}/v1/ask", json={"question": question}, headers=STREAM | (headers or {}))


def events(text):
    return [(name, json.loads(data)) for name, data in re.findall(r"event: (\w+)\ndata: (.*)\n", text)]


def refusal(response):
    assert response.json()["message"].endswith(".")
    return response.status_code, response.json()["error"]


def true_answer(text):
    """A draft that passes the checks, given the text of the prompt."""
    number = re.search(r"<passage (\d+)>\n#.*Rotate", text)[1]
    return f"{DOCS_WORDS} [{number}]."


class HeldReply:
    """A step of the scripted model that answers once it is released."""

    def __init__(self):
        self.released = threading.Event()

    async def __call__(self, request):
        while not self.released.is_set():
            await asyncio.sleep(0.02)
        return true_answer("\n".join(message.text for message in request.messages))


def logged(location):
    with closing(Database(str(location))) as database:
        return database.run(lambda connection: logged_turns(connection, Filter(), 10**6), 60)


def log_of(server):
    assert server.service.log_writer.flush(60)
    return logged(server.service.settings.database)


def admin(url, route, **query):
    return http.get(f"{url}/admin/api/{route}", headers=OWNER, params=query).raise_for_status().json()


def whole(url, route):
    """A list that may come unfinished at first."""
    while (found := admin(url, route, patient=True))["unfinished"]:
        pass
    return found


def label(url, turns, verdict, *titles):
    """Labels a turn or several. Each section is the first that a search for its title finds."""
    sections = [admin(url, "sections", text=title)["sections"][0] for title in titles]
    body = {"ids": [turns] if isinstance(turns, str) else turns, "verdict": verdict, "sections": sections}
    return http.post(f"{url}/admin/api/label", headers=OWNER, json=body)


class Load(list):
    """The responses so far."""

    def grows_by(self, count):
        wanted = len(self) + count
        until(lambda: len(self) >= wanted)


@contextmanager
def load(url, clients=4):
    """Readers who keep asking."""
    responses, failures, over = Load(), [], threading.Event()

    def keep_asking():
        while not over.wait(0.01):
            try:
                responses.append(ask(url))
            except httpx2.HTTPError as error:
                failures.append(error)

    threads = [threading.Thread(target=keep_asking) for _ in range(clients)]
    for thread in threads:
        thread.start()
    try:
        yield responses
    finally:
        over.set()
        for thread in threads:
            thread.join()
    assert failures == []
