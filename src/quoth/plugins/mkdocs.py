"""`plugins: [quoth]` in mkdocs.yml."""

import logging
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, event_priority
from mkdocs.structure.pages import Page

from quoth.plugins.guarded import export_guarded

log = logging.getLogger("mkdocs.plugins.quoth")

FOLDER = "assets/quoth"


class QuothPlugin(BasePlugin):  # type: ignore[no-untyped-call,type-arg]
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._withheld: list[str] = []

    def on_config(self, config: MkDocsConfig) -> None:
        if f"{FOLDER}/quoth.js" not in map(str, config.extra_javascript):
            config.extra_javascript.append(f"{FOLDER}/quoth.js")

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> None:
        # A plugin for languages builds one source several times, and two pages can't share a name.
        self._names.setdefault(page.file.src_uri, page.file.dest_uri)
        search = page.meta.get("search")
        is_draft = page.file.inclusion.is_excluded()  # type: ignore[no-untyped-call]
        if is_draft or (isinstance(search, dict) and search.get("exclude")):
            self._withheld.append(page.file.dest_uri)

    @event_priority(-100)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        site, home = Path(config.site_dir), Path(config.config_file_path or "mkdocs.yml").parent
        names = {built: source for source, built in self._names.items()}
        # Never a warning, which --strict would make a failure.
        log.info(
            export_guarded(site, site / FOLDER, home, home / ".quoth/site", names, self._withheld, config.docs_dir)
        )
