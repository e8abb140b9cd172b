from dataclasses import replace

import pytest

import quoth
from quoth.answers.written.context import PromptPassages, undecorated
from quoth.config import Settings
from quoth.models.chat import estimate_tokens
from quoth.search.index import Index
from quoth.search.searcher import Searcher


def test_link_targets_and_bold_marks_are_left_out():
    assert undecorated("**Note**: see [the `run` page](https://example.com/run).") == "Note: see the `run` page."


@pytest.mark.parametrize(
    "code", ["`a[0](x)`", "```\nf(**a, **b)[c](d)\n```", "    hooks[name](event)", "src/**/a/**/b", "2**3 + 4**5"]
)
def test_code_keeps_every_sign(code):
    assert undecorated(f"Use:\n\n{code}\n") == f"Use:\n\n{code}\n"


def test_a_sure_search_shows_fewer_passages_than_a_doubtful_one(tmp_path):
    sections = (f"## Topic {n}\n\nThe export has {' '.join(f'part{n}x{k}' for k in range(15))}." for n in range(20))
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/page.md").write_text("# Exports\n\n" + "\n\n".join(sections))
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False)
    index = Index(tmp_path / "index")
    found = Searcher(index, Settings(), lexical=True).search("export")

    def tokens(chance):
        hits = [replace(found.hits[0], share=chance), *found.hits[1:]]
        return sum(
            estimate_tokens(shown.framed) for shown in PromptPassages(index).add(replace(found, hits=hits), 1000)
        )

    assert 0 < tokens(0.9) <= 500 < tokens(0.1) <= 1000
