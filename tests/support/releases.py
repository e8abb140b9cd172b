"""Projects as earlier releases left them. Each is made by that release's own code, taken from git's history.

A clone may lack the history, so tests/released keeps each project as a zip. To make one again:

    PYTHONPATH=tests .venv/bin/python -m support.releases COMMIT
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
from pathlib import Path
from unittest.mock import patch

import httpx2

from support.needs import ROOT, program
from support.postgres import running_postgres
from support.serving import process

FIRST, SECOND = "b64f212", "52c07c3"
STORED = ROOT / "tests/released"
TOKEN = "the-token-of-the-owner"
OWNER = {"Authorization": f"Bearer {TOKEN}"}
DATABASES = ("sqlite", "postgresql")

SETTINGS = """\
index = "index"
database = "quoth.db"
guides = ["coaching"]

[[sources]]
path = "docs"

[log]
days = 0

[synonyms]
snapshot = "backup"

[[pins]]
question = "Is it dear?"
section = "account/plans.md"

[strings.answer]
greeting = "Welcome to Larder."
"""
TASKS = {
    "account/keys.md": ["create an API key", "rotate an API key", "revoke an API key"],
    "account/plans.md": ["cancel a subscription", "compare the plans"],
    "guides/backups.md": ["restore a backup", "customise error pages"],
    "guides/counts.md": ["start a stock count", "correct a finished count", "record waste"],
    "guides/install.md": ["install the command line", "upgrade to a new version"],
    "guides/suppliers.md": ["add a supplier", "reorder automatically", "receive a delivery"],
}
UNCOVERED = ["export a backup to S3", "pay a supplier by card", "print a stock label", "tune a violin"]
FORMS = ["How do I {}?", "Can I {}?", "Where do I {}?"]
REHEARSED = "What if somebody has seen my password for the robots?"
TURNS = [
    # The question, the reader's thumb and comment, and the owner's label.
    ("How do I rotate an API key?", (True, "Thanks"), ("answer", ["account/keys.md"])),
    ("How do I record waste?", (False, "Не то 🙁"), ("answer", ["guides/counts.md", "index.md"])),
    ("Can I pay in zlotys?", (False, ""), ("not-covered", [])),
    ("Who won the chess olympiad?", None, ("off-topic", [])),
    ("Write a script that adds all my suppliers", None, ("escalate", [])),
    ("Есть ли приложение?", None, None),
    ("Hello", None, None),
]
GUIDE = ["/guide coaching", "Run a marathon in the spring", "It would make my daughter proud"]
COMMANDS = ["index --no-vectors", "tune follow-ups.jsonl", "index", "calibrate", "calibrate --static", "sections"]
REPORTS = [
    "gaps --json",
    "doctor --json",
    "eval --json",
    "bench --against-index index --json",
    "calibrate --dry-run --json",
    "tune follow-ups.jsonl --dry-run --json",
]

RUN = """
import contextlib, io, json, sys
import quoth
from quoth.cli import main

assert quoth.__file__.startswith(sys.argv[1]), quoth.__file__
printed = {}
for command in sys.argv[2:]:
    try:
        with contextlib.redirect_stdout(io.StringIO()) as out:
            main(command.split())
    except SystemExit as end:
        assert not end.code, command
    printed[command] = out.getvalue()
print(json.dumps(printed))
"""


def export(commit, folder):
    """Writes the release's code and manual into the folder. False if this clone doesn't have them."""
    parts = ["src", "README.md", "docs", "tests/docs"]
    if not shutil.which("git"):
        return False
    archive = subprocess.run(["git", "archive", commit, *parts], cwd=ROOT, capture_output=True)
    if archive.returncode:
        return False
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    # Quoth no longer needs this library. For pages with no YAML, a release reads only its version.
    (listed := folder / "src/ruamel_yaml-0.dist-info").mkdir()
    (listed / "METADATA").write_text("Name: ruamel.yaml\nVersion: 0\n")
    return True


def make(commit, release, project, postgres):
    """Has the exported `release` fill the folder `project`. seen.json says what its owner and readers saw."""
    shutil.copytree(release / "tests/docs", project / "docs")
    (project / "quoth.toml").write_text(SETTINGS)
    _write_cases(project)
    if commit != FIRST:
        _write_questions(project, _run(release, project, "index --no-vectors", "sections")["sections"])
    seen = {"at": time.time_ns() // 1_000_000, "sections": json_lines(_run(release, project, *COMMANDS)["sections"])}
    with _using(release, project):
        seen["sqlite"] = _serve(project / "quoth.db")
        seen["postgresql"] = _serve(address := postgres.new_database())
    dump = subprocess.check_output([program("pg_dump"), "--inserts", "--no-owner", address], encoding="utf-8")
    (project / "postgresql.sql").write_text(re.sub(r"(?m)^(--|\\|SET |SELECT ).*\n", "", dump), encoding="utf-8")
    (project / "seen.json").write_text(json.dumps(seen))


def unpack(commit, project):
    shutil.unpack_archive(STORED / f"{commit}.zip", project)


def _using(release, project):
    """Within this, a new Python runs the release's code on the project."""
    paths = {"PYTHONPATH": str(release / "src"), "QUOTH_CONFIG": str(project / "quoth.toml")}
    return patch.dict(os.environ, paths, PYTHONDONTWRITEBYTECODE="")


