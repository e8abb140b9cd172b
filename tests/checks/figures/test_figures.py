import json
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.needs import shared
from support.timing import allowed

from quoth.checks.figures import check_figures
from quoth.core.errors import UsageError
from training.fit_figures import HERE, cases_of

SHOPS = [[{"shop": "Alder", "revenue": 1200, "orders": 30}, {"shop": "Birch", "revenue": 800, "orders": 45}]]


def assert_accuracy(cases, kept, caught):
    for label, floor in ((True, kept), (False, caught)):
        answers = [(answer, evidence) for answer, evidence, supported, *_ in cases if supported == label]
        wrong = [answer for answer, evidence in answers if check_figures(answer, evidence).supported != label]
        assert len(wrong) <= len(answers) * (1 - floor), wrong


@pytest.mark.parametrize(
    ("name", "kept", "caught"),
    [("untied", 0.9, 0.98), ("more_cases", 0.85, 0.98), ("nested_apis", 0.7, 0.98), ("misnamed", 0.9, 0.98)],
)
def test_the_answers_that_the_weights_were_fitted_on_are_told_apart(name, kept, caught):
    assert_accuracy(list(cases_of(HERE / "figures" / f"{name}.toml")), kept, caught)


def test_the_outside_cases_are_told_apart():
    cases = map(json.loads, shared("data/gates/figures.jsonl").read_text(encoding="utf-8").splitlines())
    assert_accuracy([(case["answer"], case["evidence"], case["supported"]) for case in cases], 0.88, 0.98)


@pytest.mark.parametrize(
    ("answer", "supported"),
    [
        ("Alder is last by revenue.", False),
        ("Alder is last, with $1,200.", False),
        ("Birch is last by revenue.", True),
        ("Birch ranks first by revenue.", False),
        ("Birch is in second place, with $800 in revenue.", True),
    ],
)
def test_a_place_in_a_ranking_is_checked(answer, supported):
    assert check_figures(answer, SHOPS).supported == supported


KITCHEN = [{"dish": "Bass", "sold": 31, "made": 40, "oven_c": 180, "price": 24, "currency": "EUR"}]
CHARGES = {"object": "list", "data": [{"customer": "Ames", "amount": 12900, "currency": "usd"}]}
YEARS = [{"page": 1, "pages": 1}, [{"date": "2023", "births": 410}, {"date": "2022", "births": 430}]]
STAFF = [{"unit": "Engineering", "salary": 90}, {"unit": "Engineering", "salary": 70}, {"unit": "Law", "salary": 20}]
RIDES = [{"name": "Loop", "distance_m": 46000, "time_s": 7200}]


@pytest.mark.parametrize(
    ("response", "right", "wrong"),
    [
        (KITCHEN, "Bass sold 31.", "Bass has 31 reviews."),
        (KITCHEN, "Bass sold 31.", "Bass has 31 likes."),
        (KITCHEN, "For Bass, 9 were not sold.", "For Bass, 31 were not sold."),
        (KITCHEN, "For Bass, 9 are unsold.", "For Bass, 31 are unsold."),
        (KITCHEN, "The price of Bass is €24.", "The price of Bass is $24."),
        (KITCHEN, "The oven for Bass is at 180°C.", "The oven for Bass is at 180°F."),
        (CHARGES, "The amount for Ames is $129.", "The amount for Ames is $12,900."),
        (YEARS, "There were 410 births in 2023.", "There were 430 births in 2023."),
        (YEARS, "The most recent year had 410 births.", "The most recent year had 430 births."),
        (YEARS, "Births averaged 420 a year.", "Births averaged 420 a month."),
        (STAFF, "The average salary is 60.", "The average salary of engineers is 60."),
        (RIDES, "Loop averaged 23 km/h.", "Loop averaged 46 km/h."),
        ({"errors": [], "result": {"threats": 12}}, "There were 12 threats.", "There were 12 visits."),
    ],
)
def test_a_real_value_passes_only_as_what_it_is(response, right, wrong):
    assert check_figures(right, [response]).supported
    assert not check_figures(wrong, [response]).supported


def test_a_ranking_that_names_no_field_fails_if_no_field_bears_it_out():
    shops = [[{"shop": "Alder", "revenue": 1200}, {"shop": "Birch", "revenue": 800}]]
    assert not check_figures("Alder is last.", shops).supported
    assert check_figures("Birch is last.", shops).supported


def test_the_size_of_a_selection_is_no_figure():
    assert check_figures("Here are the three newest shops.", SHOPS).figures == ()


