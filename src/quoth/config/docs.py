"""Where the docs are: the [[sources]] of quoth.toml."""

from pathlib import Path

from quoth.config.table import Table


class DocsSource(Table):
    path: Path
    base_url: str = ""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
