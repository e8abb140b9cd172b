import re
import shlex
from pathlib import Path

import pytest
from support.cli import quoth
from support.rehearsing import FILE, build, edit, indexed, line, read_lines, write_lines, write_site

ANSWERS = Path(".quoth/rehearse/answers.jsonl")


@pytest.fixture(autouse=True)
def _site(_own_folder):
    write_site()


def shown(run):
    """The ids of a batch, by heading."""
    return {heading: key for key, heading in re.findall(r'<passage id="(\w+)".*>\n.*[>:] (.*)', run.out)}


def hand_back(run, **questions):
    """Does what the batch says. `questions` are by the first word of a heading."""
    lines = [{"id": key, "questions": questions.get(name.split()[0], [f"{name}?"])} for name, key in shown(run).items()]
    write_lines(*lines, path=re.search(r"Write the file (\S+),", run.out)[1])
    return quoth(*shlex.split(run.out.rpartition("then run: quoth ")[2]))


def test_doing_what_it_says_rehearses_a_site_in_batches_that_a_terminal_shows_whole():
    long = "".join(f"## Part {number}\n\n{f'Fact {number} is long. ' * 600}\n\n" for number in range(5))
    Path("docs/long.md").write_text(f"# Long\n\n{long}")
    run, batches = quoth("rehearse", "docs"), 0
    while shown(run):
        assert len(run.out) < 20_000
        run, batches = hand_back(run), batches + 1
    assert (batches, "Run `quoth index docs`" in run.out, build().rehearsed) == (4, True, 9)


def test_the_search_that_it_names_works_before_any_index_is_built():
    listing = re.search(r"^ +quoth (sections .*)", quoth("rehearse", "docs").out, re.MULTILINE)[1]
    assert "30 days" in quoth(*shlex.split(listing)).out


def test_changelogs_thin_sections_and_old_versions_are_skipped():
    text = "# Setup\n\n## In {0}\n\nInstall the package, and then start the server of {0}.\n\n## Thin\n\nSoon.\n"
    for version in ("v1", "v2"):
        Path("site", version).mkdir(parents=True)
        Path("site", version, "setup.md").write_text(text.format(version))
    Path("site/changelog.md").write_text("# Changelog\n\nFixed a crash when the server starts with no settings.\n")
    assert list(shown(quoth("rehearse", "site"))) == ["In v2"]


def test_good_lines_are_kept_when_others_are_bad():
    ids = shown(quoth("rehearse", "docs"))
    good, misspelt = {"id": ids["Schedule"], "questions": ["When?"]}, {"id": ids["Restore"], "questions": [], "held": 1}
    write_lines(good, {"id": "nope", "questions": []}, {"id": ids["Restore"]}, misspelt, path=ANSWERS)
    run = quoth("rehearse", "docs", "--answers", ANSWERS)
    assert (run.status, re.findall(r"Line (\d)", run.err), list(read_lines())) == (2, ["2", "3", "4"], ["schedule"])
    write_lines(good, path=ANSWERS)
    assert len(shown(quoth("rehearse", "docs", "--answers", ANSWERS))) == 3


def test_questions_about_a_text_that_changed_meanwhile_are_refused():
    batch = quoth("rehearse", "docs")
    edit("docs/backups.md", "30 days", "7 days")
    assert "its section changed" in hand_back(batch).err
    assert list(shown(quoth("rehearse", "docs"))) == ["Schedule"]


def test_a_changed_section_keeps_the_owners_edits():
    hand_back(quoth("rehearse", "docs"), Schedule=["How often?", "Is it silly?", "Is it 30 days?"])
    edit(FILE, '"Is it silly?"', '"Mine, still true?", "Mine, outdated?"')
    edit(FILE, '["Restore?"]', "[]")
    edit("docs/backups.md", "30 days", "7 days")
    edit("docs/backups.md", "the date", "the name")
    batch = quoth("rehearse", "docs")
    assert (list(shown(batch)), "Mine, outdated?" in batch.out) == (["Schedule"], True)
    run = hand_back(batch, Schedule=["How often?", "Mine, still true?", "is it silly", "Is it 7 days?"])
    saved = read_lines()["schedule"]
    assert saved["questions"] == ["How often?", "Mine, still true?", "Is it 7 days?"]
    assert (saved["dropped"], "Mine, outdated?" in run.err) == (["Mine, outdated?"], True)
    edit("docs/backups.md", "7 days", "8 days")
    hand_back(quoth("rehearse", "docs"), Schedule=["Is it silly?", "How often?"])
    assert read_lines()["schedule"]["dropped"] == ["Mine, outdated?", "Mine, still true?"]
    assert (build().notices, indexed()["Schedule"]) == ([], ["How often?"])


def test_a_handwritten_line_is_not_stamped_over_a_change_that_the_index_has_seen():
    write_lines(line("backups.md#schedule", "Is it 30 days?"), line("backups.md#restore", "Undo?"))
    build(".quoth/index")
    edit("docs/backups.md", "30 days", "7 days")
    assert list(shown(quoth("rehearse", "docs"))) == ["Schedule", "Rotate a key", "Revoke a key"]


def test_a_moved_section_gets_its_new_address_and_is_not_asked_about():
    hand_back(quoth("rehearse", "docs"))
    Path("docs/backups.md").rename("docs/saving.md")
    assert "All is rehearsed" in quoth("rehearse", "docs").out
    assert read_lines()["restore"]["url"] == "saving.md#restore"


def test_a_language_is_added_to_what_there_is_once():
    hand_back(quoth("rehearse", "docs"))
    batch = quoth("rehearse", "docs", "--languages", "DE")
    assert batch.out.count('languages="de"') == 4
    assert "All is rehearsed" in hand_back(batch, Schedule=["Wie oft wird gesichert, täglich?"]).out
    assert '["Schedule?", "Wie oft wird gesichert, täglich?"]' in FILE.read_text(encoding="utf-8")


def test_with_no_docs_named_it_takes_the_index_or_says_what_to_pass():
    assert "quoth rehearse docs" in quoth("rehearse").err
    build(".quoth/index")
    assert "All is rehearsed" in hand_back(quoth("rehearse")).out
