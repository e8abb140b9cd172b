"""The dashboard's mends, once they are in the questions file."""

import json
from pathlib import Path

import pytest
from export.engine import Exported
from sources.web.sites import Site, page
from support.cli import quoth
from support.mock_http import MockServer

from quoth.config import load_settings
from quoth.evaluate.cases import Case
from quoth.evaluate.runner import CaseRunner
from quoth.export.site import export_site
from quoth.language.wording import wording_key
from quoth.search.index import Index
from quoth.search.placement import text_digest

MENDED = "Does the zeppelin speak C++?"
PAGES = {
    "ovens.md": "# Ovens\n\nLink the oven library with the flag that your compiler takes.",
    "trays.md": "# Trays\n\nRinse each tray with warm water, and let it dry.",
}


def build(*lines):
    Path("docs").mkdir(exist_ok=True)
    for name, text in PAGES.items():
        Path("docs", name).write_text(text)
    write_questions(*lines)
    assert quoth("index", "docs", "--no-vectors").status == 0


def write_questions(*lines):
    Path("quoth.questions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def line(name, *questions, mended=()):
    return {"page": name, "url": name, "questions": [*questions, *mended], "mended": list(map(wording_key, mended))}


def test_the_doctor_knows_whether_the_index_has_them():
    build(line("ovens.md", "Which flag links it?", mended=[MENDED]))
    assert "has changed since" not in quoth("doctor").out
    write_questions(line("ovens.md", "Which flag links it?"))
    assert "has changed since" in quoth("doctor").out


@pytest.mark.parametrize("rehearsed", [(), ("How do I rinse a tray?", MENDED)])
def test_a_static_build_quotes_the_mended_question_alone(tmp_path, rehearsed):
    build(line("ovens.md", mended=[MENDED]), line("trays.md", *rehearsed))
    settings, questions = load_settings(), [MENDED, MENDED.lower(), MENDED.replace("C++", "C#")]
    answers = Exported(settings.index, settings, tmp_path).ask([{"question": each} for each in questions])
    quoted = [answer["outcome"] == "quoted" and answer["sources"][0]["page"] for answer in answers]
    assert quoted[:2] == ["ovens.md", "ovens.md"] and quoted[2] != "ovens.md"
    measured = CaseRunner(settings, static=True).run([Case(question=each, expect="answer") for each in questions])
    assert [result.outcome for result in measured] == [answer["outcome"] for answer in answers]


def test_the_published_site_vouches_for_no_question_of_a_new_build():
    before, now = "Keys last for thirty days.", "Keys never expire at all."
    Path("site").mkdir()
    Path("site/keys.html").write_text(page("Keys", body=f"<p>{now}</p>"))
    write_questions(line("keys.html", "When does a key expire?") | {"digest": text_digest(before)})
    with MockServer() as server:
        published = Site(server, Path("unused"))
        published.files["/keys.html"] = page("Keys", body=f"<p>{before}</p>")
        settings = load_settings(sources=[{"url": f"{published.url}/keys.html"}])
        export_site(Path("site"), Path("site/quoth"), settings)
        assert not published.asked
    assert not Index(Path(settings.index)).rehearsal
