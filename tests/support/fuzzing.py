"""A seeded mutation fuzzer for the readers of docs. For a long run: `python tests/support/fuzzing.py SECONDS SEED`."""

import json
import random
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from quoth.config.docs import SourceSettings
from quoth.core.errors import QuothError
from quoth.language.sentences import sentence_spans
from quoth.markup.blocks import blocks, link_share, plain
from quoth.search import passages
from quoth.sources.jobs import read_page
from quoth.sources.plan import plan

MARKDOWN = """---
title: Title
---
# One { #one }
Text, **bold**, `code`, [a link](b.md#x "t"), ![alt](i.png), [ref][r], <kbd>K</kbd>, <a href="x">y</a> &amp; a[^1].
++a+b++

[r]: https://example.com/
[^1]: A note.

!!! note "Title"
    1. Item
       - Inner

/// tip | Hint
> [!NOTE]
> Quoted <!-- hidden --> <b>bold</b><br>2<sup>3</sup>
///

| a | b |
|---|:-:|
| `x|y` | 2 |

Term
: Meaning

```py title="a.py"
x = 1  # (1)!
```
<details><summary>More</summary>
<table><tr><th>a</th><th>b</th></tr><tr><td>*c*</td><td>d</td></tr></table>
</details>

{!b.inc!}
--8<-- "b.inc:1:2,-1"
{% include "b.inc" start="x" %}
<!--@include: b.inc#part{1,2}-->
<<< @/b.inc#part{1 py} [Label]
"""
MDX = """---
name: Name
---
import Part from './b.mdx';
import Code from '!!raw-loader!./b.inc';
export const a = {b: [1, "}"]};

## Two {/* #two */}
{frontMatter.name} {'text'} {/* hidden */} <Link to="/x">y</Link> <span style={{a: 1}}>z</span>
<Tabs>
  <TabItem value="a" label="A">
    <Part />
    <CodeBlock language="js">{Code}</CodeBlock>
  </TabItem>
</Tabs>
:::tip[Title]
<Note type="info">Body</Note>
:::
```mdx-code-block
<CodeBlock>{`x`}</CodeBlock>
```
"""
HTML = """<html lang=en><title>T</title><link rel=canonical href="https://h/a.html"><main><section id=s>
<h1>One<a class=headerlink href="#s">#</a></h1><p>A <b>bold <i>it</i></b>, <code>c`d</code><br><a href="../b.html">l</a>
<img alt=OK> <q>q</q> <del>d</del> 2<sup>3</sup> &lt;x&gt;</p><ol start=3><li>a<ul><li><pre class=language-py>x
  y</pre></ul></ol><blockquote><p>q</blockquote><dl><dt id=f class=sig>f(x)<dd>What the function does, at length.</dl>
<table><caption>C</caption><thead><tr><th colspan=2>h<tr><td rowspan=2>a|b<td>c<tr><td>d</table>
<div class=admonition><p class=admonition-title>Note</p></div><div role=tablist><b>A</b></div><div>Panel</div></main>
"""
RST = """.. _label:

Title
=====
*A* ``b`` :ref:`label` :doc:`x <a>` :func:`~a.b` `l <https://h/>`_ |s| [1]_

.. |s| replace:: text
.. [1] Note.
.. note:: Body
.. versionadded:: 1.0 More
.. code-block:: py
   :caption: C

   x = 1
.. py:class:: A(b)
   :module: m

   .. method:: c() -> int

      What the method does, at length.
.. literalinclude:: b.inc
   :lines: 1-2,3
   :pyobject: f
.. include:: b.inc
   :start-line: 1
   :end-before: end
.. csv-table:: T
   :header: a, b

   1, "2"
.. list-table::

   * - a
     - b
"""
MYST = """(label)=
# Title
{ref}`label` {py:func}`a` [](#label) {{ project }}
```{note} Head
:class: a
Body
```
:::{function} f(x)
What the function does, at length.
:::
```{csv-table} T
:header: a, b
1, "2"
```
```{list-table}
* - a
  - b
```
```{literalinclude} b.inc
:lines: 1-2,3
```
```{eval-rst}
.. tip:: x
```
"""
SCRIPT = """import {a} from 'b'; // note
const root = `/${name}/`, list = ['a', {type: 'doc', id: 'a'}];
export default defineConfig({...other, url: 'https://h' + root, base: root, srcDir: '.', srcExclude: ['{a,b}/[x-z]*'],
rewrites: {':a/:b*': ':b*'}, locales: {de: {lang: 'de'}}, test: /[/]a/, i18n: {locales: ['de']}, async f() { return 1 },
themeConfig: {sidebar: [{base: '/a', link: 'b'}]}, presets: [['classic', {docs: {path: '.', exclude: ['x/**']}}]]});
"""
MKDOCS = """docs_dir: .
exclude_docs: "[x-z]*"
nav: [{A: a.md}]
plugins: [include-markdown, {i18n: {languages: [{locale: de}]}}]
markdown_extensions: [attr_list, pymdownx.keys, pymdownx.snippets, {toc: {separator: "-"}}]
"""
CONF = "extensions = ['myst_parser']\nproject = 'P'\nextlinks = {'a': ('https://h/%s', '%s')}\n"

