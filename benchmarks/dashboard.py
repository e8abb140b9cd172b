"""Times the dashboard over a large log: `python -m benchmarks.dashboard INDEX`.

The log is made up, from the index's own headings and words, and goes in through the server's own writer. The
server runs in this process, so its processor time is known too; PostgreSQL's own is not counted.
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate, islice

import httpx2

from quoth.config import load_settings
from quoth.language.terms import words
from quoth.search.index import Index
from quoth.search.location import open_index
from quoth.server.run import HttpServer, address, listen
from quoth.server.service import TurnService
from quoth.server.turn_log import places
from quoth.store import tables
from quoth.store.database import Database
from quoth.store.log_writer import FeedbackRow, LogRow, TurnRow, write_rows

DAYS = 89
OUTCOMES = {"quoted": 45, "written": 12, "fetched": 3, "pointed": 25, "declined": 10, "asked": 1, "greeted": 4}
WORDINGS = 300_000
"""Asked by Zipf's law, so that a few are common and most are asked once or never."""
VOTED = 0.05
BATCH = 5000
TOKEN = "the-benchmarks-token"
FORMS = ("How do I use {} with {}?", "What is {} in {}?", "Does {} support {}?", "{} {} not working")


def made_up_log(index: Index, count: int) -> Iterator[LogRow]:
    chance, sections = random.Random(0), list(index.sections())
    vocabulary = sorted({word for section in sections for word in words(section.text) if word.isalpha()})
    popularity = list(accumulate(1 / rank for rank in range(1, WORDINGS + 1)))
    start = tables.now() - DAYS * tables.DAY
    ranks = chance.choices(range(WORDINGS), cum_weights=popularity, k=count)
    outcomes = chance.choices(list(OUTCOMES), list(OUTCOMES.values()), k=count)
    for number, (rank, outcome) in enumerate(zip(ranks, outcomes, strict=True)):
        section, word = sections[rank % len(sections)], vocabulary[rank * 7919 % len(vocabulary)]
        calls, near = 2 * (outcome == "written"), places([section])
        turn = TurnRow(
            id=f"{chance.getrandbits(128):032x}",
            at=start + number * DAYS * tables.DAY // count,
            channel="http",
            question=FORMS[rank % len(FORMS)].format(section.heading or section.title, word),
            context=[],
            outcome=outcome,
            reason=None,
            top_score=1.0,
            confidence=chance.random(),
            calibrated=False,
            sources=[] if outcome == "declined" else near,
            closest=near * 3,
            model_calls=calls,
            tokens=900 * calls,
            ms=chance.lognormvariate(8 if calls else 4, 0.6),
            index_version="an earlier one",
            covered=chance.random(),
            checked=bool(calls),
        )
        yield turn
        if chance.random() < VOTED:
            yield FeedbackRow(turn.id, turn.at + 5000, chance.random() < 0.6, "Too vague." * (chance.random() < 0.2))


def fill(location: str, index: Index, count: int) -> None:
    with closing(Database(location)) as database:
        if database.run(lambda log: log.execute(tables.turns.select().limit(1)).first(), 3600):
            return
        rows = made_up_log(index, count)
        while batch := list(islice(rows, BATCH)):
            database.run(partial(write_rows, rows=batch), 600)


def show(name: str, work: Callable[[], object]) -> None:
    wall, processor = time.perf_counter(), time.process_time()
    work()
    print(f"| {name} | {time.perf_counter() - wall:.2f} | {time.process_time() - processor:.2f} |", flush=True)


def measure(client: httpx2.Client) -> None:
    def get(route: str, days: int = 90, **query: str) -> dict[str, object]:
        return dict(client.get(route, params={"days": days, **query}).raise_for_status().json())

    def finish_grouping() -> None:
        while get("gaps", patient="true")["unfinished"]:
            pass

    show("overview, 90 days", partial(get, "overview"))
    show("gaps, 90 days, first view after a start", partial(get, "gaps"))
    show("gaps, the embedding and asking again that follow it", finish_grouping)
    show("gaps, 90 days, any later view", partial(get, "gaps"))
    for route in ("overview", "gaps"):
        show(f"{route}, 7 days", partial(get, route, 7))
    for route in ("turns", "candidates"):
        show(f"{route}, 90 days", partial(get, route))
    show("a search of the turns that finds none", partial(get, "turns", text="über"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--database", help="A file or a PostgreSQL URL. An empty one is filled; it is kept.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        location = arguments.database or f"{folder}/quoth.db"
        print("| Request | Seconds | Processor seconds |\n| --- | ---: | ---: |")
        show("filling the log", partial(fill, location, open_index(arguments.index), arguments.turns))
        own = {"server": {"port": 0, "admin_token": TOKEN}, "log": {"days": 0}}
        settings = load_settings(index=arguments.index, database=location, **own)
        with listen(settings.server) as listener:
            server = HttpServer(TurnService(settings))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                headers, url = {"Authorization": f"Bearer {TOKEN}"}, f"{address(listener)}/admin/api/"
                with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                    client.get("../../healthz")
                    measure(client)
            finally:
                server.should_exit = True
                thread.join()


if __name__ == "__main__":
    main()
