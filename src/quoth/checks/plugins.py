"""The checks that `writing.checks` names, from the entry point group `quoth.checks`."""

from quoth.checks.protocol import Check
from quoth.config import Settings
from quoth.core.errors import QuothError, UsageError
from quoth.core.extensions import load_extension


def load_checks(settings: Settings) -> dict[str, Check]:
    """Each check by its name. Its factory is called once, with the settings."""
    checks = {}
    for name in dict.fromkeys(settings.writing.checks):
        factory = load_extension("checks", name)
        try:
            checks[name] = factory(settings)
        except Exception as error:
            raise QuothError(f"The check {name!r} could not start: {error!r}. Fix it, or writing.checks.") from error
        if not callable(checks[name]):
            raise UsageError(f"The factory of the check {name!r} gave no check. Have it return a callable.")
    return checks
