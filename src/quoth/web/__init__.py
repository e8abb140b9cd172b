"""The widget and the chat page, as files to serve or to publish."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from quoth.config import Settings
from quoth.core.request import HISTORY_MESSAGES, MESSAGE_CHARS, QUESTION_CHARS, SELECTION_CHARS
from quoth.core.resources import load_json
from quoth.core.strings import Strings, shipped
from quoth.web.joining import join_modules

_HERE = Path(__file__).parent
_COMMENT = re.compile(r"/\*[* ](?:(?!\*/).)*\*/ ?|^ *//[^\n]*", re.MULTILINE | re.DOTALL)
_LAUNCHER_STRINGS = ("launcher", "selection", "unavailable")
_ENTRIES = ("screen.js", "http.js", "chat.js", "main.js", "engine/assistant.js", "engine/backend.js")
"""The files that hold what they import. Nothing may import main.js, whose address changes after a failed load."""


def bundle(settings: Settings | None = None, *, exported: bool = False) -> Mapping[str, bytes]:
    """The widget's files by path: `quoth.js`, `index.html`, and a content-named folder that holds all the rest.

    The launcher shows before anything is fetched, so the owner's words and theme for it are written into `quoth.js`.
    An `exported` widget comes with the engine, and answers from the files beside it.
    """
    settings = settings or Settings()
    strings = Strings(settings.strings).areas["widget"]
    launcher = {key: strings[key] for key in _LAUNCHER_STRINGS}
    known: dict[str, Any] = {"theme": settings.widget.theme, "strings": launcher}
    known |= {"exported": True} if exported else {}
    folder, files = _hashed_folder(exported)
    entries = {
        name: _minified(_HERE / name).replace("./widget/", f"./{folder}/") for name in ("quoth.js", "index.html")
    }
    # Every page view fetches the loader, so its line breaks go too.
    loader = re.sub(r"(?<=[{;,])\n", "", entries["quoth.js"])
    entries["quoth.js"] = loader.replace("BUILT_IN = ({})", f"BUILT_IN = {json.dumps(known)}")
    named = entries | {f"{folder}/{name}": text for name, text in files.items()}
    return {name: text.encode() for name, text in named.items()}


def widget_config(settings: Settings, rehearsed_starters: Sequence[str] = ()) -> dict[str, Any]:
    """What the widget needs to know of quoth.toml. Every reader can see it."""
    Strings(settings.strings)  # Refuses unknown keys and slots.
    config = settings.widget.model_dump(mode="json") | {"strings": dict(settings.strings.get("widget", {}))}
    # An owner who wrote `starters = []` wants none.
    if rehearsed_starters and "starters" not in settings.widget.model_fields_set:
        config["rehearsed_starters"] = list(rehearsed_starters)
    return config


@cache
def _hashed_folder(exported: bool) -> tuple[str, Mapping[str, str]]:
    folder = _HERE / "widget"
    # The numbers in the names are the order of the cascade.
    styles = "".join(map(_minified, sorted(folder.glob("styles/*.css"))))
    styles = re.sub(r"(?<=[{};,])\n|(?<=:) | (?={)", "", styles).replace(";}", "}")
    scripts = sorted(folder.glob("**/*.js" if exported else "*.js"))
    modules = {path.relative_to(folder).as_posix(): _minified(path) for path in scripts}
    files = join_modules(modules, [entry for entry in _ENTRIES if entry in modules])
    files |= {name: _minified(folder / name) for name in ("icon.svg", "page.css")}
    files |= {"chat.css": styles, "data.json": _data(exported)}
    return "widget-" + hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12], files


def _minified(path: Path) -> str:
    """The file without its comments and indentation, which readers need not download."""
    return re.sub(r"(?m)^\s+", "", _COMMENT.sub("", path.read_text(encoding="utf-8")))


def _data(exported: bool) -> str:
    limits = {
        "question": QUESTION_CHARS,
        "selection": SELECTION_CHARS,
        "history": HISTORY_MESSAGES,
        "message": MESSAGE_CHARS,
    }
    # Only the browser's engine answers greetings.
    screen = load_json("screen.json") | ({} if exported else {"social": {}})
    data = {"strings": shipped()["widget"], "limits": limits, "screen": screen}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))
