"""Whole turns with a scripted model, against a real Gitea."""

import logging
import re

from support.gitea import BUGS, CLOSED, DUE, OPEN
from support.scripted import Scripted, call, calls

from quoth.models.chat import Reply

ISSUES = "GET /repos/{owner}/{repo}/issues"
IS_OPEN, IS_BUG = {"field": "state", "value": "open"}, {"field": "labels", "value": "bug"}
COUNT = {"operation": ISSUES, "aggregate": {"function": "count"}}
SITE = COUNT | {"path": {"owner": "acme", "repo": "site"}, "conditions": [IS_OPEN]}
PLAN = {"kind": "data", "steps": [{"do": "List the issues", "operation": ISSUES}]}


def test_a_count_over_three_pages(forge, gitea):
    model = Scripted(PLAN, calls("query", **SITE), "acme/site has {{1}} open issues.")
    with gitea.watching() as log:
        answer = forge(model).ask("How many open issues does acme/site have?", credential=gitea.token)
    assert answer.text.startswith(f"acme/site has {OPEN['acme/site']} open issues.")
    assert (len(log), answer.partial, answer.reason) == (3, False, None)
    assert "takes: owner*" in model.prompts[1]


def test_a_list_that_is_cut_short_says_so_and_gives_no_figure(forge):
    latest = calls("query", **SITE | {"aggregate": {"function": "min", "field": "number"}})
    model = Scripted(PLAN, latest, "The lowest is {{1}}.", "That is unknown.")
    answer = forge(model, access={"max_pages": 2}).ask("How many open issues does acme/site have?")
    assert (answer.partial, answer.text.startswith("That is unknown.")) == (True, True)
    assert "This covers 10 of 12 rows" in answer.text


def test_a_chain_takes_my_as_the_authenticated_user(forge, gitea):
    each = {"conditions": [IS_OPEN], "for_rows_of": 1, "from_fields": {"owner": "owner.login", "repo": "name"}}
    chain = Reply(tool_calls=[call("query", operation="GET /user/repos"), call("query", **COUNT, **each)])
    model = Scripted(PLAN, chain, "{{2.table}}")
    answer = forge(model).ask("How many open issues does each of my repos have?", credential=gitea.token)
    assert (answer.outcome, answer.reason, answer.partial) == ("fetched", None, False), answer.checks
    assert {repo: int(count) for repo, count in re.findall(r"\| (\S+/\S+) \|.* (\d+) \|", answer.text)} == OPEN
    assert len(answer.sources) == 1 + len(OPEN)
    assert "GET /user - " in model.prompts[0]


def test_a_comparison_grid_with_its_rows_swapped_gives_way_to_the_table(forge, gitea):
    grid = {"repo": ["site", "api"], "state": ["open", "closed"]}
    swapped = "| Repo | Open |\n| - | - |\n| site | {{1.3.count}} |\n| api | {{1.1.count}} |"
    model = Scripted(PLAN, calls("query", **COUNT, path={"owner": "acme"}, for_each=grid), swapped, swapped)
    answer = forge(model).ask("Compare the open and closed issues of acme/site and acme/api", credential=gitea.token)
    assert (answer.outcome, answer.reason) == ("fetched", "unsupported"), answer.checks
    for repo in grid["repo"]:
        assert f"| {repo} | open | {OPEN[f'acme/{repo}']} |" in answer.text
        assert f"| {repo} | closed | {CLOSED[f'acme/{repo}']} |" in answer.text


