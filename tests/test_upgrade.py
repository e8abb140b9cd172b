"""What earlier releases stored opens whole and takes effect, and the first release's manual still holds."""

import inspect
import json
import re
import shlex
import shutil
import sqlite3
import time
import tomllib
from contextlib import closing
from functools import reduce
from importlib import import_module
from pathlib import Path

import httpx2
import psycopg
import pytest
import typer
from support import cli, releases
from support.descriptions import SHOP, saved
from support.postgres import postgres  # noqa: F401
from support.releases import FIRST, SECOND, json_lines
from support.serving import serving

import quoth
from quoth.cli import COMMANDS
from quoth.config import Settings, load_settings
from quoth.core.strings import Strings
from quoth.gate.calibration import find_calibration
from quoth.plugins import worker

LAPSED = "The calibration is not in use"
NEW_DEFAULTS = {"writing.faithfulness"}
"""CHANGELOG.md gives the step for each."""
each_release = pytest.mark.parametrize("project", [FIRST, SECOND], indirect=True)


@pytest.fixture(scope="module")
def made(tmp_path_factory, postgres):  # noqa: F811
    """Each release's project. The first release makes its own now, if this clone has its code."""
    folder = tmp_path_factory.mktemp("releases")
    if releases.export(FIRST, folder / "code"):
        releases.make(FIRST, folder / "code", folder / FIRST, postgres)
    else:
        releases.unpack(FIRST, folder / FIRST)
    releases.unpack(SECOND, folder / SECOND)
    return folder


@pytest.fixture
def project(request, made):
    """Puts a release's project in the working folder, and gives what was seen when it was made."""
    shutil.copytree(made / getattr(request, "param", FIRST), ".", dirs_exist_ok=True)
    return read("seen.json")


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    releases.unpack(FIRST, folder := tmp_path_factory.mktemp("manual"))
    return read(folder / "manual.json")


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def run(*arguments):
    done = cli.quoth(*arguments)
    assert done.status == 0, done.out + done.err
    return done.out


def restored(kind, seen, server):
    """The address of the release's database, with its rows as young as when it was left."""
    address = server.new_database() if kind == "postgresql" else "quoth.db"
    age = time.time_ns() // 1_000_000 - seen["at"] - 600_000
    with closing((psycopg if kind == "postgresql" else sqlite3).connect(address)) as connection:
        if kind == "postgresql":
            connection.execute(Path("postgresql.sql").read_text(encoding="utf-8"))
        for table in ("quoth_turns", "quoth_feedback", "quoth_cases"):
            connection.execute(f"UPDATE {table} SET at = at + {max(0, age)}")
        connection.commit()
    return address


def cut_to(old, new):
    """`new`, with only the keys that `old` has: a release may add others."""
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return {key: cut_to(value, new[key]) for key, value in old.items()} if isinstance(old, dict) else new


