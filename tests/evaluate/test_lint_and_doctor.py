import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.cli import quoth
from support.mock_http import MockServer, json_response, openai_reply
from support.strict_providers import PROVIDERS, Provider, refusal

from quoth.config import load_settings
from quoth.evaluate.diagnostics.links import BuiltSite

ROTATE = {"question": "How do I rotate a key?", "expect": "answer", "pages": ["account/keys.md"]}


def findings(*arguments, check=None):
    run = quoth(*arguments, "--json")
    found = json.loads(run.out)["findings"]
    assert run.status == any(each["level"] == "fault" for each in found)
    return "\n".join(f"{each['level']}: {each['message']}" for each in found if check in (None, each["check"]))


def test_good_cases_and_settings_lint_clean(project, write, cases):
    project('[[pins]]\nquestion = "Cost?"\nsection = "account/plans.md#compare-the-plans"\n[synonyms]\ntoken = "key"')
    assert quoth("lint").status == 0
    write([*cases, ROTATE | {"evidence": ["old key keeps"], "sections": ["account/keys#rotate-an-api-key"]}])
    assert quoth("lint").out == f"Checked {len(cases) + 1} cases and the settings. Faults: 0. Warnings: 0.\n"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"pages": ["Account/key.md"]},
            "fault: Line 2: the index has no page Account/key.md. Did you mean account/keys",
        ),
        ({"sections": ["account/keys#gone"]}, "fault: Line 2: the index has no section"),
        ({"scope": ["gone"]}, "fault: Line 2: no page is in the scope"),
        ({"id": "a"}, "fault: Line 2 (a) has the id of line 1"),
        ({"question": "how do i rotate a KEY", "expect": "decline"}, "question of line 1, but expects decline"),
        ({"question": "x" * 5000}, "fault: Line 2 would be blocked"),
        ({"expect": "maybe"}, "fault: Line 2: expect"),
        ({"evidence": ["never said"]}, "warning: Line 2: none of its pages says"),
        ({"pages": [], "pagess": ["index.md"]}, "warning: Line 2: the key pagess is ignored. Did you mean pages?"),
        ({"pages": [], "page": "index.md"}, "so a quote for it can't be judged. Its page is where the reader is."),
    ],
)
def test_lint_names_the_line_and_the_fault(project, write, change, said):
    assert said in findings("lint", write([ROTATE | {"id": "a"}, ROTATE | {"question": "Other?"} | change]))


def test_lint_finds_dead_pins_and_idle_synonyms(project):
    pin = '[[pins]]\nquestion = "Cost?"\nsection = "{}"\n'
    project(pin.format("account/plans.md#compare-plans") + pin.format("x.md") + '[synonyms]\nkey = "token"')
    found = findings("lint")
    assert "Did you mean account/plans.md#compare-the-plans?" in found and "has no x.md" in found
    assert "pinned twice" in found and 'warning: "key" becomes "token"' in found
    assert "fault: Faults in the cases or settings: 3" in findings("doctor", check="lint")


def test_doctor_passes_a_sound_project_and_names_the_next_step(project):
    assert "fault" not in findings("doctor") and "Run `quoth calibrate`" in findings("doctor")
    quoth("calibrate")
    assert quoth("doctor").out.endswith("Faults: 0. Warnings: 0.\n")


def test_doctor_tells_a_fault_once_and_goes_on(project):
    next(Path(".quoth/index").glob("sections-*")).write_text("changed")
    found = findings("doctor")
    assert found.count("fault:") == 1 and "damaged" in found and "No chat model" in found
    project("colour = 1")
    found = findings("doctor")
    assert found.count("fault:") == 1 and "colour: no such setting" in found


def test_doctor_sees_an_index_that_has_fallen_behind(project):
    quoth("calibrate")
    shutil.rmtree("docs/guides")
    Path("docs/index.md").write_text("# New\n\nOther words.")
    Path("quoth.tuning.json").write_text('{"page_weight": 1.0}')
    found = findings("doctor")
    assert "built: index.md, guides/backups.md" in found and "quoth.tuning.json isn't in the index yet" in found
    quoth("index")
    assert "fault: The lexical thresholds are provisional: the docs have changed" in findings("doctor")


def obliging(body):
    if not body.get("tools"):
        return '{"kind": "docs"}'
    return "Nightly." if "every night" in json.dumps(body) else [("search", {"query": "backups"})]


def test_doctor_asks_each_model_once_so_that_a_fallback_hides_nothing(project, monkeypatch):
    monkeypatch.setenv("QUOTH_WRITING_FAITHFULNESS", "false")
    with MockServer(json_response({"error": {"message": "busy"}}, 503), then=Provider(obliging)) as server:
        project(f'model = "openai:one"\nmodel_fallback = "openai:two"\nmodel_url = "{server.url}/v1"')
        first, second = findings("doctor", check="provider").splitlines()
    assert first.startswith("fault: openai:one") and second.startswith("ok: openai:two answered")
    assert [request.json["model"] for request in server.requests] == ["one", "two", "two", "two"]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_doctor_passes_each_provider_that_a_turn_can_use(project, provider):
    with MockServer(then=provider(obliging)) as server:
        project(f'model = "{provider.model}"\nmodel_url = "{server.url}"')
        assert findings("doctor", check="provider").endswith("takes tools, a tool's result and a JSON schema.")


