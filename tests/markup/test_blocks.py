import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.timing import allowed

from quoth.language.sentences import sentences
from quoth.markup.blocks import blocks, link_share, plain
from quoth.search.passages import PASSAGE_CHARS, cut

PAGE = (
    "Intro\nmore.\n\n- one\n- two\n\n  ````md\n  ```\n\n  x\n  ````\n\n"
    "| a | b |\n| - | - |\n| 1 | 2 |\n| 3 | 4 |\n\nEnd."
)
markdown = st.lists(st.sampled_from([*PAGE.split("\n"), "word " * 300, "x" * 2000, "A thing. " * 90])).map("\n".join)


def test_blocks_are_paragraphs_items_fences_and_rows():
    assert [(block.kind, PAGE[block.start : block.end]) for block in blocks(PAGE)] == [
        ("prose", "Intro\nmore."),
        ("prose", "- one"),
        ("prose", "- two"),
        ("code", "  ````md\n  ```\n\n  x\n  ````"),
        ("header", "| a | b |\n| - | - |"),
        ("row", "| 1 | 2 |"),
        ("row", "| 3 | 4 |"),
        ("prose", "End."),
    ]


def test_sentences_are_not_cut_in_code_links_or_abbreviations():
    text = "Run `a. B` now. See [Dr. No. Yes](x.md), e.g. Bond. 完了。Done"
    assert sentences(text) == ["Run `a. B` now.", "See [Dr. No. Yes](x.md), e.g. Bond.", "完了。", "Done"]


def test_plain_keeps_the_words_alone():
    assert plain("- **Use** [the `a*b` flag](x_(1).md) in 1\\.2\n\n```sh\nrun\n```") == "Use the a*b flag in 1.2 run"


def test_a_list_of_links_is_all_links():
    assert link_share("- [Install](a.md)\n- [Upgrade](b.md)") > 0.9 > 0.1 > link_share("Words. " * 20 + "[a](b)")


@given(markdown)
def test_passages_are_bounded_in_order_and_lose_no_text(text):
    spans = [window[:2] for window in cut(text)]
    assert all(0 < end - start <= 1.2 * PASSAGE_CHARS for start, end in spans)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "unit", ["[", "[a](", "`", "`a", "* ", "*", "| -", ". ", "> ", " ", "\\", "[a](b ", "-", "a. "]
)
def test_hostile_text_takes_linear_time(unit):
    text, started = "a\n" + unit * 50_000 + "x", time.process_time()
    assert list(cut(text))
    assert plain(text)
    assert sentences(text)
    assert time.process_time() - started < allowed(3)
