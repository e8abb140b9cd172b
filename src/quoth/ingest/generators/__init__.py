"""One module for each generator's conventions."""

from quoth.ingest.generators.built import Built
from quoth.ingest.generators.docusaurus import Docusaurus
from quoth.ingest.generators.mkdocs import MkDocs
from quoth.ingest.generators.plain import Plain
from quoth.ingest.generators.sphinx import Sphinx
from quoth.ingest.generators.vitepress import VitePress
from quoth.ingest.site import Site

CONFIGURED: tuple[type[Site], ...] = (MkDocs, Docusaurus, VitePress, Sphinx)
"""Those that a settings file gives away, in the order in which they are tried."""
GENERATORS: dict[str, type[Site]] = {kind.name: kind for kind in CONFIGURED} | {Built.name: Built, Plain.name: Plain}

__all__ = ["CONFIGURED", "GENERATORS", "Built", "Plain"]
