import re
import sys

import pytest

from quoth.cli.terminal import show_markdown
from quoth.core.answer import Citation


@pytest.mark.parametrize(
    ("quote", "match", "coloured"),
    [
        ("Go. **Purge** it with [`purge`](a_b.md).", "**Purge** it with [`purge`](a_b.md).", "Purge it with purge"),
        ("| A | B |\n| - | - |\n| size | 5 MB |\n| age | 9 |", "| size | 5 MB |", "size 5 MB"),
    ],
)
def test_a_terminal_colours_the_match_and_changes_no_text(monkeypatch, capsys, quote, match, coloured):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = re.sub(r"(?m)^", "> ", quote)
    show_markdown(text)
    unmarked = capsys.readouterr().out
    show_markdown(text, [Citation("p.md", "p.md", "Page", "", quote, match=match)])
    marked = capsys.readouterr().out
    assert " ".join(re.findall(r"\x1b\[1;[\d;]*33[\d;]*m([^\x1b]*)", marked)).split() == coloured.split()
    assert re.sub(r"\x1b\[[\d;]*m", "", marked) == re.sub(r"\x1b\[[\d;]*m", "", unmarked)