def keys(value, path=""):
    """The path of each key, at any depth."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    pairs = value.items() if isinstance(value, dict) else ()
    return {key for name, item in pairs for key in (f"{path}/{name}", *keys(item, f"{path}/{name}"))}


@each_release
def test_the_index_opens_whole_and_the_settings_apply(project):
    sections = project["sections"]
    assert cut_to(sections, json_lines(run("sections"))) == sections
    ask = quoth.Assistant.open().ask
    assert ask("How do I rotate an API key?").sources[0].page == "account/keys.md"
    assert ask("How do I restore a snapshot?").sources[0].heading == "Restore a backup"
    assert (ask("Is it dear?").reason, ask("Hello").text) == ("pinned", "Welcome to Larder.")


@each_release
def test_the_tuning_applies_and_a_rebuild_keeps_it_with_the_calibration(project):
    fitted = {name: read(f"quoth.{name}.json") for name in ("tuning", "calibration")}
    assert fitted["tuning"]["context_weight"] != load_settings().retrieval.context_weight
    for rebuilt in (False, True):
        if rebuilt:
            assert " 0 embedded" in run("index")
        searcher = quoth.Assistant.open().lookup.searcher
        assert cut_to(fitted["tuning"], searcher.settings.model_dump()) == fitted["tuning"]
        assert searcher.index.manifest.calibration == fitted["calibration"]


@each_release
def test_a_calibration_applies_or_the_owner_is_told_until_it_is_made_again(project, caplog):
    stored = read("quoth.calibration.json")["vectors"]
    assistant = quoth.Assistant.open()
    holds = find_calibration(assistant.lookup.searcher, "vectors")[0] is not None
    assert (assistant.lookup.gate.thresholds["vectors"].quote == stored["quote"]) == holds
    assert assistant.ask("How do I add a supplier?").calibrated == holds
    assert (LAPSED in caplog.text) == ("run `quoth tune` and `quoth calibrate`" in caplog.text) == (not holds)
    assert cli.quoth("doctor").status == (0 if holds else 1)

    if not holds:
        caplog.clear()
        run("calibrate")
        assert quoth.Assistant.open().ask("How do I add a supplier?").calibrated
        assert LAPSED not in caplog.text


def test_thresholds_that_were_fitted_to_the_first_weights_are_never_used(project):
    searcher = quoth.Assistant.open().lookup.searcher
    assert all("weights" in find_calibration(searcher, profile)[1] for profile in ("vectors", "lexical"))


def test_a_static_build_says_that_it_goes_without_the_calibration(project):
    Path("site").mkdir()
    Path("site/index.html").write_text("<main><h1>Larder</h1><p>Larder counts the stock of a kitchen.</p></main>")
    assert LAPSED in worker.export("site", "site/quoth", ".", "site-index", {})
    assert "provisional" in cli.quoth("export", "--out", "exported").err


@pytest.mark.parametrize("project", [SECOND], indirect=True)
def test_rehearsed_questions_count_before_and_after_a_rebuild(project):
    before = Path("quoth.questions.jsonl").read_bytes()
    assert "#rotate" in quoth.Assistant.open().ask(releases.REHEARSED).retrieved[0].url
    assert "(1 rehearsed)" in run("index")
    assert "#rotate" in quoth.Assistant.open().ask(releases.REHEARSED).retrieved[0].url
    assert Path("quoth.questions.jsonl").read_bytes() == before


@each_release
@pytest.mark.parametrize("kind", releases.DATABASES)
def test_the_log_the_labels_and_a_guide_go_on(project, kind, postgres, monkeypatch):  # noqa: F811
    seen, database = project[kind], restored(kind, project, postgres)
    with (
        serving("index", database=database, server={"admin_token": releases.TOKEN}) as url,
        httpx2.Client(base_url=url, headers=releases.OWNER, trust_env=False, timeout=120) as client,
    ):
        now = releases.dashboard(client)
        for turn in seen["turns"]:
            for key in ("at", "expect", "kind", "pages"):  # The label is now one key, and is compared below.
                del turn[key]
        assert len(seen["turns"]) == len(releases.TURNS) + len(releases.GUIDE)
        assert cut_to(seen["turns"], now["turns"]) == seen["turns"]
        assert cut_to(seen["total"], now["total"]) == seen["total"]
        assert set(now["metrics"]) >= set(seen["metrics"])
        labels = {turn["id"]: turn["label"]["expect"] for turn in now["turns"] if turn["label"]}
        assert labels == {case["id"]: case["expect"] for case in seen["cases"]} and len(labels) == 5

        # The state is signed with the key in the database, and holds the answers so far.
        step = seen["step"]
        for reply in ("My knee hurts when I run", "Book a physiotherapist", "yes", "On Monday"):
            assert (step["outcome"], step["notices"]) == ("asked", [])
            step = client.post("/v1/ask", json={"question": reply, "state": step["state"]}).json()
        assert step["reason"] == "guide_done"
        assert all(words in step["text"] for words in (*releases.GUIDE[1:], "My knee hurts"))
        assert keys(step) >= keys(seen["step"])

    monkeypatch.setenv("QUOTH_DATABASE", database)
    run("cases", "labelled.jsonl")
    cases = json_lines(Path("labelled.jsonl").read_text(encoding="utf-8"))
    for case in seen["cases"]:
        case.pop("labelled_at", None)  # `restored` moves the times.
    assert cut_to(seen["cases"], cases) == seen["cases"]
    asked = [gap["question"] for gap in json.loads(run("gaps", "--json"))["gaps"]]
    assert "Can I pay in zlotys?" in asked and "Who won the chess olympiad?" not in asked


def test_commands_print_the_keys_that_they_did(project, manual):
    restored("sqlite", project, None)
    run("index", "--no-vectors")
    for command, report in manual["reports"].items():
        lost = keys(report) - keys(json.loads(cli.quoth(*command.split()).out))
        assert not [key for key in lost if not key.startswith("/change/")], command  # Those are what `tune` found.


def blocks(manual, language):
    return [text for _, each, text in manual["blocks"] if each == language]


def listed(cell):
    return re.findall(r"`([^`]+)`", cell)


@pytest.fixture(scope="module")
def commands():
    app = typer.Typer(add_completion=False)
    for name, module in COMMANDS.items():
        app.command(name)(getattr(import_module(f"quoth.cli.{module}"), f"run_{name}"))
    return typer.main.get_command(app).commands


def test_the_manuals_command_lines_parse_and_every_flag_remains(manual, commands):
    lines = re.findall(r"(?m)^(?:scripts/|- run: )?quoth ([^>\n]+)", "".join(text for *_, text in manual["blocks"]))
    assert len(lines) > 30
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        commands[name].make_context(name, arguments)
    for usage, flags in manual["tables"]["Commands"]:
        command = commands[listed(usage)[0].split()[0]]
        assert {flag for each in command.params for flag in each.opts} >= set(listed(flags))


def test_the_manuals_settings_load(manual):
    for text in blocks(manual, "toml"):
        Path("example.toml").write_text(text, encoding="utf-8")
        if "steps" in tomllib.loads(text):
            run("guide", "example.toml", "--check")
            continue
        if "credential_env" in text:  # The error and CHANGELOG.md give this step.
            with pytest.raises(quoth.QuothError, match=r'write allow = \["\*"\]'):
                load_settings("example.toml")
            Path("example.toml").write_text(f'{text}allow = ["*"]', encoding="utf-8")
        Strings(load_settings("example.toml").strings)


def test_every_setting_remains_with_its_default(manual):
    lists = {"sources": [{"path": "docs"}], "apis": [{"path": "a.json"}], "pins": [{"question": "?", "section": "a"}]}
    settings = Settings(**lists).model_dump(mode="json")
    for names, defaults in manual["tables"]["Every setting"]:
        names, defaults = listed(names), defaults.strip().split(", ")
        for name, default in zip(names, defaults * len(names) if len(defaults) == 1 else defaults, strict=True):
            value = reduce(
                lambda table, key: (table[0] if isinstance(table, list) else table)[key], name.split("."), settings
            )
            if default.startswith("`") and name not in NEW_DEFAULTS:
                assert value == json.loads(default.strip("`")), name


def test_every_string_can_still_be_reworded(manual):
    assert Strings(manual["strings"]).areas["answer"]["greeting"] == manual["strings"]["answer"]["greeting"]


def test_every_python_call_takes_the_arguments_that_it_did(manual):
    for cell, _ in manual["tables"]["Python"]:
        name, _, arguments = listed(cell)[0].removesuffix(")").partition("(")
        public = reduce(getattr, name.split("."), quoth)
        if arguments:
            old = inspect.signature(eval(f"lambda {arguments}: None")).parameters.values()
            new = [each for each in inspect.signature(public).parameters.values() if each.name != "self"]
            new = [each.replace(annotation=each.empty) for each in new]
            assert all(each in new if each.kind is each.KEYWORD_ONLY else each == new[n] for n, each in enumerate(old))


def test_the_manuals_programs_run_and_give_what_their_comments_say(manual, docs, capsys):
    shutil.copytree(docs, "docs")
    saved(SHOP, "openapi.yaml")
    for program in blocks(manual, "python"):
        exec(program, names := {"quoth": quoth})
        for expression, value in re.findall(r"(?m)^([\w.\[\]]+)  # (.*)", program):
            assert eval(expression, names) == eval(value), expression
    assert capsys.readouterr().out.count("quoted ") == 2
