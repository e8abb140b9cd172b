"""Characters that nobody can see in quoth.toml."""

from pathlib import Path

import pytest

from quoth.config import load_settings
from quoth.core.errors import UsageError

NAMES = {"\u00a0": "U+00A0 NO-BREAK SPACE", "\u200b": "ZERO WIDTH SPACE", "\ufeff": "U+FEFF", "\u3164": "HANGUL FILLER"}
LINES = [
    "_vectors = true",
    "vectors_= true",
    "vec_tors = true",
    "vectors =_true",
    "vectors = tr_ue",
    "vectors = true_",
    "_",
    "[server_]",
    'languages = ["en",_"de"]',
    '"vectors_" = true',
    'slack.unasked = ["C0123_456789"]',
]


def written(text):
    Path("quoth.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))


@pytest.mark.parametrize("character", NAMES, ids=ascii)
@pytest.mark.parametrize("line", LINES)
def test_an_invisible_character_is_named_with_its_line(line, character):
    written(f"# A\u00a0comment\n\n{line.replace('_', character)}\n")
    with pytest.raises(UsageError, match=r"(?i)line 3\b") as refused:
        load_settings()
    assert NAMES[character] in str(refused.value)


def test_one_in_a_text_is_kept_and_is_not_blamed_for_another_fault():
    written('[strings.answer]\ngreeting = "Salut\u00a0!"\n')
    assert load_settings().strings["answer"]["greeting"] == "Salut\u00a0!"
    written('index = "a\u00a0b" oops\n')
    with pytest.raises(UsageError, match="isn't TOML"):
        load_settings()
