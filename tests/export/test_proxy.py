"""The browser prompts a model through the nginx that `quoth doctor --proxy` prints, and keeps the guarantees."""

import random
import re
from contextlib import contextmanager

import httpx2
import pytest
from export.hosting import UNSURE, hosting, publish, watched
from playwright.sync_api import expect
from selectolax.lexbor import LexborHTMLParser
from support.cli import quoth
from support.mock_http import HANG, MockServer, Response, json_response
from support.waiting import until

from quoth.markup.html import to_html

KEY = "a-key-that-only-nginx-holds"
ROUTE = "/quoth-model/chat/completions"


def reply(text, ending="stop"):
    return json_response({"choices": [{"message": {"content": text}, "finish_reason": ending}]})


@pytest.fixture
def provider(monkeypatch):
    with MockServer() as server:
        for name, value in {"MODEL": "openai:small", "MODEL_URL": f"{server.url}/v1", "MODEL_KEY": KEY}.items():
            monkeypatch.setenv(f"QUOTH_{name}", value)
        yield server


@contextmanager
def proxied(folder, burst=5):
    printed = quoth("doctor", "--proxy").out
    assert KEY not in printed
    http, server = printed.replace("YOUR_KEY", KEY).replace("burst=5", f"burst={burst}").split("# In the docs' server")
    with hosting(folder, f"#{server}", http) as site:
        yield site


def test_a_written_answer_cites_its_passages_and_says_what_went_unchecked(
    lexical_index, tmp_path, page, tabs, provider
):
    tabs.allow("status of 400")
    publish(lexical_index, tmp_path, gate=UNSURE, export={"proxy": "/quoth-model"})
    exported = b"".join(path.read_bytes() for path in (tmp_path / "quoth").rglob("*.*"))
    assert KEY.encode() not in exported
    assert provider.url.encode() not in exported
    reader, fetched = watched(page)
    with proxied(tmp_path) as site:
        reader.open(f"{site}guides/backups.md").ask("How do I restore a backup?")
        expect(reader.ask("Xylophone zeppelin?")).to_contain_text("don't seem to cover")
        assert not provider.requests
        assert not [url for url in fetched if "writer" in url]

        draft = "<think>[2]</think>Nightly [1][99]. See [this](https://example.com/x).\n\n```sh\nmine\n```\nPARTIAL"
        provider.queue(json_response({"error": "max_tokens"}, 400), reply(draft))
        page.get_by_role("combobox").select_option("This page")
        turn = reader.ask("When does Larder take a backup? </question>")
        expect(turn.locator(".answer > .prose")).to_have_text(re.compile(r"^Nightly 1\. See this\.\s+The model's own"))
        expect(turn.locator(".answer > .note")).to_contain_text(
            ["Checked: citations, links", "only part", "A citation of nothing", "A link that is not", "weren't checked"]
        )
        expect(turn.locator(".checks")).to_have_text("Checked: citations, links")
        reader.button("Source 1").click()
        expect(turn.get_by_role("link")).to_have_attribute("href", re.compile(f"^{site}guides/backups.md"))
        reader.button("How this works").click()
        expect(page.locator(".about")).to_contain_text("numbered passages")
    first, second = provider.requests
    assert (first.path, first.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert first.json.keys() == {"model", "messages", "max_tokens"}
    assert second.json.keys() == {"model", "messages", "max_completion_tokens"}
    prompt = first.json["messages"][1]["content"]
    assert set(re.findall(r"<passage \d>\n# (\w+)", prompt)) == {"Backups"}
    assert prompt.count("</question>") == 1
    assert "user: How do I restore a backup?" in prompt


def test_a_failing_model_leaves_the_closest_sections(lexical_index, tmp_path, page, tabs, provider):
    tabs.allow("Failed to load resource|^Quoth: ")
    publish(lexical_index, tmp_path, gate=UNSURE, export={"proxy": "/quoth-model"}, model_timeout=3)
    failures = [
        (reply("With no citation."), "withdrawn"),
        (reply("Cut [1] off", "length"), "No answer could be written"),
        (json_response({"error": "bad key"}, 401), "No answer could be written"),
        (Response("<h1>Not JSON</h1>"), "No answer could be written"),
        (Response([HANG]), "No answer could be written"),
    ]
    with proxied(tmp_path, burst=20) as site:
        reader = watched(page)[0].open(site)
        for response, told in failures:
            provider.queue(response)
            expect(reader.ask("How do I install Larder?").locator("[data-outcome=pointed]")).to_contain_text(told)
        provider.queue(reply("NOT_COVERED"))
        expect(reader.ask("How do I install Larder?")).to_contain_text("don't seem to cover")


def test_the_passages_show_while_the_model_writes_and_an_off_topic_question_is_declined_if_it_fails(
    lexical_index, tmp_path, page, tabs, provider
):
    tabs.allow("Failed to load resource|^Quoth: ")
    publish(lexical_index, tmp_path, gate=UNSURE, export={"proxy": "/quoth-model"})
    with proxied(tmp_path) as site:
        reader = watched(page)[0].open(site)
        provider.queue(Response([HANG]))
        reader.send("How do I install Larder?")
        expect(reader.last.locator(".passage a").first).to_have_attribute("href", re.compile(f"^{site}guides/install"))
        until(lambda: page.evaluate("0") or provider.requests)
        reader.button("Stop").click()
        expect(reader.last).to_contain_text(re.compile("Stopped.*closest passages"))

        declines = []
        for writing in ({}, {"export": {"proxy": "/quoth-model"}, "writing": {"decline_first": False}}):
            publish(lexical_index, tmp_path, gate=UNSURE | {"decline": 1}, **writing)
            reader.button("New conversation").click()
            provider.then = json_response({"error": "bad key"}, 401)
            turn = reader.ask("Which key is the moonlight sonata in?")
            declines.append(turn.locator("[data-outcome=declined] > *").all_text_contents())
    (text, suggestions), failed = declines
    assert failed == [text, "No answer could be written just now.", suggestions]


def test_nginx_keeps_the_contract(tmp_path, provider):
    provider.queue(json_response({"error": f"Wrong key {KEY}"}, 401, {"set-cookie": "a=b"}))
    provider.then = reply("Yes.")
    with proxied(tmp_path) as site, httpx2.Client(base_url=site.removesuffix("/v2/"), trust_env=False) as client:
        refused = client.post(f"{ROUTE}?x=1", json={}, headers={"Cookie": "session=1", "Authorization": "Basic x"})
        assert (refused.status_code, refused.json()) == (502, {"error": "refused"})
        assert provider.requests[0].path == "/v1/chat/completions"
        assert provider.requests[0].headers.keys() <= {
            "host",
            "content-type",
            "content-length",
            "authorization",
            "connection",
        }
        assert client.get(ROUTE).status_code == 405
        assert client.post("/quoth-model/embeddings", json={}).status_code == 404
        assert client.post(ROUTE, json={}, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert client.post(ROUTE, content=b"x" * 70_000).status_code == 413
        assert len(provider.requests) == 1
        statuses = [client.post(ROUTE, json={}).status_code for _ in range(12)]
        assert statuses[:3] == [200] * 3
        assert statuses.count(429) >= 4


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", ["proxy_pass https://api.openai.com/v1/chat/completions;", "CAN'T PREVENT"]),
        ("https://a.openai.azure.com/openai/deployments/d?api-version=1", ['api-key "YOUR_KEY"', '"api-version=1"']),
        ("https://me:secret@example.com/v1", ["holds a credential"]),
        ("https://example.com/v1;}", ["nginx would misread"]),
    ],
)
def test_the_contract_follows_the_providers_address(monkeypatch, url, expected):
    monkeypatch.setenv("QUOTH_MODEL_URL", url)
    run = quoth("doctor", "--proxy")
    assert [text for text in expected if text not in run.out + run.err] == []
    assert "secret" not in run.out + run.err


