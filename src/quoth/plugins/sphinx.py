"""`extensions = ["quoth.plugins.sphinx"]` in conf.py."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from quoth.plugins.guarded import export_guarded

log = logging.getLogger(__name__)

BUILDERS = ("html", "dirhtml")
"""Those that make a site of many pages."""


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", _add_widget)
    app.connect("build-finished", _export, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_widget(app: Sphinx) -> None:
    if app.builder.name in BUILDERS:
        app.add_js_file("quoth/quoth.js", loading_method="defer")


def _export(app: Sphinx, error: Exception | None) -> None:
    builder = app.builder
    if error or builder.name not in BUILDERS or not isinstance(builder, StandaloneHTMLBuilder):
        return
    site = Path(app.outdir)
    names = {
        Path(builder.get_outfilename(document)).relative_to(site).as_posix(): Path(
            app.env.doc2path(document, base=False)
        ).as_posix()
        for document in app.env.found_docs
        if not {"nosearch", "no-search"}.intersection(app.env.metadata.get(document, ()))
    }
    # Sphinx never removes the page of a document that was renamed, deleted or excluded.
    withheld = sorted(_pages(site) - names.keys() - _copied(app))
    index = Path(app.doctreedir, "quoth")
    # Never a warning, which -W would make a failure.
    log.info(
        "%s", export_guarded(site, site / "_static/quoth", Path(app.confdir), index, names, withheld, str(app.srcdir))
    )


def _copied(app: Sphinx) -> set[str]:
    """The pages that html_extra_path publishes as they are."""
    extras = [Path(app.confdir, entry) for entry in app.config.html_extra_path]
    return {name for extra in extras for name in (_pages(extra) if extra.is_dir() else [extra.name])}


def _pages(folder: Path) -> set[str]:
    files = (file for file in folder.rglob("*") if file.suffix.lower() in (".html", ".htm", ".xhtml"))
    return {file.relative_to(folder).as_posix() for file in files}
