"""Settings for written answers and their cache."""

from quoth.config.table import Table


class Writing(Table):
    pass


class Cache(Table):
    pass
