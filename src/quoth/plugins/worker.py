"""The process that `export_guarded` starts: a job on standard input, and the block for the log on standard output."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from quoth.config import Settings, load_settings
from quoth.config.docs import SourceSettings
from quoth.config.settings import FILE_NAME
from quoth.core.errors import QuothError, UsageError
from quoth.export.build import public_settings
from quoth.export.site import export_site
from quoth.export.unmatched import dead_pins, idle_globs
from quoth.gate.calibration import lapse_notices
from quoth.search.index import Index
from quoth.search.questions import questions_path
from quoth.search.searcher import Searcher


def export(
    site: str, out: str, home: str, index: str, names: Mapping[str, str], withheld: Sequence[str] = (), docs: str = ""
) -> str:
    missing: list[str] = []
    settings = _settings(Path(home), missing)
    missing += idle_globs(settings.export.exclude, Path(site), names)
    globs = ("/" + re.sub(r"([\\*?\[\] ])", r"\\\1", name) for name in withheld)
    narrowed = settings.export.model_copy(update={"exclude": (*settings.export.exclude, *globs)})
    sources = settings.sources or ((SourceSettings(path=Path(docs)),) if docs else ())
    settings = settings.model_copy(update={"export": narrowed, "sources": sources})
    settings = _with_questions(settings, Path(docs or home))
    with ExitStack() as stack:
        kept = _is_writable(Path(index))
        folder = index if kept else stack.enter_context(TemporaryDirectory())
        exported = export_site(Path(site), Path(out), settings.model_copy(update={"index": folder}), names)
        searcher = Searcher(Index(Path(folder)), settings, lexical=True)
        missing += dead_pins(settings, searcher.index)
        missing += lapse_notices(searcher, f"quoth calibrate --static --index {index}")
    missing += [f"Skipped {page}" for page in exported.skipped]
    missing += exported.notices
    lead = f"Quoth: exported {exported.pages:,} pages{f' (index: {index})' if kept else ''}"
    return "\n  - ".join([f"{lead}, but:" if missing else f"{lead}.", *missing])


def _settings(home: Path, missing: list[str]) -> Settings:
    """Loads the settings, dropping a proxy with no model. Unreadable ones stop the export: they may exclude pages."""
    own = home / FILE_NAME
    config = own if own.is_file() and not os.environ.get("QUOTH_CONFIG") else None
    found = config or os.environ.get("QUOTH_CONFIG") or Path(FILE_NAME).is_file()
    settings = load_settings(config, home=None if found else home)
    try:
        public_settings(settings)
    except UsageError as error:
        settings = settings.model_copy(update={"export": settings.export.model_copy(update={"proxy": ""})})
        missing.append(f"No model writes answers: {error}")
    return settings


def _with_questions(settings: Settings, docs: Path) -> Settings:
    """Looks for rehearsed questions where `quoth rehearse DOCS` is likely to have been run, too."""
    if settings.questions:
        return settings
    usual = questions_path(settings)
    places = (usual, docs.resolve().parent / usual.name, Path(usual.name))
    return settings.model_copy(update={"questions": next((path for path in places if path.is_file()), None)})


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def main() -> None:
    try:
        sys.stdout.buffer.write(export(**json.loads(sys.stdin.buffer.read())).encode(errors="replace"))
    except (QuothError, OSError) as error:
        sys.exit(" ".join(str(error).split()))


if __name__ == "__main__":
    main()
