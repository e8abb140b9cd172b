import pytest

CONVERTED = {
    "signs": ("<p>1. a*b &lt;c&gt; _d_ e_f<p># g<br>- h", "1\\. a\\*b \\<c> \\_d\\_ e_f\n\n\\# g\\\n\\- h"),
    "emphasis": (
        "<p><b>a </b><b>b</b> x<i>(y)</i> <code>c</code><code>`</code> <q>d</q> 2<sup>8</sup>",
        "**a** **b** x(y) `` c` `` “d” 2^8",
    ),
    "lists": (
        "<ol start=2><li>a<ul><li>b</ul><li><p>c<pre>\n d</pre></ol>",
        "2. a\n   - b\n\n3. c\n\n   ```\n   d\n   ```",
    ),
    "code lines": (
        '<pre class="language-js"><div class="token-line">a</div><div class="token-line"> b</div></pre>',
        "```js\na\n b\n```",
    ),
    "spans": (
        "<table><caption>T</caption><tr><th>a<th>b<tr><td rowspan=2>x|y<td><img alt=yes src=y><tr><td>2</table>",
        "**T**\n\n| a | b |\n| --- | --- |\n| x\\|y | yes |\n| x\\|y | 2 |",
    ),
    "fields": ("<table><tr><th>Default:<td>on<tr><th>Since:<td>2</table>", "- **Default:** on\n- **Since:** 2"),
    "layout tables": ('<table><tr><td><img alt="[Note]" src=n><th>Note<tr><td><p>Text</table>', "**Note**\n\nText"),
    "asides": ('<div class="tip"><h3>Tip</h3><blockquote>Text</blockquote></div>', "**Tip**\n\n> Text"),
    "terms": (
        "<dl><dt>-f<dt>--force<dd>Text<dt class=sig>f(*a)<dd>More</dl>",
        "**-f, --force**\n\nText\n\n`f(*a)`\n\nMore",
    ),
    "tabs": (
        "<div><ul role=tablist><li role=tab>A<li role=tab>B</ul><div><div role=tabpanel>a</div>"
        "<div role=tabpanel hidden>b</div></div></div>",
        "**A**\n\na\n\n**B**\n\nb",
    ),
    "tabs tied by id": (
        '<div><ul class=nav role=tablist><li><a role=tab href="#p">A</a><li><a role=tab id=t href="#">B</a></ul></div>'
        "<div role=tabpanel id=p>a</div><div role=tabpanel aria-labelledby=t hidden>b</div>",
        "**A**\n\na\n\n**B**\n\nb",
    ),
    "a title that only the eye reads": (
        "<div><aside aria-label=Hot><p class=starlight-aside__title aria-hidden=true>Hot</p>Text</aside></div>",
        "**Hot**\n\nText",
    ),
    "notebook cells": (
        "<div class=jp-InputPrompt>In [1]:</div><div class='highlight-ipynb hl-python'><pre>a</pre></div>"
        "<div class=clipboard-copy-txt>a</div><div class=nboutput><div class=prompt><pre>[1]:</pre></div><pre>b</pre>",
        "```python\na\n```\n\n```\nb\n```",
    ),
    "blocks in inline tags": ("<font><p>a<p>b</font>", "a\n\nb"),
    "navigation": (
        '<header>Site</header><div class=navheader>Prev</div><ul><li><a href="#a">A</a><li><a href="#b">B</a></ul>'
        '<p>See <a href="../x/index.html#y">x</a><footer>Foot</footer>',
        "See [x](/x/#y)",
    ),
}


@pytest.mark.parametrize(("html", "text"), CONVERTED.values(), ids=CONVERTED)
def test_html_reads_as_clean_commonmark(project, html, text):
    assert project.write({"a/b.html": html}).texts() == {"/a/b.html": text}


