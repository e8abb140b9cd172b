"""What the owner has said of logged questions: a label for each, and the gaps that were dismissed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, delete, func, select, tuple_, update

from quoth.language.terms import terms
from quoth.language.wording import wording_key
from quoth.store import tables
from quoth.store.tables import answers, cases, dismissals, turns, upsert

Verdict = Literal["answer", "not-covered", "off-topic", "escalate"]
Shelf = Literal["gaps", "candidates"]
Label = dict[str, Any]
"""A row of `quoth_cases`."""

REMOVED = "removed:"
"""Starts the id of a row that holds no label, and records that one was taken off. It outlives the turn."""
IDS_A_QUERY = 500
ALIKE = 0.4
"""The share of their terms that two questions must have in common for a label of one to drop the other's answer."""

_IS_LABEL = ~cases.c.id.startswith(REMOVED)


def questions_of(connection: Connection, ids: Sequence[str]) -> list[dict[str, Any]]:
    """The question of each turn, or of each label that has outlived its turn. Those that have none are left out."""
    kept = select(cases.c.id, cases.c.question, cases.c.kind.label("reason")).where(cases.c.id.in_(ids))
    logged = select(turns.c.id, turns.c.question, turns.c.reason, turns.c.context).where(turns.c.id.in_(ids))
    found = {
        row["id"]: {"context": [], **row} for rows in (kept, logged) for row in connection.execute(rows).mappings()
    }
    return [found[name] for name in dict.fromkeys(ids) if name in found and found[name]["question"] is not None]


def label(
    connection: Connection, turn: Mapping[str, Any], verdict: Verdict, sections: Sequence[Mapping[str, str]] = ()
) -> Label:
    """Labels a turn's question, in place of any label that it had. The label has a copy, which outlives the turn."""
    expect, kind = {
        "answer": ("answer", "lookup"),
        "not-covered": ("decline", "near-topic"),
        "off-topic": ("decline", "off-topic"),
        "escalate": (
            "escalate",
            turn["reason"] if turn["reason"] in ("generative", "diagnostic") else "underspecified",
        ),
    }[verdict]
    named = [dict(section) for section in sections] if expect == "answer" else []
    wording, pages = wording_key(turn["question"]), list(dict.fromkeys(section["page"] for section in named))
    unlabel(connection, wording)
    connection.execute(delete(cases).where(cases.c.id == REMOVED + turn["id"]))
    values = {"question": turn["question"], "expect": expect, "kind": kind, "pages": pages, "sections": named}
    return _put(connection, turn["id"], wording=wording, best=None, **values)


def unlabel(connection: Connection, wording: str) -> None:
    taken = delete(cases).where(cases.c.wording == wording, _IS_LABEL).returning(cases.c.id)
    for name in connection.scalars(taken).all():
        _put(connection, REMOVED + name, wording=wording, question="", expect="", kind="", pages=[])


def _put(connection: Connection, name: str, **values: Any) -> Label:
    """Stores a row as the latest, even if the clock has stood still or gone back."""
    values["at"] = max(tables.now(), (connection.scalar(select(func.max(cases.c.at))) or 0) + 1)
    connection.execute(upsert(connection, cases, values).values(id=name, **values))
    return {"id": name, **values}


def current_labels(connection: Connection, wordings: Collection[str] | None = None) -> dict[str, Label]:
    """Each question's label by its wording, with the latest last."""
    rows = select(cases).where(_IS_LABEL).order_by(cases.c.at.desc(), cases.c.id.desc())
    latest: dict[str, Label] = {}
    for row in connection.execute(rows if wordings is None else rows.where(cases.c.wording.in_(wordings))).mappings():
        latest.setdefault(row["wording"] or wording_key(row["question"]), {**row, "sections": row["sections"] or []})
    return dict(reversed(latest.items()))


def labels_and_known(connection: Connection) -> tuple[dict[str, Label], set[str]]:
    """The current labels, and the wordings that have a label or had one."""
    return current_labels(connection), set(filter(None, connection.scalars(select(cases.c.wording))))


def labels_stamp(connection: Connection) -> tuple[int, int]:
    """Two numbers that change whenever a label does."""
    count, total = connection.execute(select(func.count(), func.sum(cases.c.at % 10**12))).one()
    return count, int(total or 0)


def record_best(connection: Connection, labels: Sequence[Label]) -> None:
    """Stores each label's `best`, unless the question has been labelled again since."""
    for each in sorted(labels, key=lambda each: each["id"]):
        connection.execute(
            update(cases).where(cases.c.id == each["id"], cases.c.at == each["at"]).values(best=each["best"])
        )


def drop_cached_answers(connection: Connection, questions: Sequence[str]) -> None:
    """Deletes the cached answers to these questions and to any like them. One too many costs only a model's call."""
    wordings, asked = set(map(wording_key, questions)), [set(terms(question)) for question in questions]

    def is_outdated(question: str) -> bool:
        own = set(terms(question))
        return wording_key(question) in wordings or any(len(own & each) > ALIKE * len(own | each) for each in asked)

    cached = connection.execute(select(answers.c.key, answers.c.digest, answers.c.question))
    outdated = [(key, digest) for key, digest, question in cached if is_outdated(question)]
    for start in range(0, len(outdated), IDS_A_QUERY):
        some = outdated[start : start + IDS_A_QUERY]
        connection.execute(delete(answers).where(tuple_(answers.c.key, answers.c.digest).in_(some)))


def dismiss(connection: Connection, shelf: Shelf, wordings: Collection[str], dismissed: bool) -> None:
    """Hides wordings from a list for good, or brings them back. Only their hashes are kept."""
    if dismissed:
        connection.execute(upsert(connection, dismissals), [{"shelf": shelf, "wording": w} for w in sorted(wordings)])
    else:
        connection.execute(delete(dismissals).where(dismissals.c.shelf == shelf, dismissals.c.wording.in_(wordings)))


def dismissed_from(connection: Connection, shelf: Shelf) -> set[str]:
    return set(connection.scalars(select(dismissals.c.wording).where(dismissals.c.shelf == shelf)))
