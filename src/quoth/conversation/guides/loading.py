"""Finding and reading the guides that the settings name."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from quoth.config import Settings
from quoth.conversation.guides.schema import Guide
from quoth.conversation.guides.validation import faults
from quoth.conversation.replies.values import key
from quoth.core.errors import UsageError
from quoth.core.resources import DATA
from quoth.language.terms import terms

FILE_BYTES = 256_000
ANY_DIAGNOSIS = "*"


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / "guides").glob("*.toml"))}


def locate(entry: str, home: Path) -> Path:
    return shipped().get(entry.lower()) or home / Path(entry).expanduser()


def parse_guide(path: Path) -> Guide:
    """Reads a guide's file, without checking its branches."""
    try:
        with path.open("rb") as file:
            content = file.read(FILE_BYTES + 1)
    except OSError as error:
        advice = f"Name a .toml file, or one of: {', '.join(shipped())}."
        raise UsageError(f"Can't read the guide {path}: {error.strerror}. {advice}") from None
    if len(content) > FILE_BYTES:
        raise UsageError(f"{path} is over {FILE_BYTES:,} bytes. Split it into several guides.")
    try:
        return Guide.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except ValidationError as error:
        # A list with a wrong entry is also reported as too short, which would mislead.
        named = [fault for fault in error.errors() if fault["type"] != "too_short"] or error.errors()
        places = (" ".join(str(part + 1 if isinstance(part, int) else part) for part in f["loc"]) for f in named)
        causes = ("no such key" if fault["type"] == "extra_forbidden" else fault["msg"] for fault in named)
        listed = [f"{place}: {cause}" for place, cause in zip(places, causes, strict=True)]
        raise UsageError(f"{path} is no guide: {'; '.join(listed[:5])}. Correct it and try again.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} isn't TOML in UTF-8: {error}. Correct it and try again.") from None


def load_guides(settings: Settings) -> dict[str, Guide]:
    """The checked guides, each by its file's name without the extension."""
    guides: dict[str, Guide] = {}
    for entry in settings.guides:
        path = locate(entry, settings.home)
        guide, name = parse_guide(path), path.stem.lower()
        if found := faults(guide):
            total = f" There are {len(found)} faults in all." if len(found) > 1 else ""
            raise UsageError(f"{path}: {found[0]}{total}")
        if name in guides or key(guide.title) in (key(other.title) for other in guides.values()):
            raise UsageError(f"{path} has the name or the title of another guide. Rename it, or list only one.")
        guides[name] = guide
    return guides


def matching(guides: dict[str, Guide], diagnosis: str) -> str | None:
    """The guide with the most `offer_for` phrases in the diagnosis. Among equals, the first listed."""
    said = set(terms(diagnosis))

    def match(name: str) -> float:
        phrases = guides[name].offer_for
        found = sum(bool(wanted := set(terms(phrase))) and wanted <= said for phrase in phrases)
        return found or (0.5 if ANY_DIAGNOSIS in phrases else 0)

    best = max(guides, key=match, default=None)
    return best if best and match(best) else None
