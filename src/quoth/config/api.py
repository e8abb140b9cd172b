"""The live APIs: the [[apis]] of quoth.toml."""

from quoth.config.table import Table


class Api(Table):
    pass
