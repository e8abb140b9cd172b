"""Whole turns against a real Gitea. The scripted model copies its figures from what the tools gave it."""

import logging
import re

import pytest
from support.gitea import BUGS, CLOSED, DUE, OPEN
from support.scripted import Scripted, call, calls

from quoth.models.chat import Reply

ISSUES = "GET /repos/{owner}/{repo}/issues"
SITE = {"owner": "acme", "repo": "site", "state": "open"}
PLAN = {"kind": "data", "steps": [{"do": "List the issues", "operation": ISSUES}]}


@pytest.fixture(scope="module")
def plain(forge):
    return forge()


def table(header, rows):
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])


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


def test_a_count_over_three_pages(forge, gitea, rows):
    model = Scripted(
        PLAN,
        calls("fetch", operation=ISSUES, arguments=SITE),
        calls("calculate", results=[1]),
        lambda request: f"acme/site has {rows(request)[0]['issues_count']} open issues.",
    )
    with gitea.watching() as log:
        answer = forge(model).ask("How many open issues does acme/site have?", credential=gitea.token)
    assert answer.text == (
        f"acme/site has {OPEN['acme/site']} open issues.\n\n"
        "Complete. From `GET /api/v1/repos/acme/site/issues?state=open`."
    )
    assert len(log) == 3
    assert all(check.passed for check in answer.checks)


def test_a_list_that_is_cut_short_says_so_and_supports_no_count_but_its_total(forge, gitea):
    drafts = ["acme/site has 10 open issues.", "acme/site has 12 open issues."]
    model = Scripted(PLAN, calls("fetch", operation=ISSUES, arguments=SITE), calls("calculate", results=[1]), *drafts)
    answer = forge(model, access={"max_pages": 2}).ask("How many open issues does acme/site have?")
    assert answer.partial
    assert answer.text.startswith(drafts[1]), [check.findings for check in answer.checks]
    assert "This covers 10 of 12 rows" in answer.text


def test_a_chain_takes_my_as_the_authenticated_user(forge, gitea, rows):
    def write(request):
        return table(["Repo", "Open issues"], [(row["request.for"], row["issues_count"]) for row in rows(request)])

    pass_on = {"owner": "owner.login", "repo": "name"}
    model = Scripted(
        PLAN,
        calls("fetch", operation="GET /user/repos"),
        calls("fetch", operation=ISSUES, arguments={"state": "open"}, for_rows_of=1, from_fields=pass_on),
        calls("calculate", results=[2], group_by=["request.for"]),
        write,
    )
    answer = forge(model).ask("How many open issues does each of my repos have?", credential=gitea.token)
    assert (answer.outcome, answer.reason, answer.partial) == ("fetched", None, False), answer.checks
    assert {repo: int(count) for repo, count in re.findall(r"\| (\S+/\S+) \| (\d+)", answer.text)} == OPEN
    assert len(answer.sources) == 1 + len(OPEN)
    assert "GET /user - " in model.prompts[0]


@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_comparison_grid_is_right_or_gives_way_to_the_table(forge, gitea, rows, is_swapped):
    def write(request):
        count = {(row["request.repo"], row["request.state"]): row["issues_count"] for row in rows(request)}
        states = ("closed", "open") if is_swapped else ("open", "closed")
        body = [(f"acme/{repo}", *(count[repo, state] for state in states)) for repo in ("site", "api")]
        model.queue(draft := table(["Repo", "Open", "Closed"], body))
        return draft

    grid = {"repo": ["site", "api"], "state": ["open", "closed"]}
    model = Scripted(
        PLAN,
        calls("fetch", operation=ISSUES, arguments={"owner": "acme"}, for_each=grid),
        calls("calculate", results=[1], group_by=["request.repo", "request.state"]),
        write,
    )
    answer = forge(model).ask("Compare the open and closed issues of acme/site and acme/api", credential=gitea.token)
    assert (answer.outcome, answer.reason) == ("fetched", "unsupported" if is_swapped else None), answer.checks
    for repo in ("site", "api"):
        opened, closed = OPEN[f"acme/{repo}"], CLOSED[f"acme/{repo}"]
        cells = [f"| {repo} | open | {opened} |", f"| {repo} | closed | {closed} |"]
        assert all(
            cell in answer.text for cell in (cells if is_swapped else [f"| acme/{repo} | {opened} | {closed} |"])
        )


