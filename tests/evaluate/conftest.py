import json
import shutil
from pathlib import Path

import pytest

ASKED = {
    "account/keys.md": ["create an API key", "rotate an API key", "revoke an API key"],
    "account/plans.md": ["cancel a subscription", "compare the plans"],
    "guides/backups.md": ["restore a backup", "customise error pages"],
    "guides/counts.md": ["start a stock count", "correct a finished count", "record waste"],
    "guides/install.md": ["install the command line", "upgrade to a new version"],
    "guides/suppliers.md": ["add a supplier", "reorder automatically", "receive a delivery"],
    "reference/settings.md": ["set the time zone", "change the units of weight"],
}
UNCOVERED = ["export a backup to S3", "pay a supplier by card", "rename an API key", "print a stock label"]
OFF_TOPIC = ["tune a violin", "climb Everest", "teach a parrot"]
FORMS = ["How do I {}?", "Can I {}?", "What is the way to {}?", "Where do I {}?"]


@pytest.fixture
def cases():
    def asked(tasks, **labels):
        return [{"question": form.format(task), **labels} for task in tasks for form in FORMS]

    every = [
        case for page, tasks in ASKED.items() for case in asked(tasks, expect="answer", pages=[page], kind="lookup")
    ]
    every += asked(UNCOVERED, expect="decline", kind="near-topic") + asked(
        OFF_TOPIC, expect="decline", kind="off-topic"
    )
    return [{"id": f"c{n}", "pages": [], "split": ("dev", "test")[n % 2], **case} for n, case in enumerate(every)]


@pytest.fixture
def write():
    def to_file(cases, name="quoth.cases.jsonl"):
        Path(name).write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
        return name

    return to_file


@pytest.fixture
def project(docs, lexical_index):
    """The working folder, with docs, settings and an index that may be changed. Returns a way to add settings."""
    shutil.copytree(docs, "docs")
    shutil.copytree(lexical_index, ".quoth/index")

    def configure(text="", name="quoth.toml"):
        Path(name).write_text(f'vectors = false\n{text}\n[[sources]]\npath = "docs"\n', encoding="utf-8")

    configure()
    return configure
