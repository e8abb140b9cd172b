"""The failures that a user can act on. Each message is one line: the cause, then the next step."""


class QuothError(Exception):
    """The work could not be done. The command line prints the message and exits with 1."""


class UsageError(QuothError, ValueError):
    """An argument or a setting is wrong. The command line prints the message and exits with 2."""
