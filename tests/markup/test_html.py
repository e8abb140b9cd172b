import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from quoth.markup.html import escape, link, to_html


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>x</script>",
        "[a](javascript:x)",
        "[a](JaVa&#x53;cript:x)",
        "![a](http://x/a.png)",
        "[a](data:text/html,x)",
    ],
)
def test_nothing_runs_or_loads(markdown):
    assert not LexborHTMLParser(to_html(markdown)).css("script, img, a")


def test_tables_have_no_inline_style():
    assert "<td>1</td>" in to_html("| a |\n| -: |\n| 1 |")


@given(
    st.text("ab_*`[]<>&#;\\()!|~ ", min_size=1).filter(str.strip),
    st.sampled_from(["a b.md#x", "/x_(1)/", "https://h/é"]),
)
def test_a_label_stays_text(label, url):
    [anchor] = LexborHTMLParser(to_html(link(label, url))).css("a")
    assert anchor.text() == " ".join(label.split())


def test_a_link_with_no_address_is_its_label():
    assert link("List <items>", "") == escape("List <items>")


def test_identifiers_stay_readable_when_escaped():
    assert escape("max_size of <b>") == "max_size of \\<b\\>"
