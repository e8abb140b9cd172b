"""Refits src/quoth/data/writes.json: `python -m training.fit_writes`. With `--check`, measures and writes nothing."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from quoth.api.catalog import Catalog
from quoth.api.dispatch import CANDIDATES
from quoth.api.query.reading.changes import NO_WRITE, chances_of, is_sure, write_options
from training.examples import lines, save, wants_check
from training.fitting import Choice, fit_choice
from training.linear import folds, report


def apis() -> Iterator[tuple[Catalog, list[tuple[str, str]]]]:
    """Each API of changes/writes.txt, with its requests and the write that each means."""
    for block in "\n".join(["", *lines("changes/writes.txt")]).split("\n= ")[1:]:
        paths: dict[str, dict[str, Any]] = defaultdict(dict)
        requests, key = [], ""
        for line in block.splitlines()[1:]:
            if line.startswith(" "):
                requests.append((line.strip(), key))
            elif (key := line.partition(" |")[0]) != "none":
                (method, path), summary, fields = key.split(), *line.split("|")[1:]
                paths[path][method.lower()] = _described(summary.strip(), fields.split())
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "api.json")
            file.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "API"}, "paths": paths}))
            yield Catalog.load(file, vectors=False), requests


def _described(summary: str, fields: Sequence[str]) -> dict[str, Any]:
    parts = (field.partition("=") for field in fields)
    properties = {name: {"enum": choices.split(",")} if choices else {} for name, _, choices in parts}
    schema = {"type": "object", "properties": properties}
    return {"summary": summary, "requestBody": {"content": {"application/json": {"schema": schema}}}}


def choices() -> Iterator[tuple[int, Choice]]:
    """Each request's options, the last of which is no write, with the number of its API."""
    for number, (catalog, requests) in enumerate(apis()):
        for text, key in requests:
            options = write_options(text, catalog.route(text, CANDIDATES, purpose="change"), catalog.operations)
            wanted = [each.key == key for each in options]
            rows = [defaultdict(float, row) for row in (*options.values(), NO_WRITE)]
            yield number, Choice(rows, [*wanted, not any(wanted)])


def fitted(rows: Sequence[Choice]) -> dict[str, float]:
    return fit_choice(rows, sorted({name for row in rows for option in row.options for name in option}), penalty=1.5)


def held_out(rows: Sequence[Choice], groups: Sequence[int]) -> Iterator[tuple[str, str]]:
    """What is named for each request, by weights that never saw its API."""
    for seen, unseen in folds(rows, groups):
        weights = fitted(seen)
        for row in unseen:
            weighed = zip(row.options[:-1], chances_of(row.options, weights), row.wanted, strict=False)
            sure = [
                "right" if is_wanted else "wrong" for option, chance, is_wanted in weighed if is_sure(option, chance)
            ]
            yield "no write may be named" if row.wanted[-1] else "a write is meant", sure[0] if sure else "unsure"


def main() -> None:
    groups, rows = zip(*choices(), strict=True)
    if wants_check(__doc__):
        report(held_out(rows, groups))
    else:
        save("writes.json", fitted(rows))


if __name__ == "__main__":
    main()
