"""The same sections get about the same verdicts, whether they are one file or many."""

import random
from statistics import mean

import pytest
from export.engine import Exported

import quoth
from quoth.config import Settings
from quoth.gate.verdict import Gate
from quoth.search.location import open_index
from quoth.search.searcher import Searcher
from quoth.search.topics import TOPIC_CHARS, Topics

RNG = random.Random(0)
WORDS = ["".join(RNG.choice("bdfgklmnprtvz") + RNG.choice("aiou") for _ in range(3)) for _ in range(900)]
CHAPTERS = [[RNG.choices(WORDS, k=120) for _ in range(4)] for _ in range(12)]
ANSWERED = [" ".join(words[:4]) for sections in CHAPTERS for words in sections[::2]]
SCATTERED = [" ".join(RNG.sample(WORDS, 4)) for _ in range(24)]


def chapter(number, marks):
    sections = (f"{marks}# {words[0]}\n\n{' '.join(words[1:])}." for words in CHAPTERS[number])
    return "\n\n".join([f"{marks} Chapter {number}", *sections])


def indexed(folder, files):
    (folder / "docs").mkdir()
    for name, text in files.items():
        (folder / "docs" / name).write_text(text)
    quoth.build_index(folder / "docs", out=folder / "index", vectors=False)
    return folder / "index"


@pytest.fixture(scope="module")
def one(tmp_path_factory):
    manual = "\n\n".join(["# Manual", *(chapter(number, "##") for number in range(len(CHAPTERS)))])
    return indexed(tmp_path_factory.mktemp("one"), {"about.md": "# About\n\nWho we are.", "manual.md": manual})


def verdicts(folder):
    searcher = Searcher(open_index(str(folder)), Settings(), lexical=True)
    gate = Gate(searcher, Settings().gate)
    return [gate.judge(searcher.search(question), "lookup", follow_up=False) for question in ANSWERED + SCATTERED]


def test_one_file_is_judged_like_many(one, tmp_path):
    files = {f"{number:02}.md": chapter(number, "#") for number in range(len(CHAPTERS))}
    many = verdicts(indexed(tmp_path, files | {"about.md": "# About\n\nWho we are."}))
    pairs = list(zip(verdicts(one), many, strict=True))
    assert max(abs(own.evidence.confidence - other.evidence.confidence) for own, other in pairs) < 0.05
    assert mean(own.action == other.action for own, other in pairs) > 0.95
    assert {"quote"} < {verdict.action for verdict in many}


def test_the_browser_agrees_and_answers_name_the_page(one, tmp_path):
    answers = Exported(one, Settings(), tmp_path).ask([{"question": question} for question in ANSWERED + SCATTERED])
    expected = [verdict.evidence.confidence for verdict in verdicts(one)]
    assert [answer["confidence"] for answer in answers] == pytest.approx(expected, abs=2e-4)
    assert {source["page"] for answer in answers for source in answer.get("sources", [])} == {"manual.md"}


def test_only_what_is_too_long_is_cut_and_at_its_highest_headings(tmp_path):
    third = "word " * (TOPIC_CHARS // 15 + 10)
    files = {
        "a.md": f"# Usual\n\n## A\n\n{third}\n\n## B\n\n{third}",
        "b.md": f"# Long\n\nFirst.\n\n## Changelog\n\n### 1.0\n\n{third}\n\n### 0.9\n\nOld.\n\n## Deep\n\n"
        + "".join(f"### {name}\n\n{third}\n\n#### More\n\nText.\n\n" for name in "XYZ"),
        "c.md": f"# Unbroken\n\n{third * 4}",
    }
    index = open_index(str(indexed(tmp_path, files)))
    topics = Topics(index)
    firsts = {index.section(number).path[-1]: index.section_passages(number)[0] for number in topics.starts[:-1]}
    assert list(firsts) == ["A", "Long", "1.0", "X", "Y", "Z", "Unbroken"]
    assert [name for name, passage in firsts.items() if topics.is_changelog(passage)] == ["1.0"]
    assert (topics.traits(firsts["Z"])["place"], topics.traits(firsts["Z"])["depth"]) == (0, 1)
