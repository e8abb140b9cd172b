from pathlib import Path

import pytest

from quoth.config import load_settings
from quoth.core.errors import UsageError


def test_a_flag_wins_over_a_variable_and_that_over_the_file_key_by_key(monkeypatch):
    Path("quoth.toml").write_text("[server]\nport = 1\nrate = 1\nqueue = 1")
    monkeypatch.setenv("QUOTH_SERVER_PORT", "2")
    monkeypatch.setenv("QUOTH_SERVER_RATE", "2")
    monkeypatch.setenv("QUOTH_SERVER_QUEUE", "")
    server = load_settings(server={"port": 3}).server
    assert (server.port, server.rate, server.queue) == (3, 2, 1)


@pytest.mark.parametrize("written", ["a b, c,", '["a b", "c"]'])
def test_a_variable_holds_a_list_with_commas_or_as_json(monkeypatch, written):
    for name in ("LANGUAGES", "GUIDES", "EXPORT_EXCLUDE"):
        monkeypatch.setenv(f"QUOTH_{name}", written)
    settings = load_settings()
    assert settings.languages == settings.guides == settings.export.exclude == ("a b", "c")


def test_a_table_in_a_variable_is_json(monkeypatch):
    monkeypatch.setenv("QUOTH_SOURCES", '[{"path": "docs"}]')
    assert load_settings().sources[0].path == Path("docs")
    monkeypatch.setenv("QUOTH_SOURCES", "docs")
    with pytest.raises(UsageError, match=r"QUOTH_SOURCES.*JSON"):
        load_settings()


def test_files_are_found_beside_the_settings_whatever_home_says(monkeypatch):
    monkeypatch.setenv("QUOTH_HOME", "elsewhere")
    assert load_settings().home == Path()
    Path("quoth.toml").write_text('home = "elsewhere"')
    with pytest.raises(UsageError, match="no such setting"):
        load_settings()


def test_a_setting_that_was_added_below_a_table_is_told_where_it_goes():
    Path("quoth.toml").write_text('[[sources]]\npath = "docs"\n\nvectors = false')
    with pytest.raises(UsageError, match="vectors goes above the first"):
        load_settings()
