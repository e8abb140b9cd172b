"""Whole turns against a real Gitea."""

import re

import pytest
from support.gitea import BUGS, CLOSED, OPEN
from support.scripted import Scripted


@pytest.fixture(scope="module")
def plain(forge):
    return forge()


def test_a_lookup_with_no_model_is_a_table_under_its_request(plain, gitea):
    answer = plain.ask("List the open issues in acme/site", credential=gitea.token)
    assert (answer.outcome, answer.partial, answer.model_calls) == ("fetched", False, 0)
    assert answer.text.startswith("`GET /api/v1/repos/acme/site/issues?state=open")
    assert f"{OPEN['acme/site']} results" in answer.text
    assert sorted(re.findall(r"<td>Task (\w)", answer.html)) == list("ABCDEFGHIJKL")
    assert answer.sources[0].url == "https://docs.example/api#issueListIssues"


@pytest.mark.parametrize(
    ("question", "sent", "shown"),
    [
        ("Show issue #3 of acme/site", "/repos/acme/site/issues/3", "Task C"),
        ("How many closed issues does acme/site have?", "state=closed", f"{CLOSED['acme/site']} results"),
        ("List the open issues in acme/site with the label bug", "labels=bug", f"{BUGS} results"),
        ("Show the repos of the organization acme", "/orgs/acme/repos", "acme/api"),
        ("List the closed milestones of acme/api", "/milestones?state=closed", "The API lists none."),
        ("List the locked issues in acme/api", "/repos/acme/api/issues", "The rows are not filtered by: locked."),
        ("List the milestones of acme/api", "/repos/acme/api/milestones", "The API lists none."),
        ("List the issues in acme/api", "/repos/acme/api/issues", "Left to the API's default: state."),
        ("List the labels of my repo dotfiles", "/repos/ada/dotfiles/labels", "The API lists none."),
    ],
)
def test_arguments_are_read_from_the_question(plain, gitea, question, sent, shown):
    answer = plain.ask(question, credential=gitea.token)
    assert (answer.outcome, answer.partial) == ("fetched", False), answer.text
    assert sent in answer.sources[0].heading
    assert shown in answer.text


def test_a_missing_parameter_is_asked_for_before_anything_is_sent(plain, gitea):
    with gitea.watching() as log:
        asked = plain.ask("List the milestones of the repository", credential=gitea.token)
    assert (asked.outcome, log) == ("asked", [])
    answer = plain.ask("acme/site", state=asked.state, credential=gitea.token)
    assert answer.sources[0].heading == "GET /api/v1/repos/acme/site/milestones"


def test_a_change_is_declined_with_a_link_to_its_docs(forge, gitea):
    with gitea.watching() as log:
        answer = forge(Scripted()).ask("Delete the repository acme/site", credential=gitea.token)
    assert (answer.outcome, answer.reason, answer.model_calls, log) == ("declined", "change", 0, [])
    assert 'href="https://docs.example/api#repoDelete"' in answer.html
