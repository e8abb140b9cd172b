import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.api.agent.calculate import Calculation, Misuse, calculate
from quoth.api.agent.datasets import Fetch
from quoth.api.client.result import CallResult
from quoth.sources.api import Operation

ROWS = [
    {"shop": "a", "sold": 10, "day": "2024-01-31T23:00:00Z", "tags": ["x", "y"]},
    {"shop": "b", "sold": "40.5", "day": "2024-01-02", "tags": []},
    {"shop": "a", "sold": 15, "day": "2024-02-01", "tags": ["x"]},
    {"shop": "b", "sold": None, "day": "2024-02-09", "tags": ["y"]},
]


def work(rows=ROWS, complete=True, **asked):
    result = CallResult(Operation("x", "GET", "/x"), ok=True, data=rows, rows=rows, complete=complete)
    return calculate(Calculation(results=[1], **asked), [Fetch({}, result)], "row")


def values(computed):
    return [tuple(row.values()) for row in computed.rows]


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(-50, 50)), max_size=12),
    st.sampled_from(["count", "sum", "mean", "min", "max"]),
    st.sampled_from([">", ">=", "<", "<=", "="]),
    st.integers(-50, 50),
)
def test_it_agrees_with_sql(pairs, measure, test, bound):
    database = sqlite3.connect(":memory:")
    database.execute("create table t (k, v)")
    database.executemany("insert into t values (?, ?)", pairs)
    query = f"select k, {measure.replace('mean', 'avg')}(v) from t where v {test} ? group by k"
    expected = dict(database.execute(query, [bound]))
    database.close()
    where = [{"field": "v", "test": test, "value": str(bound)}]
    found = values(work([{"k": k, "v": v} for k, v in pairs], where=where, group_by=["k"], measure=measure, of="v"))
    assert dict(found) == pytest.approx(expected, abs=1e-5)
    assert [value for _, value in found] == sorted((value for _, value in found), reverse=True)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"group_by": ["day:month"], "measure": "sum", "of": "sold"}, [("2024-01", 50.5), ("2024-02", 15)]),
        ({"group_by": ["day:quarter"]}, [("2024-Q1", 4)]),
        ({"group_by": ["tags"]}, [("x", 2), ("y", 2), (None, 1)]),
        ({"where": [{"field": "tags", "test": "!=", "value": "X"}]}, [(2,)]),
        ({"where": [{"field": "sold", "value": None}]}, [(1,)]),
        ({"where": [{"field": "day", "test": "<=", "value": "2024-01-31"}]}, [(2,)]),
        ({"where": [{"field": "day", "test": "contains", "value": "-02-"}]}, [(2,)]),
        ({"where": [{"field": "shop", "value": "z"}], "measure": "sum", "of": "sold"}, [(0,)]),
        ({"where": [{"field": "shop", "value": "z"}], "measure": "mean", "of": "sold"}, [(None,)]),
        ({"measure": "rows", "sort_by": "sold", "ascending": True, "limit": 1}, [tuple(ROWS[0].values())]),
        (
            {"group_by": ["shop"], "measure": "sum", "of": "sold", "change_over": "day:month"},
            [("a", 10, 15, 5, 50.0), ("b", 40.5, None, None, None)],
        ),
    ],
)
def test_filters_periods_and_changes(asked, expected):
    assert values(work(**asked)) == expected


def test_what_is_worked_out_from_part_of_a_list_is_no_evidence():
    computed = work(complete=False, measure="sum", of="sold")
    assert (values(computed), computed.exact) == ([(65.5, "of the rows fetched only")], [])


@pytest.mark.parametrize(
    "asked",
    [
        {"group_by": ["town"]},
        {"group_by": ["shop:month"]},
        {"measure": "sum"},
        {"measure": "max", "of": "shop"},
        {"sort_by": "town"},
        {"change_over": "day:year"},
    ],
)
def test_a_calculation_that_makes_no_sense_is_refused(asked):
    with pytest.raises(Misuse):
        work(**asked)
