import json

import pytest


def notebook(*cells):
    return json.dumps({"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": cells}).encode()


def prose(text):
    return {"cell_type": "markdown", "source": text.splitlines(keepends=True)}


def code(text, *outputs, **metadata):
    return {"cell_type": "code", "source": text, "outputs": outputs, "metadata": metadata}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": [text]}


def test_a_notebook_gives_its_markdown_code_and_short_output(project):
    cells = (
        prose("# Gaps\n## Fill short gaps\nSee [more](b.ipynb)."),
        code("fill()", printed("1%\r\x1b[1m3 left\n"), printed("Slow", "stderr"), {"data": {"text/plain": ["4"]}}),
        code("plot()", {"data": {"image/png": "AAAA", "text/plain": "A figure"}}, {"data": {"text/plain": "<Axes>"}}),
        code("dump()", printed("row\n" * 21)),
        {"cell_type": "raw", "source": "\\newpage"},
    )
    assert project.write({"a.ipynb": b"\xef\xbb\xbf" + notebook(*cells)}).texts() == {
        "a.ipynb#Fill-short-gaps": "See [more](b.ipynb).\n\n```python\nfill()\n```\n\n```text\n3 left\n4\n```\n\n"
        "```python\nplot()\n```\n\n```python\ndump()\n```"
    }
    assert list(project.texts(url_style="html")) == ["/a.html#Fill-short-gaps"]


def test_what_a_notebook_doesn_t_publish_is_left_out(project):
    cells = (
        code("no", printed("no"), tags=["remove-cell"]),
        code("no", printed("no"), nbsphinx="hidden"),
        code("no", printed("out"), tags=["remove_input"]),
        code("in", printed("no"), tags=["remove-output"]),
    )
    draft = notebook({"cell_type": "raw", "source": "---\ndraft: true\n---"}, prose("no"))
    project.write({"a.ipynb": notebook(*cells), "b.ipynb": draft, "c.ipynb": notebook(prose("no")), "c.md": "Paired"})
    assert project.texts() == {"a.ipynb": "```text\nout\n```\n\n```python\nin\n```", "c.md": "Paired"}


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("a.ipynb", b'{\n<<<<<<< HEAD\n"cells": []}', "line 2 is not JSON"),
        ("a.ipynb", b'{"worksheets": []}', "format 3 or older"),
        ("a.ipynb", b'{"cells": [{"source": 1}]}', "not a notebook (cells.0"),
        ("a.md", b"One\r\nTwo\0", "line 2 has a NUL character"),
        ("a.md", "Some text".encode("utf-16-le"), "save it as UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_its_cause(project, name, data, why):
    (skipped,) = project.write({name: data, "b.md": "Text"}).read().skipped
    assert why in str(skipped)
