import json
from pathlib import Path

import pytest
from mkdocs.commands.build import build as build_mkdocs
from mkdocs.config import load_config
from support.cli import quoth
from support.rehearsing import FILE, build, edit, indexed, line, read_lines, write_lines, write_site

from quoth.core.errors import UsageError
from quoth.core.section import Section
from quoth.search.placement import place, text_digest
from quoth.search.questions import QuestionsLine, read_questions

ROTATE, SCHEDULE = line("keys.md#rotate-a-key", "My key leaked?"), line("backups.md#schedule", "How often is it saved?")
BOTH = {"Rotate a key": ["My key leaked?"], "Schedule": ["How often is it saved?"]}


@pytest.fixture(autouse=True)
def _site(_own_folder):
    write_site()
    write_lines(ROTATE, SCHEDULE)


def stamp():
    assert quoth("rehearse", "docs").status == 0
    assert all(each["digest"] for each in read_lines().values())


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_reads_like_a_clean_one(encoding):
    clean = read_questions(FILE)
    FILE.write_bytes(("\r\n" + FILE.read_text().replace("\n", " \r\n\r\n")).encode(encoding))
    assert read_questions(FILE) == clean
    assert len(clean) == 2


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        (b"<<<<<<< HEAD", "isn't JSON"),
        (b'{"page": "caf\xe9"}', "isn't JSON in UTF-8"),
        (b"[]", "isn't a JSON object"),
        (b'{"page": "a", "url": "a", "question": ["b"]}', 'has no "questions"'),
        (b'{"page": "a", "url": "a", "questions": "b"}', 'has a wrong "questions"'),
        (json.dumps(line("a", " ")).encode(), "1 to 500 characters"),
        (json.dumps(line("a", *["b"] * 201)).encode(), "at most 200"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_nothing_is_lost(bad, said):
    build()
    FILE.write_bytes(content := FILE.read_bytes() + b"\n" + bad)
    for run in (quoth("index", "docs", "--no-vectors", "--out", "index"), quoth("rehearse", "docs")):
        assert (run.status, "line 4 " in run.err, said in run.err) == (2, True, True)
    assert (indexed(), FILE.read_bytes()) == (BOTH, content)


def test_lines_for_one_section_add_up_and_held_out_questions_stay_out():
    write_lines(ROTATE, line("keys.md#rotate-a-key", "My key leaked?", "new key", held_out=["a"], unanswered=["b"]))
    assert "4 sections (1 rehearsed)" in quoth("index", "docs", "--no-vectors", "--out", "index").out
    assert indexed() == {"Rotate a key": ["My key leaked?", "new key"]}


def test_the_file_is_found_in_the_docs_folder_or_where_it_is_named():
    FILE.rename("docs" / FILE)
    assert build().rehearsed == 2
    write_lines(ROTATE, path="other.jsonl")
    assert build(questions="other.jsonl").rehearsed == 1
    with pytest.raises(UsageError, match=r"There is no typo\.jsonl"):
        build(questions="typo.jsonl")


def test_ask_with_docs_takes_up_a_changed_file():
    for lines, count in (([ROTATE], 1), ([ROTATE, SCHEDULE], 2)):
        write_lines(*lines)
        assert quoth("ask", "--docs", "docs", "--no-vectors", "rotate a key").status == 0
        assert len(indexed(".quoth/index")) == count


@pytest.mark.parametrize("stamped", [True, False])
def test_a_changed_section_loses_its_questions_until_it_changes_back(stamped):
    stamp() if stamped else build()
    edit("docs/backups.md", "30 days", "7 days")
    for _ in range(2):
        (notice,) = build().notices
        assert "(backups.md#schedule). Run `quoth rehearse`" in notice
        assert list(indexed()) == ["Rotate a key"]
    edit("docs/backups.md", "for 7 days", "for\n**30** days")
    assert (build().notices, indexed()) == ([], BOTH)


@pytest.mark.parametrize("stamped", [True, False])
def test_a_line_follows_its_section_to_another_page_heading_and_base_url(stamped):
    stamp() if stamped else build()
    Path("docs/keys.md").rename("docs/access.md")
    edit("docs/access.md", "## Rotate a key", "## Rotation")
    assert build(base_url="https://example.com/v2/").notices == []
    assert indexed() == {"Rotation": ["My key leaked?"], "Schedule": ["How often is it saved?"]}


def test_sections_that_share_an_address_are_told_apart_by_heading_text_or_order():
    sections = [Section("a.md", "a.md", "A", name, f"About {name}.") for name in ("x", "y")]

    def placed(*extras):
        return [each.section for each in place([QuestionsLine(**line("a.md", **more)) for more in extras], sections)]

    assert placed({"heading": "y"}) == placed({"digest": text_digest("About y.")}) == [1]
    assert placed({}, {}) == [0, 1]
    assert placed({"heading": "z"}) == [None]


def test_a_line_does_not_guess_between_copies_of_its_text():
    copies = [Section(f"{name}.md", f"{name}.md#{name}", name, name, "The same.") for name in "xy"]
    assert place([QuestionsLine(**line("a.md#a", digest=text_digest("The same.")))], copies)[0].section is None


def test_a_line_that_matches_nothing_is_named_by_the_build_and_lint_and_kept_by_rehearse():
    write_lines(ROTATE, gone := line("gone.md#away", "Where?", note="mine"))
    assert "line 2 (gone.md#away)" in build().notices[0]
    assert "line 2 (gone.md#away)" in quoth("lint", "--index", "index").out
    assert "(gone.md#away)" in quoth("rehearse", "docs").err
    assert read_lines()["away"] == gone


def test_lint_says_when_it_cannot_find_the_questions_of_the_index():
    FILE.rename("docs" / FILE)
    build()
    assert "no quoth.questions.jsonl to check" in quoth("lint", "--index", "index").out


def test_doctor_tells_when_the_file_is_newer_than_the_index():
    build()
    assert "2 of 4 sections are rehearsed" in quoth("doctor", "--index", "index").out
    write_lines(ROTATE)
    assert "has changed since the index was built" in quoth("doctor", "--index", "index").out


def test_an_updated_index_has_the_bytes_of_a_fresh_one():
    build(vectors=True)
    write_lines(SCHEDULE, line("keys.md#revoke-a-key", "kill a key"))
    build(vectors=True)
    build("fresh", vectors=True)
    assert files("index") == files("fresh")


@pytest.mark.parametrize("role", ["question_keys", "question_history_starts", "question_embedder"])
@pytest.mark.parametrize("unlisted", [True, False])
def test_damaged_question_files_are_rebuilt(role, unlisted):
    build(vectors=True)
    whole, manifest = files("index"), json.loads(Path("index/manifest.json").read_text())
    Path("index", manifest["files"].pop(role)["name"]).write_bytes(b"torn")
    if unlisted:
        Path("index/manifest.json").write_text(json.dumps(manifest))
    build(vectors=True)
    assert files("index") == whole


def test_a_mkdocs_site_gets_the_questions_of_its_unchanged_sources():
    edit("docs/keys.md", "24 hours.", "24 hours, &copy; <abbr>us</abbr> :fire:.")
    Path("hook.py").write_text("def on_page_markdown(text, **_):\n    return text.replace(':fire:', 'ablaze')\n")
    Path("mkdocs.yml").write_text("site_name: Larder\nplugins: [quoth]\nhooks: [hook.py]\n")
    stamp()
    edit("docs/backups.md", "30 days", "7 days")
    build_mkdocs(load_config("mkdocs.yml"))
    assert indexed(".quoth/site") == {"Rotate a key": ["My key leaked?"]}


def test_an_export_of_a_built_site_matches_lines_that_name_its_sources():
    Path("site/keys").mkdir(parents=True)
    Path("site/keys/index.html").write_text('<h1>Keys</h1><h2 id="Rotate_a_key">Rotate a key</h2><p>Run it now.</p>')
    run = quoth("export", "--site", "site")
    assert (run.status, "line 2 (backups.md#schedule)" in run.err) == (0, True)
    assert indexed(".quoth/site") == {"Rotate a key": ["My key leaked?"]}