TARGETS = {
    "markdown": {"a.md": MARKDOWN},
    "mkdocs": {"a.md": MARKDOWN, "mkdocs.yml": MKDOCS},
    "vitepress": {"a.md": MARKDOWN, ".vitepress/config.js": ""},
    "mdx": {"a.mdx": MDX},
    "html": {"a.html": HTML},
    "rst": {"a.rst": RST, "conf.py": CONF},
    "myst": {"a.md": MYST, "conf.py": CONF},
    "mkdocs.yml": {"mkdocs.yml": MKDOCS, "a.md": "# A b\n[x](a.md)"},
    "vitepress config": {".vitepress/config.js": SCRIPT, "a.md": "[x](a.md)"},
    "docusaurus config": {"docusaurus.config.js": SCRIPT, "a.md": "[x](a.md)"},
}
"""The first file of each is the one that changes."""
INCLUDED = {"b.inc": "def f():\n    # region part\n    pass\n# endregion\n", "b.mdx": "Part"}
SIGNS = [*"\n\n\t `*_~[]()<>|\\#&!{}:;,.-+=/'\"09é\xa0\u2028\x01\x0c", "\n\n", "    ", "```", "&#1;", "&#10;", "%00"]
COMMONMARK = MarkdownIt("commonmark").enable("table")


def mutated(text, chance):
    if chance.random() < 0.7:  # A short stretch gets more changes a line, and reads faster.
        start = text.rfind("\n", 0, chance.randrange(len(text))) + 1
        text = text[start : start + 250] if "export default" not in text else text
    for _ in range(chance.randint(1, 8)):
        at, other = chance.randint(0, len(text)), chance.randint(0, len(text))
        piece = chance.choice(["", chance.choice(SIGNS), chance.choice(SIGNS), text[other:][: chance.randint(1, 20)]])
        text = text[:at] + piece * chance.choice([1, 1, 1, 2, 5]) + text[at + chance.choice([0, 0, 1, 3, 15]) :]
    return text


def cutting_fault(text):
    """What is wrong with the way that any text is cut."""
    for name, spans in (
        ("blocks", [block[1:] for block in blocks(text)]),
        ("sentences", list(sentence_spans(text))),
        ("passages", [span[:2] for span in passages.cut(text)]),
    ):
        if any(one[1] > other[0] for one, other in pairwise(spans)):
            return f"{name} overlap"
        if "".join("".join(text[start:end] for start, end in spans).split()) != "".join(text.split()):
            return f"{name} lose text"
    return "" if "\n" not in plain(text) and 0 <= link_share(text) <= 1 else "not plain"


def page_fault(page):
    if isinstance(page, str):
        return page if "parser failed" in page or "memory" in page else ""
    for section in page.sections:
        tokens = COMMONMARK.parse(section.text)
        kinds = {token.type for block in tokens for token in (block, *(block.children or ()))}
        if stray := kinds & {"html_block", "html_inline", "image", "heading_open", "code_block"}:
            return f"{min(stray)} in the text"
        if any(mark in section.text + section.heading for mark in "\0\1\2\3\4\5\6\7"):
            return "a control character"
        if fault := cutting_fault(section.text):
            return fault
    return ""


class Target:
    def __init__(self, name, folder):
        self.source = SourceSettings(path=folder)
        for file, text in (INCLUDED | TARGETS[name]).items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(text.encode())
        file, self.sample = next(iter(TARGETS[name].items()))
        self.file = folder / file
        self.plan = plan(self.source) if file.startswith("a.") else None

    def read(self, text):
        """The page, why it was skipped, or None if its settings were refused or leave it out."""
        self.file.write_bytes(text.encode())
        with suppress(QuothError):
            planned = self.plan or plan(self.source)
            return next((read_page(planned.context, job) for job in planned.jobs if job.name.startswith("a.")), None)
        return None

    def fault(self, text):
        try:
            page = self.read(text)
        except Exception as error:  # noqa: BLE001 - A crash is a finding like any other.
            return f"{type(error).__name__} raised"
        return (page_fault(page) if page else "") or cutting_fault(text)

    def findings(self, seed, rounds):
        """Each fault, with a short text that has it."""
        chance = random.Random(seed)
        for text in [mutated(self.sample, chance) for _ in range(rounds)]:
            if fault := self.fault(text):
                for size in (64, 16, 4, 1):
                    for at in range(len(text) - size, -1, -size):
                        shorter = text[:at] + text[at + size :]
                        text = shorter if self.fault(shorter) == fault else text
                yield fault, text


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as top:
        targets = {name: Target(name, Path(top, name)) for name in TARGETS}
        for seed in count(int(sys.argv[2])):
            for name, target in targets.items():
                for finding in target.findings(seed, 20 if target.plan else 5):
                    print(json.dumps([name, *finding]), flush=True)
            if time.process_time() > float(sys.argv[1]):
                sys.exit(f"Stopped after seed {seed}.")