def test_a_field_that_may_be_in_cents_is_not_offered_as_the_right_value():
    (figure,) = check_figures("Alder's revenue was $12.", SHOPS).figures
    assert not figure.supported
    assert "1,200" not in figure.why


@pytest.mark.parametrize(
    ("answer", "word"),
    [("Alder did not take $1,200.", "not"), ("Alder refunded 30 orders.", "refunded"), ("Cedar took $800.", "Cedar")],
)
def test_a_word_that_the_data_lacks_fails_the_figure_and_is_named(answer, word):
    (figure,) = check_figures(answer, SHOPS).figures
    assert not figure.supported
    assert f'"{word}"' in figure.why


@pytest.mark.parametrize("answer", ["Alder lost $1,200.", "Alder had 7.", "Alder spent $7.", "Revenue was $7."])
def test_no_value_is_offered_unless_the_rows_and_the_field_are_certain(answer):
    (figure,) = check_figures(answer, SHOPS).figures
    assert not figure.supported
    assert not any(map(str.isdigit, figure.why))


def test_a_failed_figure_is_given_as_written_with_the_right_value():
    report = check_figures("Alder took **$1.2K**, and Birch took $1,200.", SHOPS)
    assert [(figure.text, figure.supported) for figure in report.figures] == [("$1.2K", True), ("$1,200", False)]
    assert report.figures[1].why == "the data gives 800 for revenue (Birch)"


def test_a_false_superlative_names_the_true_one():
    (figure,) = check_figures("Alder has the most orders.", SHOPS).figures
    assert (figure.text, figure.supported) == ("most", False)
    assert "Birch" in figure.why


@pytest.mark.parametrize(
    ("call", "why"),
    [
        ({"data": [{"id": 1}, {"id": 2}], "complete": False}, "only part of the list"),
        ({"error": "timed out"}, "failed"),
        ({"data": None}, "failed"),
    ],
)
def test_the_reason_says_when_data_is_missing(call, why):
    (figure,) = check_figures("There are 2 tasks.", [{"request": "GET /tasks", **call}]).figures
    assert not figure.supported
    assert why in figure.why


def test_lists_inside_a_page_are_whole_for_their_own_row_only():
    orders = [
        {"customer": "Ames", "lines": [{"sku": "a", "quantity": 2}, {"sku": "b", "quantity": 5}]},
        {"customer": "Bolt", "lines": [{"sku": "a", "quantity": 4}]},
    ]
    page, whole = ([{"orders": orders, "has_more": more}] for more in (True, False))
    assert check_figures("Ames ordered a total quantity of 7.", page).supported
    assert check_figures("The total quantity is 11.", whole).supported
    assert not check_figures("The total quantity is 11.", page).supported


def test_the_question_can_name_the_entity_and_field():
    assert check_figures("45.", SHOPS, question="How many orders did Birch have?").supported
    assert not check_figures("30.", SHOPS, question="How many orders did Birch have?").supported
    assert not check_figures("800.", SHOPS, question="How many orders did Birch have?").supported


def test_dates_ids_versions_and_citations_are_not_figures():
    text = "1. On 2025-03-04 at 09:30, v1.2.3 closed #88 [2]; see https://example.com/a/7 and `GET /shops/5`."
    assert check_figures(text, SHOPS).figures == ()


def test_no_evidence_supports_no_figure():
    assert not check_figures("There are 4 shops.", []).supported
    assert check_figures("", []).supported


@pytest.mark.parametrize("evidence", [{"stars": 3}, '[{"stars": 3}]', None])
def test_evidence_that_is_no_list_is_refused(evidence):
    with pytest.raises(UsageError, match="pass a list"):
        check_figures("It has 3 stars.", evidence)


def test_a_response_given_twice_counts_once():
    assert check_figures("The shops had 75 orders in total.", SHOPS * 2).supported


def test_a_byte_order_mark_and_crlf_change_nothing():
    table = "| Shop | Orders |\n|--|--|\n| Alder | 30 |\n| Birch | 30 |\n"
    assert check_figures("\ufeff" + table.replace("\n", "\r\n"), SHOPS) == check_figures(table, SHOPS)


def nested(depth):
    value = {"n": 1}
    for _ in range(depth):
        value = {"inner": [value]}
    return value


