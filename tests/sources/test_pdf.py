import pytest
from support.pdf import LOCK, SCAN, line, pdf

from quoth.core.errors import QuothError
from quoth.core.extras import how_to_add
from quoth.sources import pool
from quoth.sources.generators import plain
from quoth.sources.pdf import lines

SENTENCE = "Let the kiln cool with its lid shut until the probe reads under ninety degrees."
TEXT = line(SENTENCE, 600)


def outline(project):
    return [(section.url, section.heading, section.text) for section in project.sections()]


def test_large_type_starts_a_section_and_running_text_is_dropped(project):
    pages = [
        line("Kiln manual", 760)
        + line(f"Step {n}", 700, 16, "bold")
        + line(SENTENCE, 600 + 9 * n)
        + line(f"Page {n} of 3", 40)
        for n in (1, 2, 3)
    ]
    project.write({"Kiln.PDF": pdf(*pages)})
    assert outline(project) == [(f"Kiln.PDF#page={n}", f"Step {n}", SENTENCE) for n in (1, 2, 3)]


def test_a_head_in_small_type_may_lie_close_to_the_text(project):
    pages = [line("Kiln manual", 770, 7) + line(text, 755, 12) for text in ("Shut the lid.", "Open the vent.")]
    assert project.write({"a.pdf": pdf(*pages)}).texts() == {"a.pdf#page=1": "Shut the lid.\n\nOpen the vent."}


def test_a_bookmark_starts_a_section_where_its_title_is_printed_or_where_it_leads(project):
    page = line("Before.", 700) + line("1.2 Cooling", 650) + TEXT + line("After.", 400)
    project.write({"a.pdf": pdf(page, bookmarks=[("Cooling", 1, 792), ("Unprinted", 1, 450)])})
    assert outline(project) == [
        ("a.pdf#page=1", "", "Before."),
        ("a.pdf#page=1", "Cooling", SENTENCE),
        ("a.pdf#page=1", "Unprinted", "After."),
    ]


def test_lines_become_paragraphs_lists_and_code(project):
    page = (
        line("The well-known probe of a kiln is made for *heat* and reads the tem-", 700)
        + line("perature in the chamber once a second, as is by now very well-", 688)
        + line("known.", 676)
        + line("\\267 One", 650)
        + line("if hot:", 620, font="code")
        + line("wait", 608, font="code", x=96)
        + "BT /plain 10 Tf 72 570 Td (It counts to 2) Tj /plain 7 Tf 4 Ts (32) Tj /plain 10 Tf 0 Ts ( at most.) Tj ET"
    )
    assert project.write({"a.pdf": pdf(page)}).texts()["a.pdf#page=1"].split("\n\n") == [
        "The well-known probe of a kiln is made for \\*heat\\* and reads the temperature in the chamber once a second, "
        "as is by now very well-known.",
        "- One",
        "```\nif hot:\n    wait\n```",
        "It counts to 2^32 at most.",
    ]


def test_a_long_section_links_to_the_page_that_its_text_is_on(project):
    long = "".join(line(SENTENCE, y) for y in range(680, 200, -20))
    project.write({"a.pdf": pdf(line("Cooling", 720, 18) + long, line("The end is here.", 650))})
    assert outline(project)[-1] == ("a.pdf#page=2", "Cooling", "The end is here.")


def test_a_table_of_contents_is_dropped_and_a_table_of_values_is_not(project):
    contents, values = ("".join(line(f"Item . . . . . {n}", y) for y in range(700, 620, -12)) for n in (2, 900))
    text = project.write({"a.pdf": pdf(line("Contents", 730, 18) + contents + TEXT, values)}).texts()["a.pdf#page=1"]
    assert text.startswith(SENTENCE)
    assert text.count("900") == 7


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (pdf(SCAN), "no text, as a scan"),
        (pdf(TEXT, trailer=LOCK), "locked with a password"),
        (b"version https://git-lfs.example/spec/v1", "damaged, or is not a PDF"),
        (b"", "damaged, or is not a PDF"),
        (pdf(*[""] * (lines.MAX_PAGES + 1)), "more than 1,000 pages"),
    ],
    ids=["scan", "locked", "other", "empty", "long"],
)
def test_a_file_that_can_t_be_read_is_named(project, data, why):
    (skipped,) = project.write({"a.pdf": data, "b.md": "Text"}).read().skipped
    assert "a.pdf" in str(skipped)
    assert why in str(skipped)


def test_scanned_pages_figures_and_copies_are_named(project):
    own = line("Glaze needs cone six.", 600)
    files = {"part.pdf": pdf(own, SCAN), "plot.pdf": pdf(line("Time", 90)), "all.pdf": pdf(TEXT), "a.md": SENTENCE}
    corpus = project.write(files).read()
    assert sorted(page.name for page in corpus.pages) == ["a.md", "part.pdf"]
    for words in ("part.pdf: 1 of 2, the first on page 2", "a figure (plot.pdf)", "a copy of other pages (all.pdf)"):
        assert words in "\n".join(corpus.notices)


def test_a_built_site_gives_its_pdfs_only_as_a_source_of_their_own(project):
    project.write({"index.html": "<p>Home", "files/a.pdf": pdf(TEXT)})
    assert "a source of its own (files/a.pdf)" in project.notices()
    address = "https://kiln.example/files/a.pdf#page=1"
    assert project.texts(include=["*.pdf"], base_url="https://kiln.example/") == {address: SENTENCE}


def test_without_the_extra_a_pdf_is_named_with_the_way_to_get_it(project, monkeypatch):
    monkeypatch.setattr(plain, "can_read_pdf", lambda: False)
    with pytest.raises(QuothError, match=r"pip install 'pypdfium2>=.*` \(a.pdf\)"):
        project.write({"a.pdf": pdf(TEXT)}).read()
    assert f"{how_to_add('pdf')} (a.pdf)" in project.write({"b.md": "Text"}).notices()


def test_a_pdf_larger_than_a_page_may_be_is_read_in_a_worker(project, monkeypatch):
    monkeypatch.undo()
    assert pool._python()
    assert project.write({"a.pdf": pdf(TEXT + " " * 11_000_000)}).texts() == {"a.pdf#page=1": SENTENCE}
