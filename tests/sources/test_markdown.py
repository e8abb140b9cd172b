import pytest

CLEANED = {
    "needless escapes": (r"Use v1\.2 \(or a\_b\) \*now\*\.", r"Use v1.2 (or a_b) \*now\*."),
    "an escape that keeps a list away": (r"1\. Not a list", r"1\. Not a list"),
    "inline tags": ("<b>Press </b><kbd>a&amp;b</kbd><br>now <!-- no -->here", "**Press** `a&b` now here"),
    "placeholders": ("Run it on <host> at <base> 2<sup>8</sup>", r"Run it on \<host> at \<base> 2^8"),
    "code spans": ("Keep `<b>\\. [a](b)` and `` ` `` as is", "Keep `<b>\\. [a](b)` and `` ` `` as is"),
    "entities": ("a&nbsp;b &amp; c &lt;d&gt; &copy;", "a b & c &lt;d&gt; ©"),
    "images": ("![Shot](a.png)\n\n[![CI](b.svg)](https://ci) Click the ![gear](g.png) icon", "Click the gear icon"),
    "links": (
        '[a](../b.md#c "t"){.x} [d][e] <a href="#f">f</a> [g](javascript:go()) <https://h.io>\n\n[e]: //e.io/(1)',
        "[a](b.md#c) [d](https://e.io/%281%29) [f](guide/page.md#f) g <https://h.io>",
    ),
    "nested admonitions": ('!!! note\n    One\n\n    ??? tip "Why"\n        Two', "**Note**\n\nOne\n\n**Why**\n\nTwo"),
    "slash blocks": ("/// tip | Mind\n    open: true\n\nText\n///", "**Mind**\n\nText"),
    "colon blocks": ("- Step\n  :::warning[Hot]\n  Text\n  :::", "- Step\n\n  **Hot**\n\n  Text"),
    "alerts and quotes": (
        "> [!NOTE]\n> Text\n\nSo\n\n> Said\n> ## Loud",
        "**Note**\n\nText\n\nSo\n\n> Said\n>\n> **Loud**",
    ),
    "tabs": ('=== "A"\n\n    ``` { .sh title="x.sh" }\n    ls # (1)!\n    ```', "**A**\n\n**x.sh**\n\n```sh\nls\n```"),
    "indented code": ("Run:\n\n    ```\n      x", "Run:\n\n````\n```\n  x\n````"),
    "lists": ("3. a\n   + b\n4. c", "3. a\n   + b\n4. c"),
    "definitions": ("Term\n:   Meaning", "**Term**\n\nMeaning"),
    "footnotes": ("Fact[^1]\n\n[^1]: Proof", "Fact\\[1]\n\n\\[1] Proof"),
    "tables": ("a | b\n-|:-:\n`x\\|y` | 1<br>2", "| a | b |\n| --- | --- |\n| `x\\|y` | 1 2 |"),
    "a bare pipe in a table's code": ("a | b\n-|-\n`x|y` | 1", "- **a**: `x|y`; **b**: 1"),
    "HTML tables": (
        "<table><tr><th>a<th>b\n\n<tr><td>**1**<td>2</table>",
        "| a | b |\n| --- | --- |\n| **1** | 2 |",
    ),
    "wrappers": ("<details><summary>More</summary>\n*Text*\n</details>\n\n<style>p{}</style>", "**More**\n\n*Text*"),
    "templates": ("[TOC]\n\n{% for a in b %}\n{{ a }} x\n{% endfor %}\n\n{% raw %}Text :material-check:", "Text"),
    "loose bold": ("** Name **\nText", "**Name**\nText"),
    "fenced directives": ("```{note} Text\n```\n\n```{r}\nx\n```", "**Note**\n\nText\n\n```r\nx\n```"),
    "coloured consoles": ('```console\n<font color="red">a</font> &gt; b\n```', "```console\na > b\n```"),
    "colour codes": ("```\n\x1b[32mok\x1b[0m\n```", "```\nok\n```"),
    "rules around prose": ("---\nJust prose\n\n---\nMore", "Just prose\n\nMore"),
}


