"""What a label changes for readers, and what becomes of it when the docs change."""

import json
import shutil
from pathlib import Path

import pytest
from server.calls import ADMIN, OWNER, ROTATE, WRITING, HeldReply, admin, ask, http, label, log_of, whole
from support.cli import quoth
from support.scripted import Scripted
from support.waiting import until

from quoth import Assistant, build_index
from quoth.core.resources import load_json
from quoth.search.location import current_version
from quoth.search.questions import read_questions

LEAKED = "How do I swap a leaked token?"
QUESTIONS = Path("quoth.questions.jsonl")


class Site:
    """Docs that can be edited, and a server that follows their index."""

    def __init__(self, start):
        self.server = start(
            ".quoth/index", pins=[], database=".quoth/quoth.db", server={"admin_token": ADMIN, "watch": 0.05, "rate": 0}
        )
        self.url = self.server.url

    def ask(self, question, **fields):
        answer = ask(self.url, question, **fields).json()
        log_of(self.server)
        return answer

    def quoted(self, question, **fields):
        answer = self.ask(question, **fields)
        return [source["heading"] for source in answer["sources"]] if answer["outcome"] == "quoted" else []

    def mend(self, question, *titles):
        turn = self.ask(question)["id"]
        assert label(self.url, turn, "answer", *titles).is_success
        return turn

    def edit(self, name, old, new):
        path = Path("docs", name)
        path.write_text(path.read_text().replace(old, new))
        self.rebuild()

    def rebuild(self):
        build_index(vectors=False)
        self.follow()

    def follow(self):
        until(lambda: self.server.service.assistant.index.version == current_version(".quoth/index"))

    def gaps(self):
        return {gap["question"]: gap["state"] for gap in whole(self.url, "gaps")["gaps"]}


@pytest.fixture
def site(start, docs, lexical_index):
    shutil.copytree(docs, "docs")
    shutil.copytree(lexical_index, ".quoth/index")
    Path("quoth.toml").write_text('vectors = false\n[[sources]]\npath = "docs"\n')
    return Site(start)


def test_rewordings_are_quoted_and_a_like_question_only_gets_the_section_first(start, index):
    server = start(index, pins=[], server={"admin_token": ADMIN, "rate": 0})
    same = [LEAKED.upper(), "How can I swap a leaked token, please?", "how to swap leaked tokens"]
    others = ["How do I find a leaked token?", "Why swap a leaked token?", "How do I not swap a leaked token?"]
    others += ["How do I swap a leaked Stripe token?", "How do I swap a leaked password?", "How do I swap a token?"]

    def answers(questions):
        found = (ask(server.url, question).json() for question in questions)
        return [(answer["outcome"], answer["sources"][0]["heading"]) for answer in found]

    turn = ask(server.url, LEAKED).json()["id"]
    log_of(server)
    label(server.url, turn, "answer", "Restore a backup")
    assert answers(same) == [("quoted", "Restore a backup")] * 3
    assert answers(others) == [("pointed", "Restore a backup")] * 6


def test_a_mend_keeps_to_the_scope_the_conversation_and_the_owners_other_labels(site):
    vague, reworded = "How long does that last?", "How can I swap a leaked token?"
    site.mend(vague, "Rotate an API key")
    turn = site.mend(LEAKED, "Rotate an API key", "Restore a backup", "Revoke an API key")
    history = [{"role": "user", "content": "How do I restore a backup?"}]
    assert site.quoted(LEAKED) == site.quoted(LEAKED, history=history) == ["Rotate an API key", "Revoke an API key"]
    assert site.quoted(LEAKED, scope=["guides"]) == ["Restore a backup"]
    assert site.quoted(vague) and not site.quoted(vague, history=history)
    assert not site.quoted(LEAKED, escalate=True) and not site.quoted(LEAKED, selection="a backup")
    label(site.url, site.ask(reworded)["id"], "not-covered")
    assert site.quoted(LEAKED) and not site.quoted(reworded)
    label(site.url, turn, None)
    assert not site.quoted(LEAKED)


def test_a_whole_gap_is_mended_and_opens_again_if_a_reader_turns_the_quote_down(site):
    other = "swap leaked token quickly"
    for question in (LEAKED, LEAKED, other):
        site.ask(question)
    [gap] = whole(site.url, "gaps")["gaps"]
    label(site.url, [gap["turn"]["id"], *(each["id"] for each in gap["other_wordings"])], "answer", "Rotate an API key")
    assert site.quoted(other) == ["Rotate an API key"] and site.gaps() == {LEAKED: "mended"}
    site.ask(other, escalate=True)
    assert site.gaps() == {LEAKED: "mended", other: "open"}


def test_a_mend_follows_its_section_and_lapses_aloud_when_that_changes_or_goes(site):
    turn = site.mend(LEAKED, "Rotate an API key")

    def standing():
        [own] = whole(site.url, "labels")["labels"]
        return own["worse"], own["sections"][0]["state"], bool(site.quoted(LEAKED))

    Path("docs/account/keys.md").rename("docs/account/tokens.md")
    site.rebuild()
    assert standing() == (False, "current", True)
    label(site.url, turn, "answer", "Rotate an API key")
    site.edit("account/tokens.md", "24 hours", "one hour")
    assert standing() == (True, "changed", False) and site.gaps() == {LEAKED: "open"}
    label(site.url, turn, "answer", "Rotate an API key")
    assert standing() == (False, "current", True)
    Path("docs/account/tokens.md").unlink()
    site.rebuild()
    assert standing() == (True, "gone", False)


