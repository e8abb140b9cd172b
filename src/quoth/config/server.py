"""Settings for the server and its log."""

from quoth.config.table import Table


class Server(Table):
    pass


class Log(Table):
    pass