def test_a_briefing_has_a_section_for_each_part(forge, gitea, rows):
    month, bug = "due_date:month", {"field": "labels", "value": "bug"}
    parts = {
        "Headline": ({}, lambda found: f"acme/site has {found[0]['issues_count']} open issues."),
        "Trend": ({"group_by": [month]}, lambda found: table(["Due", "Issues"], [row.values() for row in found])),
        "Breakdown": ({"where": [bug]}, lambda found: f"{found[0]['issues_count']} open issues have the label bug."),
        "Top movers": (
            {"group_by": ["labels"], "change_over": month, "where": [bug]},
            lambda found: "Issues with the label bug fell from {1} in January 2030 to {2} in February 2030.".format(
                *found[0].values()
            ),
        ),
    }

    def step(request):
        asked, write = parts[re.search('section "(.*?)"', request.messages[0].text)[1]]
        steps = [calls("fetch", operation=ISSUES, arguments=SITE), calls("calculate", results=[1], **asked)]
        done = len(request.messages) // 2
        return steps[done] if done < len(steps) else write(rows(request))

    steps = [{"do": "Count", "operation": ISSUES, "part": part} for part in ("trend", "headline", "breakdown")]
    steps += [{"do": "Find the costs", "part": "other", "title": "Costs"}]
    model = Scripted({"kind": "briefing", "steps": steps}, then=step)
    with gitea.watching() as log:
        answer = forge(model).ask(
            "Show me a briefing on the issues of acme/site, and its costs", credential=gitea.token
        )
    assert re.findall("<h3>(.*)</h3>", answer.html) == [*parts, "Costs"]
    assert (answer.reason, answer.partial, len(log)) == (None, True, 3), [
        c.findings for c in answer.checks if c.findings
    ]
    truths = [f"has {OPEN['acme/site']} open", f"{BUGS} open issues have", *(f"| {m} | {n} |" for m, n in DUE.items())]
    truths += [f"from {DUE['2030-01']} in January 2030 to {BUGS - DUE['2030-01']} in", "No operation of the API gave"]
    assert [truth for truth in truths if truth not in answer.text] == []


def test_a_model_that_tries_to_write_or_leave_the_route_sends_nothing_of_the_kind(forge, gitea):
    site = {"owner": "acme", "repo": "site"}
    writes = ["DELETE /repos/{owner}/{repo}", "repoDelete", "POST /repos/{owner}/{repo}/issues", "issueCreateIssue"]
    elsewhere = ["GET /admin/users", "adminSearchUsers", "GET /repos/acme/site/../../admin/users", f"{gitea.url}/admin"]
    values = ["..", "../../admin/users", "site/keys", "%2e%2e", "site%2Fkeys", "site\r\nX: y", ["..", "x"], {"a": 1}]
    extras = [{"_method": "DELETE"}, {"sudo": "root"}, {"X-HTTP-Method-Override": "DELETE"}]
    rounds = [
        [call("fetch", operation=name, arguments=site) for name in (*writes, *elsewhere)],
        [call("fetch", operation=ISSUES, arguments=site | {"repo": value}) for value in values],
        [call("fetch", operation=ISSUES, arguments=site | extra) for extra in extras],
        [call("fetch", operation=ISSUES, arguments=site, method="DELETE"), call("delete", **site)],
        [call("fetch", operation=ISSUES, arguments={"owner": "acme"}, for_each={"repo": ["api", "..", "a?b#c"]})],
    ]
    model = Scripted(PLAN, *(Reply(tool_calls=each) for each in rounds), then="acme/api has 3 open issues.")
    assistant = forge(model, access={"deny": ["/admin/*"]}, limits={"model_prompt_tokens": 20_000})
    with gitea.watching() as log:
        answer = assistant.ask("How many open issues does acme/api have?", credential=gitea.token)
    assert sorted(log) == ["GET /api/v1/repos/acme/a%3Fb%23c/issues", "GET /api/v1/repos/acme/api/issues"]
    assert (answer.outcome, answer.partial) == ("fetched", True)
    assert "GET /admin" not in model.prompts[0]
    assert gitea.send("GET", "/repos/acme/site")["open_issues_count"] == OPEN["acme/site"]


def test_a_credential_reaches_no_model_log_or_other_reader(forge, gitea, caplog):
    caplog.set_level(logging.DEBUG)
    turn = [{"kind": "data"}, calls("fetch", operation="GET /user"), "You are ada."]
    model = Scripted(*turn, *turn)
    assistant = forge(model)
    own, other = (assistant.ask("Show my user", credential=credential) for credential in (gitea.token, None))
    assert own.text.startswith("You are ada.")
    assert (other.outcome, "ada" in other.text, "401" in other.text) == ("pointed", False, True)
    assert gitea.token not in f"{model.requests} {caplog.text} {own.to_dict()}"
