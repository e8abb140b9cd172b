"""What Quoth has to work with: the data that ships with it, the folder of its downloads, and the machine's cores."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[1] / "data"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "quoth"


@cache
def load_json(name: str) -> Any:
    return json.loads((DATA / name).read_bytes())


@cache
def load_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))
