"""One module for each generator's conventions."""

from quoth.sources.generators.built_html import BuiltHtml
from quoth.sources.generators.docusaurus import Docusaurus
from quoth.sources.generators.mkdocs import MkDocs
from quoth.sources.generators.plain import Plain
from quoth.sources.generators.sphinx import Sphinx
from quoth.sources.generators.vitepress import VitePress
from quoth.sources.site import Site

CONFIGURED: tuple[type[Site], ...] = (MkDocs, Docusaurus, VitePress, Sphinx)
"""Those that a settings file gives away, in the order in which they are tried."""
GENERATORS: dict[str, type[Site]] = {kind.name: kind for kind in CONFIGURED} | {
    BuiltHtml.name: BuiltHtml,
    Plain.name: Plain,
}

__all__ = ["CONFIGURED", "GENERATORS", "BuiltHtml", "Plain"]
