"""One module for each generator's conventions."""

from quoth.sources.generator import Generator
from quoth.sources.generators.built_html import BuiltHtml
from quoth.sources.generators.docusaurus import Docusaurus
from quoth.sources.generators.mdbook import MdBook
from quoth.sources.generators.mintlify import Mintlify
from quoth.sources.generators.mkdocs import MkDocs
from quoth.sources.generators.plain import Plain
from quoth.sources.generators.sphinx import Sphinx
from quoth.sources.generators.starlight import Starlight
from quoth.sources.generators.vitepress import VitePress

CONFIGURED: tuple[type[Generator], ...] = (MkDocs, Docusaurus, VitePress, Sphinx, Starlight, MdBook, Mintlify)
"""Those that a settings file gives away, in the order in which they are tried."""
GENERATORS: dict[str, type[Generator]] = {kind.name: kind for kind in CONFIGURED} | {
    BuiltHtml.name: BuiltHtml,
    Plain.name: Plain,
}

__all__ = ["CONFIGURED", "GENERATORS", "BuiltHtml", "Plain"]
