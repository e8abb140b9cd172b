"""The data files of the owner's commands."""

import tomllib
from functools import cache
from typing import Any

from quoth.core.resources import DATA


def template(name: str) -> str:
    return (DATA / "evaluate" / name).read_text(encoding="utf-8")


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(template("wording.toml"))
