"""What Quoth says to chat models. An owner replaces a prompt with a file of its name in `writing.prompts_dir`."""

import re
from functools import cache
from pathlib import Path
from string import Template

from quoth.core.errors import UsageError
from quoth.core.resources import DATA

_FRAMING = re.compile(
    r"<(?=\||\s*/?\s*(?:passage|question|selection|conversation|draft|evidence|titles|faults|claim)\b)", re.I
)


def as_data(tag: str, text: str) -> str:
    """Text between tags that it can't close. Nor can it spell a chat template's own tokens, such as <|im_end|>."""
    return f"<{tag}>\n{_FRAMING.sub('‹', text)}\n</{tag.split()[0]}>"


@cache
def shipped() -> dict[str, str]:
    """Quoth's own prompts by name, without the two that ask for JSON, which are not the owner's to change."""
    paths = sorted((DATA / "prompts").glob("*.txt"))
    return {path.stem: _read(path) for path in paths if path.stem not in ("json", "json_retry")}


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig").strip()


def _overrides(folder: Path) -> dict[str, str]:
    texts = {}
    try:
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() != ".txt" or path.name.startswith("."):
                continue
            if (name := path.stem.lower()) not in shipped():
                raise UsageError(f"{path} is no prompt of Quoth's. Name it after one of: {', '.join(shipped())}.")
            texts[name] = _read(path)
    except OSError as error:
        raise UsageError(f"Can't read {error.filename}: {error.strerror}. Check writing.prompts_dir.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} isn't UTF-8. Save it as UTF-8.") from None
    return texts


class Prompts:
    def __init__(self, folder: Path | None = None) -> None:
        self.texts = shipped() | (_overrides(folder) if folder else {})

    def __call__(self, name: str, /, **values: object) -> str:
        """Fills the $slots. Any other dollar sign stays, so a prompt can speak of prices and shell variables."""
        return Template(self.texts[name]).safe_substitute(values)