@pytest.mark.parametrize(
    ("sign", "response", "said"),
    [
        (b'"tools"', refusal("No."), "fault: openai:m, on a request with tools: .*No"),
        (b'"tool_call_id"', refusal("No."), "fault: openai:m, on a request with a tool's result: .*No"),
        (b'"json_schema"', refusal("No."), "fault: openai:m, on a request with a JSON schema: .*No"),
        (b'"tools"', openai_reply(finish="length"), "fault: .*Raise model_reply_tokens"),
        (b'"tools"', openai_reply("OK"), "warning: .*called no tool"),
    ],
)
def test_doctor_names_the_kind_of_request_that_fails(project, sign, response, said):
    with MockServer(then=lambda sent: response if sign in sent.body else Provider(obliging)(sent)) as server:
        project(f'model = "openai:m"\nmodel_url = "{server.url}"')
        assert re.match(said, findings("doctor", check="provider"))


def test_doctor_checks_every_link_in_a_real_mkdocs_site(project):
    Path("mkdocs.yml").write_text("site_name: Larder\nsite_url: https://example.com/help/\n")
    with Path("docs/index.md").open("a") as page:
        page.write("\nSee [this](guides/counts.md#gone), [that](https://example.org/help/x) and [more](/blog/).\n")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], check=True)
    quoth("index")
    landed, inner = findings("doctor", "--site", "site", check="links").splitlines()
    assert landed.startswith("ok: All") and landed.endswith("example.com/help/.")
    assert inner.startswith("warning: index.md links to https://example.com/help/guides/counts/#gone")
    keys = Path("site/account/keys/index.html")
    keys.write_text(keys.read_text().replace('id="rotate-an-api-key"', ""))
    shutil.rmtree("site/guides/backups")
    found = findings("doctor", "--site", "site", check="links")
    assert "#rotate-an-api-key (account/keys.md): account/keys/index.html has no such anchor" in found
    assert "(guides/backups.md): no such page" in found and "fault: 4 of" in found


def test_doctor_fails_a_folder_that_is_not_the_site(project):
    assert "isn't a folder" in findings("doctor", "--site", "gone")
    Path("empty").mkdir()
    assert re.search(r"fault: And \d+ more.\nfault: (\d+) of \1 links", findings("doctor", "--site", "empty"))


def test_an_address_is_found_however_hosts_serve_it():
    Path("site").mkdir()
    Path("site/a b.html").write_text('<h2 id="é">x</h2><a name="old"></a>', encoding="utf-8")
    Path("outside.html").touch()
    site = BuiltSite(Path("site"), ["/v2/a%20b"])
    assert not any(map(site.fault, ["/v2/a%20b#%C3%A9", "/v2/a%20b.html#old"]))
    assert all(map(site.fault, ["/v2/A%20b", "/v2/a%20b#É", "/v2/../outside.html"]))
    assert not site.holds("/v1/a%20b") and not site.holds("mailto:a@example.com")


def test_relative_addresses_start_at_the_root_of_the_site():
    Path("site/keys").mkdir(parents=True)
    Path("site/keys/index.html").touch()
    site = BuiltSite(Path("site"), ["./keys/"])
    assert (site.root, site.holds("/keys/"), site.fault("./keys/")) == ("/", True, "")


def test_init_leads_to_a_calibrated_index(docs, monkeypatch):
    monkeypatch.setenv("QUOTH_VECTORS", "false")
    shutil.copytree(docs, "docs")
    assert [quoth(command).status for command in ("init", "index", "lint", "eval", "calibrate", "doctor")] == [0] * 6
    assert quoth("lint").out == "Checked 8 cases and the settings. Faults: 0. Warnings: 0.\n"
    assert "8 of 8 cases say nothing" in quoth("calibrate").out


def test_every_setting_that_init_suggests_is_real(docs):
    shutil.copytree(docs, folder := 'my "é" $docs')
    quoth("init", folder)
    Path("quoth.toml").write_text(re.sub(r"(?m)^# ", "", Path("quoth.toml").read_text("utf-8")), "utf-8")
    settings = load_settings()
    assert settings.sources[0].path == Path(folder) and settings.pins and settings.synonyms and settings.model


def test_init_keeps_what_exists_and_copes_without_docs():
    assert quoth("init", "gone").status == 1 and not Path("quoth.toml").exists()
    assert "No docs were found" in quoth("init").err
    Path("quoth.cases.jsonl").write_text("mine")
    run = quoth("init")
    assert run.status == 0 and run.err.count("Kept") == 2 and Path("quoth.cases.jsonl").read_text() == "mine"


def test_doctor_compares_an_apis_pages_with_its_description(project):
    def describe(summary):
        paths = {"/pets": {"get": {"summary": summary, "responses": {"200": {"description": "Pets"}}}}}
        Path("pets.json").write_text(json.dumps({"openapi": "3.0.0", "info": {"title": "Pets"}, "paths": paths}))

    describe("List the pets")
    Path("docs/empty.md").write_text("")
    assert quoth("index", "--api", "pets.json").status == 0
    unlisted = findings("doctor", check="docs")
    assert "not compared: api/pets" in unlisted and "up to date" in unlisted
    project('[[apis]]\npath = "pets.json"')
    assert findings("doctor", check="docs") == "ok: The index is up to date."
    describe("List every pet")
    assert "Changed since the index was built: api/pets/get-pets." in findings("doctor", check="docs")
