"""What a reader's browser fetches up to the first answer of a static export, gzipped, from a plain file server.

    quoth export --index INDEX --out site/quoth
    python benchmarks/static_size.py site/quoth cases.jsonl

Each question is asked in Chromium with an empty cache. Every file counts, the page and the scripts too.
"""

import argparse
import gzip
import json
import random
import shutil
import statistics
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright


@cache
def gzipped(path: str) -> int:
    return len(gzip.compress(Path(path).read_bytes(), compresslevel=6)) if Path(path).is_file() else 0


def measure(browser: Browser, folder: Path, questions: list[str]) -> list[tuple[int, int]]:
    """The bytes and the requests for each question."""
    fetched: list[str] = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

        def translate_path(self, path: str) -> str:
            fetched.append(super().translate_path(path))
            return fetched[-1]

    results = []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for question in questions:
            fetched.clear()
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(f"http://127.0.0.1:{server.server_port}/index.html")
                page.get_by_role("textbox").fill(question)
                page.keyboard.press("Enter")
                page.locator(".answer").wait_for(timeout=120_000)
            results.append((sum(map(gzipped, fetched)), len(fetched)))
        server.shutdown()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("cases", type=Path, help="JSON lines, each with a question")
    parser.add_argument("--sample", type=int, default=30, help="how many questions to ask")
    given = parser.parse_args()
    lines = given.cases.read_text(encoding="utf-8-sig").splitlines()
    questions = [json.loads(line)["question"] for line in lines if line.strip()]
    questions = random.Random(0).sample(questions, min(given.sample, len(questions)))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        sizes, requests = zip(*measure(browser, given.export, questions), strict=True)
    print(
        f"{len(sizes)} questions: median {statistics.median(sizes) / 1000:.1f} KB, worst {max(sizes) / 1000:.1f} KB, "
        f"in a median of {statistics.median(requests):.0f} requests"
    )


if __name__ == "__main__":
    main()
