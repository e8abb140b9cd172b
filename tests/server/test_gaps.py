import csv
import io
import json
import random
from contextlib import closing
from dataclasses import asdict
from functools import partial
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from store.rows import turn, vote
from support.cli import quoth

from quoth.language.wording import wording_key
from quoth.search.location import open_index
from quoth.server import gaps
from quoth.server.gaps_csv import as_csv
from quoth.store import tables
from quoth.store.database import Database
from quoth.store.labels import dismiss, label
from quoth.store.log_writer import write_rows

TOPICS = [line.split(" | ") for line in Path(__file__).with_name("topics.txt").read_text(encoding="utf-8").splitlines()]
"""Model-labelled: each line has wordings of one question."""


@pytest.fixture
def log():
    with closing(Database(".quoth/quoth.db")) as database:
        database.write = lambda *rows: database.run(partial(write_rows, rows=rows), 60)
        yield database


def found(index, *flags):
    return json.loads(quoth("gaps", "--index", index, "--json", *flags).out)["gaps"]


@pytest.mark.parametrize(("built", "recall"), [("index", 0.7), ("lexical_index", 0.25)])
def test_wordings_of_one_question_are_grouped(log, request, built, recall):
    questions = [question for topic in TOPICS for question in topic]
    random.Random(1).shuffle(questions)
    log.write(*(turn(question, at=tables.now() - n) for n, question in enumerate(questions)))
    groups = [[gap["question"], *gap["other_wordings"]] for gap in found(request.getfixturevalue(built))]
    right, made = ({frozenset(pair) for own in each for pair in combinations(own, 2)} for each in (TOPICS, groups))
    assert len(right & made) >= max(0.8 * len(made), recall * len(right))


def test_gaps_are_the_declined_and_thumbed_down_by_count(log, lexical_index):
    down, liked, chat = turn("Barcodes?", "quoted"), turn("Backups?", "quoted"), turn("Any jokes?")
    old = turn("Oracle?", at=tables.now() - 31 * tables.DAY)
    log.write(down, vote(down, False, "No\x1b[2J\nprinters."), liked, vote(liked, True), chat, old, turn(None))
    log.write(turn("dark mode"), turn("Dark mode?"), turn("Is there a dark mode?"))
    log.run(partial(label, turn=asdict(chat), verdict="off-topic"))
    assert [(gap["count"], gap["declined"], gap["unhelpful"]) for gap in found(lexical_index)] == [(3, 3, 0), (1, 0, 1)]
    assert len(found(lexical_index, "--days", 32)) == 3
    printed = quoth("gaps", "--index", lexical_index).out
    assert "also: Is there a dark mode?" in printed and "comment: No[2J printers." in printed
    assert "closest page: index.md" in printed
    assert "1 more" in quoth("gaps", "--index", lexical_index, "--limit", 1).err


def test_a_gap_says_whether_the_docs_lack_it(log, lexical_index):
    today = {"index_version": open_index(str(lexical_index)).version}
    down = turn("Barcodes?", "written", **today)
    log.write(down, vote(down, False), turn("Oracle?", **today), turn("Euros?", "silent", covered=0.8, **today))
    log.write(turn("Webhooks?", "pointed", covered=0.2, **today), turn("Backups?", "pointed", covered=0.8, **today))
    causes = {gap["question"]: gap["cause"] for gap in found(lexical_index)}
    missing, unsure = (
        dict.fromkeys(["Oracle?", "Webhooks?"], "missing"),
        dict.fromkeys(["Euros?", "Backups?"], "unsure"),
    )
    assert causes == missing | unsure | {"Barcodes?": "unhelpful"}


def test_a_dismissed_gap_stays_so_until_other_wordings_outnumber_it(log, lexical_index):
    log.write(turn("Is there a dark mode?"))
    log.run(partial(dismiss, shelf="gaps", wordings=[wording_key("is there a DARK mode")], dismissed=True))
    log.write(turn("Is there a dark mode?"), turn("dark mode please"))
    assert found(lexical_index) == []
    log.write(turn("dark mode please"), turn("dark mode please"))
    assert [(gap["question"], gap["count"]) for gap in found(lexical_index)] == [("dark mode please", 3)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("C++ SDK?", "C# SDK?"),
        ("Use -v", "Use -V"),
        ("Is ^ allowed?", "Is ~ allowed?"),
        ("Is ? valid", "Is ! valid"),
        ("1.2", "12"),
    ],
)
def test_a_wording_keeps_its_symbols(one, other):
    assert wording_key(one) != wording_key(other)
    assert wording_key(one) == wording_key(f"  {one.replace(' ', '  ')} ?! ")


def test_what_is_left_out_is_named(log, lexical_index, monkeypatch):
    monkeypatch.setattr(gaps, "MOST_WORDINGS", 2)
    log.write(*map(turn, ["one", "two", "three", "four"]))
    told = quoth("gaps", "--index", lexical_index).err
    assert "2 commonest" in told and "rarer ones left out" in told


def test_no_log_and_an_empty_one_are_told_apart(log, lexical_index):
    run = quoth("gaps", "--index", lexical_index)
    assert run.status == 1 and "There is no log" in run.err and not log.exists
    log.write()
    assert "No gap is open" in quoth("gaps", "--index", lexical_index).err
    assert quoth("gaps", "--csv", "-", "--json").status == 2


def test_csv_opens_in_a_spreadsheet(log, lexical_index, tmp_path):
    log.write(turn('=SUM(1,"2")\nцена'))
    assert quoth("gaps", "--index", lexical_index, "--csv", "gaps.csv").status == 0
    saved = (tmp_path / "gaps.csv").read_bytes().decode()
    assert saved.startswith("\ufeff") and saved == quoth("gaps", "--index", lexical_index, "--csv", "-").out
    [row] = csv.DictReader(io.StringIO(saved[1:]))
    assert (row["count"], row["question"]) == ("1", '\'=SUM(1,"2") цена')


@given(st.text('=+-@＝;,"\t\r\n a1', min_size=1, max_size=12))
def test_no_cell_is_a_formula_whether_commas_or_semicolons_divide(text):
    gap = gaps.Gap(text, 1, 1, 0, 0, {"page": text}, [text, text], [text], "missing", "open", [])
    for delimiter in ",;":
        rows = list(csv.reader(io.StringIO(as_csv([gap])), delimiter=delimiter))
        assert len(rows) == 2
        assert not any(cell.strip().startswith(tuple("=+-@＝")) for cell in rows[1])
