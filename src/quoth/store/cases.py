"""Logged turns that the owner has labelled, as cases for `calibrate` and `eval`."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, delete, func, select

from quoth.core.inputs import read_utf8
from quoth.store import tables
from quoth.store.tables import cases, turns, upsert

Verdict = Literal["answer", "not-covered", "off-topic", "escalate"]
REMOVED = "removed:"
"""Starts the id of a row that holds no label, and records that one was taken off. It outlives the turn."""
IDS_A_QUERY = 500


def label(connection: Connection, turn: str, verdict: Verdict, pages: Sequence[str]) -> dict[str, Any] | None:
    """Labels a turn, or gives None if the log lacks its question. The case has a copy, which outlives the turn."""
    row = connection.execute(
        select(turns.c.question, turns.c.reason, turns.c.context).where(turns.c.id == turn)
    ).first()
    if row is None or row.question is None:
        return None
    why_escalate = "context-dependent" if {"history", "selection"} & set(row.context) else "underspecified"
    expect, kind = {
        "answer": ("answer", "lookup"),
        "not-covered": ("decline", "near-topic"),
        "off-topic": ("decline", "off-topic"),
        "escalate": ("escalate", row.reason if row.reason in ("generative", "diagnostic") else why_escalate),
    }[verdict]
    values = {"expect": expect, "kind": kind, "pages": list(dict.fromkeys(pages)) if expect == "answer" else []}
    _put(connection, turn, question=row.question, **values)
    connection.execute(delete(cases).where(cases.c.id == REMOVED + turn))
    return values


def _put(connection: Connection, name: str, **values: Any) -> None:
    """Stores a row as the latest, even if the clock has stood still or gone back."""
    values["at"] = max(tables.now(), (connection.scalar(select(func.max(cases.c.at))) or 0) + 1)
    connection.execute(upsert(connection, cases, values).values(id=name, **values))


def unlabel(connection: Connection, turn: str) -> None:
    if connection.execute(delete(cases).where(cases.c.id == turn)).rowcount:
        _put(connection, REMOVED + turn, question="", expect="", kind="", pages=[])


def labelled(connection: Connection) -> list[dict[str, Any]]:
    """The labels, with the latest last."""
    columns = select(
        cases.c.id, cases.c.question, cases.c.expect, cases.c.pages, cases.c.kind, cases.c.at.label("labelled_at")
    )
    rows = connection.execute(columns.where(~cases.c.id.startswith(REMOVED)).order_by(cases.c.at, cases.c.id))
    return [{**row, "labelled_by": "owner"} for row in rows.mappings()]


def removed_labels(connection: Connection, exported: Sequence[str]) -> set[str]:
    """Those of the `exported` cases that this log knows, and has no label for. Another log's are not among them."""
    held = set(connection.scalars(select(cases.c.id)))
    unlabelled = [name for name in exported if name not in held]
    gone = {name for name in unlabelled if REMOVED + name in held}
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
    text = read_utf8(path.read_bytes, path) if path.exists() else ""
    return text.removesuffix("\n").split("\n") if text else []


def _parsed(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return {}
