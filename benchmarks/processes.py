"""Runs programs, each in an environment of its own, and measures them from outside."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from quoth.core.resources import cache_folder

WORK = cache_folder().with_name("quoth-benchmarks")
PEERS = Path(__file__).resolve().parent / "peers"
CHECKOUT = PEERS.parent.parent
REQUIREMENTS = {
    "quoth": [str(CHECKOUT)],
    "stack": ["torch==2.13.0", "sentence-transformers", "bm25s", "pystemmer"],
    "fastembed": ["fastembed"],
    "pagefind": ["pagefind[bin]"],
}


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str

    @property
    def answers(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.split("\n") if line]

    @property
    def median_ms(self) -> float:
        return float(statistics.median(answer["ms"] for answer in self.answers))


def run(*command: object, stdin: str = "") -> Run:
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=given, stdout=out, stderr=errors, cwd=WORK)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{errors.read().decode()[-2000:]}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())


@cache
def python(name: str) -> Path:
    """The interpreter of an environment that holds `name` and nothing else."""
    WORK.mkdir(parents=True, exist_ok=True)
    interpreter = WORK / name / "bin" / "python"
    if not interpreter.exists():
        run(sys.executable, "-m", "venv", WORK / name)
    run(interpreter, "-m", "pip", "install", *REQUIREMENTS[name])
    return interpreter


def installed_mb(name: str) -> float:
    return sum(path.lstat().st_size for path in python(name).parent.parent.rglob("*")) / 1e6
