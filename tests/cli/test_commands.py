import asyncio
import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from support.cli import quoth as run

import quoth

QUESTION = "How do I rotate an API key?"


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_one_command_indexes_and_answers(docs):
    done = run("ask", "--docs", docs, "--no-vectors", "--json", *QUESTION.split())
    assert json.loads(done.out)["outcome"] == "quoted"
    assert "Indexed 9 pages" in done.err
    assert "24 hours" in run("ask", QUESTION).out


def test_a_build_on_the_way_to_an_answer_shows_its_notices(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("# Keys\n\nRotate a key weekly.")
    (tmp_path / "notes/b.md").write_text("---\ndraft: true\n---\nNot yet.")
    done = run("ask", "--docs", tmp_path / "notes", "--no-vectors", "--json", QUESTION)
    assert "1 a draft or unlisted (b.md)" in done.err
    assert json.loads(done.out)["outcome"]


def test_the_library_the_stream_and_the_command_line_give_one_answer(lexical_index):
    assistant = quoth.Assistant.open(lexical_index)

    async def inside_a_loop():
        return [
            assistant.ask(QUESTION),
            await assistant.ask_async(QUESTION),
            *[e async for e in assistant.stream(QUESTION)],
        ]

    blocking, awaited, status, streamed = asyncio.run(inside_a_loop())
    printed = json.loads(run("ask", QUESTION, "--index", lexical_index, "--json").out)
    assert isinstance(status, quoth.Status)
    assert all(answer.to_dict() | {"ms": 0} == printed | {"ms": 0} for answer in (blocking, awaited, streamed))


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(quoth, name)) for name in quoth.__all__)
    assert not hasattr(quoth, "nothing")


def test_sections_are_printed_in_page_order(lexical_index):
    sections = lines(run("sections", "--index", lexical_index).out)
    assert [s["heading"] for s in sections[:3]] == ["API keys", "Create an API key", "Rotate an API key"]
    assert {"page", "url", "title", "heading", "text"} <= set(sections[0])


def test_a_batch_is_read_as_people_save_it(lexical_index):
    batch = f'\ufeff{{"question": "{QUESTION}", "id": 1}}\r\n\r\n{{"question": "thanks", "history": null}}\r\n'
    answers = lines(run("ask", "--index", lexical_index, "--batch", "-", stdin=batch).out)
    assert [answer["outcome"] for answer in answers] == ["quoted", "greeted"]


@pytest.mark.parametrize(
    "line", [b"{", b"[]", b'{"q": 1}', b'{"question": " "}', b'{"question": "a", "history": [1]}', b"[" * 10**5]
)
def test_a_malformed_batch_line_is_named_before_any_is_answered(lexical_index, line):
    done = run("ask", "--index", lexical_index, "--batch", "-", stdin=b'{"question": "hi"}\n' + line)
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert "Line 2 of standard input" in done.err


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["index", "."], 1, "no pages"),
        (["index"], 2, "No docs were named"),
        (["index", ".", "--url-style", "odd"], 2, "--url-style"),
        (["ask", "anything"], 1, "There is no index"),
        (["ask", "--batch", "gone.jsonl"], 1, "Can't read gone.jsonl"),
        (["ask", "--batch", "-", "question"], 2, "--batch takes no question"),
        (["ask", "q", "--config", "gone.toml"], 2, "Can't read gone.toml"),
    ],
)
def test_a_fault_gets_one_line(arguments, status, words):
    done = run(*arguments)
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert words in done.err


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("[gate]\nqoute = 1", "gate.qoute: no such setting"),
        ("[gate]\nquote = 2", "gate.quote"),
        ("gate = [", "isn't TOML"),
        ('[strings.answer]\nhello = "x"', "strings.answer.hello is no string"),
        ('[strings.answer]\ndeclined = "{oops}"', "has no value {oops}"),
    ],
)
def test_a_wrong_setting_is_named(lexical_index, tmp_path, config, words):
    (tmp_path / "quoth.toml").write_text(config)
    done = run("ask", QUESTION, "--index", lexical_index)
    assert done.status == 2
    assert words in done.err


