"""`extensions = ["quoth.plugins.sphinx"]` in conf.py."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.typing import ExtensionMetadata

from quoth.plugins.guarded import export_guarded

log = logging.getLogger(__name__)

BUILDERS = {"html": "{}.html", "dirhtml": "{}/index.html"}
"""Those that make a site of many pages, and where each puts a document."""


def setup(app: Sphinx) -> ExtensionMetadata:
    app.connect("builder-inited", _add_widget)
    app.connect("build-finished", _export, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _add_widget(app: Sphinx) -> None:
    if app.builder.name in BUILDERS:
        app.add_js_file("quoth/quoth.js", loading_method="defer")


def _export(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name not in BUILDERS:
        return
    names = {}
    for document in app.env.found_docs:
        pattern = "{}.html" if document.rpartition("/")[2] == "index" else BUILDERS[app.builder.name]
        names[pattern.format(document)] = Path(app.env.doc2path(document, base=False)).as_posix()
    site = Path(app.outdir)
    # Never a warning, which -W would make a failure.
    log.info(
        "%s", export_guarded(site, site / "_static/quoth", Path(app.confdir), Path(app.doctreedir, "quoth"), names)
    )
