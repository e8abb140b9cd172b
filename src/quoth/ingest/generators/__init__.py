"""One module for each generator's conventions."""

from quoth.ingest.generators.built import Built
from quoth.ingest.generators.plain import Plain
from quoth.ingest.site import Site

CONFIGURED: tuple[type[Site], ...] = ()
"""Those that a settings file gives away, in the order in which they are tried."""
GENERATORS = {kind.name: kind for kind in (*CONFIGURED, Built, Plain)}

__all__ = ["CONFIGURED", "GENERATORS", "Built", "Plain"]
