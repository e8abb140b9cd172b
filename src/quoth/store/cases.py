"""Logged turns that the owner has labelled, as cases for `calibrate` and `eval`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, delete, select

from quoth.errors import QuothError
from quoth.store import tables
from quoth.store.tables import cases, turns, upsert

Verdict = Literal["answer", "not-covered", "off-topic", "escalate"]


def label(connection: Connection, turn: str, verdict: Verdict, pages: Sequence[str]) -> dict[str, Any] | None:
    """None if the log has no question by that id. The case keeps its own copy, which outlives the turn."""
    row = connection.execute(
        select(turns.c.question, turns.c.reason, turns.c.context).where(turns.c.id == turn)
    ).first()
    if row is None or row.question is None:
        return None
    leaning = "context-dependent" if {"history", "selection"} & set(row.context) else "underspecified"
    expect, kind = {
        "answer": ("answer", "lookup"),
        "not-covered": ("decline", "near-topic"),
        "off-topic": ("decline", "off-topic"),
        "escalate": ("escalate", row.reason if row.reason in ("generative", "diagnostic") else leaning),
    }[verdict]
    values = {"expect": expect, "kind": kind, "pages": list(dict.fromkeys(pages)) if expect == "answer" else []}
    insert = upsert(connection, cases).values(id=turn, at=tables.now(), question=row.question, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
    return values


def unlabel(connection: Connection, turn: str) -> None:
    connection.execute(delete(cases).where(cases.c.id == turn))


def labelled(connection: Connection) -> list[dict[str, Any]]:
    columns = select(cases.c.id, cases.c.question, cases.c.expect, cases.c.pages, cases.c.kind)
    rows = connection.execute(columns.order_by(cases.c.at, cases.c.id)).mappings()
    return [{**row, "labelled_by": "owner"} for row in rows]


def as_lines(found: Sequence[dict[str, Any]]) -> str:
    return "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in found)


def merge_into(path: Path, found: Sequence[dict[str, Any]]) -> tuple[int, int]:
    """How many cases were added, and how many relabelled. Other lines, and keys added by hand, stay."""
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    except UnicodeDecodeError:
        raise QuothError(f"{path} isn't UTF-8. Save it as UTF-8.") from None
    new, lines, changed = {case["id"]: case for case in found}, [], 0
    for line in text.removesuffix("\n").split("\n") if text else []:
        old = _parsed(line)
        merged = old | new.pop(str(old.get("id")), {})
        changed += merged != old
        lines.append(f"{line}\n" if merged == old else as_lines([merged]))
    if new or changed:
        draft = path.with_name(f".{path.name}.new")
        draft.write_text("".join(lines) + as_lines(list(new.values())), encoding="utf-8")
        draft.replace(path)
    return len(new), changed


def _parsed(line: str) -> dict[str, Any]:
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError, RecursionError):
        return {}
