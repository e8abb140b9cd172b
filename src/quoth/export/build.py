"""Builds the files of an export from an index and the settings."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, SecretStr

from quoth.answers.lookup import Lookup
from quoth.config import Settings
from quoth.core.errors import QuothError
from quoth.core.prompts import Prompts
from quoth.core.strings import Strings
from quoth.export.proxy import writing_rules
from quoth.export.rules import lexical_rules
from quoth.export.shards import as_json, index_files
from quoth.export.sure_questions import question_files
from quoth.search.index import Index
from quoth.web import bundle, widget_config

POINTER = "export.json"
"""It names the folders that are named for their content, so it is the one data file that must not be cached."""
SHORTEST_KEY = 16
"""Local servers take any word for a key, and such a word may well be in the docs."""


def public_settings(settings: Settings) -> dict[str, Any]:
    """The settings that the browser gets. Raises for whatever in them would stop an export."""
    config = widget_config(settings)
    writing = writing_rules(settings) if settings.export.proxy else None
    shown = writing and settings.writing.show_prompts
    config |= {"prompts": {"write": Prompts(settings.writing.prompts_dir)("write")} if shown else {}}
    return {"config": config, "server": settings.export.server, "writing": writing}


def export_files(index: Index, settings: Settings, *, site_root: str = "../") -> dict[str, bytes]:
    """The export's files by path. `site_root` leads from it to where the index's relative addresses start."""
    public, rules = public_settings(settings), lexical_rules(index, settings)
    if public["writing"]:
        decline_first = settings.writing.decline_first
        own_threshold = rules["thresholds"]["calibrated"] or settings.gate.decline is not None
        public["writing"]["declineFirst"] = own_threshold if decline_first is None else decline_first
    data = index_files(index)
    lookup = Lookup(index, settings, Strings(settings.strings), lexical=True)
    sure = lookup.sure_questions()
    if sure or index.mends:
        rules["sure"], questions = question_files(lookup.searcher, sure)
        data |= questions
    if sure:
        public["config"] |= widget_config(settings, sure.starters())
    data["rules.json"] = as_json(rules)
    folder, widget = f"index-{_digest(data)}", bundle(settings, exported=True)
    code = next(name.partition("/")[0] for name in widget if "/" in name)
    pointer = {"widget": code, "index": folder, "root": site_root, **public}
    files = {f"{folder}/{name}": content for name, content in data.items()} | {**widget, POINTER: as_json(pointer)}
    _refuse_secrets(files, settings)
    return files


def _digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(b"%b %d\n%b" % (name.encode(), len(content), content))
    return digest.hexdigest()[:12]


def _refuse_secrets(files: Mapping[str, bytes], settings: Settings) -> None:
    credentials = [(api.credential_env, os.environ.get(api.credential_env, "")) for api in settings.apis]
    for name, secret in [*_secrets(settings), *credentials]:
        written = as_json(secret.strip())[1:-1]
        if len(written) >= SHORTEST_KEY and any(written in content for content in files.values()):
            raise QuothError(
                f"The value of {name} is in the docs, a prompt or a string, so nothing was exported. "
                "Take it out, and replace it with a new one."
            )


def _secrets(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """The name and value of every secret in the settings."""
    if isinstance(value, SecretStr):
        yield name, value.get_secret_value()
    elif isinstance(value, BaseModel):
        for key, inner in value:
            yield from _secrets(inner, f"{name}.{key}".lstrip("."))
    elif isinstance(value, tuple | list):
        for inner in value:
            yield from _secrets(inner, name)
