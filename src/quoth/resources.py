"""The weights, word lists and templates that ship in the package's data folder."""

import json
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


@cache
def load_json(name: str) -> Any:
    return json.loads((DATA / name).read_bytes())