def test_new_docs_close_a_gap_but_not_one_whose_quote_was_turned_down(site):
    barcodes, restore = "How do I print barcode labels?", "How do I restore a backup?"
    label(site.url, site.ask(barcodes)["id"], "not-covered")
    quote = site.ask(restore)
    assert quote["outcome"] == "quoted"
    http.post(f"{site.url}/v1/feedback", json={"id": quote["id"], "helpful": False})
    log_of(site.server)
    assert site.gaps() == {barcodes: "open", restore: "open"}
    text = "To print barcode labels, open the shelf's page and choose Print. Each label has the barcode of one item."
    Path("docs/guides/barcodes.md").write_text(f"# Print barcode labels\n\n{text}")
    site.rebuild()
    assert site.gaps() == {barcodes: "closed", restore: "open"}
    assert f"Closed by guides/barcodes.md: {barcodes}" in quoth("gaps").err
    assert [own["worse"] for own in whole(site.url, "labels")["labels"]] == [True]


def test_a_praised_answer_is_only_offered_and_its_mend_drops_it_from_the_cache(start):
    reply = HeldReply()
    reply.released.set()
    server = start(**WRITING, pins=[], chat=Scripted(then=reply).chat(), server={"admin_token": ADMIN})
    url, turn = server.url, ask(server.url).json()["id"]

    def offered():
        log_of(server)
        return [each["turn"] for each in admin(url, "candidates")["candidates"]]

    assert offered() == []
    http.post(f"{url}/v1/feedback", json={"id": turn, "helpful": True})
    [candidate] = offered()
    again = ask(url).json()
    assert (candidate["question"], again["outcome"], again["model_calls"]) == (ROTATE, "written", 0)
    for dismissed in (True, False):
        body = {"shelf": "candidates", "wordings": [candidate["wording"]], "dismissed": dismissed}
        http.post(f"{url}/admin/api/dismiss", headers=OWNER, json=body)
        assert len(offered()) == 1 - dismissed
    label(url, turn, "answer", "Rotate an API key")
    assert offered() == [] and ask(url).json()["outcome"] == "quoted"
    assert ask(url, escalate=True).json()["model_calls"] == 1


def test_mends_go_into_the_questions_file_and_out_again(site):
    own = {"page": "account/keys.md", "url": "account/keys.md#create-an-api-key", "questions": ["Mine?"], "note": 1}
    QUESTIONS.write_bytes(f"\ufeff{json.dumps(own)}\r\n".encode())
    turn, deleted = site.mend(LEAKED, "Rotate an API key"), "Can I go back to yesterday?"
    site.mend(deleted, "Restore a backup")

    def written():
        return {question: line.url for line in read_questions(QUESTIONS) for question in line.questions}

    assert quoth("cases").status == 0 and list(written()) == ["Mine?"]
    assert ": 2 added" in quoth("cases", "--mends").err
    site.rebuild()
    answers = map(Assistant.open().ask, (LEAKED, "how can I swap a leaked token", "Why swap a leaked token?"))
    assert [(each.outcome, each.sources[0].heading) for each in answers] == [
        (outcome, "Rotate an API key") for outcome in ("quoted", "quoted", "pointed")
    ]
    assert quoth("lint").status == 0
    assert "larder keys rotate" in quoth("rehearse", "--agent", "--limit", 99).out
    QUESTIONS.write_text(QUESTIONS.read_text().replace(f'"{deleted}"', ""))
    label(site.url, turn, "answer", "Revoke an API key")
    assert ": 1 added, 1 removed" in quoth("cases", "--mends").err
    assert written() == {"Mine?": own["url"], LEAKED: "account/keys.md#revoke-an-api-key"}
    label(site.url, turn, None)
    assert not site.quoted(LEAKED)
    quoth("cases", "--mends")
    assert list(written()) == ["Mine?"] and read_questions(QUESTIONS)[0].model_extra == {"note": 1}


def test_the_banner_follows_the_thresholds_in_use(site):
    def why():
        site.follow()
        return admin(site.url, "overview")["thresholds"]["why"]

    def calibrated(**changes):
        stored = json.loads((path := Path("quoth.calibration.json")).read_text())
        path.write_text(json.dumps({"lexical": stored["lexical"] | changes}))
        site.rebuild()

    site.ask(LEAKED)
    assert why() == "this index has no calibration"
    assert quoth("calibrate").status == 0
    calibrated(**load_json("gate.json")["lexical"]["thresholds"])
    assert "left them as they were shipped" in why()
    calibrated(method="cases")
    assert why() == ""
    site.mend(LEAKED, "Rotate an API key")
    quoth("cases", "--mends")
    site.rebuild()
    assert why() == ""
