"""Settings for the widget."""

from quoth.config.table import Table


class Widget(Table):
    pass
