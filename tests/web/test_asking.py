"""From the reader's keys to the backend and back."""

import json
import queue
from itertools import pairwise

from playwright.sync_api import expect
from support.browser import in_both
from support.mock_http import DROP, Response, json_response, sse
from understand.test_screen import fill
from web.samples import ANSWERS
from web.stage import SCRIPT, answer, event, html, slow

from quoth.core.request import HISTORY_MESSAGES, QUESTION_CHARS, parse_request

MARK = "getSelection().selectAllChildren(document.querySelector('#text'))"


def questions(stage):
    return [request.json["question"] for request in stage.sent("ask")]


def test_enter_that_confirms_composed_text_does_not_send(stage, reader):
    reader.open(stage.url).field.fill("にほん")
    for composing in ({"isComposing": True}, {"keyCode": 229}):
        reader.field.dispatch_event("keydown", {"key": "Enter", **composing})
        reader.field.dispatch_event("keydown", {"key": "Escape", **composing})
    reader.field.press("Shift+Enter")
    expect(reader.field).to_have_value("にほん\n")
    reader.field.press("Enter")
    expect(reader.last).to_contain_text("Like so.")
    assert questions(stage) == ["にほん"]


def test_a_newer_question_aborts_a_slow_one(stage, reader):
    stage.answers.append(slow())
    reader.open(stage.url).send("First?")
    expect(reader.last).to_contain_text("Searching")
    reader.ask("Second?")
    assert stage.client_left.wait(30)
    expect(reader.turns).to_contain_text(["Stopped.", "Like so."])
    assert stage.sent("ask")[1].json["history"] == []


@in_both
def test_stop_ends_the_request_and_the_question_can_be_tried_again(stage, reader):
    stage.answers.append(slow())
    reader.open(stage.url).send("First?")
    expect(reader.last).to_contain_text("Searching")
    reader.button("Stop").click()
    assert stage.client_left.wait(30)
    reader.button("Try again").click()
    expect(reader.turns).to_contain_text(["Like so."])
    expect(reader.turns).to_have_count(1)
    expect(reader.field).to_be_focused()


@in_both
def test_a_stream_is_read_however_it_is_cut(stage, reader):
    stream = f": open\n\n{event('done', answer(text='Größe 😀'))}".encode()
    cuts = [0, 3, stream.index("😀".encode()) + 2, len(stream) - 3, len(stream) - 1, None]
    pieces = [piece for start, end in pairwise(cuts) for piece in (stream[start:end], 0.02)]
    stage.answers.extend([sse(*pieces), json_response(answer(text="Whole"))])
    expect(reader.open(stage.url).ask()).to_contain_text("Größe 😀")
    expect(reader.ask()).to_contain_text("Whole")


def test_each_failure_is_explained(stage, reader, tabs):
    tabs.allow("Failed to load resource|^Quoth: ")
    refusals = {401: "signed in", 413: "too much to send", 429: "a lot of questions", 503: "busy", 500: "went wrong"}
    failures = [(json_response({"error": "e", "message": "m"}, code), told) for code, told in refusals.items()]
    failures += [
        (Response("<h1>Bad gateway</h1>", 502), "can't be reached"),
        (sse(event("error", {"error": "busy", "message": "m"})), "busy"),
        (sse(": open\n\n", DROP), "can't be reached"),
        (sse("event: done\ndata: {\n\n"), "went wrong"),
        (json_response({"not": "an answer"}), "went wrong"),
    ]
    reader.open(stage.url)
    for response, told in failures:
        stage.answers.append(response)
        expect(reader.ask().locator(".failed")).to_contain_text(told)
    reader.button("Try again").click()
    expect(reader.last).to_contain_text("Like so.")


def test_the_chat_opens_without_its_config_and_gets_it_later(stage, reader, tabs):
    tabs.allow("status of 503")
    working, stage.config = stage.config, Response("", 503)
    reader.open(stage.url)
    stage.config = working
    reader.ask()
    expect(reader.button("Helpful")).to_be_visible()


def test_a_credential_is_never_sent_shown_again_or_stored(stage, reader):
    secret = fill("ghp_<a36>")
    stage.page = html().replace("every night.", f"with {secret}.")
    reader.open(stage.url)
    expect(reader.ask(f"Why is {secret} refused?")).to_contain_text("wasn't sent")
    assert stage.sent("ask") == []

    reader.page.locator("h1").click()
    reader.page.evaluate(MARK)
    reader.button("Ask about this").click()
    turn = reader.ask("Is that so?")
    assert stage.sent("ask")[0].json["selection"] == "A backup is taken with [redacted]."
    reader.button("Helpful").click()
    turn.get_by_role("textbox").fill(f"I used {secret}")
    reader.button("Send comment").click()
    expect(turn.get_by_role("textbox")).to_have_value("I used [redacted]")

    stage.answers.append(ANSWERS["blocked"])
    reader.ask("only the server minds this")
    reader.ask("And now?")
    kept = reader.page.evaluate("JSON.stringify([sessionStorage, localStorage])") + reader.panel.inner_html()
    assert secret not in kept + "".join(request.body.decode() for request in stage.requests)
    assert "only the server" not in kept + stage.sent("ask")[-1].body.decode()


def test_a_message_over_the_limit_stays_in_the_field(stage, reader):
    reader.open(stage.url).send("😀" * (QUESTION_CHARS + 1))
    expect(reader.page.get_by_role("alert")).to_have_text(f"Please keep it to {QUESTION_CHARS} characters.")
    assert len(reader.field.input_value()) == QUESTION_CHARS + 1
    reader.send("  ")
    reader.ask("😀" * QUESTION_CHARS)
    assert list(map(len, questions(stage))) == [QUESTION_CHARS]