OVERSIZED = {
    "answer": lambda: ("Fine. " * 10_000, SHOPS),
    "sentence": lambda: ("1, " * 1000, SHOPS),
    "depth": lambda: ("It is 1.", [nested(5000), nested(5000)]),
    "values": lambda: ("1.", [[[1] * 600_000]]),
    "responses": lambda: ("1.", [{"n": n} for n in range(1001)]),
    "fields": lambda: ("1.", [[{f"key{n}": n} for n in range(6000)]]),
    "key": lambda: ("1.", [{"a_" * 1000: 1}]),
    "figures": lambda: (("1 of 2 and " * 170 + "\n\n") * 25, SHOPS),
    "superlatives": lambda: ("s7 has the most stock. " * 2000, [[{"name": f"s{n}", "stock": n} for n in range(3000)]]),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_input_past_a_limit_is_unsupported_and_says_so(case):
    answer, evidence = OVERSIZED[case]()
    (figure,) = check_figures(answer, evidence).figures
    assert not figure.supported
    assert figure.why.startswith("too large to check")


def test_five_thousand_rows_are_checked_quickly():
    rng = random.Random(1)
    rows = [
        {"id": n, "name": f"part-{n}", "site": rng.choice(["Oslo", "Lima"]), "stock": rng.randrange(900)}
        | {"price": rng.randrange(9000) / 100, "added": f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"}
        for n in range(5000)
    ]
    oslo = sum(row["stock"] for row in rows if row["site"] == "Oslo")
    table = "".join(f"| {row['name']} | {row['stock']} | ${row['price']} |\n" for row in rows[:50])
    answer = f"Oslo has {oslo:,} in stock.\n\n| Part | Stock | Price |\n|--|--|--|\n{table}"
    start = time.process_time()
    report = check_figures(answer, [rows])
    assert time.process_time() - start < allowed(5)
    assert report.supported
    assert len(report.figures) == 101


@given(
    st.lists(st.integers(1, 10**7), min_size=3, max_size=3, unique=True).map(lambda found: [n * 7 + 3 for n in found])
)
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_value_belongs_to_its_own_row_only(values):
    names = ["Alder", "Birch", "Cedar"]
    evidence = [[{"shop": name, "visits": value} for name, value in zip(names, values, strict=True)]]
    assert check_figures(f"Birch had {values[1]:,} visits.", evidence).supported
    far = abs(values[0] - values[1]) > values[0] * 0.011
    assert not (far and check_figures(f"Birch had {values[0]:,} visits.", evidence).supported)


KEYS = st.sampled_from(["name", "total", "data", "request", "error", "2024", "Q1", "previous", "rate", "id", "", "key"])
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | KEYS
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner), max_leaves=20)
WORDS = "0 5 12% $3 (4) 2x no half of the total rose fell to by most more than mean Q1 2024 name rate , . | top 2"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join), st.lists(JSON, max_size=3))
@settings(max_examples=150, derandomize=True, deadline=None)
def test_any_json_and_any_wording_give_a_report(answer, evidence):
    assert all(figure.why and figure.text in answer for figure in check_figures(answer, evidence).figures)


OPEN = [{"id": 1, "state": "open", "comments": 3}, {"id": 2, "state": "open", "comments": 4}]


@pytest.mark.parametrize(
    "envelope",
    [
        *({key: 57} for key in ("total_count", "totalItems", "numFound", "nbHits", "@odata.count", "total_issues")),
        {"total_count": "57"},
        {"headers": {"X-Total-Count": "57"}},
    ],
    ids=str,
)
def test_a_stated_total_is_the_count_under_any_usual_name(envelope):
    evidence = [envelope | {"issues": OPEN}]
    assert check_figures("There are 57 issues.", evidence).supported
    assert not check_figures("There are 2 issues.", evidence).supported
    assert not check_figures("There are 57 closed issues.", evidence).supported


def test_a_total_that_sums_a_column_does_not_count_rows():
    evidence = [{"total_sales": 70, "sales": [{"id": 1, "amount": 30}, {"id": 2, "amount": 40}]}]
    assert check_figures("The mean amount is 35.", evidence).supported


def test_a_state_that_no_row_is_in_counts_none_unless_it_was_filtered_out():
    assert not check_figures("There are 2 closed issues.", [OPEN]).supported
    assert check_figures("There are 0 closed issues.", [OPEN]).supported
    filtered = {"request": "GET /issues?state=open", "data": OPEN, "complete": True}
    assert not check_figures("There are 0 closed issues.", [filtered]).supported


def test_a_total_too_large_for_a_float_is_passed_over():
    assert not check_figures("There are 5 issues.", [{"total_issues": 10**400, "issues": OPEN}]).supported
