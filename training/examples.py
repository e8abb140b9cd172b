"""Reads the labelled examples that models are fitted to, and writes the fitted models."""

import argparse
import json
import tomllib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from quoth.core.resources import DATA

HERE = Path(__file__).parent


def lines(name: str) -> list[str]:
    """The lines of a file in training/, without blank ones and comments."""
    found = (HERE / name).read_text(encoding="utf-8-sig").splitlines()
    return [line for line in found if line.strip() and not line.startswith("# ")]


def cases() -> Iterator[tuple[str, dict[str, Any]]]:
    """Each question to docs, with the name of its corpus."""
    for path in sorted((HERE / "cases").glob("*.jsonl")):
        yield from ((path.stem, json.loads(line)) for line in lines(f"cases/{path.name}"))


def listed_classes(folder: str) -> dict[str, str]:
    """Each word class of the folder's classes.toml, with its space-separated words."""
    listed = tomllib.loads((HERE / folder / "classes.toml").read_text(encoding="utf-8-sig"))
    return {name: " ".join(sorted(words.split())) for name, words in listed.items()}


def wants_check(description: str | None) -> bool:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--check", action="store_true", help="cross-validate")
    return parser.parse_args().check


def save(name: str, model: object) -> None:
    text = json.dumps(model, ensure_ascii=False, separators=(",", ":"), default=asdict)
    (DATA / name).write_text(text + "\n", encoding="utf-8")