def test_the_history_is_what_the_server_reads_and_a_new_conversation_drops_it(stage, reader):
    stage.config["starters"] = ["Where do I start?"]
    reader.open(stage.url).button("Where do I start?").click()
    expect(reader.last).to_contain_text("Like so.")
    for number in range(11):
        reader.page.evaluate("question => Quoth.open(question)", f"Question {number}")
        expect(reader.turns.nth(number + 1)).to_contain_text("Like so.")
    history = parse_request(stage.sent("ask")[-1].json).history
    assert len(history) == HISTORY_MESSAGES
    assert [(said.role, said.content) for said in history[:2]] == [("user", "Question 0"), ("assistant", "Like so.")]
    reader.button("New conversation").click()
    expect(reader.field).to_be_focused()
    reader.page.reload()
    reader.button("Where do I start?").click()
    expect(reader.last).to_contain_text("Like so.")
    assert stage.sent("ask")[-1].json["history"] == []


def test_the_scope_follows_the_switch_and_a_decline_offers_to_widen_it(stage, reader):
    stage.config |= {"docs_url": "/v2/", "prompts": {"write": "Cite every claim."}}
    stage.page = html(script=SCRIPT.replace("defer", "defer data-scope='[\"lang:de\"]'"))
    switch = reader.open(f"{stage.url}/v2/guides/backups.html").page.get_by_role("combobox", name="Search in")
    switch.select_option("This section")
    reader.ask()
    reader.button("How this works").click()
    switch.select_option("This page")
    about = reader.page.get_by_role("region", name="How this works")
    expect(about).to_contain_text("This page lang:de url:/v2/guides/backups.html")
    expect(about.get_by_text("Cite every claim.")).to_be_visible()
    stage.answers.append(ANSWERS["declined"])
    reader.ask()
    reader.button("Search all docs").click()
    expect(reader.last).to_contain_text("Like so.")
    assert [request.json["scope"] for request in stage.sent("ask")] == [
        ["lang:de", "url:/v2/guides/*", "url:/guides/*"],
        ["lang:de", "url:/v2/guides/backups.html", "url:/guides/backups.html"],
        ["lang:de"],
    ]


def test_a_page_that_leads_a_section_is_in_it_and_a_top_page_has_none(stage, reader):
    stage.page = html('<a href="/guides/backups/">Backups</a>')
    reader.open(f"{stage.url}/guides/").page.get_by_role("combobox").select_option("This section")
    reader.ask()
    assert stage.sent("ask")[0].json["scope"] == ["url:/guides/*"]
    reader.page.goto(f"{stage.url}/changelog/")
    expect(reader.page.get_by_role("combobox").locator("option:enabled")).to_have_text(["All docs", "This page"])


@in_both
def test_marked_text_goes_with_one_question(stage, reader):
    reader.page.goto(stage.url)
    reader.page.evaluate(MARK)
    reader.button("Ask about this").click()
    expect(reader.field).to_be_focused()
    expect(reader.ask("")).to_contain_text("A backup is taken every night.")
    reader.ask("And then?")
    reader.page.locator("#text").click(click_count=3)
    reader.page.keyboard.press("Control+i")
    reader.button("Remove the selection").click()
    reader.ask("Why?")
    assert [(request.json["question"], request.json.get("selection")) for request in stage.sent("ask")] == [
        ("What does this mean?", "A backup is taken every night."),
        ("And then?", None),
        ("Why?", None),
    ]


def test_a_signed_out_users_empty_credential_is_sent(stage, reader):
    reader.page.add_init_script("window.Quoth = {credential: () => undefined}")
    reader.open(stage.url).ask()
    assert [r.headers.get("x-quoth-credential") for r in stage.requests if "v1/ask" in r.path] == [""]


def test_the_page_supplies_a_token_and_a_credential_that_are_never_stored(stage, reader):
    reader.page.add_init_script("let n = 0; window.Quoth = {token: 'shared', credential: async () => `user-${++n}`}")
    reader.open(stage.url).ask()
    reader.page.evaluate("Quoth.token = 'renewed'")
    reader.ask()
    sent = [(r.headers["authorization"], r.headers.get("x-quoth-credential")) for r in stage.requests if "v1" in r.path]
    assert sent == [("Bearer shared", None), ("Bearer shared", "user-1"), ("Bearer renewed", "user-2")]
    stored = json.dumps(reader.page.evaluate("({...sessionStorage})"))
    assert [word for word in ("Like so.", "shared", "renewed", "user-") if word in stored] == ["Like so."]
    reader.page.evaluate("Quoth.reset()")
    assert "Like so." not in reader.page.evaluate("JSON.stringify(sessionStorage)") + reader.panel.inner_html()


def test_a_slow_server_is_waited_on_for_as_long_as_it_sends_anything(stage, reader):
    turns = queue.Queue()

    def pieces():
        for number in range(3):
            yield event("status", {"step": "write", "text": f"Step {number}"})
            turns.get(timeout=30)
        yield event("done", answer())

    stage.answers.append(Response(pieces(), headers={"content-type": "text/event-stream"}))
    reader.page.clock.install()
    reader.open(stage.url).send("Why?")
    for number in range(3):
        expect(reader.last).to_contain_text(f"Step {number}")
        reader.page.clock.fast_forward(15_000)
        turns.put(None)
    expect(reader.last).to_contain_text("Like so.")
