"""The chat model and the answer cache keep to the version that a question is answered from."""

import pytest
from support.scripted import Scripted, call

import quoth
from quoth.models.chat import Reply

QUESTION = "Which port does Acme listen on?"


@pytest.fixture(scope="module")
def versioned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versioned")
    for version, port in (("v1", 1111), ("v2", 2222)):
        (docs := folder / "docs" / version).mkdir(parents=True)
        (docs / "ports.md").write_text(f"# Ports\n\nAcme listens on port {port}.")
        (docs / "backups.md").write_text(f"# Backups\n\nA backup holds {port + 1} rows.")
    quoth.build_index(folder / "docs", out=folder / "index", vectors=False)
    return folder / "index"


def test_the_model_s_search_sees_no_other_version(writing, versioned):
    model = Scripted(then=Reply(tool_calls=[call("search", query="backup rows")]))
    writing(model, index=versioned).ask(QUESTION)
    assert "2223" in "".join(model.prompts)
    assert "1112" not in "".join(model.prompts)


def test_an_answer_is_reused_only_within_its_version(writing, versioned):
    model = Scripted("Acme listens on port 2222 [1].", "Acme listens on port 1111 [1].")
    ask = writing(model, index=versioned).ask
    assert "2222" in ask(QUESTION).text
    assert "1111" in ask(QUESTION, page="/v1/backups.md").text
    again = ask(QUESTION, page="/v2/backups.md")
    assert (again.outcome, again.model_calls, "2222" in again.text) == ("written", 0, True)
