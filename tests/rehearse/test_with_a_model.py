import asyncio
import re
from pathlib import Path

import pytest
from filelock import FileLock
from support.cli import quoth
from support.rehearsing import FILE, edit, read_lines, write_site
from support.scripted import Scripted

from quoth.models.chat import Chat, ModelError


def respond(request):
    """Writes a good and a bad question for each section. As a judge, it goes by a question's last word."""
    text = request.messages[0].text
    if request.system.startswith("You check"):
        verdicts = {"answered": [], "unanswered": []}
        for passage, listed in re.findall(r"<passage>(.*?)</passage>\s*<question>(.*?)</question>", text, re.S):
            for number, word in re.findall(r"(\d+)\. .*?(\w+)\?", listed):
                verdicts["answered" if word in passage else "unanswered"].append(int(number))
        return verdicts
    extras = {"held_out": ["Held larder?"], "unanswered": ["Is there a teleporter?"]}
    return {
        "sections": [
            {"id": key, "questions": [f"What of {name}?", "What of unicorns?"], **extras}
            for key, name in re.findall(r'<passage id="(\w+)".*>\n.*> (\w+)', text)
        ]
    }


@pytest.fixture
def model(monkeypatch):
    write_site()
    scripted = Scripted(then=respond)
    monkeypatch.setattr("quoth.cli.rehearse.connect", lambda settings: Chat([scripted], settings))
    monkeypatch.setattr("quoth.rehearse.pacing.PAUSES", (0.01, 0.01))
    monkeypatch.setenv("QUOTH_MODEL_RETRIES", "0")
    return scripted


@pytest.fixture
def _a_section_a_call(monkeypatch):
    monkeypatch.setattr("quoth.rehearse.by_model.SECTIONS_A_CALL", 1)


def rehearse(*flags):
    return quoth("rehearse", "docs", "--yes", *flags)


def test_it_says_the_cost_and_spends_nothing_unasked(model):
    run = quoth("rehearse", "docs")
    assert (run.status, "about 2 calls" in run.err, "--yes" in run.err, model.requests) == (2, True, True, [])


def test_it_keeps_only_what_passes_the_check_and_a_second_run_asks_nothing(model):
    assert (rehearse().status, len(model.requests)) == (0, 2)
    lines = read_lines()
    assert lines["restore"]["questions"] == ["What of Restore?"]
    assert sum("unanswered" in each for each in lines.values()) == 2
    assert any(each.get("held_out") == ["Held larder?"] for each in lines.values())
    before = FILE.read_bytes()
    assert ("All is rehearsed" in rehearse().out, len(model.requests), FILE.read_bytes()) == (True, 2, before)


def test_an_unanswered_question_that_another_page_answers_is_dropped(model):
    Path("docs/changelog.md").write_text("# Changelog\n\nThere is a teleporter now.\n")
    assert rehearse().status == 0
    assert [each.get("unanswered") for each in read_lines().values()] == [None] * 4


def test_only_a_changed_section_is_asked_about_and_the_owners_questions_are_checked_too(model):
    rehearse()
    edit(FILE, '"What of Schedule?"', '"What of Schedule?", "Each night?", "Is it 30?"')
    edit("docs/backups.md", "30 days", "7 days")
    rehearse()
    assert model.prompts[2].count("<passage id") == 1
    saved = read_lines()["schedule"]
    assert (saved["questions"], saved["dropped"]) == (["What of Schedule?", "Each night?"], ["Is it 30?"])


@pytest.mark.usefixtures("_a_section_a_call")
def test_limited_and_interrupted_runs_add_up_to_a_whole_one(model):
    assert "3 sections are left" in rehearse("--limit", "1").out
    model.queue(respond, respond, respond, KeyboardInterrupt())
    assert (rehearse("--parallel", "1").status, len(read_lines())) == (130, 2)
    rehearse()
    pieced = FILE.read_bytes()
    FILE.unlink()
    rehearse()
    assert (FILE.read_bytes(), len(read_lines())) == (pieced, 4)


@pytest.mark.usefixtures("_a_section_a_call")
def test_calls_run_in_parallel_and_wait_out_a_rate_limit(model):
    running, most = set(), []

    async def slowly(request):
        running.add(id(request))
        most.append(len(running))
        await asyncio.sleep(0.05)
        running.remove(id(request))
        return respond(request)

    model.then = slowly
    model.queue(ModelError("429", retry_after=0.01))
    assert (rehearse("--parallel", "3").status, max(most), len(read_lines())) == (0, 3, 4)


@pytest.mark.usefixtures("_a_section_a_call")
def test_an_edit_made_during_a_run_is_kept(model):
    model.queue(respond, respond, lambda request: edit(FILE, "What of Schedule?", "Mine?") or respond(request))
    rehearse("--parallel", "1")
    assert (read_lines()["schedule"]["questions"], len(read_lines())) == (["Mine?"], 4)


def test_a_reply_that_is_cut_off_or_skips_the_check_is_tried_again_a_section_at_a_time(model):
    model.queue('{"sections": [', '{"sections": [', respond, {"answered": [1], "unanswered": []})
    run = rehearse("--parallel", "1")
    assert (run.status, "1 sections are undone" in run.err, "schedule" in read_lines()) == (1, True, False)
    assert (rehearse().status, len(read_lines())) == (0, 4)


def test_a_model_that_always_fails_is_given_up_on(model):
    Path("docs/many.md").write_text(
        "".join(f"## P{n}\n\nThe part numbered {n} has words enough.\n\n" for n in range(60))
    )
    model.then = ModelError("The key is wrong.")
    run = rehearse()
    assert (run.status, "The key is wrong." in run.err, len(model.requests) < 12) == (1, True, True)


def test_a_huge_section_is_cut_to_fit_the_prompt(model, monkeypatch):
    monkeypatch.setenv("QUOTH_MODEL_PROMPT_TOKENS", "2500")
    edit("docs/backups.md", "30 days.", "30 days. " + "Копия хранится долго. " * 900)
    assert (rehearse().status, len(read_lines())) == (0, 4)


def test_two_runs_do_not_share_a_project(model):
    rehearse("--limit", "1")
    with FileLock(".quoth/rehearse/.lock"):
        assert "Another `quoth rehearse` is running" in rehearse().err
