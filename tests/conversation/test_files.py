"""Guide files: reading them, linting them, and `quoth guide`."""

import json
from pathlib import Path

import pytest
from conversation.chatting import INTAKE, START, one_step
from conversation.test_asking_back import SPEC
from support.cli import quoth

from quoth.conversation.guides.loading import FILE_BYTES
from quoth.core.errors import UsageError

SECOND = '[[steps]]\nid = "b"\nquestion = "And?"\n'


def saved(text, name="intake.toml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.fixture
def lint(lexical_index):
    def run(guide, more=""):
        saved(f'guides = ["{saved(guide)}"]\n{more}', "quoth.toml")
        return quoth("lint", "--index", lexical_index)

    return run


@pytest.mark.parametrize(
    ("guide", "fault"),
    [
        (one_step('next = "a"'), "A dead end: a → a"),
        (one_step(f'{SECOND}next = "a"'), "A dead end: a → b → a"),
        (one_step('next = "nowhere"'), 'leads to "nowhere"'),
        (one_step('choices = ["x"]\nbranches = { y = "end" }'), 'branches on "y", which is none of its choices'),
        (one_step('branches = { yes = "end" }'), "Give it choices"),
        (one_step('choices = ["x", "X"]'), "lists a choice twice"),
        (one_step('choices = ["x"]\ntype = "number"'), "both a type and choices"),
        (one_step(SECOND.replace('"b"', '"a"')), '"a" is used twice'),
        (one_step(SECOND.replace('"b"', '"summary"')), "reserved id"),
        (one_step(f"{SECOND}from_diagnosis = true"), "Only a first step"),
        (one_step("", 'search = "{b}"'), "uses {b}, which is no step"),
        (one_step("", 'search = "x"\noperation = "y"'), "both a search and an operation"),
        (one_step("", 'arguments = { a = "b" }'), "arguments but no operation"),
        (one_step("", 'link = "https://{a}.example.com/"'), "bad link"),
        (one_step("", 'link = "javascript:alert(1)"'), "bad link"),
        (one_step('Type = "number"'), "steps 1 Type: no such key"),
        ('title = "x"\ntopic = "y"\nsteps = []', "steps: Tuple should have at least 1"),
        ("title = ", "isn't TOML"),
        (INTAKE.encode("utf-16"), "isn't TOML in UTF-8"),
        ("#" * (FILE_BYTES + 1), "Split it"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_lint_names_a_fault_and_the_guide_does_not_run(lint, guide, fault):
    linted, run = lint(guide), quoth("guide", "intake.toml")
    assert (linted.status, run.status, linted.out.count("A dead end") <= 1) == (1, 2, True)
    assert fault in linted.out
    assert fault in run.err


def test_lint_warns_of_what_is_never_reached_or_never_asked(lint):
    linted = lint(one_step(f'next = "end"\n{SECOND}next = "other"', 'say = "{b}"\n[[endings]]\nid = "other"'))
    assert linted.status == 0
    assert 'Nothing leads to "b"' in linted.out
    assert "{b}, which is never asked on the way there" in linted.out


@pytest.mark.parametrize(
    ("ending", "base_url", "fault"),
    [
        ('operation = "getOrder"\narguments = { order_id = "{a}" }', "http://127.0.0.1:9", "Faults: 0"),
        ('operation = "getOrder"\narguments = { id = "{a}" }', "http://127.0.0.1:9", "gives id, which"),
        ('operation = "getOrder"', "http://127.0.0.1:9", "gives no order_id"),
        ('operation = "getOrder"', "", "which Quoth may not"),
        ('operation = "GET /other"', "", "which no API has"),
    ],
)
def test_lint_checks_an_operation_against_the_api(lint, ending, base_url, fault):
    saved(json.dumps(SPEC), "shop.json")
    api = f'vectors = false\n[[apis]]\npath = "shop.json"\nbase_url = "{base_url}"'
    assert fault in lint(one_step("", ending), api).out


def test_two_guides_of_one_title_and_a_missing_file_are_refused(chatting):
    with pytest.raises(UsageError, match="title of another guide"):
        chatting(guides=["intake.toml", saved(INTAKE, "copy.toml")])
    with pytest.raises(UsageError, match="or one of: coaching, troubleshooting"):
        chatting(guides=["coach"])


def test_a_guide_is_found_beside_the_settings_however_it_was_saved(lexical_index):
    Path("site").mkdir()
    saved("\ufeff" + INTAKE.replace("\n", "\r\n"), "site/Intake.TOML")
    saved('guides = ["Intake.TOML"]', "site/quoth.toml")
    assert "What is going wrong?" in quoth("ask", START, "--index", lexical_index, "--config", "site/quoth.toml").out


@pytest.mark.parametrize("name", ["coaching", "troubleshooting"])
def test_a_shipped_guide_can_be_copied_and_has_no_faults(name):
    checked = quoth("guide", saved(quoth("guide", name, "--print").out), "--check")
    assert (checked.status, checked.out) == (0, "intake.toml has no faults.\n")
    assert quoth("guide", saved(one_step('next = "a"')), "--check").status == 1


def test_a_guide_runs_in_the_terminal_with_no_index():
    typed = ["/new", "How do I rotate an API key?", "1", "It crashes on save.", "1", "huh?", "what?", "1", "skip", "2"]
    run = quoth("guide", saved(INTAKE), stdin="\n".join([*typed, "done", "unread"]))
    assert (run.status, run.err, run.out.count("A few questions first.")) == (0, "", 2)
    assert "There is no index here" in run.out
    assert "1. Linux\n2. macOS" in run.out
    assert "Skip · Cancel" in run.out
    assert "**System:** Linux\n\n**How many people are affected?** 1\n\n**Urgent:** No\n\nThank you.\n" in run.out
    assert run.out.endswith("1. Change an answer\n2. Done\nAll right. Ask me anything else.\n")


def test_choices_that_are_numbers_are_not_numbered():
    run = quoth("guide", saved(one_step('choices = ["2", "1"]')), stdin="1\n")
    assert "You can type: 2 · 1" in run.out
    assert "**Which?** 1" in run.out


def test_the_troubleshooting_guide_ends_in_the_docs(lexical_index):
    saved("[gate]\ndecline = 0", "quoth.toml")
    typed = "I can't restore a backup.\nno\nno\nNothing yet.\n"
    run = quoth("guide", "troubleshooting", "--index", lexical_index, "--json", stdin=typed)
    assert json.loads(run.out.splitlines()[-1])["sources"][0]["page"] == "guides/backups.md"


def test_a_state_from_one_run_is_good_in_a_batch(lexical_index):
    saved(f'guides = ["{saved(INTAKE)}"]', "quoth.toml")
    asked = json.loads(quoth("ask", START, "--index", lexical_index, "--json").out)
    line = json.dumps({"question": "cancel", "state": asked["state"]})
    assert json.loads(quoth("ask", "--index", lexical_index, "--batch", "-", stdin=line).out)["reason"] == "cancelled"