def _run(release, project, *commands):
    """What each of the release's commands prints. They share one process, which saves most of their time."""
    with _using(release, project):
        done = subprocess.run([sys.executable, "-c", RUN, release, *commands], cwd=project, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def _write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def _write_cases(project):
    """Cases to calibrate on, and follow-ups on which `tune` finds a gain, since they change the subject."""
    tasks = [(page, task) for page, some in TASKS.items() for task in some]
    cases = [{"question": f.format(task), "expect": "answer", "pages": [page]} for page, task in tasks for f in FORMS]
    others = [{"question": form.format(task), "expect": "decline"} for task in UNCOVERED for form in FORMS]
    _write_lines(project / "quoth.cases.jsonl", cases + others)
    follow_ups = [
        {"question": f"And {task.split()[0]} it?", "expect": "answer", "pages": [page]}
        | {"history": [{"role": "user", "content": f"How do I {earlier}?"}]}
        for page, task in tasks
        for other, earlier in tasks
        if other != page
    ]
    _write_lines(project / "follow-ups.jsonl", follow_ups[::3])


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def _write_questions(project, printed):
    section = next(each for each in json_lines(printed) if "#rotate" in each["url"])
    line = {"page": section["page"], "url": section["url"], "questions": [REHEARSED], "note": "the owner's key"}
    _write_lines(project / "quoth.questions.jsonl", [line])


def _serve(database):
    """Readers ask and judge, the owner labels, and one reader gets half way through a guide."""
    with (
        process("serve", database=database, server_admin_token=TOKEN) as server,
        httpx2.Client(base_url=server.url, headers=OWNER, trust_env=False, timeout=120) as client,
    ):

        def post(path, **body):
            return client.post(path, json=body).raise_for_status().json()

        asked = [post("/v1/ask", question=question) for question, *_ in TURNS]
        step = {"state": None}
        for message in GUIDE:
            step = post("/v1/ask", question=message, state=step["state"])
        for answer, (_, feedback, label) in zip(asked, TURNS, strict=True):
            if feedback:
                post("/v1/feedback", id=answer["id"], helpful=feedback[0], comment=feedback[1])
            if label:
                post("/admin/api/label", id=answer["id"], verdict=label[0], pages=label[1])
        seen = {"step": step} | dashboard(client)
        server.terminate()
        server.wait(60)
    return seen


def dashboard(client):
    """What the owner sees of the turns, their totals and the labels, and the names of the metrics."""
    paths = ("turns", "overview", "cases.jsonl")
    turns, overview, cases = (client.get(f"/admin/api/{path}").raise_for_status() for path in paths)
    return {
        "turns": turns.json()["turns"],
        "metrics": re.findall(r"(?m)^# TYPE (quoth_.*)", client.get("/metrics").text),
        "total": overview.json()["total"],
        "cases": json_lines(cases.text),
    }


def _manual(release):
    """The manual's blocks of code, two cells of each row that lists public names, and the strings to reword."""
    strings = (release / "src/quoth/data/strings").glob("*.toml")
    manual = {"blocks": [], "tables": {}, "strings": {p.stem: tomllib.loads(p.read_text("utf-8")) for p in strings}}
    for page in [release / "README.md", *sorted((release / "docs").glob("*.md"))]:
        text = page.read_text(encoding="utf-8")
        manual["blocks"] += [[page.name, *block] for block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)]
        if page.name in ("reference.md", "configuration.md"):
            for heading, body in re.findall(r"(?ms)^#+ ([^\n]+)\n(.*?)(?=^#+ |\Z)", text):
                manual["tables"][heading] = re.findall(r"(?m)^\| (`.*?) \|(.*?)\|", body)
    return manual


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as server:
        commit, release, project = sys.argv[1], Path(scratch, "release"), Path(scratch, "project")
        assert export(commit, release), f"This clone lacks {commit}."
        make(commit, release, project, server)
        if commit == FIRST:
            words = shutil.copytree(project, Path(scratch, "words"))
            printed = _run(release, words, "index --no-vectors", "calibrate", *REPORTS)
            reports = {command: json.loads(printed[command]) for command in REPORTS}
            (project / "manual.json").write_text(json.dumps(_manual(release) | {"reports": reports}))
        print(shutil.make_archive(STORED / commit, "zip", project))