@pytest.mark.parametrize(("source", "text"), CLEANED.values(), ids=CLEANED)
def test_a_dialect_reads_as_clean_commonmark(project, source, text):
    assert project.write({"guide/page.md": source}).texts() == {"guide/page.md": text}


def test_sections_have_github_anchors_and_keep_empty_headings_in_their_trail(project):
    page = '# Top\n## Empty\n### The `a_b` & C\nx\n## Own { #mine }\nx\n## Old<a name="o"></a>\nx\n## Empty\nx\n'
    sections = project.write({"a b.md": page + "\n<h2>Raw</h2>\n\nx"}).sections(base_url="https://x.io/blob/main")
    assert [(s.url.removeprefix("https://x.io/blob/main/a%20b.md"), s.trail, s.heading) for s in sections] == [
        ("#the-a_b--c", ("Empty",), "The a_b & C"),
        ("#mine", (), "Own"),
        ("#o", (), "Old"),
        ("#empty-1", (), "Empty"),
        ("#raw", (), "Raw"),
    ]


def test_a_title_comes_from_front_matter_or_else_the_name(project):
    files = {
        "a.md": "---\ntitle: Slip: one\n---\nx",
        "b.md": '+++\ntitle = "Toml"\n+++\nx',
        "c/01-first_steps.md": "x",
        "set-up/README.md": "x",
    }
    assert [s.title for s in project.write(files).sections()] == ["Slip: one", "Toml", "First steps", "Set up"]


def test_llms_full_gives_each_page_its_own_address(project):
    full = "# A\nSource: https://x.io/a\n\none\n\n## Deep\ntwo\n\n# B\n\nthree"
    sections = project.write({"llms-full.txt": full, "robots.txt": "no", "n.txt": "# N\nfour"}).sections()
    assert [(s.url, s.text) for s in sections] == [
        ("https://x.io/a", "one"),
        ("https://x.io/a#deep", "two"),
        ("llms-full.txt", "three"),
        ("n.txt", "four"),
    ]


def test_a_plain_folder_may_mix_formats(project):
    files = {
        "a.rst": "Top\n===\n\n1. Go\n-----\n\n``x``",
        "b.html": "<p>y",
        "b.txt": "y",
        "c.mdx": "import A from 'a'\n\n<A>z</A>",
        "d.md": "{* code/e.py hl[1] *}\n\n::: pkg.Thing\n    options:\n      a: b\n",
        "code/e.py": "pass",
    }
    assert project.write(files).texts() == {
        "a.rst#1-go": "`x`",
        "b.html": "y",
        "c.mdx": "z",
        "d.md": "```py\npass\n```",
    }
    assert "d.md: ::: pkg.Thing" in project.notices()


@pytest.mark.parametrize(("style", "url"), [("html", "/a/b.html"), ("directory", "/a/b/"), ("clean", "/a/b")])
def test_a_url_style_describes_another_generator(project, style, url):
    assert list(project.write({"a/b.md": "x", "a/index.md": "y"}).texts(url_style=style)) == [url, "/a/"]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.rst"])
@pytest.mark.parametrize(("mark", "end"), [("\ufeff", "\r\n"), ("", "\r"), ("\n\n", "\n")])
def test_differently_saved_copies_read_alike(project, name, mark, end):
    text = {
        "a.md": "---\ntitle: Tö\n---\n# H\n```\na\n b\n```\n",
        "a.html": "<h1>Tö</h1>\n<pre>a\n b</pre>",
        "a.rst": "Tö\n===\n\n::\n\n  a\n   b\n",
    }[name]
    clean = project.write({name: text}).sections()
    assert clean[0].title == "Tö"
    assert project.write({name: (mark + text.replace("\n", end)).encode()}).sections() == clean
