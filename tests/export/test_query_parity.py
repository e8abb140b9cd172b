"""The browser's engine reads a question as Python does."""

import json

from export.engine import Exported
from search.matching import CASES, PAGES, PASTED, UNCHANGED
from support.needs import ROOT

import quoth
from quoth.config import Settings
from quoth.search.searcher import Searcher

READ = """async (text) => {
  const query = await (await use('engine/query')).makeQuery(engine, text, '');
  return [query.text, [...query.weights], [...query.names].sort(), query.pasted];
}"""


def test_spellings_names_and_pasted_errors(docs, tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in (PAGES | {path.stem: path.read_text("utf-8") for path in docs.rglob("*.md")}).items():
        (tmp_path / "docs" / f"{name}.md").write_text(text, encoding="utf-8")
    quoth.build_index(tmp_path / "docs", out=tmp_path / "index", vectors=False)
    exported = Exported(tmp_path / "index", Settings(), tmp_path)
    lines = [line for path in (ROOT / "training/cases").glob("*.jsonl") for line in path.read_bytes().splitlines()]
    cases = [case for at, case in enumerate(map(json.loads, lines)) if case.get("kind") == "error" or at % 8 == 0]
    texts = [*CASES, *UNCHANGED, *PASTED, *(case["question"] for case in cases)]
    searcher = Searcher(exported.index, Settings())
    for text, found in zip(texts, exported.each(READ, texts), strict=True):
        query = searcher.search(text).query
        assert found == [query.text, list(map(list, query.weights.items())), sorted(query.names), query.pasted], text
