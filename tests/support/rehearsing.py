"""A tiny site to rehearse, and its file of questions."""

import json
from pathlib import Path

import quoth
from quoth.search.index import Index

FILE = Path("quoth.questions.jsonl")
KEYS = """# Keys

## Rotate a key

Run `larder keys rotate` to replace a key. The old one works for 24 hours. See [backups](backups.md).

## Revoke a key

Run `larder keys revoke` with the key's id. It stops working at once.
"""
BACKUPS = """# Backups

## Schedule

A backup is made every night, and is kept for 30 days.

## Restore

Run `larder restore` with the date of the backup that you want.
"""


def write_site():
    Path("docs").mkdir()
    Path("docs/keys.md").write_text(KEYS)
    Path("docs/backups.md").write_text(BACKUPS)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def line(address, *questions, **more):
    return {"page": address.partition("#")[0], "url": address, "questions": list(questions), **more}


def write_lines(*lines, path=FILE):
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in lines))


def read_lines():
    """By anchor."""
    return {each["url"].partition("#")[2]: each for each in map(json.loads, FILE.read_text().splitlines())}


def build(out="index", **options):
    return quoth.build_index("docs", out=out, **{"vectors": False} | options)


def indexed(folder="index"):
    """Each rehearsed section's questions, by heading."""
    index = Index(Path(folder))
    return {each.heading: index.questions(at) for at, each in enumerate(index.sections()) if index.questions(at)}
