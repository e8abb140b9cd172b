"""`quoth export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from quoth.cli.options import ConfigOption, IndexOption, QuestionsOption
from quoth.cli.terminal import notice, printable
from quoth.config import load_settings
from quoth.core.errors import UsageError
from quoth.export.site import export_index, export_site
from quoth.export.unmatched import dead_pins, idle_globs
from quoth.gate.calibration import find_calibration
from quoth.search.location import is_address, open_index
from quoth.search.searcher import Searcher

SITE_INDEX = ".quoth/site"


def run_export(
    index: IndexOption = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Where it goes. With --site, SITE/quoth.")] = None,
    site: Annotated[Path | None, Option("--site", metavar="SITE", help="A built site, to index first.")] = None,
    server: Annotated[str, Option(metavar="URL", help="Escalate to this `quoth serve`.")] = "",
    proxy: Annotated[str, Option(metavar="URL", help="Escalate through this proxy: see doctor --proxy.")] = "",
    questions: QuestionsOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the static build: the widget and its index, to publish beside a site."""
    escalation = {"server": server, "proxy": proxy} if server or proxy else None
    settings = load_settings(config, index=index, export=escalation, questions=questions)
    if questions and not site:
        raise UsageError("An index has its questions already. Pass --questions to `quoth index`, or add --site.")
    if site:
        if index and is_address(index):
            raise UsageError("With --site, --index is where the new index goes. Name a folder.")
        # Not the usual place, where it would replace an index that has vectors.
        settings = settings.model_copy(update={"index": index or str(settings.home / SITE_INDEX)})
        exported = export_site(site, out := out or site / "quoth", settings)
    elif out:
        exported = export_index(open_index(settings.index), settings, out)
    else:
        raise UsageError("Say where the export goes: --out FOLDER, or --site with the folder of a built site.")
    notice(*(f"Skipped {page}" for page in exported.skipped), *exported.notices)
    opened = open_index(settings.index)
    notice(*(idle_globs(settings.export.exclude, site, {}) if site else ()), *dead_pins(settings, opened))
    _, why = find_calibration(Searcher(opened, settings, lexical=True), "lexical")
    if why:
        notice(f"The thresholds are provisional: {why}. Run `quoth calibrate --static --index {settings.index}`.")
    size = f"{exported.files:,} files, {exported.size / 1e6:.1f} MB"
    print(printable(f"Exported {exported.pages:,} pages into {out}: {size}. Add its quoth.js to your pages."))
