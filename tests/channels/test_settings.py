from pathlib import Path

import pytest

from quoth.config import load_settings
from quoth.core.errors import UsageError


def test_ids_come_from_the_file_or_a_variable_and_a_name_is_refused(monkeypatch):
    Path("quoth.toml").write_text("[discord]\nunasked = [123456789012345678]")
    monkeypatch.setenv("QUOTH_DISCORD_LIVE_USERS", "223456789012345678")
    monkeypatch.setenv("QUOTH_SLACK_UNASKED", "C0123456789, C0123456780")
    settings = load_settings()
    assert (settings.discord.unasked, settings.discord.live_users) == (("123456789012345678",), ("223456789012345678",))
    assert settings.slack.unasked == ("C0123456789", "C0123456780")
    with pytest.raises(UsageError, match=r"slack\.live_users\.0: write an id such as U0123456789"):
        load_settings(slack={"live_users": ["@alice"]})
