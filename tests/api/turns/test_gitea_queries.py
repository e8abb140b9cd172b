"""Typed queries against a real Gitea, which lists open issues unasked and ignores a label that it doesn't know."""

import asyncio

import pytest
from support.gitea import BUGS, CLOSED, DUE, OPEN

from quoth import Catalog
from quoth.api.client.caller import Caller
from quoth.api.query.model import Query
from quoth.api.query.runner import run_query
from quoth.config import Settings
from quoth.config.api import ApiSettings

ALL = OPEN["acme/site"] + CLOSED["acme/site"]


@pytest.fixture(scope="module")
def issues(gitea):
    apis = Catalog(Settings(apis=(ApiSettings(**gitea.api()),), vectors=False))

    async def turn(parts):
        query = Query(operation="GET /repos/{owner}/{repo}/issues", path={"owner": "acme", "repo": "site"}, **parts)
        async with Caller(apis, gitea.token) as caller:
            return await run_query(query, apis, caller)

    return lambda **parts: asyncio.run(turn(parts))


@pytest.mark.parametrize(
    ("conditions", "count"),
    [
        ([], ALL),
        ([{"field": "state", "comparison": "!=", "value": "open"}], CLOSED["acme/site"]),
        ([{"field": "labels", "value": "wontfix"}], 0),
        ([{"field": "labels", "value": "BUG"}, {"field": "state", "value": "open"}], BUGS),
        ([{"field": "due_date", "value": "2030-02"}], DUE["2030-02"]),
        ([{"field": "milestone.title", "value": None}], ALL),
        ([{"field": "since", "value": "2020-01-01"}, {"field": "type", "value": "issues"}], ALL),
    ],
)
def test_a_count_is_of_all_issues_that_meet_the_conditions(issues, conditions, count):
    result = issues(conditions=conditions, aggregate={})
    assert (result.figure, result.complete, result.defaults) == (count, True, {})


def test_issues_are_grouped_by_month(issues):
    groups = issues(conditions=[{"field": "state", "value": "open"}], group_by="due_date:month").groups
    assert {group["due_date:month"]: group["count"] for group in groups} == DUE
