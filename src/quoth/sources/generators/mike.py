"""mike, which deploys each version of a built site to a folder of its own, and lists them in versions.json."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from quoth.core.section import Standing
from quoth.sources.files import Unreadable, read_text

LISTING = "versions.json"


class _Listed(BaseModel):
    version: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Deployed:
    folder: str
    version: str
    standing: Standing
    copies: tuple[str, ...]
    """The folders of its aliases."""


def deployed_versions(root: Path, paths: Sequence[str]) -> tuple[Deployed, ...]:
    """The versions that lie in a site. The current one is where its front page leads, or else stable or latest."""
    homes = {"", *(path.removesuffix(LISTING) for path in paths if path.endswith(f"/{LISTING}"))}
    found = []
    for home in sorted(homes):
        try:
            listed = TypeAdapter(list[_Listed]).validate_json(read_text(root / home / LISTING))
            front = read_text(root / home / "index.html") if (root / home / "index.html").is_file() else ""
        except (Unreadable, OSError, ValidationError):
            continue  # Other tools have files of this name. The folders' names still tell the versions.
        names = {name for each in listed for name in (each.version, *each.aliases)}
        wanted = (*re.findall(r"(?i)\burl=(?:\./)?([^/\"'>]+)", front), "stable", "latest")
        default = next((name for name in wanted if name in names), "")
        for each in listed:
            folder = f"{home}{each.version}/"
            if any(path.startswith(folder) for path in paths):
                standing = Standing(f"mike:{home}", default in (each.version, *each.aliases), each.aliases)
                copies = tuple(f"{home}{alias}/" for alias in each.aliases if alias != each.version)
                found.append(Deployed(folder, each.version, standing, copies))
    return tuple(found)
