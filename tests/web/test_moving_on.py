"""What survives a second click, a blocked message and a change of page."""

from playwright.sync_api import expect
from support.browser import in_both
from understand.test_screen import fill
from web.samples import ANSWERS
from web.stage import answer, html, slow

ONWARD = html('<a href="/other/">Onward</a>')


@in_both
def test_a_double_click_neither_stops_the_answer_nor_picks_the_next_choice(stage, reader):
    stage.answers.extend([slow(), ANSWERS["asked"], ANSWERS["asked"]])
    reader.open(stage.url).field.fill("First?")
    reader.button("Send").dblclick()
    expect(reader.last).to_contain_text("Searching")
    expect(reader.button("Stop")).to_be_visible()

    reader.ask("Second?")
    reader.button("Harbour").dispatch_event("click", {"detail": 2})
    reader.button("Old Town").click()
    expect(reader.turns.nth(2)).to_contain_text("Which kitchen")
    assert [request.json["question"] for request in stage.sent("ask")] == ["First?", "Second?", "Old Town"]


def test_a_double_tap_that_is_not_counted_does_not_stop_it_either(stage, reader):
    stage.answers.append(slow())
    reader.open(stage.url).field.fill("First?")
    reader.button("Send").evaluate("button => { button.click(); button.click() }")
    expect(reader.last).to_contain_text("Searching")


@in_both
def test_the_next_page_takes_up_the_pending_question_and_the_draft(stage, reader, tabs):
    tabs.allow("^Quoth: ")
    stage.page = ONWARD
    stage.answers.extend([answer(text="Earlier.", state="signed"), slow()])
    reader.open(f"{stage.url}/first/").page.get_by_role("combobox").select_option("This page")
    reader.ask("First?")
    reader.send("Second?")
    expect(reader.last).to_contain_text("Searching")
    reader.field.fill("And a thi")
    reader.page.get_by_role("link", name="Onward").click()
    expect(reader.turns).to_contain_text(["Earlier.", "Like so."])
    expect(reader.field).to_have_value("And a thi")

    reader.ask("And a third?")
    reader.page.evaluate("setTimeout(() => history.back(), 200)")  # So that the call returns before the page goes.
    reader.page.wait_for_function("location.pathname === '/first/'")
    expect(reader.turns).to_contain_text(["Earlier.", "Like so.", "And a third?"])
    expect(reader.field).to_have_value("")
    _, cut_off, again, _ = (request.json for request in stage.sent("ask"))
    assert again == cut_off


def test_a_stopped_question_stays_stopped_and_a_draft_keeps_no_credential(stage, reader):
    stage.answers.append(slow())
    reader.open(stage.url).send("First?")
    reader.button("Stop").click()
    reader.field.fill(f"Is {fill('ghp_<a36>')} right?")
    assert "ghp_" not in reader.page.evaluate("JSON.stringify(sessionStorage)")
    reader.page.reload()
    expect(reader.field).to_have_value("Is [redacted] right?")
    expect(reader.turns).to_contain_text(["Stopped."])
    reader.page.evaluate("Quoth.reset()")
    expect(reader.field).to_have_value("")
    assert "right?" not in reader.page.evaluate("JSON.stringify(sessionStorage)")


def test_the_choices_still_stand_after_a_blocked_message(stage, reader):
    stage.answers.extend([ANSWERS["asked"], ANSWERS["blocked"]])
    reader.open(stage.url).ask()
    for message in (fill("ghp_<a36>"), "only the server minds this"):
        expect(reader.ask(message).get_by_role("button")).to_have_text(["Harbour", "Old Town"])
    reader.page.reload()
    reader.button("Old Town").click()
    expect(reader.last).to_contain_text("Like so.")
    assert stage.sent("ask")[-1].json["state"] == "signed"
