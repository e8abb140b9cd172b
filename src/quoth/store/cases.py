"""The owner's labels as cases for `calibrate` and `eval`, and the file that they are kept in."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from quoth.core.errors import UsageError
from quoth.core.inputs import is_table, read_utf8
from quoth.store.labels import IDS_A_QUERY, REMOVED, current_labels
from quoth.store.tables import cases, turns


def labelled(connection: Connection) -> list[dict[str, Any]]:
    """A case for each labelled question, with the latest last."""
    return [
        {key: label[key] for key in ("id", "question", "expect", "pages", "kind")}
        | {"labelled_at": label["at"], "labelled_by": "owner"}
        for label in current_labels(connection).values()
    ]


def removed_labels(connection: Connection, exported: Sequence[str]) -> set[str]:
    """Those of the `exported` cases that this log knows, and has no label for. Another log's are not among them."""
    current = {label["id"] for label in current_labels(connection).values()}
    held = {name.removeprefix(REMOVED) for name in connection.scalars(select(cases.c.id))}
    unlabelled = [name for name in exported if name not in current]
    gone = held.intersection(unlabelled)
    for start in range(0, len(unlabelled), IDS_A_QUERY):
        gone.update(connection.scalars(select(turns.c.id).where(turns.c.id.in_(unlabelled[start:][:IDS_A_QUERY]))))
    return gone


def as_lines(found: Sequence[dict[str, Any]]) -> str:
    return "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in found)


def exported_ids(path: Path) -> list[str]:
    """The ids of the file's cases that came from a dashboard."""
    return [str(case.get("id")) for case in map(_parsed, _lines(path)) if case.get("labelled_by") == "owner"]


def merge_into(path: Path, found: Sequence[dict[str, Any]], gone: Collection[str]) -> tuple[int, int, int]:
    """Brings the file up to date, and returns how many cases were added, relabelled and removed.

    A new label goes last, where it wins. Other lines stay, and so does what was edited since a label was given.
    """
    before, lines, removed = _lines(path), [], 0
    pending, moved = {case["id"]: case for case in found}, {}
    for line in before:
        old = _parsed(line)
        new = pending.get(name := str(old.get("id")))
        if name in gone:
            removed += 1
        elif new is None:
            lines.append(line)
        elif _is_current(old, new):
            lines.append(line)
            del pending[name]
        else:
            moved[name] = old
    lines += [as_lines([moved.get(name, {}) | case]).removesuffix("\n") for name, case in pending.items()]
    if lines != before:
        draft = path.with_name(f".{path.name}.new")
        draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        draft.replace(path)
    return len(pending) - len(moved), len(moved), removed


def _is_current(line: dict[str, Any], case: dict[str, Any]) -> bool:
    """Whether the line was written from this very label. One with no time is, if it says the same."""
    if "labelled_at" in line:
        return bool(line["labelled_at"] == case["labelled_at"])
    return all(line.get(key) == value for key, value in case.items() if key != "labelled_at")


def _lines(path: Path) -> list[str]:
    """The lines of a file that labels may be added to. They would spoil a table or a JSON array."""
    text = read_utf8(path.read_bytes, path) if path.exists() else ""
    if path.suffix.lower() in (".csv", ".tsv") or is_table(text) or text.lstrip().startswith("["):
        raise UsageError(f"Labels are written as JSON Lines, which {path} is not. Name another file, ending in .jsonl.")
    return text.removesuffix("\n").split("\n") if text else []


def _parsed(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return {}