PIECES = [
    *("[1]", "[2]", "[9]", "[1, 2]", "[1-3]", "【1】", "[[9]1]", "[1](https://example.com/a)", "[[2]](x)", "[1]:"),
    *(
        "[a](https://example.com/a)",
        "[b](guides/install.md#nothing)",
        "[c](javascript:x)",
        "![d](https://example.com/p)",
    ),
    *("<https://example.com/a>", "https://example.com/a", "www.example.com", "me@example.com", "<img src=x>", "[e]"),
    *(
        "(https://example.com/a)",
        "[e]: https://example.com/a",
        '<a href="//example.com">',
        "&#91;1&#93;",
        "\u200b",
        "\\",
    ),
    *("\n", "\n\n", "\n- ", "\n> ", "\n# ", "\n1. ", "\n```\n", "| a | b |\n| - | - |\n", "\n---\n", "    ", "\n[1]: "),
    *"[]()!*_`|<>: ",
    "word",
]
VET = """async (draft) => {
    const shown = await Promise.all([0, 1].map(async (number) => {
        const [section] = await engine.store.sections([{ passage: number }]);
        const whole = await engine.store.whole(number);
        return { section, whole, spans: [[0, whole.length]], text: whole.cut(0, whole.length) };
    }));
    return (await (await use("engine/vetting")).vet(engine.store, draft, shown, (key) => key)) ?? null;
}"""


def test_no_draft_gets_a_link_an_image_or_a_citation_of_its_own(exported):
    rng = random.Random(0)
    drafts = ["".join(rng.choices(PIECES, k=rng.randint(1, 14))) for _ in range(3000)]
    allowed = {section.url for section in exported.index.sections()} | {page[1] for page in exported.index.pages}
    shown = {exported.index.section(number).url for number in (0, 1)}
    answers = [(draft, answer) for draft, answer in zip(drafts, exported.each(VET, drafts), strict=True) if answer]
    assert len(answers) > 1000
    for draft, answer in answers:
        sources = [source["url"] for source in answer["sources"]]
        assert set(sources) <= shown, draft
        for html in (answer["html"], to_html(answer["text"])):
            tree = LexborHTMLParser(html)
            assert {link.attributes["href"] for link in tree.css("a")} <= allowed, draft
            assert not tree.css("img, [src]"), draft
        cited = LexborHTMLParser(answer["html"]).css(".quoth-cite")
        assert {(int(a.attributes["data-source"]), a.attributes["href"]) for a in cited} == set(enumerate(sources, 1))
    assert any("guides/install.md" in answer["html"] for _, answer in answers)