def test_an_anchor_is_found_wherever_the_generator_put_it(project):
    page = """
        <div id=wrap><div><h2>A</h2></div>1<h3>None</h3>2</div><h2><a name=inner></a>B</h2>3<a name=before></a>
        <h2>C</h2>4<h2 id=other>D<a class=headerlink href="#own">¶</a></h2>5"""
    sections = project.write({"p.html": page}).sections()
    assert [(s.heading, s.url.partition("#")[2]) for s in sections] == [
        ("A", "wrap"),
        ("None", "wrap"),
        ("B", "inner"),
        ("C", "before"),
        ("D", "own"),
    ]


def test_a_definition_with_an_id_is_a_section_and_the_text_after_it_is_not_part_of_it(project):
    page = "<h1 id=t>T</h1><dl><dt id=port><code>port</code><dd>The port that it listens on.</dl><p>After"
    sections = project.write({"p.html": page}).sections()
    assert [(s.url, s.heading, s.text) for s in sections] == [
        ("/p.html#port", "port", "The port that it listens on."),
        ("/p.html#t", "T", "After"),
    ]


def test_a_canonical_address_is_used_only_if_it_is_the_page_s_own(project):
    head = '<link rel=canonical href="https://x.io/v2/a/"><p>x'
    project.write({"a/index.html": head, "b.html": head, "old.html": '<meta http-equiv=refresh content="0;url=b">Go'})
    assert list(project.texts()) == ["https://x.io/v2/a/", "/b.html"]
    assert list(project.texts(base_url="https://y.io", url_style="clean")) == ["https://y.io/a/", "https://y.io/b"]


def test_a_page_is_read_in_its_declared_encoding_and_language(project):
    page = "<html lang=de><meta charset=iso-8859-1><title>Maß</title><p>Größe".encode("latin-1")
    (section,) = project.write({"a.html": page}).sections()
    assert (section.title, section.text, section.lang) == ("Maß", "Größe", "de")


PROSE = "<p>" + "The kiln cools slowly. " * 12 + "</p>"
WHOLE = {
    "a card under the title": "<main><h1>T</h1><p>Kept<article><p>Card " + PROSE + "</article></main>",
    "a card with no title": "<main><p>Kept, with as many words as it.<article>Card</article></main>",
    "a card with no main": "<h1>T</h1><p>Kept" + PROSE + "<article>Card</article>",
    "a card's body": "<h1>T</h1><p>Kept<div class=body>Card</div>",
    "a card with a title": "<main><article><h1>T</h1>Card</article><p>Kept" + PROSE + "</main>",
    "a main that is a banner": "<main>Card</main><div><h1>T</h1><p>Kept" + PROSE + "</div>",
    "a wrapper named as navigation": "<div class='page toc'><h1>T</h1><p>Kept Card" + PROSE + "</div>",
    "navigation that is never closed": "<nav><a href=/>Home</a><h1>T</h1><p>Kept Card" + PROSE,
}


@pytest.mark.parametrize("html", WHOLE.values(), ids=WHOLE)
def test_a_part_of_a_page_is_not_taken_for_its_content(project, html):
    text = " ".join(section.text for section in project.write({"a.html": html}).sections())
    assert "Kept" in text
    assert "Card" in text
    assert project.notices() == ""


def test_a_short_page_takes_in_nothing_of_a_wordy_frame(project):
    page = f"<header>{PROSE}</header><div>Site</div><main><article><h1>T</h1>Short</article></main><footer>{PROSE}"
    assert project.write({"a.html": page}).texts() == {"/a.html": "Short"}
    assert project.notices() == ""


@pytest.mark.parametrize("rest", ["</main><div>{}</div>", "<div hidden>{}</div>", "<div class=related>{}</div>"])
def test_a_page_that_loses_most_of_its_text_is_named(project, rest):
    assert project.write({"a.html": "<main><h1>T</h1>Short" + rest.format(PROSE)}).texts() == {"/a.html": "Short"}
    assert "and so left out: a.html: 98%." in project.notices()
