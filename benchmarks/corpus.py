"""A set of docs with its cases, and Quoth's commands on it."""

import json
import shutil
import socket
import subprocess
import tarfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from benchmarks.processes import WORK, Run, python, run
from quoth.evaluate.cases import Case, read_cases
from quoth.search.index import Index
from quoth.search.passages import with_path

CLIENTS = 8


def as_lines(questions: Iterable[str]) -> str:
    return "\n".join(json.dumps({"question": question}) for question in questions)


def in_context(case: Case) -> str:
    """The question after the reader's earlier ones, for a peer that takes no history."""
    return " ".join([*(message.content for message in case.history if message.role == "user"), case.question])


class Corpus:
    """With a file of `rehearsed` questions, its index is built with them."""

    def __init__(self, folder: Path, rehearsed: Path | None = None) -> None:
        self.name, self._quoth = folder.name, (python("quoth"), "-m", "quoth")
        self._options = ("--questions", rehearsed) if rehearsed else ()
        self.docs = WORK / "docs" / self.name
        self.index = WORK / "index" / (f"{self.name}-rehearsed" if rehearsed else self.name)
        shutil.rmtree(self.docs, ignore_errors=True)
        if (folder / "docs-root").is_dir():
            shutil.copytree(folder / "docs-root", self.docs, symlinks=True)
        else:
            with tarfile.open(folder / "corpus.tar.xz") as archive:
                archive.extractall(self.docs.parent, filter="data")
        self.pages = sorted([*self.docs.rglob("*.md"), *self.docs.rglob("*.html")])
        self.text_mb = sum(page.stat().st_size for page in self.pages) / 1e6
        self.cases = read_cases(folder / "cases.jsonl")

    def build(self) -> Run:
        shutil.rmtree(self.index, ignore_errors=True)
        return self.rebuild()

    def rebuild(self) -> Run:
        return run(*self._quoth, "index", self.docs, "--out", self.index, *self._options)

    def ask(self, cases: Iterable[Case]) -> Run:
        lines = "\n".join(case.ask.model_dump_json() for case in cases)
        return run(*self._quoth, "ask", "--index", self.index, "--batch", "-", stdin=lines)

    def ask_one(self, question: str) -> Run:
        return run(*self._quoth, "ask", "--index", self.index, question)

    def passages(self) -> list[str]:
        index = Index(self.index)
        return [with_path(index.section(int(span[0])), index.body(at)) for at, span in enumerate(index.spans)]

    def serve(self) -> dict[str, float]:
        """Several clients share the questions, of a new server that logs to SQLite. Then they ask them all again."""
        database = WORK / "log" / "quoth.db"
        shutil.rmtree(database.parent, ignore_errors=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (WORK / "quoth.toml").write_text('database = "log/quoth.db"\n[server]\nrate = 0\n', encoding="utf-8")
        command = [*self._quoth, "serve", "--index", self.index, "--port", str(port)]
        with subprocess.Popen(command, cwd=WORK, stderr=subprocess.DEVNULL) as server:
            try:
                patient = httpx2.HTTPTransport(retries=8)
                with httpx2.Client(base_url=f"http://127.0.0.1:{port}", transport=patient, timeout=60) as client:
                    client.get("/healthz")
                    first, second = self._turns_a_second(client), self._turns_a_second(client)
                status = Path(f"/proc/{server.pid}/status").read_text()
            finally:
                server.terminate()
        return {
            "turns a second, new questions": first,
            "turns a second, asked again": second,
            "peak resident MB": int(status.split("VmHWM:")[1].split()[0]) / 1024,
            "log bytes a turn": database.stat().st_size / (2 * len(self.cases)),
        }

    def _turns_a_second(self, client: httpx2.Client) -> float:
        def ask(case: Case) -> None:
            client.post("/v1/ask", json=case.ask.model_dump(mode="json")).raise_for_status()

        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            list(clients.map(ask, self.cases))
        return len(self.cases) / (time.perf_counter() - started)
