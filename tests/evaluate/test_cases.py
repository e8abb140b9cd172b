import json
from pathlib import Path

import pytest

from quoth.core.errors import QuothError, UsageError
from quoth.evaluate import cases as module
from quoth.evaluate.cases import distinct_cases, read_cases

GOOD = {"question": "How do I start?", "expect": "answer"}


def test_only_the_question_and_what_to_expect_are_required(write):
    (case,) = read_cases(Path(write([GOOD])))
    assert (case.name, case.pages, case.kind) == ("line 1", (), "")


def test_a_file_as_people_save_it_is_read():
    line = json.dumps({"id": 7, "question": "A\u2028B?", "expect": "Answer ", "pages": "a.md", "kind": None})
    Path("cases").write_bytes(f"\ufeff\r\n{line}\r\n\r\n".encode())
    (case,) = read_cases(Path("cases"))
    assert (case.name, case.line, case.expect, case.pages) == ("7", 2, "answer", ("a.md",))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{question}", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a JSON object"),
        ('{"question": "a"}', "expect: Field required"),
        ('{"question": " ", "expect": "answer"}', "the question is empty"),
        ('{"question": "a", "expect": "yes"}', "expect: .*'decline'"),
        ('{"question": "a", "expect": "answer", "history": [{"role": "bot"}]}', "history.0.role"),
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_by_its_number(line, cause):
    Path("cases").write_text(f"{json.dumps(GOOD)}\n\n{line}\n" * 7)
    with pytest.raises(QuothError, match=f"line 3: {cause}.*line 6.*and 2 more lines"):
        read_cases(Path("cases"))


def test_a_file_that_cannot_be_used_is_refused_with_the_cause(monkeypatch):
    with pytest.raises(QuothError, match="quoth init"):
        read_cases(Path("cases"))
    Path("cases").write_text(json.dumps(GOOD), encoding="utf-16")
    with pytest.raises(QuothError, match="isn't UTF-8"):
        read_cases(Path("cases"))
    Path("cases").write_text(json.dumps([GOOD], indent=1))
    with pytest.raises(QuothError, match="is a JSON array"):
        read_cases(Path("cases"))
    monkeypatch.setattr(module, "MOST_BYTES", 10)
    with pytest.raises(QuothError, match="Split it"):
        read_cases(Path("cases"))


def test_a_split_is_chosen_by_name(write, cases):
    path = Path(write(cases))
    assert [case.id for case in read_cases(path, "Test")] == [case["id"] for case in cases[1::2]]
    with pytest.raises(UsageError, match="dev, test"):
        read_cases(path, "train")


def test_the_assistant_sees_no_label(write, cases):
    assert not {"expect", "pages", "id"} & set(read_cases(Path(write(cases)))[0].ask.model_dump())


def test_nothing_is_fitted_to_repeats_or_starters(write):
    again, starter = {"question": "how do i START"}, {"question": "Why?", "labelled_by": "quoth init"}
    cases = read_cases(Path(write([GOOD, GOOD | again, GOOD | starter, GOOD | {"scope": ["guides"]}])))
    assert sorted(case.line for case in distinct_cases(cases)) == [2, 4]


def test_a_later_line_overrules_an_earlier_one_in_any_split(write):
    path, said = (
        Path(
            write([GOOD | {"split": "dev"}, GOOD | {"question": "Why?", "split": "dev"}, GOOD | {"expect": "decline"}])
        ),
        [],
    )
    assert [case.line for case in read_cases(path)] == [2, 3]
    assert [case.line for case in read_cases(path, "dev", said.append)] == [2] and "line 1" in said[0]
