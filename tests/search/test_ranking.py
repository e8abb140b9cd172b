"""Which of several matching sections comes first, and what the gate makes of short queries and copies."""

import numpy as np
import pytest
from search.matching import CASES, PAGES

import quoth
from quoth.config import Settings
from quoth.models.encoders import embedder
from quoth.search.adapter import query_adapter

NOTICE = "Support answers tickets on working days, within one day, by mail or in the portal of your account."
ARCHIVE = (
    "## Archive mode\n\nArchive mode is {}on by default. It keeps finished jobs, their logs, owners, queues, labels, "
    "retries, timings, costs, inputs, outputs, hosts, regions, warnings and exit codes in cold storage for auditors."
)
SITE = {
    "cloud": "# Cloud\n\n" + ARCHIVE.format(""),
    "server": "# Server\n\n" + ARCHIVE.format("not "),
    **{f"team{name}": f"# Team {name}\n\n## Contact support\n\n{NOTICE}" for name in "XYZ"},
    "small": "# Small plan\n\n## Upload limit\n\nAn upload may be as large as 10 MB, counted before it is compressed.",
    "large": "# Large plan\n\n## Upload limit\n\nAn upload may be as large as 90 MB, counted before it is compressed.",
    "feeds": "# Feeds\n\n## Export a feed with XmlDumper\n\nDeprecated. To export a feed, call the feed exporter.\n\n"
    "## Save it\n\nRun `tool save` to export a feed as a file that other programs can read.",
    "changelog": "# Changelog\n\n## 4.2.0\n\nFeeds can be paused.\n\n## 4.1.0\n\nUploads are faster.",
    "options": "# Options\n\n| Key | Is |\n| --- | --- |\n| `linger` | How long to wait for more |\n| `burst` | Size |",
    "errors": "# Validation\n\nA body that isn't valid JSON is turned away, with a list of the fields at fault.",
}


def site(root, pages, **options):
    (root / "docs").mkdir()
    for name, text in pages.items():
        (root / "docs" / f"{name}.md").write_text(text, encoding="utf-8")
    quoth.build_index(root / "docs", out=root / "index", **options)
    return quoth.Assistant.open(root / "index")


@pytest.fixture(scope="module", params=[True, False], ids=["vectors", "lexical"])
def assistant(request, tmp_path_factory):
    return site(tmp_path_factory.mktemp("ranking"), SITE, vectors=request.param)


def test_copies_of_a_section_count_as_one(assistant):
    answer = assistant.ask("How do I contact support?")
    assert answer.outcome == "quoted"
    assert [hit.heading for hit in answer.retrieved].count("Contact support") == 1


def test_sections_that_differ_in_one_word_are_both_shown(assistant):
    answer = assistant.ask("What is archive mode?")
    assert answer.outcome == "pointed" and "is on by default" in answer.text and "is not on by" in answer.text


def test_sections_that_differ_in_a_figure_are_both_shown(assistant):
    answer = assistant.ask("What is the upload limit?")
    assert answer.outcome == "pointed" and "10 MB" in answer.text and "90 MB" in answer.text


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("How can I export a feed to a file?", "Save it"),
        ("XmlDumper", "Export a feed with XmlDumper"),
        ("Which way to export a feed is deprecated?", "Export a feed with XmlDumper"),
        ("What changed in version 4.2?", "4.2.0"),
    ],
)
def test_what_is_deprecated_or_past_comes_first_only_when_asked_for(assistant, question, heading):
    answer = assistant.ask(question)
    assert answer.outcome != "declined" and answer.retrieved[0].heading == heading


@pytest.mark.parametrize(
    ("typed", "page"),
    [("linger", "options.md"), ("what is burst?", "options.md"), ("400 Bad Request for my JSON", "errors.md")],
)
def test_a_key_or_a_pasted_error_is_not_declined(assistant, typed, page):
    assert assistant.ask(typed).sources[0].page == page


def test_nothing_that_search_finds_by_name_is_declined(tmp_path):
    assistant = site(tmp_path, PAGES, vectors=False)
    short = [typed for typed in CASES if " " not in typed]
    assert [typed for typed in short if assistant.ask(typed).outcome == "declined"] == []


def test_the_adapter_belongs_to_the_default_embedder_and_keeps_vectors_unit():
    model = embedder(Settings().encoders.embedder, None)
    [vector] = model.embed(["How do I rotate a key?"], queries=True)
    moved = query_adapter(model.digest)(vector)
    assert np.linalg.norm(moved) == pytest.approx(1, abs=1e-5) and 0.8 < moved @ vector < 0.9999
    assert query_adapter("another") is None
