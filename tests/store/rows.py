"""Rows of the log, made to order."""

import uuid
from dataclasses import replace

from quoth.store import tables
from quoth.store.log_writer import FeedbackRow, TurnRow

PLACE = {"page": "index.md", "url": "index.md", "title": "Larder", "heading": "Larder"}


def turn(question="Is there an app?", outcome="declined", **fields):
    usual = TurnRow(
        uuid.uuid4().hex,
        tables.now(),
        "http",
        question,
        [],
        outcome,
        None,
        0.5,
        0.25,
        False,
        [],
        [PLACE],
        0,
        0,
        40,
        "v",
    )
    return replace(usual, **fields)


def vote(row, helpful, comment="", later=0):
    return FeedbackRow(row.id, row.at + later, helpful, comment)
