"""All the settings in one object, and the reading of them."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from quoth.config.api import ApiSettings
from quoth.config.channels import DiscordSettings, SlackSettings
from quoth.config.docs import SourceSettings
from quoth.config.export import ExportSettings
from quoth.config.invisible import invisible_cause, invisible_in_values
from quoth.config.live import LiveSettings
from quoth.config.model import ModelSettings
from quoth.config.replies import ReplySettings
from quoth.config.search import EncoderSettings, GateSettings, Pin, RetrievalSettings
from quoth.config.server import LogSettings, ServerSettings
from quoth.config.widget import WidgetSettings
from quoth.config.writing import CacheSettings, WritingSettings
from quoth.core.errors import UsageError

FILE_NAME = "quoth.toml"
PATH_KEYS = ("path", "index", "models_dir", "database", "prompts_dir", "questions")
"""In quoth.toml, these keys are relative to the file."""


class Settings(ModelSettings):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    home: Path = Path()
    """The folder of quoth.toml. Calibration, tuning and relative paths are found from here. No owner sets it."""
    index: str = ".quoth/index"
    models_dir: Path | None = None
    sources: tuple[SourceSettings, ...] = ()
    questions: Path | None = None
    """The rehearsed questions. By default quoth.questions.jsonl, in `home` or else in a docs folder."""
    languages: tuple[str, ...] = ()
    vectors: bool = True
    encoders: EncoderSettings = EncoderSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    gate: GateSettings = GateSettings()
    synonyms: dict[str, str] = Field({})
    pins: tuple[Pin, ...] = ()
    strings: dict[str, dict[str, str]] = Field({})
    writing: WritingSettings = WritingSettings()
    cache: CacheSettings = CacheSettings()
    database: str = ".quoth/quoth.db"
    """A SQLite file, or a postgresql:// URL."""
    server: ServerSettings = ServerSettings()
    log: LogSettings = LogSettings()
    widget: WidgetSettings = WidgetSettings()
    slack: SlackSettings = SlackSettings()
    discord: DiscordSettings = DiscordSettings()
    export: ExportSettings = ExportSettings()
    apis: tuple[ApiSettings, ...] = ()
    live: LiveSettings = LiveSettings()
    replies: ReplySettings = ReplySettings()
    guides: tuple[str, ...] = ()
    """Names of the guides that ship with Quoth, and .toml files relative to `home`."""
    secret: SecretStr | None = Field(None, min_length=16)
    """Signs the state of conversations."""


def load_settings(config: str | os.PathLike[str] | None = None, **arguments: Any) -> Settings:
    """Merges the file, variables and `arguments`. The file is `config`, QUOTH_CONFIG, or quoth.toml if it exists."""
    named = config or os.environ.get("QUOTH_CONFIG")
    path = Path(named or FILE_NAME)
    stored = _read(path) if named or path.is_file() else {}
    given = {key: value for key, value in arguments.items() if value is not None}
    defaults = {key: str(path.parent / Settings.model_fields[key].default) for key in ("home", "index", "database")}
    try:
        return Settings.model_validate(_merge(defaults, stored, _environment(), given))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {_explain(fault)}" for fault in error.errors())
        unseen = invisible_in_values(error, path) if stored else ""
        raise UsageError(f"Wrong setting {faults}.{unseen} Correct it in {path}, or in its QUOTH_* variable.") from None


def _explain(fault: Mapping[str, Any]) -> str:
    if fault["type"] != "extra_forbidden":
        return str(fault["msg"]).removeprefix("Value error, ")
    # In TOML, a line that is added at the end of the file lands in the last table.
    misplaced = len(fault["loc"]) > 1 and fault["loc"][-1] in Settings.model_fields
    return f"no such setting here; {fault['loc'][-1]} goes above the first [table]" if misplaced else "no such setting"


def _read(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        stored: dict[str, Any] = _anchored(tomllib.loads(text), path.parent)
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, RecursionError) as error:
        if isinstance(error, tomllib.TOMLDecodeError) and (unseen := invisible_cause(text, str(error))):
            raise UsageError(f"{path} has an invisible character {unseen}. Delete it, or type a plain space.") from None
        raise UsageError(f"{path} isn't TOML in UTF-8: {error}. Correct it and try again.") from None
    if "home" in stored:
        raise UsageError(f"Wrong setting home: no such setting. Take it out of {path}.")
    return stored


def _anchored(value: Any, home: Path, key: str = "") -> Any:
    if isinstance(value, dict) and key not in ("strings", "synonyms") and not key.endswith("options"):
        return {name: _anchored(item, home, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, home, key) for item in value]
    if key in PATH_KEYS and isinstance(value, str) and "://" not in value:
        return str(home / Path(value).expanduser())
    return value


class _Environment(BaseSettings, Settings):
    model_config = SettingsConfigDict(
        env_prefix="QUOTH_", env_nested_delimiter="_", env_nested_max_split=1, env_ignore_empty=True
    )


def _holds_texts(annotation: object) -> bool:
    if get_origin(annotation) is not tuple:
        return False
    item = get_args(annotation)[0]
    return not (isinstance(item, type) and issubclass(item, BaseModel))


class _Variables(EnvSettingsSource):
    def decode_complex_value(self, field_name: str, field: FieldInfo, value: Any) -> Any:
        """Decodes JSON, or a list of texts that is written with commas."""
        if field and _holds_texts(field.annotation) and not value.lstrip().startswith("["):
            return [item.strip() for item in value.split(",") if item.strip()]
        return json.loads(value)


def _environment() -> dict[str, Any]:
    try:
        found = _Variables(_Environment)()
    except SettingsError as error:
        name = "".join(re.findall(r'field "(\w+)"', str(error))).upper()
        raise UsageError(f"A QUOTH_{name}* variable is wrong. Write a list or a table as JSON.") from None
    # Deployments commonly set NAME_HOME to where a program is installed.
    return {key: value for key, value in found.items() if key != "home"}


def _merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merges tables key by key. Later layers win."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merge(merged[key], value) if both else value
    return merged
