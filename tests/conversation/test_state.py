"""The token that carries a conversation."""

import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.config import load_settings
from quoth.conversation import state as states
from quoth.conversation.state import State, StateSigner
from quoth.core.errors import UsageError
from quoth.core.pending import GuideOffer, GuideStep, Pending

STATE = State(Pending(GuideOffer(guide="intake", diagnosis="It fails."), "Which?", ["a"]), tries=1)
SIGNER = StateSigner(load_settings(), b"a key")


def step(text):
    return GuideStep(guide="intake", step="a", values={"a": text}, words={}, declined=(text,))


@pytest.fixture
def key_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "quoth/state.key"


@given(st.text())
def test_what_is_sealed_comes_back(text):
    state = State(Pending(step(text), text, [text]), last=text)
    assert SIGNER.verify(SIGNER.sign(state)) == state


@given(st.integers(min_value=0), st.text(max_size=3))
def test_no_changed_token_opens(at, instead):
    token = SIGNER.sign(STATE)
    at %= len(token)
    changed = token[:at] + instead + token[at + 1 :]
    assert changed == token or SIGNER.verify(changed) is None


def test_another_version_or_shape_does_not_open(monkeypatch):
    with monkeypatch.context() as other:
        other.setattr(states, "_without", lambda fields, _: fields | {"asked": {"data": {"poem": "?"}}})
        misshapen = SIGNER.sign(STATE, "a credential")
    assert SIGNER.verify(misshapen) is None
    token = SIGNER.sign(STATE)
    monkeypatch.setattr(states, "VERSION", "q2")
    assert SIGNER.verify(token) is None


def test_there_is_a_size_limit_both_ways(monkeypatch):
    token = SIGNER.sign(STATE)
    monkeypatch.setattr(states, "STATE_CHARS", len(token) - 1)
    assert (SIGNER.sign(STATE), SIGNER.verify(token)) == (None, None)


def test_the_askers_credential_never_enters_it():
    state = State(Pending(step("it is open-sesame")), last="open-sesame")
    assert SIGNER.verify(SIGNER.sign(state, "open-sesame")) == State(
        Pending(step("it is [redacted]")), last="[redacted]"
    )


def test_the_setting_outranks_the_argument_which_outranks_the_file(key_file, monkeypatch):
    by_argument = StateSigner(load_settings(), b"a key").sign(STATE)
    monkeypatch.setenv("QUOTH_SECRET", "sixteen letters or more")
    by_setting = StateSigner(load_settings(), b"a key").sign(STATE)
    assert (StateSigner(load_settings()).verify(by_setting), SIGNER.verify(by_setting)) == (STATE, None)
    assert (SIGNER.verify(by_argument), key_file.exists()) == (STATE, False)
    assert "sixteen" not in repr(load_settings())


def test_a_short_secret_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match=r"secret: .*at least 16") as refusal:
        load_settings(secret="hunter2")
    assert "hunter2" not in str(refusal.value)


def test_the_key_file_is_private_and_lasts(key_file):
    token = StateSigner(load_settings()).sign(STATE)
    states._own_key.cache_clear()
    assert StateSigner(load_settings()).verify(token) == STATE
    assert (stat.S_IMODE(key_file.stat().st_mode), list(key_file.parent.iterdir())) == (0o600, [key_file])


@pytest.mark.parametrize("spoil", ["empty file", "no folder"])
def test_without_a_usable_file_the_key_lasts_for_the_process(key_file, caplog, spoil):
    if spoil == "empty file":
        key_file.parent.mkdir()
    (key_file if spoil == "empty file" else key_file.parent).touch()
    assert StateSigner(load_settings()).verify(StateSigner(load_settings()).sign(STATE)) == STATE
    assert "Set QUOTH_SECRET" in caplog.text