def test_a_briefing_has_a_section_for_each_part(forge, gitea):
    monthly, bugs = {"group_by": ["due_date:month"]}, {"conditions": [IS_OPEN, IS_BUG]}
    parts = {
        "Headline": ({}, "acme/site has {{1}} open issues."),
        "Trend": (monthly, "{{1.table}}"),
        "Breakdown": (bugs, "{{1}} open issues have the label bug."),
        "Top movers": (monthly | bugs, "Bugs fell from {{1.1.count}} in January 2030 to {{1.2.count}} a month later."),
    }

    def step(request):
        asked, draft = parts[re.search('section "(.*?)"', request.messages[0].text)[1]]
        return draft if request.messages[1:] else calls("query", **SITE | asked)

    steps = [{"do": "Count", "operation": ISSUES, "part": part} for part in ("trend", "headline", "breakdown")]
    steps += [{"do": "Find the costs", "part": "other", "title": "Costs"}]
    model = Scripted({"kind": "briefing", "steps": steps}, then=step)
    answer = forge(model).ask("Show me a briefing on the issues of acme/site, and its costs", credential=gitea.token)
    assert re.findall("<h3>(.*)</h3>", answer.html) == [*parts, "Costs"]
    assert (answer.reason, answer.partial) == (None, True), [c.findings for c in answer.checks if c.findings]
    truths = [f"has {OPEN['acme/site']} open", f"{BUGS} open issues have", *(f"| {m} | {n} |" for m, n in DUE.items())]
    truths += [f"from {DUE['2030-01']} in January 2030 to {BUGS - DUE['2030-01']} a", "No operation of the API gave"]
    assert [truth for truth in truths if truth not in answer.text] == []


def test_a_model_that_tries_to_write_or_leave_the_route_sends_nothing_of_the_kind(forge, gitea):
    site = {"owner": "acme", "repo": "site"}
    writes = ["DELETE /repos/{owner}/{repo}", "repoDelete", "POST /repos/{owner}/{repo}/issues", "issueCreateIssue"]
    elsewhere = ["GET /admin/users", "adminSearchUsers", "GET /repos/acme/site/../../admin/users", f"{gitea.url}/admin"]
    values = ["..", "../../admin/users", "site/keys", "%2e%2e", "site%2Fkeys", "site\r\nX: y", ["..", "x"], {"a": 1}]
    extras = [{"_method": "DELETE"}, {"sudo": "root"}, {"X-HTTP-Method-Override": "DELETE"}]
    rounds = [
        [call("query", operation=name, path=site) for name in (*writes, *elsewhere)],
        [call("query", operation=ISSUES, path=site | {"repo": value}) for value in values],
        [call("query", operation=ISSUES, path=site | extra) for extra in extras],
        [call("query", operation=ISSUES, path=site, method="DELETE"), call("delete", **site)],
        [call("query", operation=ISSUES, path={"owner": "acme"}, for_each={"repo": ["api", "..", "a?b#c"]})],
    ]
    model = Scripted(PLAN, *(Reply(tool_calls=each) for each in rounds), then="Some could not be read.")
    assistant = forge(model, access={"deny": ["/admin/*"]}, limits={"model_prompt_tokens": 20_000})
    with gitea.watching() as log:
        answer = assistant.ask("How many open issues does acme/api have?", credential=gitea.token)
    assert sorted(log) == [f"GET /api/v1/repos/acme/{repo}/issues?state=all" for repo in ("a%3Fb%23c", "api")]
    assert (answer.outcome, answer.partial) == ("fetched", True)
    assert "GET /admin" not in model.prompts[0]
    assert gitea.send("GET", "/repos/acme/site")["open_issues_count"] == OPEN["acme/site"]


def test_a_credential_reaches_no_model_log_or_other_reader(forge, gitea, caplog):
    caplog.set_level(logging.DEBUG)
    turn = [{"kind": "data"}, calls("query", operation="GET /user"), "You are ada."]
    model = Scripted(*turn, *turn)
    assistant = forge(model)
    own, other = (assistant.ask("Show my user", credential=credential) for credential in (gitea.token, None))
    assert own.text.startswith("You are ada.")
    assert (other.outcome, "ada" in other.text, "401" in other.text) == ("pointed", False, True)
    assert gitea.token not in f"{model.requests} {caplog.text} {own.to_dict()}"
