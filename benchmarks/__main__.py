"""Measures Quoth and its peers in one run, on Linux: `python -m benchmarks DATA`.

DATA holds a folder for each corpus, with its corpus.tar.xz and cases.jsonl.
"""

import argparse
import json
import random
import shutil
import socket
import statistics
import subprocess
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from benchmarks.processes import WORK, Run, installed_mb, python, run
from quoth.search.index import Index
from quoth.search.passages import with_path

PEERS = Path(__file__).resolve().parent / "peers"
EMBEDDED = 1000
COLD_STARTS = 3
CLIENTS = 8


def show(corpus: str, measure: str, ours: float, theirs: float | None = None) -> None:
    compared = f"{theirs:.4g} | {theirs / ours:.3g}" if theirs else " | "
    print(f"| {corpus} | {measure} | {ours:.4g} | {compared} |", flush=True)


def median_ms(answers: Run) -> float:
    return statistics.median(json.loads(line)["ms"] for line in answers.output.splitlines())


class Corpus:
    def __init__(self, data: Path, name: str, quoth: Path) -> None:
        self.name, self._data, self._quoth = name, data / name, (quoth, "-m", "quoth")
        self.docs, self.index = WORK / "docs" / name, WORK / "index" / name
        shutil.rmtree(self.docs, ignore_errors=True)
        with tarfile.open(self._data / "corpus.tar.xz") as archive:
            archive.extractall(self.docs.parent, filter="data")
        self.pages = sorted(self.docs.rglob("*.md"))
        self.text_mb = sum(page.stat().st_size for page in self.pages) / 1e6

    def questions(self) -> list[str]:
        lines = (self._data / "cases.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.dumps({"question": json.loads(line)["question"]}) for line in lines]

    def build(self) -> Run:
        shutil.rmtree(self.index, ignore_errors=True)
        return self.rebuild()

    def rebuild(self) -> Run:
        return run(*self._quoth, "index", self.docs, "--out", self.index)

    def ask(self, questions: list[str]) -> Run:
        return run(*self._quoth, "ask", "--index", self.index, "--batch", "-", stdin="\n".join(questions))

    def ask_one(self, question: str) -> Run:
        return run(*self._quoth, "ask", "--index", self.index, json.loads(question)["question"])

    def passages(self) -> list[str]:
        index = Index(self.index)
        return [with_path(index.section(int(span[0])), index.body(at)) for at, span in enumerate(index.spans)]

    def serve(self) -> dict[str, float]:
        """Several clients ask every question, several times over, of a server that logs to SQLite."""
        questions, database = [json.loads(line) for line in self.questions()] * CLIENTS, WORK / "log" / "quoth.db"
        shutil.rmtree(database.parent, ignore_errors=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (WORK / "quoth.toml").write_text('database = "log/quoth.db"\n[server]\nrate = 0\n', encoding="utf-8")
        command = [*self._quoth, "serve", "--index", self.index, "--port", str(port)]
        with subprocess.Popen(command, cwd=WORK, stderr=subprocess.DEVNULL) as server:
            try:
                patient = httpx2.HTTPTransport(retries=8)
                with httpx2.Client(base_url=f"http://127.0.0.1:{port}", transport=patient) as client:
                    client.get("/healthz")
                    started = time.perf_counter()
                    with ThreadPoolExecutor(CLIENTS) as clients:
                        list(clients.map(lambda each: client.post("/v1/ask", json=each).raise_for_status(), questions))
                    seconds = time.perf_counter() - started
                status = Path(f"/proc/{server.pid}/status").read_text()
            finally:
                server.terminate()
        return {
            "peak resident MB": int(status.split("VmHWM:")[1].split()[0]) / 1024,
            "turns a second": len(questions) / seconds,
            "log bytes a turn": database.stat().st_size / len(questions),
        }


def compare(corpus: Corpus, pythons: dict[str, Path]) -> Run:
    """The peers are given Quoth's passages, so their builds are spared reading and cutting the docs."""
    name, stack, theirs = corpus.name, (pythons["stack"], PEERS / "stack.py"), WORK / "index" / "stack"
    built, passages, given = corpus.build(), corpus.passages(), WORK / "passages.json"
    given.write_text(json.dumps(passages), encoding="utf-8")
    show(name, "full build, s", built.seconds, run(*stack, "build", given, theirs).seconds)
    given.write_text(json.dumps(random.Random(0).sample(passages, min(EMBEDDED, len(passages)))), encoding="utf-8")
    embedding = (run(pythons[peer], PEERS / "embed.py", peer, given).output for peer in ("quoth", "fastembed"))
    show(name, f"embedding {EMBEDDED} passages against fastembed, s", *map(float, embedding))
    questions = corpus.questions()
    warm = corpus.ask(questions), run(*stack, "ask", theirs, stdin="\n".join(questions))
    show(name, "warm turn, median ms", *map(median_ms, warm))
    cold = [(corpus.ask_one(each), run(*stack, "ask", theirs, stdin=each)) for each in questions[:COLD_STARTS]]
    show(name, "cold ask, median s", *(statistics.median(pair[side].seconds for pair in cold) for side in (0, 1)))
    with corpus.pages[len(corpus.pages) // 2].open("a", encoding="utf-8") as page:
        page.write(f"\nThis page was edited at {time.time()}.\n")
    show(name, "rebuild after one edit, % of a full build", 100 * corpus.rebuild().seconds / built.seconds)
    for measure, figure in corpus.serve().items():
        show(name, f"serving, {measure}", figure)
    return built


def scale(large: Corpus, small: Corpus, small_build: Run) -> None:
    built, questions, name = large.build(), small.questions(), f"{large.name} / {small.name}"
    show(name, "text", large.text_mb / small.text_mb)
    show(name, "build time", built.seconds / small_build.seconds)
    show(name, "build CPU time", built.cpu_seconds / small_build.cpu_seconds)
    show(name, "build peak memory", built.peak_mb / small_build.peak_mb)
    show(name, "warm turn", median_ms(large.ask(questions)) / median_ms(small.ask(questions)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["fastapi", "aws"])
    parser.add_argument("--large", help="A corpus to compare with the last of the others, such as aws-full.")
    arguments = parser.parse_args()
    pythons = {name: python(name) for name in ("quoth", "stack", "fastembed")}
    print("| Corpus | Measure | Quoth | Peer | Peer / Quoth |\n| --- | --- | ---: | ---: | ---: |")
    show("", "install, MB", installed_mb("quoth"), installed_mb("stack"))
    for number, name in enumerate(arguments.corpora):
        corpus = Corpus(arguments.data.resolve(), name, pythons["quoth"])
        if not number:  # So that no model is downloaded on the clock.
            corpus.build()
            (WORK / "passages.json").write_text(json.dumps(corpus.passages()[:50]), encoding="utf-8")
            run(pythons["stack"], PEERS / "stack.py", "build", WORK / "passages.json", WORK / "index" / "stack")
            run(pythons["stack"], PEERS / "stack.py", "ask", WORK / "index" / "stack")
        built = compare(corpus, pythons)
    if arguments.large:
        scale(Corpus(arguments.data.resolve(), arguments.large, pythons["quoth"]), corpus, built)


if __name__ == "__main__":
    main()
