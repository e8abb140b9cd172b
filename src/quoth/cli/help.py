"""Help that names no Python types."""

from typing import Any

from typer.core import TyperCommand, TyperGroup, TyperOption


def _hide_types(command: TyperCommand | TyperGroup, context: Any) -> None:
    """Typer has no setting for this, so each parameter is told what to show: only the name of an option's value."""
    for parameter in command.get_params(context):
        takes_value = isinstance(parameter, TyperOption) and not parameter.is_flag
        shown = (parameter.metavar or str(parameter.name).upper()) if takes_value else None
        vars(parameter)["display_type_rich"] = lambda ctx, shown=shown: shown


class PlainCommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self, ctx)
        super().format_help(ctx, formatter)


class PlainGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self, ctx)
        super().format_help(ctx, formatter)
