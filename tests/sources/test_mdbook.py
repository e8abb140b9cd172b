import pytest

from quoth.core.errors import QuothError

CODE = "one\n// ANCHOR: a\ntwo\n// ANCHOR: b\nthree\n// ANCHOR_END: b\n// ANCHOR_END: a\nfour\n"


def book(project, text, settings=""):
    return project.write({"book.toml": settings, "src/SUMMARY.md": "[Title](a.md)", "src/a.md": text, "x.rs": CODE})


def test_only_searched_chapters_are_read_below_the_sites_address(project):
    settings = """
        [book]
        src = "text"
        language = "de"
        [output.html]
        site-url = "/book/"
        cname = "a.example"
        [output.html.search.chapter]
        old = {enable = false}
        "old/kept.md" = {enable = true}
        """
    summary = "- [A *b*](<a b.md>)\n  - [O](old/x.md)\n  - [K](./old/kept.md)\n- [Later]()\n\n<!-- - [H](hid.md) -->"
    pages = dict.fromkeys(["text/a b.md", "text/old/x.md", "text/old/kept.md", "text/hid.md"], "x")
    project.write({"book.toml": settings, "text/SUMMARY.md": summary} | pages)
    assert [(section.url, section.title, section.lang) for section in project.sections()] == [
        ("https://a.example/book/a%20b.html", "A b", "de"),
        ("https://a.example/book/old/kept.html", "K", "de"),
    ]


@pytest.mark.parametrize(
    ("helper", "shown"),
    [
        ("include ../x.rs:1", "one"),
        ("include ../x.rs::1", "one"),
        ("include ../x.rs:8:", "four"),
        ("include ../x.rs:3:3", "two"),
        ("include ../x.rs:a", "two\nthree"),
        ("rustdoc_include ../x.rs:b", "three"),
        ("include parts/outer.md", "three"),
    ],
)
def test_includes_select_lines_and_anchors(project, helper, shown):
    book(project, f"```rust\n{{{{#{helper}}}}}\n```").write({"src/parts/outer.md": "{{#include ../../x.rs:b}}"})
    assert project.texts() == {"/a.html": f"```rust\n{shown}\n```"}


def test_a_bad_include_is_named_and_an_escaped_one_is_shown(project):
    book(project, "{{#title T}}Write `\\{{#include f}}`. {{#include ../x.rs:c}}{{#include ../../out.md}}")
    assert project.texts()["/a.html"].strip() == "Write `{{#include f}}`."
    assert "x.rs:c (there is no such part)" in project.notices()
    assert "outside the project" in project.notices()


def test_hidden_lines_of_code_are_dropped(project):
    text = "```rust,ignore\n# a\n#\n## b\n#[c]\n```\n```py\n ~d\ne\n```\n```sh,hidelines=!\n!f\n# g\n```\n"
    book(project, text + '```admonish tip title="Mind"\nh\n```', '[output.html.code.hidelines]\npy = "~"')
    assert project.texts() == {
        "/a.html": "```rust\n# b\n#[c]\n```\n\n```py\ne\n```\n\n```sh\n# g\n```\n\n**Mind**\n\nh"
    }


@pytest.mark.parametrize(("files", "cause"), [({"book.toml": "[book"}, "can't be read"), ({}, "SUMMARY.md lists")])
def test_a_book_whose_chapters_are_not_known_stops_the_build(project, files, cause):
    with pytest.raises(QuothError, match=cause):
        project.write({"book.toml": "", "src/a.md": "x"} | files).read()