def test_paths_in_a_config_file_are_relative_to_it(docs, tmp_path):
    shutil.copytree(docs, tmp_path / "site/docs")
    config = '\ufeffvectors = false\r\n[[sources]]\r\npath = "docs"\r\n[strings.answer]\r\nthanks = "Gern!"\r\n'
    (tmp_path / "site/quoth.toml").write_bytes(config.encode())
    assert run("index", "--config", "site/quoth.toml").status == 0
    assert (tmp_path / "site/.quoth/index/manifest.json").exists()
    assert run("ask", "thanks", "--config", "site/quoth.toml").out == "Gern!\n"


def test_an_unreadable_page_is_named_and_fails_only_a_strict_build(docs, tmp_path):
    (shutil.copytree(docs, tmp_path / "docs") / "bad.md").write_bytes(b"# Bad\n\n\xff\xfe\x00")
    strict = run("index", "docs", "--no-vectors", "--strict")
    lenient = run("index", "docs", "--no-vectors")
    assert (strict.status, lenient.status) == (1, 0)
    assert "bad.md" in strict.err
    assert "Skipped bad.md" in lenient.err


def test_a_conversation_remembers_until_it_starts_afresh(lexical_index):
    typed = "How do I restore a backup?\n\nCan I undo that?\n/new\nCan I undo that?\n/quit\nunread\n"
    first, second, third = lines(run("ask", "--index", lexical_index, "--json", stdin=typed).out)
    assert second["retrieved"][0]["url"] == first["sources"][0]["url"]
    assert second["reason"] == "context_dependent" != third["reason"]


def test_a_quote_can_be_passed_over(lexical_index):
    typed = "/more\nHow do I restore a backup?\n/more\n"
    done = run("ask", "--index", lexical_index, "--json", stdin=typed)
    quoted, others = lines(done.out)
    assert "the last answer was none" in done.err
    assert (quoted["outcome"], others["outcome"], others["reason"]) == ("quoted", "pointed", "escalated")
    assert quoted["sources"][0]["quote"] not in [source["quote"] for source in others["sources"]]
    flagged = run("ask", "How do I restore a backup?", "--escalate", "--index", lexical_index, "--json")
    assert json.loads(flagged.out)["text"] == others["text"]


def test_explain_shows_every_signal_and_threshold(index):
    explained = json.loads(run("ask", QUESTION, "--index", index, "--explain", "--json").out)["explain"]
    shown = run("ask", QUESTION, "--index", index, "--explain").out
    assert all(f"| {name} |" in shown for name in explained["evidence"]["signals"])
    assert f"| {explained['thresholds']['quote']} |" in shown
    assert "No gate ran" in run("ask", "hello", "--index", index, "--explain").out


def test_a_terminal_gets_rendered_text_and_no_escape_codes_from_a_page(tmp_path):
    (tmp_path / "keys.md").write_text(
        "# Keys\n\nRotate a key with **rotate**, once a year or so. \x1b]0;title\x07 Done."
    )
    main, terminal = pty.openpty()
    command = [sys.executable, "-m", "quoth", "ask", "--docs", ".", "--no-vectors", "How do I rotate a key?"]
    subprocess.run(command, stdout=terminal, check=True, env=os.environ | {"QUOTH_GATE_QUOTE": "0", "TERM": "xterm"})
    shown = os.read(main, 10**5).decode()
    os.close(main)
    os.close(terminal)
    assert "once a year" in shown
    assert "**" not in shown
    assert "\x1b]0" not in shown


@pytest.mark.parametrize("command", [[], ["ask"], ["rehearse"]])
def test_help_names_no_python_types(command):
    shown = run(*command, "--help").out
    assert "--help" in shown
    assert not any(name in shown for name in ("<bool>", "<str>", "<list"))


def test_help_lists_the_commands_and_version_prints():
    assert "calibrate" in run("--help").out
    assert run("--version").out.startswith("quoth 0.")
