import pytest

from quoth.cli.batch import read_batch
from quoth.core.errors import QuothError
from quoth.evaluate.cases import read_cases

SAVED = {
    "commas": 'question,expect,pages\n"Why, and how?",answer,"a.md, b.md"\nWho?,decline,\n',
    "semicolons": '\ufeffQuestion ;EXPECT;Pages;\r\nWhy, and how?;Answer;"a.md;b.md";\r\n;;;\r\nWho?;decline\r\n',
    "tabs": 'Expect\tQuestion\tPages\nanswer\tWhy, and how?\t"a.md\nb.md"\ndecline\tWho?\t',
    "a title": 'sep=;\nCases;;\n\nquestion;expect;pages\nWhy, and how?;answer;["a.md", "b.md"]\nWho?;decline;\n',
}


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "cases.csv").write_bytes(text.encode())
        return tmp_path / "cases.csv"

    return write


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_spreadsheet_s_csv_serves_as_cases_and_as_a_batch(file, text):
    assert [(case.question, case.expect, case.pages) for case in read_cases(file(text))] == [
        ("Why, and how?", "answer", ("a.md", "b.md")),
        ("Who?", "decline", ()),
    ]
    assert [ask.question for ask in read_batch(str(file(text)))] == ["Why, and how?", "Who?"]


def test_a_single_column_keeps_its_commas_and_semicolons(file):
    asks = read_batch(str(file('Question\nWhy, and how; when?\n"Is ""a"" one?"')))
    assert [ask.question for ask in asks] == ["Why, and how; when?", 'Is "a" one?']


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('question,expect\n"A\nB",answer\nC,maybe', "line 4: expect"),
        ("question,expect\nWhy, and how?,answer", "line 2: it has more cells than the header"),
        ('question,expect\nA,answer\n"B,answer\nC,answer', "line 3: a quotation mark is not closed"),
        ("question,expect\n,answer", "line 2: the question is empty"),
        ("question,expect,Expect\nA,answer,decline", 'line 1: two columns are named "expect"'),
        ("question,expect,history\nA,answer,B", "line 2: history: not a JSON list"),
        ("query,expect\nA,answer", "CSV with the columns question, expect and pages"),
    ],
)
def test_a_wrong_row_is_named_by_its_line(file, text, why):
    with pytest.raises(QuothError, match=why):
        read_cases(file(text))
