"""The one rule of the functions that need no index."""

from pathlib import Path

import pytest
from support.mock_http import MockServer

import quoth

CALLS = {
    "check_claims": ("You can't rename archives.", ["Archives cannot be renamed."]),
    "same_question": ("How do I generate a report?", "How do I genrate a report?"),
    "classify_reply": ("What is going wrong?", "I can't log in."),
}


@pytest.mark.parametrize("name", CALLS)
def test_models_come_from_the_argument_or_else_the_variable_and_a_missing_one_is_an_error(name, tmp_path, monkeypatch):
    function = getattr(quoth, name)
    monkeypatch.setenv("QUOTH_MODELS_DIR", str(tmp_path / "variable"))
    with pytest.raises(quoth.QuothError, match="variable"):
        function(*CALLS[name])
    with pytest.raises(quoth.QuothError, match="argument"):
        function(*CALLS[name], models_dir=str(tmp_path / "argument"))
    function(*CALLS[name], encoders=False)


def test_the_working_folders_settings_are_not_read():
    Path("quoth.toml").write_text("not TOML")
    assert quoth.check_claims(*CALLS["check_claims"], encoders=False).supported
    assert quoth.check_figures("There are 2 shops.", [{"shops": 2}]).supported
    assert quoth.same_question(*CALLS["same_question"])
    assert quoth.classify_reply(*CALLS["classify_reply"]).status == "answered"
    with pytest.raises(quoth.QuothError, match="Set QUOTH_MODEL"):
        quoth.classify_reply(*CALLS["classify_reply"], use_model=True)


def test_no_chat_model_is_asked_unless_an_argument_says_so(monkeypatch):
    with MockServer() as provider:
        monkeypatch.setenv("QUOTH_MODEL", "openai:any")
        monkeypatch.setenv("QUOTH_MODEL_URL", f"{provider.url}/v1")
        assert quoth.classify_reply(*CALLS["classify_reply"]).judged_by == "local"
        assert not provider.requests
