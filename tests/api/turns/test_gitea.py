"""Whole turns against a real Gitea."""

import re

import pytest
from support.gitea import BUGS, CLOSED, DUE, OPEN
from support.scripted import Scripted


@pytest.fixture(scope="module")
def plain(forge):
    return forge()


def test_a_lookup_with_no_model_is_a_sentence_a_table_and_its_request(plain, gitea):
    answer = plain.ask("List the open issues in acme/site", credential=gitea.token)
    assert (answer.outcome, answer.partial, answer.model_calls) == ("fetched", False, 0)
    assert answer.text.startswith(f"{OPEN['acme/site']} issues")
    assert "`GET /api/v1/repos/acme/site/issues?" in answer.text
    assert sorted(re.findall(r"<td>Task (\w)", answer.html)) == list("ABCDEFGHIJKL")
    assert answer.sources[0].url == "https://docs.example/api#issueListIssues"


@pytest.mark.parametrize(
    ("question", "sent", "shown"),
    [
        ("Show issue #3 of acme/site", "/repos/acme/site/issues/3", "Task C"),
        ("How many closed issues does acme/site have?", "state=closed", f"{CLOSED['acme/site']} issues"),
        ("How many issues does acme/site have in total?", "state=all", f"{OPEN['acme/site'] + CLOSED['acme/site']} is"),
        ("List the open issues in acme/site with the label bug", "/acme/site/issues", f"{BUGS} issues"),
        ("How many open issues in acme/site have the label wontfix?", "/acme/site/issues", "No issues"),
        ("How many open issues in acme/site have no labels?", "state=open", f"{OPEN['acme/site'] - BUGS} issues"),
        ("How many issues in acme/site are due in February 2030?", "/acme/site/issues", f"{DUE['2030-02']} issues"),
        ("Show the repos of the organization acme", "/orgs/acme/repos", "acme/api"),
        ("List the closed milestones of acme/api", "/acme/api/milestones", "No milestones"),
        ("List the locked issues in acme/api", "/repos/acme/api/issues", "No issues"),
        ("List the labels of my repo dotfiles", "/repos/ada/dotfiles/labels", "no labels"),
    ],
)
def test_a_query_is_read_from_the_question(plain, gitea, question, sent, shown):
    answer = plain.ask(question, credential=gitea.token)
    assert (answer.outcome, answer.partial) == ("fetched", False), answer.text
    assert sent in answer.sources[0].heading
    assert shown in answer.text


@pytest.mark.parametrize("question", ["Close issue 3 in acme/site", "Assign issue 3 of acme/site to ada"])
def test_closing_and_assigning_are_edits(plain, question):
    assert [each.heading for each in plain.ask(question).sources] == ["PATCH /repos/{owner}/{repo}/issues/{index}"]


def test_a_missing_parameter_is_asked_for_before_anything_is_sent(plain, gitea):
    with gitea.watching() as log:
        asked = plain.ask("List the milestones of the repository", credential=gitea.token)
    assert (asked.outcome, log) == ("asked", [])
    answer = plain.ask("acme/site", state=asked.state, credential=gitea.token)
    assert answer.sources[0].heading.startswith("GET /api/v1/repos/acme/site/milestones")


def test_a_change_is_declined_with_a_link_to_its_docs(forge, gitea):
    with gitea.watching() as log:
        answer = forge(Scripted()).ask("Delete the repository acme/site", credential=gitea.token)
    assert (answer.outcome, answer.reason, answer.model_calls, log) == ("declined", "change", 0, [])
    assert 'href="https://docs.example/api#repoDelete"' in answer.html
